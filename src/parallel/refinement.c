#include "parallel/refinement.h"

#include "mesh/refine.h"
#include "parallel/delivery.h"

#include <stdlib.h>

enum { UNKNOWN = -1 };

// An edge, on its way to the rank that numbers it and back.
typedef struct {
    GlobalId low, high; // its ends
    GlobalId number;    // among the body's edges, sorted by their ends
    GlobalId owner;     // of its middle
} Edge;

// An edge from one of this rank's vertices to one of a higher rank's.
typedef struct {
    int neighbour;
    double position;
    Index edge;
} Crossing;

static int compare_crossings(const void *a, const void *b) {
    const Crossing *left = a, *right = b;
    if (left->neighbour != right->neighbour)
        return left->neighbour < right->neighbour ? -1 : 1;
    if (left->position != right->position)
        return left->position < right->position ? -1 : 1;
    return compare_indices(&left->edge, &right->edge);
}

// Two ranks take equally many middles of the edges between them, which keeps their balance. Each
// takes one side of their border: taking turns would fray it, and add to the ghosts.
static void share_crossings(Crossing *crossings, Index count, int rank, Edge *edges) {
    qsort(crossings, (size_t)count, sizeof *crossings, compare_crossings);
    for (Index first = 0, end = 0; first < count; first = end) {
        const int neighbour = crossings[first].neighbour;
        while (end < count && crossings[end].neighbour == neighbour)
            end++;
        for (Index k = first; k < end; k++)
            edges[crossings[k].edge].owner = k - first < end - k ? rank : neighbour;
    }
}

// The lower of the ranks at an edge's ends decides who owns its middle.
static Edge *list_edges(Scope *scope, const Piece *piece, Buckets above, int rank) {
    const Vec3 *points = piece->mesh.points, sweep = vec3(1, 0.0618, 0.00382);
    const Index count = above.first[piece->mesh.vertex_count];
    Edge *edges = NEW(scope, Edge, count);
    LIST(Crossing) crossings = {0};
    for (Index a = 0; a < piece->mesh.vertex_count; a++)
        for (Index e = above.first[a]; e < above.first[a + 1]; e++) {
            const Index b = above.values[e];
            const int one = piece->owner[a], other = piece->owner[b];
            edges[e] = (Edge){piece->vertex_id[a], piece->vertex_id[b],
                              .owner = one == other ? one : UNKNOWN};
            if ((one == rank && other > rank) || (other == rank && one > rank))
                *APPEND(scope, crossings) =
                    (Crossing){one + other - rank, dot(sweep, add(points[a], points[b])), e};
        }
    if (crossings.count > 0)
        share_crossings(crossings.items, crossings.count, rank, edges);
    return edges;
}

static int compare_edges(const void *a, const void *b) {
    const Edge *left = *(Edge *const *)a, *right = *(Edge *const *)b;
    if (left->low != right->low)
        return left->low < right->low ? -1 : 1;
    if (left->high != right->high)
        return left->high < right->high ? -1 : 1;
    return (left->owner < right->owner) - (left->owner > right->owner); // a known one first
}

// Numbers the edges that have come to this rank, some from several others, and gives the total.
static GlobalId number_arrivals(Scope *scope, const Team *team, Edge *edges, Index count) {
    Edge **sorted = NEW(scope, Edge *, count);
    for (Index e = 0; e < count; e++)
        sorted[e] = &edges[e];
    qsort(sorted, (size_t)count, sizeof(Edge *), compare_edges);
    GlobalId distinct = 0;
    for (Index e = 0; e < count; e++)
        if (e > 0 && sorted[e]->low == sorted[e - 1]->low && sorted[e]->high == sorted[e - 1]->high)
            *sorted[e] = *sorted[e - 1];
        else
            sorted[e]->number = distinct++;
    const GlobalId first = team_sum_lower(team, distinct);
    for (Index e = 0; e < count; e++)
        edges[e].number += first;
    return (GlobalId)team_wrapped_total(team, (uint64_t)distinct);
}

// A bucket sort across the ranks: each numbers the edges whose lower ends lie in one range of ids.
// `edges` are sorted, and come back with their numbers and owners. Gives the body's total.
static GlobalId number_edges(Scope *scope, const Team *team, GlobalId vertex_total, Edge *edges,
                             Index count) {
    Scope *scratch = scope_open(scope);
    int *sent = NEW(scratch, int, team->size), *received = NEW(scratch, int, team->size);
    for (Index e = 0; e < count; e++)
        sent[edges[e].low / (vertex_total / team->size + 1)]++;
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, team->comm);
    const int *from = starts_of(scratch, sent, team->size);
    const int *to = starts_of(scratch, received, team->size);
    Edge *arrivals = NEW(scratch, Edge, to[team->size]);

    MPI_Datatype edge = item_type(sizeof(Edge));
    MPI_Alltoallv(edges, sent, from, edge, arrivals, received, to, edge, team->comm);
    const GlobalId total = number_arrivals(scratch, team, arrivals, to[team->size]);
    MPI_Alltoallv(arrivals, received, to, edge, edges, sent, from, edge, team->comm);
    MPI_Type_free(&edge);
    scope_close(scratch);
    return total;
}

static void label_vertices(Scope *scope, const Team *team, const Piece *coarse, Buckets above,
                           Piece *fine) {
    const Index old = coarse->mesh.vertex_count;
    Scope *scratch = scope_open(scope);
    Edge *edges = list_edges(scratch, coarse, above, team->rank);
    fine->vertex_total +=
        number_edges(scratch, team, coarse->vertex_total, edges, above.first[old]);
    for (Index v = 0; v < old; v++) {
        fine->vertex_id[v] = coarse->vertex_id[v];
        fine->owner[v] = coarse->owner[v];
        fine->component[v] = coarse->component[v];
        for (Index e = above.first[v]; e < above.first[v + 1]; e++) {
            fine->vertex_id[old + e] = coarse->vertex_total + edges[e].number;
            fine->owner[old + e] = (int)edges[e].owner;
            fine->component[old + e] = coarse->component[v];
        }
    }
    scope_close(scratch);
}

// Its cells are yet to be numbered.
static Piece with_middles(Scope *scope, const Team *team, const Piece *coarse, Buckets above,
                          Mesh mesh) {
    Piece fine = {mesh, coarse->dimension, coarse->vertex_total, coarse->cell_total,
                  coarse->component_total};
    piece_allocate_labels(scope, &fine);
    label_vertices(scope, team, coarse, above, &fine);
    return fine;
}

static void number_children(const Piece *coarse, Piece *fine) {
    const int children = child_count(coarse->dimension);
    fine->cell_total = children * coarse->cell_total;
    for (Index cell = 0; cell < piece_cell_count(fine); cell++)
        fine->cell_id[cell] = children * coarse->cell_id[cell / children] + cell % children;
}

static Piece raised(Scope *scope, const Team *team, const Piece *linear) {
    const Buckets above = mesh_edges(scope, &linear->mesh);
    return with_middles(scope, team, linear, above, mesh_raise(scope, &linear->mesh, above));
}

static Piece split_linear(Scope *scope, const Team *team, const Piece *coarse) {
    const Buckets above = mesh_edges(scope, &coarse->mesh);
    return with_middles(scope, team, coarse, above, mesh_refine(scope, &coarse->mesh, above));
}

static Piece split_quadratic(Scope *scope, const Team *team, const Piece *coarse) {
    Piece flat = *coarse;
    flat.mesh = mesh_flatten(scope, &coarse->mesh);
    Piece fine = raised(scope, team, &flat);
    mesh_bend_as(&fine.mesh, &coarse->mesh);
    return fine;
}

// Whatever acts on the middle of an edge lies in the cells that act on either end, so the children
// of the coarse piece include all of the fine one.
Piece piece_refine(Scope *scope, const Team *team, const Piece *coarse) {
    Scope *scratch = scope_open(scope);
    Piece fine =
        (piece_is_quadratic(coarse) ? split_quadratic : split_linear)(scratch, team, coarse);
    number_children(coarse, &fine);
    const Piece trimmed = piece_trim(scope, &fine, team->rank);
    scope_close(scratch);
    return trimmed;
}

Piece piece_raise(Scope *scope, const Team *team, const Piece *linear) {
    Scope *scratch = scope_open(scope);
    Piece quadratic = raised(scratch, team, linear);
    quadratic.cell_id = linear->cell_id;
    const Piece copy = piece_trim(scope, &quadratic, team->rank);
    scope_close(scratch);
    return copy;
}
