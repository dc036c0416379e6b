// The force and the moment that each constraint exerts.
#include "model/constraints/constraints.h"

#include "model/rigid/holds.h"
#include "model/shell/angles.h"

void wrench_add_at_node(Wrench *wrench, const Model *model, const Vec3 *u, Index node, Vec3 force) {
    if (is_point(model, node))
        wrench_add(wrench, add(model->rest[node], u[node]), force);
    else
        wrench->moment = add(wrench->moment, apply_transposed(angle_axes(model, u, node), force));
}

void constraints_add_reactions(const Constraints *constraints, const Point *point,
                               const Vec3 *imbalance, Wrench *reactions) {
    const Model *model = constraints->model;
    const Vec3 *u = point->u;
    for (int c = 0; c < model->scene->constraint_count; c++) {
        const Fastening *fastening = &constraints->fastenings[c];
        if (constraints->clamps[c].hinges)
            reactions[c].moment =
                add(reactions[c].moment, held_hinges_couple(constraints->clamps[c].hinges, u));
        if (fastening->grips)
            reactions[c].moment =
                add(reactions[c].moment, grips_couple(fastening->grips, u, point->v));
        if (fastening->ties)
            ties_add_reaction(fastening->ties, u, &reactions[c]);
    }
    Scope *scratch = scope_open(model->scope);
    if (constraints->rigid) {
        Vec3 *shared = COPY(scratch, imbalance, model->layout->owned);
        rigids_find_reactions(constraints, u, shared);
        imbalance = shared;
    }
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        for (int k = 0; k < hold->count; k++)
            wrench_add_at_node(
                &reactions[hold->constraint[k]], model, u, hold->node,
                scale(dot(hold->dual[k], imbalance[hold->node]), hold->direction[k]));
    }
    scope_close(scratch);
}
