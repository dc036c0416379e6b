#include "model/fingerprint.h"

#include "base/noise.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/motion.h"
#include "model/tracking/tracker.h"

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
        Index vertices[CURVED_TET_NODES];
        const int count = piece_cell_nodes(piece, cell, vertices);
        for (int n = 0; n < count; n++)
            hash = scramble(hash) + (uint64_t)piece->vertex_id[vertices[n]];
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

// Each corner of a simplex adds a term, on the rank that owns it.
static double hash_patch(const Model *model, const Patch *patch, uint64_t seed) {
    const int corners = patch_size(patch);
    uint64_t sum = 0;
    for (const Index *nodes = patch->nodes; nodes < patch->nodes + corners * patch->count;
         nodes += corners) {
        uint64_t hash = seed;
        for (int k = 0; k < corners; k++)
            hash += scramble(
                (uint64_t)(model_node_id(model, nodes[k]) - model_body(model, nodes[k])->first_id));
        for (int k = 0; k < corners; k++)
            sum += nodes[k] < model->layout->owned ? scramble(hash) : 0;
    }
    return total_hash(model, sum);
}

static uint64_t hash_directions(const SceneConstraint *constraint) {
    uint64_t hash = 0;
    for (int d = 0; d < constraint->direction_count; d++)
        for (int i = 0; i < 3; i++)
            hash = scramble(hash + (uint64_t)llround(1e3 * constraint->directions[d].at[i]));
    return hash;
}

static Fingerprint fingerprint(Scope *scope, const char *aspect, double value, Change change) {
    return (Fingerprint){scope_format(scope, "fingerprint.%s.%s", change.key, aspect), value,
                         .change = change};
}

Fingerprint fingerprint_of_hash(Scope *scope, const Model *model, uint64_t share, Change change) {
    return fingerprint(scope, "hash", total_hash(model, share), change);
}

// What is attached to an obstacle moves by how that has moved since t = 0.
static Fingerprint fingerprint_of_first_pose(Scope *scope, const Model *model,
                                             const SceneConstraint *given) {
    const Pose pose = absolute_pose(&given->motion, 0);
    const Bounds bounds = model->bodies[given->body].bounds;
    const double size = bounds_diagonal(bounds);
    Fingerprint print = fingerprint(
        scope, "first_pose", 0,
        (Change){scope_format(scope, "constraints.%s", given->name),
                 "is attached to an obstacle whose motion now starts elsewhere (keep its values at "
                 "t = 0, as by `max(t - 1, 0)`)",
                 given->place});
    for (int k = 0; k < 3; k++) {
        const Vec3 way = pose_displacement(&pose, add_scaled(bounds.min, size, unit_axis(k)));
        for (int i = 0; i < 3; i++)
            print.value += noise(0, 0, k, i) * way.at[i];
    }
    print.tolerance = 1e-9 * size + 1e-12 * fabs(print.value);
    return print;
}

static Fingerprint fingerprint_of_guide(Scope *scope, const Model *model, const Guide *guide,
                                        const char *key, Place place) {
    return fingerprint_of_hash(scope, model, guide_hash(guide),
                               (Change){key, "has other frames", place, CHANGES_MOTION});
}

static void add_guides(Scope *scope, const Model *model, Fingerprints *prints) {
    const Scene *scene = model->scene;
    for (int c = 0; c < scene->constraint_count; c++) {
        const SceneConstraint *given = &scene->constraints[c];
        if (given->follow.given)
            *APPEND(scope, *prints) =
                fingerprint_of_guide(scope, model, model->constraints->leads[c]->guide,
                                     scope_format(scope, "constraints.%s.follow", given->name),
                                     given->follow.film.place);
    }
    EACH_TRACKER (model, tracker) {
        const SceneBody *body = tracker->body->scene;
        const char *key = scope_format(scope, "bodies.%s.track", body->name);
        *APPEND(scope, *prints) =
            fingerprint_of_guide(scope, model, tracker->guide, scope_format(scope, "%s.guide", key),
                                 body->track.guide.film.place);
        *APPEND(scope, *prints) =
            fingerprint(scope, "where", hash_patch(model, &tracker->patchwork.selected, 0),
                        (Change){key, "tracks other vertices", body->track.place});
    }
}

Fingerprints take_fingerprints(Scope *scope, const Model *model) {
    const Scene *scene = model->scene;
    Fingerprints prints = {0};
    for (const Body *body = model->bodies; body < model->bodies + scene->body_count; body++) {
        Change change = {scope_format(scope, "bodies.%s.mesh", body->scene->name),
                         "has other cells or regions", body->scene->mesh.place};
        *APPEND(scope, prints) = fingerprint(scope, "cells", hash_cells(model, body), change);
        change.what = "has its vertices in other positions";
        Fingerprint points = fingerprint(scope, "points", weigh_points(model, body), change);
        points.tolerance = round_off_of_points(body);
        *APPEND(scope, prints) = points;
    }
    for (int c = 0; c < scene->constraint_count; c++) {
        const SceneConstraint *given = &scene->constraints[c];
        const Change change = {scope_format(scope, "constraints.%s", given->name),
                               "holds other vertices or directions", given->place};
        const double hash =
            hash_patch(model, &model->constraints->selected[c], hash_directions(given));
        *APPEND(scope, prints) = fingerprint(scope, "where", hash, change);
        if (given->motion.is_relative)
            *APPEND(scope, prints) = fingerprint_of_first_pose(scope, model, given);
    }
    for (const Load *load = model->loads->items; load < model->loads->items + scene->load_count;
         load++) {
        const Change change = {scope_format(scope, "loads.%s", load->scene->name),
                               "acts on another part of the mesh", load->scene->place,
                               CHANGES_MOTION};
        *APPEND(scope, prints) =
            fingerprint(scope, "where", hash_patch(model, &load->patch, 0), change);
    }
    add_guides(scope, model, &prints);
    return prints;
}

void fingerprints_write(Fingerprints prints, ParallelFile *file) {
    for (Index k = 0; k < prints.count; k++)
        file_attribute(file, prints.items[k].name, prints.items[k].value);
}

// One that the file lacks is NaN. Its owner is new, which the scenes' own changes tell.
void compare_fingerprints(Scope *scope, Fingerprints prints, const StoredFile *file,
                          Changes *changes) {
    for (const Fingerprint *print = prints.items; print < prints.items + prints.count; print++)
        if (fabs(stored_attribute(file, print->name) - print->value) > print->tolerance)
            *APPEND(scope, *changes) = print->change;
}
