#include "model/solid/skin_tension.h"

#include "model/assembly/placing.h"
#include "model/constraints/constraints.h"
#include "parallel/skin.h"
#include "physics/solid/surface_tension.h"

// Whether each face has all its corners on one plane of symmetry.
static const bool *find_cuts(Scope *scope, const Model *model, const Body *body,
                             const Boundary *skin) {
    bool *is_cut = NEW(scope, bool, skin->count);
    for (int c = 0; c < model->scene->constraint_count; c++) {
        const SceneConstraint *given = &model->scene->constraints[c];
        if (!given->is_symmetry || &model->bodies[given->body] != body)
            continue;
        const int *is_held = mark_selected(scope, model, &model->constraints->selected[c]);
        for (Index f = 0; f < skin->count; f++) {
            const Index *at = skin->vertices + skin->size * f;
            is_cut[f] |= is_held[body->node[at[0]]] && is_held[body->node[at[1]]] &&
                         is_held[body->node[at[2]]];
        }
    }
    return is_cut;
}

static void add_skin_of_region(Model *model, const Body *body, const Boundary *skin,
                               const bool *is_cut, int region) {
    const double *tension = &body_material(body, region)->surface_tension;
    if (*tension == 0)
        return;
    Scope *scratch = scope_open(model->scope);
    LIST(Index) nodes = {0};
    for (Index k = 0; k < skin->size * skin->count; k++)
        if (!is_cut[k / skin->size] && body->region[skin->tets[k / skin->size]] == region)
            *APPEND(scratch, nodes) = body->node[skin->vertices[k]];
    const Kernel *kernel =
        skin->size == 3 ? &surface_tension_kernel : &curved_surface_tension_kernel;
    Assembly *assembly =
        assembly_on_nodes(model, kernel, nodes.items, nodes.count / skin->size, tension);
    model_add_elastic_term(model, &assembly_term, assembly, body);
    scope_close(scratch);
}

static bool has_surface_tension(const Body *body) {
    for (int region = 0; region <= body->scene->region_count; region++)
        if (body_material(body, region)->surface_tension > 0)
            return true;
    return false;
}

void add_surface_tension(Model *model) {
    EACH_BODY (model, body) {
        if (!has_surface_tension(body))
            continue;
        Scope *scratch = scope_open(model->scope);
        const Boundary skin = piece_skin(scratch, &body->piece, model->team->rank);
        const bool *is_cut = find_cuts(scratch, model, body, &skin);
        for (int region = 0; region <= body->scene->region_count; region++)
            add_skin_of_region(model, body, &skin, is_cut, region);
        scope_close(scratch);
    }
}
