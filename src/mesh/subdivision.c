#include "mesh/subdivision.h"

#include "base/loop.h"
#include "mesh/quadratic.h"
#include "mesh/refine.h"
#include "mesh/topology.h"

// An angle between two creases that is sharper makes a corner.
static const double CORNER_RADIANS = 115 * M_PI / 180;

typedef struct {
    Scope *scope;
    const Vec3 *points; // NULL unless corners stay
    LIST(Index) first, sources;
    LIST(double) weights;
} Rules;

static void add_source(Rules *rules, Index vertex, double weight) {
    *APPEND(rules->scope, rules->sources) = vertex;
    *APPEND(rules->scope, rules->weights) = weight;
}

static bool is_crease(const Simplices *edges, Index edge) {
    return simplex_cell_count(edges, edge) != 2;
}

// `ends` are the vertex's places among the corners of the edges. Where creases branch, it stays.
static void add_vertex_rule(Rules *rules, const Simplices *edges, Index vertex, const Index *ends,
                            Index valence) {
    Index creases = 0;
    Vec3 bend = vec3(0, 0, 0); // 2 cos(θ/2) long, for two creases at the angle θ
    for (Index k = 0; k < valence; k++) {
        creases += is_crease(edges, ends[k] / 2);
        if (rules->points && is_crease(edges, ends[k] / 2))
            bend = add(bend, normalized(sub(rules->points[edges->corners[ends[k] ^ 1]],
                                            rules->points[vertex])));
    }
    creases += creases == 2 && norm(bend) > 2 * cos(CORNER_RADIANS / 2);
    const double ring = 3.0 / 8 + cos(2 * M_PI / valence) / 4;
    const double given = creases > 2 || valence == 0 ? 0
                         : creases == 2              ? 1.0 / 4
                                                     : 5.0 / 8 - ring * ring;
    add_source(rules, vertex, 1 - given);
    for (Index k = 0; k < valence && creases <= 2; k++)
        if (creases < 2 || is_crease(edges, ends[k] / 2))
            add_source(rules, edges->corners[ends[k] ^ 1], given / (creases == 2 ? 2 : valence));
}

static void add_edge_rule(Rules *rules, const Mesh *mesh, const Simplices *edges, Index edge) {
    const Index a = edges->corners[2 * edge], b = edges->corners[2 * edge + 1];
    const bool is_smooth = !is_crease(edges, edge);
    add_source(rules, a, is_smooth ? 3.0 / 8 : 1.0 / 2);
    add_source(rules, b, is_smooth ? 3.0 / 8 : 1.0 / 2);
    for (int side = 0; side < 2 && is_smooth; side++) {
        const Index *c =
            cell_corners(mesh, TRIANGLES, edges->cells[edges->first_cell[edge] + side]);
        add_source(rules, c[0] ^ c[1] ^ c[2] ^ a ^ b, 1.0 / 8);
    }
}

static Subdivision subdivide_points(Scope *scope, Mesh coarse, bool keeps_corners) {
    Scope *scratch = scope_open(scope);
    const Index count = coarse.vertex_count;
    coarse.uv = NULL;
    coarse.input_id = coarse.input_id ? coarse.input_id : NEW(scratch, GlobalId, count);
    coarse.cells[TRIANGLES].input_id = NEW(scratch, GlobalId, coarse.cells[TRIANGLES].count);
    const Middles middles = new_middles(scratch, &coarse, mesh_edges(scratch, &coarse));
    const Simplices edges = mesh_simplices(scratch, &coarse, TRIANGLES, SEGMENTS);
    const Buckets ends = indices_by_key(scratch, edges.corners, 2 * edges.count, count);
    Index *edge_at = NEW(scratch, Index, edges.count);
    for (Index e = 0; e < edges.count; e++)
        edge_at[middle_between(&middles, edges.corners[2 * e], edges.corners[2 * e + 1]) - count] =
            e;

    Rules rules = {scope, keeps_corners ? coarse.points : NULL};
    for (Index v = 0; v < count + edges.count; v++) {
        *APPEND(scope, rules.first) = rules.sources.count;
        if (v < count)
            add_vertex_rule(&rules, &edges, v, ends.values + ends.first[v],
                            ends.first[v + 1] - ends.first[v]);
        else
            add_edge_rule(&rules, &coarse, &edges, edge_at[v - count]);
    }
    *APPEND(scope, rules.first) = rules.sources.count;
    const Subdivision level = {mesh_refine(scope, &coarse, middles.edges),
                               {rules.first.items, rules.sources.items},
                               rules.weights.items,
                               count};
    subdivide_values(&level, 1, 3, coarse.points->at, level.fine.points->at);
    scope_close(scratch);
    return level;
}

// The triangles as they lie in the texture. A vertex on a seam is there once for each side.
static Mesh texture_mesh(Scope *scope, const Mesh *mesh) {
    const Index count = mesh->cells[TRIANGLES].count;
    Mesh texture = {.points = NEW(scope, Vec3, 3 * count),
                    .cells[TRIANGLES] = {count, NEW(scope, Index, 3 * count)}};
    const Buckets uses = mesh_vertex_uses(scope, mesh);
    for (Index v = 0; v < mesh->vertex_count; v++)
        for (Index k = uses.first[v], first = texture.vertex_count; k < uses.first[v + 1]; k++) {
            const Index corner = uses.values[k];
            const TriangleUv *uv = &mesh->uv[corner / 3];
            const Vec3 point = vec3(uv->u[corner % 3], uv->v[corner % 3], 0);
            Index twin = first;
            while (twin < texture.vertex_count && norm(sub(texture.points[twin], point)) > 1e-12)
                twin++;
            if (twin == texture.vertex_count)
                texture.points[texture.vertex_count++] = point;
            texture.cells[TRIANGLES].corners[corner] = twin;
        }
    return texture;
}

Subdivision subdivide(Scope *scope, const Mesh *coarse, bool keeps_corners) {
    Subdivision level = subdivide_points(scope, *coarse, keeps_corners);
    if (!coarse->uv)
        return level;
    Scope *scratch = scope_open(scope);
    const Mesh texture =
        subdivide_points(scratch, texture_mesh(scratch, coarse), keeps_corners).fine;
    const Cells *cells = &texture.cells[TRIANGLES];
    level.fine.uv = NEW(scope, TriangleUv, cells->count);
    for (Index corner = 0; corner < 3 * cells->count; corner++) {
        level.fine.uv[corner / 3].u[corner % 3] = texture.points[cells->corners[corner]].x;
        level.fine.uv[corner / 3].v[corner % 3] = texture.points[cells->corners[corner]].y;
    }
    scope_close(scratch);
    return level;
}

typedef struct {
    const Subdivision *level;
    int width;
    const double *coarse;
    double *fine;
} Blend;

// From differences, so that what is constant stays so to the last bit.
static void blend_values(const void *context, Index begin, Index end) {
    const Blend *blend = context;
    const Buckets sources = blend->level->sources;
    const ptrdiff_t width = blend->width;
    for (Index v = begin; v < end; v++)
        for (int i = 0; i < width; i++) {
            const double base = blend->coarse[width * sources.values[sources.first[v]] + i];
            double sum = 0;
            for (Index k = sources.first[v] + 1; k < sources.first[v + 1]; k++)
                sum += blend->level->weights[k] *
                       (blend->coarse[width * sources.values[k] + i] - base);
            blend->fine[width * v + i] = base + sum;
        }
}

void subdivide_values(const Subdivision *level, int threads, int width, const double *coarse,
                      double *fine) {
    parallel_for(threads, level->fine.vertex_count, blend_values,
                 &(Blend){level, width, coarse, fine});
}

void split_flat(const Subdivision *level, const Vec3 *coarse, Vec3 *fine) {
    for (Index v = 0; v < level->fine.vertex_count; v++) {
        const Index *ends = level->sources.values + level->sources.first[v];
        fine[v] =
            v < level->coarse_count ? coarse[v] : scale(0.5, add(coarse[ends[0]], coarse[ends[1]]));
    }
}
