#include "parallel/piece.h"

#include "base/buckets.h"
#include "mesh/topology.h"
#include "parallel/shipping.h"

#include <stdlib.h>
#include <string.h>

// A plan for cutting smaller pieces from a piece.
typedef struct {
    const Piece *from;
    const Mesh *mesh;
    const int *taker; // the smaller piece that each vertex is owned in, or -1
    int takers, dimension;
    Buckets cells[DIMENSIONS];     // by taker
    Buckets groups_of[DIMENSIONS]; // by cell
    Index *local_vertex;           // of the piece being cut, else -1
} Cutter;

// The takers of the cells at each vertex: its own, and with `reaches` those of its neighbours.
static Buckets takers_by_vertex(Scope *scope, const Cutter *cutter, bool reaches) {
    const Index count = cutter->mesh->vertex_count;
    const VertexGraph graph =
        reaches ? mesh_vertex_graph(scope, cutter->mesh)
                : (VertexGraph){NEW(scope, Index, count + 1), NEW(scope, Index, 0)};
    Index *vertices_seen = NEW(scope, Index, cutter->takers);
    Pairs pairs = {NEW(scope, Pair, count), .capacity = count};
    for (Index v = 0; v < count; v++)
        for (Index k = graph.first[v] - 1; k < graph.first[v + 1]; k++) {
            const int taker = cutter->taker[k < graph.first[v] ? v : graph.neighbours[k]];
            if (taker < 0 || vertices_seen[taker] > v)
                continue;
            *APPEND(scope, pairs) = (Pair){v, taker};
            vertices_seen[taker] = v + 1;
        }
    return sort_into_buckets(scope, pairs.items, pairs.count, count);
}

// Counts each taker's cells in `first`, or with `values` lists them backwards from there.
static void deal_cells(Scope *scratch, const Cutter *cutter, int dimension, Buckets takers,
                       Buckets dealt) {
    const Cells *cells = &cutter->mesh->cells[dimension];
    Index *latest = NEW(scratch, Index, cutter->takers); // counted from 1
    for (Index cell = cells->count - 1; cell >= 0; cell--)
        for (int corner = 0; corner <= dimension; corner++) {
            const Index v = cells->corners[(dimension + 1) * cell + corner];
            for (Index k = takers.first[v]; k < takers.first[v + 1]; k++) {
                const int taker = takers.values[k];
                if (latest[taker] == cell + 1)
                    continue;
                latest[taker] = cell + 1;
                if (dealt.values)
                    dealt.values[--dealt.first[taker]] = cell;
                else
                    dealt.first[taker]++;
            }
        }
}

static Buckets cells_by_taker(Scope *scope, const Cutter *cutter, int dimension) {
    Buckets dealt = {NEW(scope, Index, cutter->takers + 1)};
    if (cutter->mesh->cells[dimension].count == 0)
        return (Buckets){dealt.first, NEW(scope, Index, 0)};
    Scope *scratch = scope_open(scope);
    const Buckets takers =
        takers_by_vertex(scratch, cutter, dimension == cutter->dimension && dimension < TETS);
    deal_cells(scratch, cutter, dimension, takers, dealt);
    for (int taker = 0; taker < cutter->takers; taker++)
        dealt.first[taker + 1] += dealt.first[taker];
    dealt.values = NEW(scope, Index, dealt.first[cutter->takers]);
    deal_cells(scratch, cutter, dimension, takers, dealt);
    scope_close(scratch);
    return dealt;
}

static Buckets groups_by_cell(Scope *scope, const Mesh *mesh, int dimension) {
    Pairs pairs = {0};
    for (int g = 0; g < mesh->group_count; g++)
        for (Index k = 0; k < mesh->groups[g].count[dimension]; k++)
            *APPEND(scope, pairs) = (Pair){mesh->groups[g].cells[dimension][k], g};
    return sort_into_buckets(scope, pairs.items, pairs.count, mesh->cells[dimension].count);
}

static Cutter plan_cuts(Scope *scope, const Piece *from, const int *taker, int takers) {
    const Mesh *mesh = &from->mesh;
    Cutter cutter = {from, mesh, taker, takers, from->dimension};
    for (int d = 0; d <= cutter.dimension; d++) {
        cutter.cells[d] = cells_by_taker(scope, &cutter, d);
        cutter.groups_of[d] = groups_by_cell(scope, mesh, d);
    }
    cutter.local_vertex = NEW(scope, Index, mesh->vertex_count);
    memset(cutter.local_vertex, -1, (size_t)mesh->vertex_count * sizeof(Index));
    return cutter;
}

void piece_allocate_labels(Scope *scope, Piece *piece) {
    piece->vertex_id = NEW(scope, GlobalId, piece->mesh.vertex_count);
    piece->owner = NEW(scope, int, piece->mesh.vertex_count);
    piece->component = NEW(scope, Index, piece->mesh.vertex_count);
    piece->cell_id = NEW(scope, GlobalId, piece_cell_count(piece));
}

// The nodes of a taker's cells, rising.
static const Index *used_vertices(Scope *scope, const Cutter *cutter, int taker, Index *count) {
    LIST(Index) used = {0};
    for (int d = 0; d <= cutter->dimension; d++)
        for (Index k = cutter->cells[d].first[taker]; k < cutter->cells[d].first[taker + 1]; k++) {
            Index nodes[CURVED_TET_NODES];
            const int size = mesh_cell_nodes(cutter->mesh, d, cutter->cells[d].values[k], nodes);
            for (int n = 0; n < size; n++) {
                if (cutter->local_vertex[nodes[n]] < 0)
                    *APPEND(scope, used) = nodes[n];
                cutter->local_vertex[nodes[n]] = 0;
            }
        }
    // A walk over all vertices beats the sort, unless there are very many takers.
    if (used.count > cutter->mesh->vertex_count / 64) {
        for (Index v = 0, k = 0; k < used.count; v++)
            if (cutter->local_vertex[v] == 0)
                used.items[k++] = v;
    } else if (used.count > 0) {
        qsort(used.items, (size_t)used.count, sizeof(Index), compare_indices);
    }
    *count = used.count;
    return used.items;
}

static void cut_vertices(Scope *scope, const Cutter *cutter, const Index *used, Piece *piece) {
    const Piece *from = cutter->from;
    piece->mesh.points = NEW(scope, Vec3, piece->mesh.vertex_count);
    piece->mesh.input_id = NEW(scope, GlobalId, piece->mesh.vertex_count);
    for (Index i = 0; i < piece->mesh.vertex_count; i++) {
        const Index v = used[i];
        cutter->local_vertex[v] = i;
        piece->mesh.points[i] = from->mesh.points[v];
        piece->mesh.input_id[i] = from->mesh.input_id[v];
        piece->vertex_id[i] = from->vertex_id[v];
        piece->owner[i] = from->owner[v];
        piece->component[i] = from->component[v];
    }
}

static void cut_cells(Scope *scope, const Cutter *cutter, int taker, int d, Piece *piece) {
    const Index *chosen = cutter->cells[d].values + cutter->cells[d].first[taker];
    const Cells *whole = &cutter->mesh->cells[d];
    Cells *cells = &piece->mesh.cells[d];
    cells->corners = NEW(scope, Index, (d + 1) * cells->count);
    cells->input_id = NEW(scope, GlobalId, cells->count);
    Scope *scratch = scope_open(scope);
    Pairs members = {0};
    for (Index c = 0; c < cells->count; c++) {
        for (int corner = 0; corner <= d; corner++)
            cells->corners[(d + 1) * c + corner] =
                cutter->local_vertex[whole->corners[(d + 1) * chosen[c] + corner]];
        cells->input_id[c] = whole->input_id[chosen[c]];
        const Buckets *groups = &cutter->groups_of[d];
        for (Index k = groups->first[chosen[c]]; k < groups->first[chosen[c] + 1]; k++)
            *APPEND(scratch, members) = (Pair){groups->values[k], c};
    }
    const int group_count = piece->mesh.group_count;
    const Buckets by_group = sort_into_buckets(scope, members.items, members.count, group_count);
    scope_close(scratch);
    for (int g = 0; g < group_count; g++) {
        piece->mesh.groups[g].count[d] = by_group.first[g + 1] - by_group.first[g];
        piece->mesh.groups[g].cells[d] = by_group.values + by_group.first[g];
    }
    if (d < cutter->dimension)
        return;
    if (whole->mid_edges)
        cells->mid_edges = NEW(scope, Index, TET_EDGES * cells->count);
    for (Index k = 0; whole->mid_edges && k < TET_EDGES * cells->count; k++)
        cells->mid_edges[k] =
            cutter
                ->local_vertex[whole->mid_edges[TET_EDGES * chosen[k / TET_EDGES] + k % TET_EDGES]];
    if (d == TRIANGLES && cutter->mesh->uv)
        piece->mesh.uv = NEW(scope, TriangleUv, cells->count);
    for (Index c = 0; c < cells->count; c++) {
        piece->cell_id[c] = cutter->from->cell_id[chosen[c]];
        if (piece->mesh.uv)
            piece->mesh.uv[c] = cutter->mesh->uv[chosen[c]];
    }
}

static Piece cut_piece(Scope *scope, const Cutter *cutter, int taker) {
    Scope *scratch = scope_open(scope);
    Piece piece = *cutter->from;
    piece.mesh = mesh_with_names(scope, cutter->mesh);
    const Index *used = used_vertices(scratch, cutter, taker, &piece.mesh.vertex_count);
    for (int d = 0; d <= cutter->dimension; d++)
        piece.mesh.cells[d].count =
            cutter->cells[d].first[taker + 1] - cutter->cells[d].first[taker];
    piece_allocate_labels(scope, &piece);
    cut_vertices(scope, cutter, used, &piece);
    for (int d = 0; d <= cutter->dimension; d++)
        cut_cells(scope, cutter, taker, d, &piece);
    for (Index i = 0; i < piece.mesh.vertex_count; i++)
        cutter->local_vertex[used[i]] = -1;
    scope_close(scratch);
    return piece;
}

enum { ALL_COMPONENTS = -1 };

Piece piece_of_component(Scope *scope, const Piece *ample, int rank, Index component) {
    Scope *planning = scope_open(scope);
    int *taker = NEW(planning, int, ample->mesh.vertex_count);
    for (Index v = 0; v < ample->mesh.vertex_count; v++)
        taker[v] = ample->owner[v] == rank &&
                           (component == ALL_COMPONENTS || ample->component[v] == component)
                       ? 0
                       : -1;
    const Cutter cutter = plan_cuts(planning, ample, taker, 1);
    const Piece piece = cut_piece(scope, &cutter, 0);
    scope_close(planning);
    return piece;
}

Piece piece_trim(Scope *scope, const Piece *ample, int rank) {
    return piece_of_component(scope, ample, rank, ALL_COMPONENTS);
}

static Index label_components(Scope *scope, const Mesh *mesh, Index *component) {
    if (!mesh_is_quadratic(mesh))
        return mesh_components(scope, mesh, component);
    const Mesh corners = mesh_of_corners(scope, mesh, component);
    Index *of_corner = NEW(scope, Index, corners.vertex_count);
    const Index count = mesh_components(scope, &corners, of_corner);
    for (Index v = 0; v < mesh->vertex_count; v++)
        component[v] = of_corner[component[v]];
    return count;
}

static Piece whole_piece(Scope *scope, const Mesh *mesh, const int *owner) {
    const int dimension = mesh_dimension(mesh);
    Piece piece = {*mesh, dimension, mesh->vertex_count, mesh->cells[dimension].count};
    piece_allocate_labels(scope, &piece);
    piece.component_total = label_components(scope, mesh, piece.component);
    for (Index v = 0; v < mesh->vertex_count; v++) {
        piece.vertex_id[v] = v;
        piece.owner[v] = owner[v];
    }
    for (Index cell = 0; cell < piece_cell_count(&piece); cell++)
        piece.cell_id[cell] = cell;
    return piece;
}

Piece piece_distribute(Scope *scope, const Team *team, const Mesh *whole, const int *owner) {
    if (team->rank > 0)
        return piece_receive(scope, team);

    Scope *planning = scope_open(scope);
    const Piece all = whole_piece(planning, whole, owner);
    const Cutter cutter = plan_cuts(planning, &all, owner, team->size);
    for (int rank = 1; rank < team->size; rank++) {
        Scope *sending = scope_open(planning);
        const Piece piece = cut_piece(sending, &cutter, rank);
        piece_send(sending, team, rank, &piece);
        scope_close(sending);
    }
    const Piece own = cut_piece(scope, &cutter, 0);
    scope_close(planning);
    return own;
}
