// What the reader of a deck knows of its instances, elements and sets.
#pragma once

#include "mesh/formats/abaqus/deck.h"
#include "mesh/formats/builder.h"
#include "mesh/formats/id_map.h"

// Springs, masses and their like have no cells.
typedef struct {
    int dimension;
    Index first, count; // among the builder's cells
} InpElement;

typedef enum { NODE_SET, ELEMENT_SET, SURFACE_SET } SetKind;

// The labels of an instance, or of what is in none.
typedef struct {
    Word name;                // empty for the latter
    IdMap labels[2];          // of its vertices and elements, by SetKind
    LIST(GlobalId) listed[2]; // the same, in the file's order
} Instance;

typedef struct {
    SetKind kind;
    Index instance;
    Word name;
    LIST(Index) members; // vertices, or else elements
} InpSet;

enum { NO_INSTANCE = 0 };

typedef struct {
    MeshBuilder *builder;
    Deck deck;
    LIST(Instance) instances;
    LIST(InpElement) elements;
    LIST(InpSet) sets;
    IdMap instance_named, set_named; // by name_key()
    IdMap faces;                     // elements for the faces of tets, by 4 × tet + face
    Index implied[DIMENSIONS];       // cells that only sets call for
    int64_t member_total;
    LIST(bool) is_seen; // scratch, for vertices or elements: all false
} Inp;

// Of a name in any case, and a number.
GlobalId name_key(Word name, int64_t number);

// The index of one, which is made if it is new.
Index set_named(Inp *inp, SetKind kind, Index instance, Word name);
void set_add(Inp *inp, Index set, Index member);

// Both at the line of the keyword.
void read_set(Inp *inp, Index instance, Index line, SetKind kind);
void read_surface(Inp *inp, Index instance, Index line);

void sets_make_groups(Inp *inp);
