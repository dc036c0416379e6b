// A triangle is a Delaunay face if some sphere through it holds no vertex. Nearly all of a
// well-shaped skin are, and the others become so as they shrink.
#include "meshing/conform.h"

#include "meshing/delaunay.h"
#include "meshing/edits.h"
#include "meshing/predicates.h"

enum { MOST_ROUNDS = 40 };

typedef struct {
    Skin *skin;
    const Shape *shape;
    const Spread *spread;
    Tets tets;
    double step;
    Vec3 trouble;
} Matching;

static Index in_tets(Index skin_vertex) {
    return skin_vertex + OUTER_VERTICES;
}

static Vec3 shift_of(const Matching *matching, Index v) {
    const Skin *skin = matching->skin;
    const Index patch = skin->sides.items[skin->vertices.items[v].side].patch;
    return lattice_point(matching->step, matching->spread->shift[patch]);
}

static Index add_vertex(Matching *matching, Index v) {
    const SkinVertex *vertex = &matching->skin->vertices.items[v];
    *APPEND(matching->tets.scope, matching->tets.vertices) =
        (TetVertex){add(lattice_point(matching->step, vertex->point), shift_of(matching, v)),
                    vertex->size, NONE, v, vertex->standing};
    return in_tets(v);
}

static bool has_edge(Tets *tets, Index a, Index b) {
    cavity_round_vertex(tets, in_tets(a));
    for (Index n = 0; n < tets->cavity.count; n++)
        if (corner_place(&tets->cells.items[tets->cavity.items[n]], in_tets(b)) != NONE)
            return true;
    return false;
}

// The face that is a side's triangle, in the tet behind it; or NONE.
static Index find_face(Tets *tets, const Skin *skin, Index side) {
    const Index a = in_tets(side_from(skin, side)), b = in_tets(side_to(skin, side));
    const Index c = in_tets(side_apex(skin, side));
    cavity_round_vertex(tets, a);
    for (Index n = 0; n < tets->cavity.count; n++) {
        const Index t = tets->cavity.items[n], *corners = tets->cells.items[t].corners;
        if (corner_place(&tets->cells.items[t], b) == NONE)
            continue;
        for (int face = 0; face < 4; face++)
            for (int k = 0; k < 3; k++)
                if (corners[FACE_CORNERS[face][k]] == a &&
                    corners[FACE_CORNERS[face][(k + 1) % 3]] == b &&
                    corners[FACE_CORNERS[face][(k + 2) % 3]] == c)
                    return 4 * t + face;
    }
    return NONE;
}

// Flips a missing edge if the tets have the other diagonal, and else splits the longest missing
// edge, or the longest of all. Gives false if the new vertex falls on an old one.
static bool mend_triangle(Matching *matching, Index first) {
    Skin *skin = matching->skin;
    Tets *tets = &matching->tets;
    double urgency[3];
    for (Index s = first; s < first + 3; s++) {
        const bool is_missing = !has_edge(tets, side_from(skin, s), side_to(skin, s));
        if (is_missing && has_edge(tets, side_apex(skin, s), side_apex(skin, side_twin(skin, s))) &&
            try_flip(skin, s))
            return true;
        urgency[s - first] = norm(side_vector(skin, s)) * (is_missing ? 2 : 1);
    }
    for (int turn = 0; turn < 3; turn++) {
        int k = urgency[1] > urgency[0];
        k = urgency[2] > urgency[k] ? 2 : k;
        urgency[k] = 0;
        if (try_split(skin, matching->shape, first + k))
            return delaunay_insert(tets, matching->step,
                                   add_vertex(matching, skin->vertices.count - 1),
                                   in_tets(side_from(skin, first + k)));
    }
    return true;
}

static bool match_triangles(Matching *matching, Index most) {
    Skin *skin = matching->skin;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool is_whole = true;
        for (Index s = 0, count = skin->sides.count; s < count; s += 3) {
            if (find_face(&matching->tets, skin, s) != NONE)
                continue;
            is_whole = false;
            matching->trouble = skin_point(skin, side_from(skin, s));
            if (!mend_triangle(matching, s) || skin->vertices.count > most)
                return false;
        }
        if (is_whole)
            return true;
    }
    return false;
}

// Cuts the tets apart along the skin, and floods those behind it. NULL if that reaches the outside,
// as when a small cavity has come to lie beyond a coarse skin.
static const bool *find_inside(Scope *scope, Matching *matching) {
    const Skin *skin = matching->skin;
    Tets *tets = &matching->tets;
    Index *faces = NEW(scope, Index, skin->sides.count / 3);
    for (Index s = 0; s < skin->sides.count; s += 3)
        faces[s / 3] = find_face(tets, skin, s);
    Index *beyond = NEW(scope, Index, skin->sides.count / 3);
    tets_begin(tets);
    for (Index t = 0; t < skin->sides.count / 3; t++) {
        Index *across = &tets->cells.items[faces[t] / 4].across[faces[t] % 4];
        beyond[t] = *across;
        *across = ~skin->sides.items[3 * t].patch;
        if (!leads_into_cavity(tets, faces[t]))
            cavity_add(tets, faces[t] / 4);
    }
    bool *inside = NEW(scope, bool, tets->cells.count);
    for (Index n = 0; n < tets->cavity.count; n++) {
        inside[tets->cavity.items[n]] = true;
        for (int k = 0; k < 4; k++) {
            const Index across = tets->cells.items[tets->cavity.items[n]].across[k];
            if (across >= 0 && !leads_into_cavity(tets, across))
                cavity_add(tets, across / 4);
        }
    }
    for (Index t = 0; t < skin->sides.count / 3; t++)
        if (leads_into_cavity(tets, beyond[t])) {
            matching->trouble = skin_point(skin, side_from(skin, 3 * t));
            return NULL;
        }
    return inside;
}

Conforming conform(Scope *scope, Skin *skin, const Shape *shape, const Spread *spread, Index most) {
    Scope *scratch = scope_open(scope);
    Matching matching = {skin, shape, spread};
    matching.tets = delaunay_start(scratch, spread->bounds, &matching.step);
    for (Index v = 0; v < skin->vertices.count; v++)
        add_vertex(&matching, v);
    const Index twin = delaunay_insert_all(&matching.tets, matching.step);
    if (twin != NONE)
        matching.trouble = skin_point(skin, twin - OUTER_VERTICES);
    const bool *inside =
        twin == NONE && match_triangles(&matching, most) ? find_inside(scratch, &matching) : NULL;
    Conforming result = {inside != NULL, matching.trouble, .step = matching.step};
    if (inside)
        result.tets = tets_sorted(scope_open(scope), &matching.tets, inside);
    for (Index v = 0; v < result.tets.vertices.count; v++) {
        TetVertex *vertex = &result.tets.vertices.items[v];
        vertex->point = lattice_point(matching.step, skin_point(skin, vertex->origin));
    }
    scope_close(scratch);
    return result;
}
