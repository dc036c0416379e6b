#include "model/constraints/fastenings.h"

#include "model/rod/joints.h"

Fastening fastening_create(Model *model, const SceneConstraint *given, const Patch *selected) {
    const bool ties = ties_to_body(model->scene, given);
    const bool grips = model->bodies[given->body].strands && (given->clamps || given->is_symmetry);
    if (!ties && !grips)
        return (Fastening){0};
    Scope *scratch = scope_open(model->scope);
    const Roll roll = roll_call(scratch, model, selected);
    const Anchor *anchors = ties ? find_anchors(scratch, model, given, roll) : NULL;
    Fastening fastening = {ties ? ties_create(model, given, roll, anchors) : NULL};
    fastening.grips = grips ? grips_create(model, given, selected, roll, anchors) : NULL;
    scope_close(scratch);
    return fastening;
}

void fastenings_start(const Constraints *constraints, const Vec3 *u) {
    for (int c = 0; c < constraints->model->scene->constraint_count; c++) {
        if (constraints->fastenings[c].ties)
            ties_start(constraints->fastenings[c].ties, u);
        if (constraints->fastenings[c].grips)
            grips_start(constraints->fastenings[c].grips, u);
    }
}

// Two would be springs side by side, and share what either asks for. `is_clamped` counts the
// constraints from 1.
static void claim_clamps(const Constraints *constraints, int c, int *is_clamped) {
    const Model *model = constraints->model;
    const SceneConstraint *all = model->scene->constraints;
    for (Index k = 0; k < constraints->selected[c].count; k++) {
        const Index node = constraints->selected[c].nodes[k];
        if (is_clamped[node])
            complain(model->scope, model_node_id(model, node), all[c].place,
                     "constraints '%s' and '%s' both clamp %s; take it out of one `where`",
                     all[is_clamped[node] - 1].name, all[c].name, model_spot(model, node).text);
        is_clamped[node] = c + 1;
    }
}

void fastenings_activate(const Constraints *constraints, Scope *scratch) {
    const Model *model = constraints->model;
    int *is_clamped = NEW(scratch, int, model->references ? model->layout->count : 0);
    for (int c = 0; c < model->scene->constraint_count; c++) {
        const SceneConstraint *given = &model->scene->constraints[c];
        const Fastening *fastening = &constraints->fastenings[c];
        const bool is_held = constraint_is_active(constraints, c);
        if (fastening->ties)
            ties_hold(fastening->ties, is_held);
        if (fastening->grips)
            grips_hold(fastening->grips, is_held);
        if (fastening->grips && is_held && given->clamps)
            claim_clamps(constraints, c, is_clamped);
    }
    if (model->references)
        halo_share(&model->layout->halo, sizeof(int), is_clamped);
    EACH_BODY (model, body)
        if (body->joints)
            joints_yield_to_clamps(body->joints, is_clamped);
}

const Vec3 *fastenings_gripped(Scope *scope, const Constraints *constraints, const Vec3 *u) {
    const Model *model = constraints->model;
    Vec3 *gripped = model_field(scope, model);
    for (int c = 0; c < model->scene->constraint_count; c++)
        if (constraints->fastenings[c].grips)
            grips_add_twists(constraints->fastenings[c].grips, u, gripped);
    layout_share(model->layout, gripped);
    return gripped;
}
