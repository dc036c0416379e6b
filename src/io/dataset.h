// A dataset of an HDF5 file, and the rows of it that one rank reads or writes.
#pragma once

#include "parallel/slab.h"

#include <hdf5.h>

typedef enum { NUMBER_DOUBLE, NUMBER_INT64, NUMBER_INT32, NUMBER_BYTE, NUMBER_FLOAT } NumberType;

// What one row of a dataset holds: a number, a vector, or a matrix if both extents are given.
typedef struct {
    NumberType type;
    int extents[2];
} RowShape;

#define VECTOR_ROW ((RowShape){NUMBER_DOUBLE, {3}})

typedef struct {
    const char *name; // with its groups, as in beam/position
    RowShape shape;
    GlobalId total, first;
    Index count;
} Dataset;

static inline Dataset dataset_by_slab(const char *name, RowShape shape, const Slab *slab) {
    return (Dataset){name, shape, slab->total, slab->first, slab->count};
}

// For values that all ranks have. Rank 0 stands for them.
static inline Dataset dataset_of_all(const Team *team, const char *name, NumberType type,
                                     Index count) {
    return (Dataset){name, {type}, count, 0, team->rank == 0 ? count : 0};
}

hid_t native_type(NumberType type);
size_t row_size(RowShape shape);

// A new dataspace of that many rows, or a negative number.
hid_t rows_space(RowShape shape, GlobalId rows);
// Selects this rank's rows in the dataspace of the whole.
herr_t select_rows(hid_t whole, const Dataset *dataset);

// A dataset's checksum is the sum of these over the ranks, modulo 2⁶⁴. It does not depend on how
// the rows are shared out, and changes whenever one number does.
#define CHECKSUM_ATTRIBUTE "checksum"
uint64_t checksum_of_rows(const Dataset *dataset, const void *rows);

typedef struct {
    uint64_t own, whole; // of this rank's rows, and of the dataset
} Checksum;
