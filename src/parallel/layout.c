#include "parallel/layout.h"

#include "geometry/triangles.h"
#include "parallel/slab.h"

#include <stdlib.h>

// An item of a set, on its way to becoming a node.
typedef struct {
    int64_t order;
    GlobalId id; // among the items of all sets
    Index *node;
    Address home;
} Entry;

typedef LIST(Entry) Entries;

// What a ghost learns of its node.
typedef struct {
    int64_t row, index;
} Listing;

static int compare_entries(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static void sort_entries(Entries *entries, Index first) {
    if (entries->count > first)
        qsort(entries->items + first, (size_t)(entries->count - first), sizeof(Entry),
              compare_entries);
}

NodeSet piece_vertices(Scope *scope, const Piece *piece) {
    NodeSet set = {piece->mesh.vertex_count, piece->vertex_total, piece->mesh.points,
                   piece->vertex_id, piece->owner};
    if (piece->dimension != SEGMENTS)
        return set;
    GlobalId *order = NEW(scope, GlobalId, set.count);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int end = 0; end < 2; end++)
            order[piece_cell(piece, cell)[end]] = 2 * piece->cell_id[cell] + end;
    set.points = NULL;
    set.order = order;
    return set;
}

// Puts two zeros after each of the lowest 21 bits.
static uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 32) & 0x001f00000000ffff;
    bits = (bits | bits << 16) & 0x001f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
}

// The place along Morton's curve through the bounds: the coordinates' bits, interleaved.
static int64_t curve_position(Vec3 point, Bounds bounds) {
    enum { BITS = 20 };
    const double factor = ((1 << BITS) - 1) / fmax(bounds_diagonal(bounds), 1e-300);
    int64_t position = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t cell = (int64_t)(factor * (point.at[axis] - bounds.min.at[axis]));
        position |= (int64_t)(spread_bits((uint64_t)cell & ((1 << BITS) - 1)) << axis);
    }
    return position;
}

static void list_items(Scope *scratch, const NodeSet *set, int rank, GlobalId first_id,
                       Index *nodes, Entries *owned, Entries *ghosts) {
    const Bounds bounds = bounds_of_points(set->points, set->points ? set->count : 0);
    const Index first = owned->count;
    for (Index k = 0; k < set->count; k++) {
        Entries *list = set->owner[k] == rank ? owned : ghosts;
        *APPEND(scratch, *list) =
            (Entry){set->points ? curve_position(set->points[k], bounds) : set->order[k],
                    first_id + set->id[k], &nodes[k], .home.rank = set->owner[k]};
    }
    sort_entries(owned, first);
}

static Slab slab_of(Scope *scope, const Team *team, GlobalId total, const Entries *entries) {
    GlobalId *ids = NEW(scope, GlobalId, entries->count);
    for (Index i = 0; i < entries->count; i++)
        ids[i] = entries->items[i].id;
    return slab_create(scope, team, total, ids, entries->count);
}

// Owners leave their nodes' addresses in the slabs, where ghosts look them up.
static void find_ghosts(Scope *scratch, const Team *team, GlobalId total, int64_t first_row,
                        const Entries *owned, Entries *ghosts) {
    const Slab telling = slab_of(scratch, team, total, owned);
    const Slab asking = slab_of(scratch, team, total, ghosts);
    Listing *told = NEW(scratch, Listing, owned->count);
    Listing *directory = NEW(scratch, Listing, telling.count);
    Listing *found = NEW(scratch, Listing, ghosts->count);
    for (Index i = 0; i < owned->count; i++)
        told[i] = (Listing){first_row + i, i};
    slab_collect(&telling, sizeof(Listing), told, directory);
    slab_fetch(&asking, sizeof(Listing), directory, found);
    for (Index i = 0; i < ghosts->count; i++) {
        ghosts->items[i].order = found[i].row;
        ghosts->items[i].home.node = (Index)found[i].index;
    }
    sort_entries(ghosts, 0);
}

static void link_halo(Layout *layout, const Team *team, const Entries *ghosts) {
    Address *homes = NEW(layout->scope, Address, ghosts->count);
    for (Index i = 0; i < ghosts->count; i++)
        homes[i] = ghosts->items[i].home;
    layout->halo = halo_create(layout->scope, team, layout->owned, homes, ghosts->count);
}

const Layout *layout_create(Scope *scope, const Team *team, const NodeSet *sets, int set_count) {
    Layout *layout = NEW(scope, Layout, 1);
    layout->scope = scope;
    layout->first_of_set = NEW(scope, Index, set_count + 1);
    layout->node_of = NEW(scope, Index *, set_count);
    Scope *scratch = scope_open(scope);
    Index items = 0;
    for (int s = 0; s < set_count; s++)
        items += sets[s].count;
    Entries owned = {NEW(scratch, Entry, items), .capacity = items}, ghosts = {0};
    for (int s = 0; s < set_count; s++) {
        layout->node_of[s] = NEW(scope, Index, sets[s].count);
        list_items(scratch, &sets[s], team->rank, layout->total, layout->node_of[s], &owned,
                   &ghosts);
        layout->first_of_set[s + 1] = owned.count;
        layout->total += sets[s].total;
    }
    layout->owned = owned.count;
    layout->count = owned.count + ghosts.count;

    const int64_t first_row = team_sum_lower(team, owned.count);
    find_ghosts(scratch, team, layout->total, first_row, &owned, &ghosts);
    layout->row = NEW(scope, PetscInt, layout->count);
    for (Index i = 0; i < owned.count; i++) {
        *owned.items[i].node = i;
        layout->row[i] = (PetscInt)(first_row + i);
    }
    for (Index i = 0; i < ghosts.count; i++) {
        *ghosts.items[i].node = owned.count + i;
        layout->row[owned.count + i] = (PetscInt)ghosts.items[i].order;
    }
    link_halo(layout, team, &ghosts);
    scope_close(scratch);
    return layout;
}

void layout_share(const Layout *layout, Vec3 *values) {
    halo_share(&layout->halo, sizeof(Vec3), values);
}
