// Tets that know their neighbours, and the one edit that all others are made of.
#pragma once

#include "meshing/skin.h"

typedef struct {
    Vec3 point;
    double size;  // the length that edges should have here
    Index tet;    // one that has it
    Index origin; // its number in the skin, or NONE
    Standing standing;
} TetVertex;

// Face k lies opposite corner k, and has the number 4 t + k.
typedef struct {
    Index corners[4]; // of positive volume; the first is NONE in a free slot
    Index across[4];  // the same face in the neighbour, or on the skin ~patch
    Index visit;      // the last search that reached it
} Tet;

typedef struct {
    Index corners[4];
} NewTet;

typedef struct OpenFace OpenFace;

typedef struct {
    Scope *scope;
    LIST(TetVertex) vertices;
    LIST(Tet) cells;
    LIST(Index) free;

    // An edit in the making: the tets that go, and those that fill their room.
    LIST(Index) cavity;
    LIST(NewTet) filling;
    LIST(Index) made; // by the last edit
    Index visit;
    LIST(OpenFace) faces;
} Tets;

// The corners of each face, anticlockwise as seen from outside.
static const int FACE_CORNERS[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

static inline bool is_free(const Tets *tets, Index t) {
    return tets->cells.items[t].corners[0] == NONE;
}

static inline Vec3 tets_point(const Tets *tets, Index vertex) {
    return tets->vertices.items[vertex].point;
}

static inline void gather_points(const Tets *tets, const Index corners[4], Vec3 at[4]) {
    for (int k = 0; k < 4; k++)
        at[k] = tets_point(tets, corners[k]);
}

// Where a vertex is among a tet's corners, or NONE.
static inline int corner_place(const Tet *tet, Index vertex) {
    for (int k = 0; k < 4; k++)
        if (tet->corners[k] == vertex)
            return k;
    return NONE;
}

// The tet with the same face, and another corner opposite it.
static inline NewTet tet_on_face(const Tet *tet, int face, Index apex) {
    NewTet made = {{tet->corners[0], tet->corners[1], tet->corners[2], tet->corners[3]}};
    made.corners[face] = apex;
    return made;
}

// Begins an edit, with an empty cavity and filling.
void tets_begin(Tets *tets);
void cavity_add(Tets *tets, Index t);

// For what is `across` a face.
static inline bool leads_into_cavity(const Tets *tets, Index across) {
    return across >= 0 && tets->cells.items[across / 4].visit == tets->visit;
}

// Begins an edit whose cavity is the tets round a vertex.
void cavity_round_vertex(Tets *tets, Index vertex);

// Replaces the cavity by the filling. A face that finds no partner joins the skin, in `patch`.
void tets_replace(Tets *tets, Index patch);

// Only the tets that are `kept`, or all with NULL, and their vertices: in an order that keeps near
// ones together. No kept tet may have a neighbour that is not.
Tets tets_sorted(Scope *scope, const Tets *tets, const bool *kept);
