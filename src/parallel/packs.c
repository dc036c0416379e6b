#include "parallel/packs.h"

#include "mesh/topology.h"
#include "parallel/slab.h"

static Index edge_count(const Packs *packs, Index vertex) {
    return packs->edges.first[vertex + 1] - packs->edges.first[vertex];
}

static const bool *owned_or_beside(Scope *scope, const Piece *piece, int rank) {
    bool *is_near = NEW(scope, bool, piece->mesh.vertex_count);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int k = 0; k <= piece->dimension && piece_cell_touches(piece, cell, rank); k++)
            is_near[piece_cell(piece, cell)[k]] = true;
    return is_near;
}

// Replaces each listed vertex's count of packs with the sum of those of all lower vertices, and
// gives the total. Ranks that list the same vertex agree on its count.
static GlobalId count_lower(Scope *scope, const Team *team, GlobalId vertex_total,
                            const GlobalId *ids, Index count, GlobalId *packs) {
    const Slab slab = slab_create(scope, team, vertex_total, ids, count);
    return (GlobalId)slab_sum_lower(&slab, (uint64_t *)packs);
}

static void fill_packs(Scope *scope, const Piece *piece, const GlobalId *first_ids, Packs *packs) {
    const Index count = packs->set.count;
    Vec3 *points = NEW(scope, Vec3, count);
    GlobalId *ids = NEW(scope, GlobalId, count);
    int *owners = NEW(scope, int, count);
    packs->items = NEW(scope, Pack, count);
    for (Index v = 0; v < piece->mesh.vertex_count; v++) {
        for (Index p = packs->first_of[v]; p < packs->first_of[v + 1]; p++) {
            points[p] = piece->mesh.points[v];
            ids[p] = *first_ids + p - packs->first_of[v];
            owners[p] = piece->owner[v];
            packs->items[p].vertex = v;
            for (int place = 0; place < PACK_SIZE; place++) {
                const Index k = PACK_SIZE * (p - packs->first_of[v]) + place;
                packs->items[p].ends[place] = k < edge_count(packs, v)
                                                  ? packs->edges.values[packs->edges.first[v] + k]
                                                  : SPARE;
            }
        }
        first_ids += packs->first_of[v + 1] > packs->first_of[v];
    }
    packs->set = (NodeSet){count, packs->set.total, points, ids, owners};
}

Packs packs_create(Scope *scope, const Team *team, const Piece *piece) {
    const Index vertices = piece->mesh.vertex_count;
    Packs packs = {.edges = mesh_edges(scope, &piece->mesh),
                   .first_of = NEW(scope, Index, vertices + 1)};
    Scope *scratch = scope_open(scope);
    const bool *is_near = owned_or_beside(scratch, piece, team->rank);
    GlobalId *ids = NEW(scratch, GlobalId, vertices), *numbers = NEW(scratch, GlobalId, vertices);
    Index listed = 0;
    for (Index v = 0; v < vertices; v++) {
        const Index count = is_near[v] ? (edge_count(&packs, v) + PACK_SIZE - 1) / PACK_SIZE : 0;
        packs.first_of[v + 1] = packs.set.count += count;
        ids[listed] = piece->vertex_id[v];
        numbers[listed] = count;
        listed += count > 0;
    }
    packs.set.total = count_lower(scratch, team, piece->vertex_total, ids, listed, numbers);
    fill_packs(scope, piece, numbers, &packs);
    scope_close(scratch);
    return packs;
}

PackPlace pack_place(const Packs *packs, Index a, Index b) {
    const Index low = a < b ? a : b, k = edge_between(packs->edges, a, b) - packs->edges.first[low];
    return (PackPlace){packs->first_of[low] + k / PACK_SIZE, k % PACK_SIZE};
}

Packs packs_of_segments(Scope *scope, const Piece *piece) {
    const Index count = piece_cell_count(piece);
    int *owners = NEW(scope, int, count);
    Pack *items = NEW(scope, Pack, count);
    for (Index cell = 0; cell < count; cell++) {
        const Index *ends = piece_cell(piece, cell);
        owners[cell] = piece->owner[ends[0]];
        items[cell] = (Pack){ends[0], {ends[1], SPARE, SPARE}};
    }
    return (Packs){{count, piece->cell_total, NULL, piece->cell_id, owners, piece->cell_id}, items};
}
