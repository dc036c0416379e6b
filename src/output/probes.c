#include "output/probes.h"

#include "base/buckets.h"
#include "geometry/nearest.h"
#include "model/rigid/rigid.h"

#include <stdlib.h>

typedef struct {
    Nearest nearest;
    GlobalId cell, vertices[MAX_NODES];
    double edge;
} Find;

static double distance_to_bounds(const Vec3 *corners, int count, Vec3 point) {
    Vec3 outside = vec3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        double low = corners[0].at[axis], high = low;
        for (int k = 1; k < count; k++) {
            low = corners[k].at[axis] < low ? corners[k].at[axis] : low;
            high = corners[k].at[axis] > high ? corners[k].at[axis] : high;
        }
        const double x = point.at[axis];
        outside.at[axis] = x < low ? low - x : x > high ? x - high : 0;
    }
    return norm(outside);
}

// A curved tet may bulge beyond its nodes, by less than a quarter of its longest edge.
static Find nearest_cell(const Body *body, Vec3 point) {
    const Piece *piece = &body->piece;
    const bool is_curved = piece_is_quadratic(piece);
    Find best = {{INFINITY}, INT64_MAX};
    for (Index cell = 0; cell < piece_cell_count(piece) && best.nearest.distance > 0; cell++) {
        Vec3 points[MAX_NODES] = {0};
        const int count = mesh_cell_points(&piece->mesh, piece->dimension, cell, points);
        const double bulge = is_curved ? body_longest_edge(body, cell) / 4 : 0;
        if (distance_to_bounds(points, count, point) > best.nearest.distance + bulge)
            continue;
        const Nearest nearest = is_curved ? nearest_in_curved_tet(points, point)
                                          : nearest_in_simplex(points, count, point);
        if (!(nearest.distance < best.nearest.distance))
            continue;
        best = (Find){nearest, piece->cell_id[cell], .edge = body_longest_edge(body, cell)};
        Index vertices[MAX_NODES];
        piece_cell_nodes(piece, cell, vertices);
        for (int k = 0; k < count; k++)
            best.vertices[k] = piece->vertex_id[vertices[k]];
    }
    return best;
}

static Probe on_part(const Model *model, const RigidPart *part, Vec3 point) {
    Probe probe = {0};
    for (int k = 0; k < MASSES && part->home.rank == model->team->rank; k++) {
        probe.nodes[probe.count] = part->home.node + k;
        probe.weights[probe.count++] = rigid_weight(&part->shape, k, point);
    }
    return probe;
}

// A point on a curved surface lies a little off its facets, and goes to the nearest point of them.
static Probe locate(const Model *model, const SceneProbe *given) {
    const Body *body = &model->bodies[given->body];
    const Team *team = model->team;
    const Index part = is_rigid(body)
                           ? *rigid_enclosers(model->scope, model, body, NULL, &given->at, NULL, 1)
                           : -1;
    if (part >= 0)
        return on_part(model, &body->parts[part], given->at);
    Find find = nearest_cell(body, given->at);
    MPI_Bcast(&find, sizeof find, MPI_BYTE, team_least(team, find.nearest.distance, find.cell),
              team->comm);
    if (find.nearest.distance > find.edge / 4 + body->reach)
        fail_input(model->scope, given->place,
                   "probe '%s' is %g away from body '%s'; `at` is a position on the body at rest, "
                   "after its transform",
                   given->name, find.nearest.distance, body->scene->name);
    if (find.nearest.distance > 1e-6 * find.edge)
        note(model->scope, "probe '%s' is %.3g off body '%s', and follows its nearest point",
             given->name, find.nearest.distance, body->scene->name);

    Probe probe = {0};
    double curved[CURVED_TET_NODES];
    curved_weights(TETS, find.nearest.weights, curved);
    const double *weights = piece_is_quadratic(&body->piece) ? curved : find.nearest.weights;
    for (int k = 0; k < piece_nodes_per_cell(&body->piece); k++) {
        const GlobalId *id =
            bsearch(&find.vertices[k], body->piece.vertex_id, (size_t)body->piece.mesh.vertex_count,
                    sizeof *id, compare_ids);
        if (id && body->piece.owner[id - body->piece.vertex_id] == team->rank) {
            probe.nodes[probe.count] = body->node[id - body->piece.vertex_id];
            probe.weights[probe.count++] = weights[k];
        }
    }
    return probe;
}

const Probe *probes_locate(Scope *scope, const Model *model) {
    const SceneOutput *output = &model->scene->output;
    Probe *probes = NEW(scope, Probe, output->probe_count);
    for (int p = 0; p < output->probe_count; p++)
        probes[p] = locate(model, &output->probes[p]);
    return probes;
}
