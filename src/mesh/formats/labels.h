// Groups for the numbers that a file marks its cells with. They are named as Gmsh's are: by the
// number, with the kind of cell before it if cells of two dimensions have it.
#pragma once

#include "mesh/formats/builder.h"
#include "mesh/formats/id_map.h"

typedef struct {
    int64_t number;
    int dimension, group;
} Label;

// It starts as {0}.
typedef struct {
    IdMap groups[DIMENSIONS];
    LIST(Label) all;
} Labels;

// Marks the cells from `first` to the latest. The number 0 marks nothing.
void label_cells(MeshBuilder *builder, Labels *labels, int dimension, Index first, int64_t number);

// Before builder_finish().
void name_labels(const MeshBuilder *builder, const Labels *labels);
