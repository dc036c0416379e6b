#include "model/model.h"

#include "model/rigid/rigid.h"

#include <stdio.h>
#include <string.h>

Vec3 *model_field(Scope *scope, const Model *model) {
    return NEW(scope, Vec3, model->layout->count);
}

void model_copy_field(const Model *model, const Vec3 *from, Vec3 *to) {
    if (model->layout->owned > 0) // an empty vector of PETSc's has no array
        memcpy(to, from, (size_t)model->layout->owned * sizeof(Vec3));
}

void model_clear_field(const Model *model, Vec3 *field) {
    memset(field, 0, (size_t)model->layout->owned * sizeof(Vec3));
}

void model_keep_field(const Model *model, const char *name, Vec3 *field) {
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        keep_rows(model->registry,
                  scope_format(model->scope, "bodies/%s/%s", body->scene->name, name),
                  &model->vertex_slabs[b], VECTOR_ROW, field + body->first_node);
        if (body->packs.set.total > 0)
            keep_rows(model->registry,
                      scope_format(model->scope, "bodies/%s/%s/%s", body->scene->name,
                                   has_frames(body) ? "masses" : "angles", name),
                      &model->pack_slabs[b], VECTOR_ROW, field + body->end_node);
    }
}

Index model_component(const Model *model, Index node) {
    const Body *body = model_body(model, node);
    return model->vertex_of[node] >= 0
               ? body->piece.component[model->vertex_of[node]]
               : part_of_pack(body, body->packs.set.id[model->pack_of[node]]);
}

WorstForce model_worst_force(const Model *model, const Vec3 *forces) {
    WorstForce worst = {-1, 0};
    for (Index node = 0; node < model->layout->owned; node++) {
        const double ratio =
            is_finite(forces[node]) ? norm(forces[node]) / model->force_limit[node] : INFINITY;
        if (ratio > worst.ratio)
            worst = (WorstForce){node, ratio};
    }
    return worst;
}

Spot model_spot(const Model *model, Index node) {
    Spot spot;
    const Vec3 at = model->rest[node];
    snprintf(spot.text, sizeof spot.text, "body '%s' at rest position (%g, %g, %g)",
             model_body(model, node)->scene->name, at.x, at.y, at.z);
    return spot;
}

Spot model_agree_on_spot(const Model *model, Index node, double score) {
    Spot spot = node < 0 ? (Spot){"the scene"} : model_spot(model, node);
    const int speaker = team_least(model->team, node < 0 ? INFINITY : score,
                                   node < 0 ? INT64_MAX : model_node_id(model, node));
    MPI_Bcast(spot.text, sizeof spot.text, MPI_CHAR, speaker, model->team->comm);
    return spot;
}

Spot model_worst_spot(const Model *model, const Vec3 *forces) {
    const WorstForce worst = model_worst_force(model, forces);
    return model_agree_on_spot(model, worst.node, -worst.ratio);
}
