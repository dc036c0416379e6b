#include "model/fingerprint.h"

#include "base/noise.h"
#include "model/constraints.h"

// Of all ranks, in as many bits as a double holds exactly.
static double total_hash(const Model *model, uint64_t share) {
    return (double)(team_wrapped_total(model->team, share) >> 11);
}

static double hash_cells(const Model *model, const Body *body) {
    const Piece *piece = &body->piece;
    uint64_t sum = 0;
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        if (piece_cell_owner(piece, cell) != model->team->rank)
            continue;
        uint64_t hash = scramble((uint64_t)piece->cell_id[cell]) + (uint64_t)body->region[cell];
        for (int corner = 0; corner <= piece->dimension; corner++)
            hash = scramble(hash) + (uint64_t)piece->vertex_id[piece_cell(piece, cell)[corner]];
        sum += scramble(hash);
    }
    return total_hash(model, sum);
}

// In which the points are summed: as integers, so that the order does not matter.
static double grain_of_points(const Body *body) {
    return 0x1p-44 * fmax(norm(body->bounds.min), norm(body->bounds.max));
}

// A sum with random weights and not a hash, since another machine may round a `transform`
// otherwise.
static double weigh_points(const Model *model, const Body *body) {
    const double grain = grain_of_points(body);
    uint64_t sum = 0;
    for (Index node = body->first_node; node < body->end_node; node++)
        for (int i = 0; i < 3; i++) {
            const double weight = noise(0, 0, body->piece.vertex_id[model->vertex_of[node]], i);
            sum += (uint64_t)llround(weight * model->rest[node].at[i] / grain);
        }
    return grain * (double)(int64_t)team_wrapped_total(model->team, sum);
}

static double round_off_of_points(const Body *body) {
    return 4 * grain_of_points(body) * sqrt((double)body->piece.vertex_total);
}

static double hash_holds(const Model *model, int c) {
    const SceneConstraint *given = &model->scene->constraints[c];
    uint64_t directions = 0, sum = 0;
    for (int k = 0; k < 3 * given->direction_count; k++)
        directions =
            scramble(directions + (uint64_t)llround(1e3 * given->directions[k / 3].at[k % 3]));
    const Patch *selected = &model->constraints->selected[c];
    const GlobalId *ids = model->bodies[given->body].piece.vertex_id;
    for (Index k = 0; k < selected->count; k++)
        sum += scramble(directions + (uint64_t)ids[model->vertex_of[selected->nodes[k]]]);
    return total_hash(model, sum);
}

static const char *attribute(Scope *scope, const char *owner, const char *what) {
    return scope_format(scope, "fingerprint.%s.%s", owner, what);
}

Fingerprints take_fingerprints(Scope *scope, const Model *model) {
    const Scene *scene = model->scene;
    Fingerprints prints = {0};
    for (const Body *body = model->bodies; body < model->bodies + scene->body_count; body++) {
        const char *name = body->scene->name;
        *APPEND(scope, prints) = (Fingerprint){
            attribute(scope, name, "cells"), hash_cells(model, body), 0, body->scene->mesh.place,
            scope_format(scope, "bodies.%s.mesh: it has other cells or regions", name)};
        *APPEND(scope, prints) = (Fingerprint){
            attribute(scope, name, "points"), weigh_points(model, body), round_off_of_points(body),
            body->scene->mesh.place,
            scope_format(scope, "bodies.%s.mesh: its vertices have other positions", name)};
    }
    for (int c = 0; c < scene->constraint_count; c++) {
        const SceneConstraint *given = &scene->constraints[c];
        *APPEND(scope, prints) = (Fingerprint){
            attribute(scope, given->name, "holds"), hash_holds(model, c), 0, given->place,
            scope_format(scope, "constraints.%s: it holds other vertices or directions",
                         given->name)};
    }
    return prints;
}

void fingerprints_write(Fingerprints prints, ParallelFile *file) {
    for (Index k = 0; k < prints.count; k++)
        file_attribute(file, prints.items[k].name, prints.items[k].value);
}

const Fingerprint *first_mismatch(Fingerprints prints, const StoredFile *file) {
    for (const Fingerprint *print = prints.items; print < prints.items + prints.count; print++)
        if (!(fabs(stored_attribute(file, print->name) - print->value) <= print->tolerance))
            return print;
    return NULL;
}
