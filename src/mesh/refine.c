#include "mesh/refine.h"

#include "mesh/repair.h"
#include "mesh/topology.h"

#include <stdlib.h>
#include <string.h>

// The corners of a cell and the middles of its edges, each as the mean of two corners.
enum { M01 = 4, M02, M12, M03, M13, M23, NODES };
static const int ENDS[NODES][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1},
                                   {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}};

// Tets are split along M02–M13 by Bey's rule (Computing 55, 1995), under which all the descendants
// of one have at most three shapes. Corners 0 and 2 are swapped where a child would be inverted,
// which changes no later diagonal.
static const int CHILDREN[DIMENSIONS][8][DIMENSIONS] = {
    [POINTS] = {{0}},
    [SEGMENTS] = {{0, M01}, {M01, 1}},
    [TRIANGLES] = {{0, M01, M02}, {M01, 1, M12}, {M02, M12, 2}, {M12, M02, M01}},
    [TETS] = {{0, M01, M02, M03},
              {M01, 1, M12, M13},
              {M02, M12, 2, M23},
              {M03, M13, M23, 3},
              {M01, M02, M03, M13},
              {M12, M02, M01, M13},
              {M02, M03, M13, M23},
              {M13, M12, M02, M23}}};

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
            memcpy(c + 1, (Index[]){c[2], c[3], c[1]}, 3 * sizeof *c);
    }
}

Buckets mesh_edges(Scope *scope, const Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    const VertexGraph graph = mesh_vertex_graph(scratch, mesh);
    Pair *pairs = NEW(scratch, Pair, graph.first[mesh->vertex_count] / 2);
    Index count = 0;
    for (Index v = 0; v < mesh->vertex_count; v++)
        for (Index k = graph.first[v]; k < graph.first[v + 1]; k++)
            if (graph.neighbours[k] < v)
                pairs[count++] = (Pair){graph.neighbours[k], v};
    const Buckets edges = sort_into_buckets(scope, pairs, count, mesh->vertex_count);
    scope_close(scratch);
    return edges;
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
    Buckets edges, uses;
    Mesh fine;
} Refiner;

static void split_edges(Scope *scope, Refiner *refiner) {
    const Mesh *coarse = refiner->coarse;
    const Buckets edges = refiner->edges;
    const Index old = coarse->vertex_count;
    Mesh *fine = &refiner->fine;
    fine->vertex_count = old + edges.first[old];
    fine->points = NEW(scope, Vec3, fine->vertex_count);
    fine->input_id = NEW(scope, GlobalId, fine->vertex_count);
    for (Index v = 0; v < old; v++) {
        fine->points[v] = coarse->points[v];
        fine->input_id[v] = coarse->input_id[v];
        for (Index e = edges.first[v]; e < edges.first[v + 1]; e++) {
            fine->points[old + e] =
                scale(0.5, add(coarse->points[v], coarse->points[edges.values[e]]));
            fine->input_id[old + e] = NEW_VERTEX;
        }
    }
}

static Index middle(const Refiner *refiner, Index a, Index b) {
    const Index low = a < b ? a : b, high = a < b ? b : a, *first = refiner->edges.first;
    const Index *edge =
        bsearch(&high, refiner->edges.values + first[low], (size_t)(first[low + 1] - first[low]),
                sizeof high, compare_indices);
    return refiner->coarse->vertex_count + (Index)(edge - refiner->edges.values);
}

static void split_cell(const Refiner *refiner, int d, Index cell, Index first_child) {
    const Index *corners = cell_corners(refiner->coarse, d, cell);
    Index nodes[NODES] = {0};
    memcpy(nodes, corners, (size_t)(d + 1) * sizeof *corners);
    for (int n = M01; n < M01 + mid_edge_count(d); n++)
        nodes[n] = middle(refiner, corners[ENDS[n][0]], corners[ENDS[n][1]]);
    for (int child = 0; child < child_count(d); child++)
        for (int k = 0; k <= d; k++)
            cell_corners(&refiner->fine, d, first_child + child)[k] = nodes[CHILDREN[d][child][k]];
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
            const int *ends = ENDS[CHILDREN[TRIANGLES][t % children][k]];
            uv[t].u[k] = (parent->u[ends[0]] + parent->u[ends[1]]) / 2;
            uv[t].v[k] = (parent->v[ends[0]] + parent->v[ends[1]]) / 2;
        }
    return uv;
}

Mesh mesh_refine(Scope *scope, const Mesh *mesh, Buckets edges) {
    Scope *scratch = scope_open(scope);
    Refiner refiner = {mesh, edges, mesh_vertex_uses(scratch, mesh), mesh_with_names(scope, mesh)};
    split_edges(scope, &refiner);
    for (int d = 0; d < DIMENSIONS; d++)
        split_cells(scope, scratch, &refiner, d);
    if (mesh->uv && mesh->cells[TETS].count == 0)
        refiner.fine.uv = split_uv(scope, mesh);
    scope_close(scratch);
    return refiner.fine;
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
