// The text of an XDMF file that shows frames as a series in time.
#pragma once

#include "io/dataset.h"
#include "scene/scene.h"

typedef struct {
    const char *name;
    bool on_cells;
    RowShape shape;
} FieldFormat;

const FieldFormat *field_format(Field field);

// Of rods, in the mesh's file.
static const FieldFormat RADIUS_FORMAT = {"radius", false, {NUMBER_DOUBLE}};

// A body or an obstacle, as the files have it.
typedef struct {
    const char *name;
    int corners; // of a cell, with any mid-edge nodes
    GlobalId vertex_total, cell_total;
    const FieldFormat *fields[FIELD_COUNT]; // NULL for those that it cannot have
} Grid;

typedef unsigned FieldSet; // has 1 << field for each

typedef struct {
    int number;
    FieldSet fields; // which the scene asked for when it was written
    double time;
    const char *position; // the dataset of the positions, or NULL for the usual one
} ShownFrame;

// That can have the field, or NULL.
const Grid *first_grid_with(const Grid *grids, int grid_count, Field field);

// What BLANKS_FILE must have, for frames with these fields.
typedef struct {
    int grid;
    const FieldFormat *format;
} Blank;

typedef LIST(Blank) Blanks;

Blanks list_blanks(Scope *scope, const Grid *grids, int grid_count, FieldSet fields);

// Replaces FOLDER/NAME.xdmf, or removes it if there is no frame.
void xdmf_write(Scope *scope, const char *folder, const char *name, const Grid *grids,
                int grid_count, const ShownFrame *frames, int frame_count);
