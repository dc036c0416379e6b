#include "meshing/tets.h"

#include "base/buckets.h"
#include "geometry/halving.h"

#include <string.h>

struct OpenFace {
    Index corners[3]; // rising; all 0 in an empty place of the table
    Index across;
    bool is_closed;
};

void tets_begin(Tets *tets) {
    tets->cavity.count = tets->filling.count = 0;
    if (++tets->visit < INT32_MAX)
        return;
    tets->visit = 1;
    for (Index t = 0; t < tets->cells.count; t++)
        tets->cells.items[t].visit = 0;
}

void cavity_add(Tets *tets, Index t) {
    tets->cells.items[t].visit = tets->visit;
    *APPEND(tets->scope, tets->cavity) = t;
}

void cavity_round_vertex(Tets *tets, Index vertex) {
    tets_begin(tets);
    cavity_add(tets, tets->vertices.items[vertex].tet);
    for (Index n = 0; n < tets->cavity.count; n++) {
        const Tet *tet = &tets->cells.items[tets->cavity.items[n]];
        for (int k = 0; k < 4; k++)
            if (tet->corners[k] != vertex && tet->across[k] >= 0 &&
                !leads_into_cavity(tets, tet->across[k]))
                cavity_add(tets, tet->across[k] / 4);
    }
}

static void link_face(Tets *tets, Index face, Index across) {
    if (face >= 0)
        tets->cells.items[face / 4].across[face % 4] = across;
}

// Links a face to the one with the same corners, or leaves it in a hash table until that comes.
static void offer_face(Tets *tets, const Index *corners, int face, Index across) {
    const Index a = corners[FACE_CORNERS[face][0]], b = corners[FACE_CORNERS[face][1]];
    const Index c = corners[FACE_CORNERS[face][2]], lower = a < b ? a : b, upper = a < b ? b : a;
    const Index least = c < lower ? c : lower, most = c > upper ? c : upper;
    const OpenFace open = {{least, a ^ b ^ c ^ least ^ most, most}, across};
    const uint32_t hash = ((uint32_t)least * 0x9e3779b1U + (uint32_t)open.corners[1] * 0x85ebca77U +
                           (uint32_t)most * 0xc2b2ae3dU);
    for (uint32_t place = (uint64_t)hash * (uint32_t)tets->faces.count >> 32;; place++) {
        OpenFace *held = &tets->faces.items[place & (uint32_t)(tets->faces.count - 1)];
        if (held->corners[2] == 0) {
            *held = open;
            return;
        }
        if (memcmp(held->corners, open.corners, sizeof open.corners) == 0) {
            link_face(tets, held->across, across);
            link_face(tets, across, held->across);
            held->is_closed = true;
            return;
        }
    }
}

static void clear_faces(Tets *tets) {
    Index count = 32;
    while (count < 4 * (tets->cavity.count + tets->filling.count))
        count *= 2;
    if (count > tets->faces.capacity) {
        tets->faces.items = NEW(tets->scope, OpenFace, count);
        tets->faces.capacity = count;
    }
    tets->faces.count = count;
    memset(tets->faces.items, 0, (size_t)count * sizeof(OpenFace));
}

static Index take_slot(Tets *tets) {
    if (tets->free.count > 0)
        return tets->free.items[--tets->free.count];
    (void)APPEND(tets->scope, tets->cells);
    return tets->cells.count - 1;
}

void tets_replace(Tets *tets, Index patch) {
    clear_faces(tets);
    tets->made.count = 0;
    for (Index n = 0; n < tets->cavity.count; n++) {
        Tet *tet = &tets->cells.items[tets->cavity.items[n]];
        for (int k = 0; k < 4; k++)
            if (!leads_into_cavity(tets, tet->across[k]))
                offer_face(tets, tet->corners, k, tet->across[k]);
        tet->corners[0] = NONE;
        *APPEND(tets->scope, tets->free) = tets->cavity.items[n];
    }
    for (Index n = 0; n < tets->filling.count; n++) {
        const Index t = take_slot(tets), *corners = tets->filling.items[n].corners;
        *APPEND(tets->scope, tets->made) = t;
        for (int k = 0; k < 4; k++) {
            tets->cells.items[t].corners[k] = corners[k];
            tets->vertices.items[corners[k]].tet = t;
            offer_face(tets, corners, k, 4 * t + k);
        }
    }
    for (Index n = 0; n < tets->faces.count; n++) {
        const OpenFace *open = &tets->faces.items[n];
        if (open->corners[2] == 0 || open->is_closed || open->across < 0)
            continue;
        link_face(tets, open->across, ~patch);
        for (int k = 0; k < 3; k++)
            tets->vertices.items[open->corners[k]].tet = open->across / 4;
    }
}

// Gives each vertex in use its new number.
static Index *sort_vertices(Scope *scratch, const Tets *tets, const bool *kept, Tets *sorted) {
    Index *number = NEW(scratch, Index, tets->vertices.count), count = 0;
    for (Index t = 0; t < tets->cells.count; t++)
        for (int k = 0; k < 4 && !is_free(tets, t) && (!kept || kept[t]); k++)
            number[tets->cells.items[t].corners[k]] = NONE;
    Item *items = NEW(scratch, Item, tets->vertices.count);
    const Vec3 origin = tets_point(tets, tets->vertices.count - 1);
    for (Index v = 0; v < tets->vertices.count; v++)
        if (number[v] == NONE)
            items[count++] = item_centered(sub(tets_point(tets, v), origin), v);
    sort_items(items, 0, count);
    for (Index v = 0; v < count; v++) {
        number[items[v].number] = v;
        *APPEND(sorted->scope, sorted->vertices) = tets->vertices.items[items[v].number];
    }
    return number;
}

Tets tets_sorted(Scope *scope, const Tets *tets, const bool *kept) {
    Tets sorted = {scope};
    Scope *scratch = scope_open(scope);
    const Index *new_vertex = sort_vertices(scratch, tets, kept, &sorted);
    const Index dropped = sorted.vertices.count;
    Index *key = NEW(scratch, Index, tets->cells.count);
    for (Index t = 0; t < tets->cells.count; t++) {
        key[t] = dropped;
        for (int k = 0; k < 4 && !is_free(tets, t) && (!kept || kept[t]); k++) {
            const Index vertex = new_vertex[tets->cells.items[t].corners[k]];
            key[t] = vertex < key[t] ? vertex : key[t];
        }
    }
    const Buckets order = indices_by_key(scratch, key, tets->cells.count, dropped + 1);
    Index *new_tet = key;
    for (Index t = 0; t < order.first[dropped]; t++)
        new_tet[order.values[t]] = t;
    for (Index t = 0; t < order.first[dropped]; t++) {
        const Tet *old = &tets->cells.items[order.values[t]];
        Tet *tet = APPEND(scope, sorted.cells);
        for (int k = 0; k < 4; k++) {
            const Index across = old->across[k];
            tet->corners[k] = new_vertex[old->corners[k]];
            tet->across[k] = across < 0 ? across : 4 * new_tet[across / 4] + across % 4;
            sorted.vertices.items[tet->corners[k]].tet = t;
        }
    }
    scope_close(scratch);
    return sorted;
}
