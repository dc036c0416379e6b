#include "mesh/refine.h"

#include "base/wording.h"
#include "mesh/edit.h"
#include "mesh/quadratic.h"

#include <stdlib.h>
#include <string.h>

// The node of a cell, with the middles of its edges, that is a corner of one of its children.
static int child_corner(int dimension, int child, int corner) {
    static const int halves[2][2] = {{0, 2}, {2, 1}};
    return dimension == TETS        ? FLAT_TETS[child][corner]
           : dimension == TRIANGLES ? FLAT_FACES[child][corner]
           : dimension == SEGMENTS  ? halves[child][corner]
                                    : 0;
}

// The two corners whose mean a node is.
static int end_of_node(int dimension, int node, int end) {
    return node <= dimension ? node : EDGE_ENDS[node - dimension - 1][end];
}

// Regular meshes are full of ties, which round-off must not decide. No simple ratio is near this.
static const double CLEARLY_SHORTER = 0.9876543;

// The corner that is to share an edge with the lowest, the diagonal starting in its middle. Of
// equals it is the third lowest, which turns a generated box into the box of twice the cells.
static Index partner_of_lowest(const Vec3 *points, const Index sorted[4]) {
    static const int pairings[3][3] = {{2, 1, 3}, {3, 1, 2}, {1, 2, 3}};
    Index partner = sorted[2];
    double least = INFINITY;
    for (int p = 0; p < 3; p++) {
        const int *other = pairings[p];
        const Vec3 diagonal = add(sub(points[sorted[other[1]]], points[sorted[0]]),
                                  sub(points[sorted[other[2]]], points[sorted[other[0]]]));
        if (dot(diagonal, diagonal) < CLEARLY_SHORTER * least) {
            least = dot(diagonal, diagonal);
            partner = sorted[other[0]];
        }
    }
    return partner;
}

void mesh_choose_diagonals(Mesh *mesh) {
    for (Index tet = 0; tet < mesh->cells[TETS].count; tet++) {
        Index *c = cell_corners(mesh, TETS, tet), sorted[4] = {c[0], c[1], c[2], c[3]};
        qsort(sorted, 4, sizeof *sorted, compare_indices);
        const Index partner = partner_of_lowest(mesh->points, sorted);
        // Turning three corners round keeps the volume's sign.
        while ((c[0] == sorted[0] || c[0] == partner) != (c[2] == sorted[0] || c[2] == partner))
            mesh_reorder_tet(mesh, tet, (int[]){0, 2, 3, 1});
    }
}

// Whether the cell lies in one of the highest. Looks round the corner that has the fewest.
static bool is_side(const Mesh *mesh, Buckets uses, int d, Index cell) {
    const int top = mesh_dimension(mesh);
    if (d == top)
        return true;
    const Index *corners = cell_corners(mesh, d, cell), *first = uses.first;
    Index v = corners[0];
    for (int k = 1; k <= d; k++)
        if (first[corners[k] + 1] - first[corners[k]] < first[v + 1] - first[v])
            v = corners[k];
    for (Index use = first[v]; use < first[v + 1]; use++) {
        const Index *around = cell_corners(mesh, top, uses.values[use] / (top + 1));
        int shared = 0;
        for (int i = 0; i <= top; i++)
            shared +=
                around[i] == corners[0] || around[i] == corners[d / 2] || around[i] == corners[d];
        if (shared > d)
            return true;
    }
    return false;
}

typedef struct {
    const Mesh *coarse;
    Middles middles;
    Buckets uses;
    Mesh fine;
} Refiner;

static void split_cell(const Refiner *refiner, int d, Index cell, Index first_child) {
    Index nodes[CURVED_TET_NODES] = {0};
    mesh_cell_nodes(refiner->coarse, d, cell, nodes);
    add_middles(&refiner->middles, d, nodes);
    for (int child = 0; child < child_count(d); child++)
        for (int k = 0; k <= d; k++)
            cell_corners(&refiner->fine, d, first_child + child)[k] =
                nodes[child_corner(d, child, k)];
}

static void split_group(Scope *scope, const Group *coarse, int d, const Index *first_child,
                        Group *fine) {
    const Index *members = coarse->cells[d];
    Index count = 0;
    for (Index k = 0; k < coarse->count[d]; k++)
        count += first_child[members[k] + 1] - first_child[members[k]];
    fine->cells[d] = NEW(scope, Index, count);
    for (Index k = 0; k < coarse->count[d]; k++)
        for (Index child = first_child[members[k]]; child < first_child[members[k] + 1]; child++)
            fine->cells[d][fine->count[d]++] = child;
}

static void split_cells(Scope *scope, Scope *scratch, Refiner *refiner, int d) {
    const Mesh *coarse = refiner->coarse;
    const Index parents = coarse->cells[d].count;
    Index *first_child = NEW(scratch, Index, parents + 1);
    for (Index cell = 0; cell < parents; cell++)
        first_child[cell + 1] =
            first_child[cell] + (is_side(coarse, refiner->uses, d, cell) ? child_count(d) : 1);
    const Index count = first_child[parents];
    Mesh *fine = &refiner->fine;
    fine->cells[d] = (Cells){count, .corners = NEW(scope, Index, (d + 1) * count),
                             .input_id = NEW(scope, GlobalId, count)};
    for (Index cell = 0; cell < parents; cell++) {
        if (first_child[cell + 1] - first_child[cell] > 1)
            split_cell(refiner, d, cell, first_child[cell]);
        else
            memcpy(cell_corners(fine, d, first_child[cell]), cell_corners(coarse, d, cell),
                   (size_t)(d + 1) * sizeof(Index));
        for (Index child = first_child[cell]; child < first_child[cell + 1]; child++)
            fine->cells[d].input_id[child] = coarse->cells[d].input_id[cell];
    }
    for (int g = 0; g < coarse->group_count; g++)
        split_group(scope, &coarse->groups[g], d, first_child, &fine->groups[g]);
}

static TriangleUv *split_uv(Scope *scope, const Mesh *coarse) {
    const int children = child_count(TRIANGLES);
    const Index count = children * coarse->cells[TRIANGLES].count;
    TriangleUv *uv = NEW(scope, TriangleUv, count);
    for (Index t = 0; t < count; t++)
        for (int k = 0; k < 3; k++) {
            const TriangleUv *parent = &coarse->uv[t / children];
            const int node = child_corner(TRIANGLES, t % children, k);
            const int ends[] = {end_of_node(TRIANGLES, node, 0), end_of_node(TRIANGLES, node, 1)};
            uv[t].u[k] = (parent->u[ends[0]] + parent->u[ends[1]]) / 2;
            uv[t].v[k] = (parent->v[ends[0]] + parent->v[ends[1]]) / 2;
        }
    return uv;
}

// `nodes` has the vertices of the result.
static Mesh split(Scope *scope, const Mesh *mesh, Middles middles, const Mesh *nodes) {
    Scope *scratch = scope_open(scope);
    Refiner refiner = {mesh, middles, mesh_vertex_uses(scratch, mesh),
                       mesh_with_names(scope, mesh)};
    refiner.fine.vertex_count = nodes->vertex_count;
    refiner.fine.points = nodes->points;
    refiner.fine.input_id = nodes->input_id;
    for (int d = 0; d < DIMENSIONS; d++)
        split_cells(scope, scratch, &refiner, d);
    if (mesh->uv && mesh->cells[TETS].count == 0)
        refiner.fine.uv = split_uv(scope, mesh);
    scope_close(scratch);
    return refiner.fine;
}

Mesh mesh_refine(Scope *scope, const Mesh *mesh, Buckets edges) {
    Scope *scratch = scope_open(scope);
    const Middles middles = new_middles(scratch, mesh, edges);
    const Mesh nodes = mesh_with_middles(scope, mesh, &middles);
    const Mesh fine = split(scope, mesh, middles, &nodes);
    scope_close(scratch);
    return fine;
}

Mesh mesh_flatten(Scope *scope, const Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    const Mesh flat = split(scope, mesh, mesh_middles(scratch, mesh), mesh);
    scope_close(scratch);
    return flat;
}

// The nodes are summed in the order of their numbers, so that every tet at the point, on any rank,
// gives it the same bits.
static Vec3 point_of_tet(const Mesh *mesh, Index tet, const double *l) {
    Index nodes[CURVED_TET_NODES];
    double weights[CURVED_TET_NODES];
    mesh_cell_nodes(mesh, TETS, tet, nodes);
    curved_weights(TETS, l, weights);
    Pair sorted[CURVED_TET_NODES];
    for (int n = 0; n < CURVED_TET_NODES; n++)
        sorted[n] = (Pair){nodes[n], n};
    qsort(sorted, CURVED_TET_NODES, sizeof *sorted, compare_indices);
    Vec3 sum = vec3(0, 0, 0);
    for (int n = 0; n < CURVED_TET_NODES; n++)
        sum = add_scaled(sum, weights[sorted[n].value], mesh->points[sorted[n].key]);
    return sum;
}

void mesh_bend_as(Mesh *fine, const Mesh *coarse) {
    const int children = child_count(TETS);
    for (Index k = 0; k < TET_EDGES * fine->cells[TETS].count; k++) {
        const Index tet = k / TET_EDGES;
        double l[4] = {0};
        for (int end = 0; end < 4; end++) {
            const int node = child_corner(TETS, tet % children, EDGE_ENDS[k % TET_EDGES][end / 2]);
            l[end_of_node(TETS, node, end % 2)] += 0.25;
        }
        fine->points[fine->cells[TETS].mid_edges[k]] = point_of_tet(coarse, tet / children, l);
    }
}

Mesh mesh_refine_whole(Scope *scope, const Mesh *mesh) {
    if (!mesh_is_quadratic(mesh))
        return mesh_refine(scope, mesh, mesh_edges(scope, mesh));
    const Mesh flat = mesh_flatten(scope, mesh);
    Mesh fine = mesh_raise(scope, &flat, mesh_edges(scope, &flat));
    mesh_bend_as(&fine, mesh);
    return fine;
}

void mesh_warn_of_loose_cells(Scope *scope, const Mesh *mesh, const char *body_name) {
    Scope *scratch = scope_open(scope);
    const Buckets uses = mesh_vertex_uses(scratch, mesh);
    for (const Group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
        Index loose = 0;
        for (int d = SEGMENTS; d < mesh_dimension(mesh); d++)
            for (Index k = 0; k < group->count[d]; k++)
                loose += !is_side(mesh, uses, d, group->cells[d][k]);
        if (loose > 0)
            warn(scope,
                 "%s: `refine` leaves %s of group '%s' whole, for being no side of a %s; the "
                 "group gains no vertices there",
                 body_name, count_of(scratch, loose, "cell"), group->name,
                 cell_name(mesh_dimension(mesh)));
    }
    scope_close(scratch);
}
