#include "model/reduced/part_model.h"

#include "model/constraints/constraints.h"
#include "model/inertia.h"
#include "model/reduced/reduced.h"

// Both lists of ids rise, and the second has all of the first.
static Index *places_among(Scope *scope, const GlobalId *ids, Index count, const GlobalId *all) {
    Index *places = NEW(scope, Index, count);
    for (Index k = 0, at = 0; k < count; places[k++] = at)
        while (all[at] != ids[k])
            at++;
    return places;
}

static Body *body_of_part(Scope *scope, const Model *whole, const Body *body, Index part) {
    SceneBody *given = COPY(scope, body->scene, 1);
    given->reduce.modes = 0;
    given->stiffness_damping = 0;
    Body *alone = NEW(scope, Body, 1);
    *alone = (Body){given,
                    piece_of_component(scope, &body->piece, whole->team->rank, part),
                    .first_pack_id = body->piece.vertex_total,
                    .bounds = body->bounds,
                    .size = body->size,
                    .edge_length = body->edge_length,
                    .mass = body->mass};
    const Index count = piece_cell_count(&alone->piece);
    alone->region = places_among(scope, alone->piece.cell_id, count, body->piece.cell_id);
    for (Index cell = 0; cell < count; cell++)
        alone->region[cell] = body->region[alone->region[cell]];
    return alone;
}

PartModel part_model_create(Scope *scope, const Model *whole, const Body *body, Index part) {
    Body *alone = body_of_part(scope, whole, body, part);
    Scene *scene = COPY(scope, whole->scene, 1);
    scene->bodies = alone->scene;
    scene->body_count = 1;
    scene->constraint_count = scene->load_count = scene->obstacle_count = 0;
    Model *model = NEW(scope, Model, 1);
    *model = (Model){scope, whole->team, scene, whole->phases, .bodies = alone};
    model_set_up(model);
    inertia_make_consistent(model);

    const Piece *piece = &alone->piece;
    const Index *vertex =
        places_among(scope, piece->vertex_id, piece->mesh.vertex_count, body->piece.vertex_id);
    Index *whole_node = NEW(scope, Index, model->layout->owned);
    Index *own_node = NEW(scope, Index, body->end_node - body->first_node);
    for (Index node = 0; node < model->layout->owned; node++) {
        whole_node[node] = body->node[vertex[model->vertex_of[node]]];
        own_node[whole_node[node] - body->first_node] = node;
    }
    LIST(Hold) holds = {0};
    for (Index h = 0; h < body->reduction->roots.count; h++) {
        Hold hold = body->reduction->roots.items[h];
        if (model_component(whole, hold.node) != part)
            continue;
        hold.node = own_node[hold.node - body->first_node];
        *APPEND(scope, holds) = hold;
    }
    constraints_adopt(model->constraints, holds.items, holds.count);
    return (PartModel){model, whole_node};
}
