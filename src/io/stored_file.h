// HDF5 files, opened for reading.
//
// Each rank opens the file for itself, since an error in a collective call could leave the others
// waiting. A file that is damaged is bad input on the ranks that notice, and one that cannot be
// opened at all is a system fault.
#pragma once

#include "io/dataset.h"

typedef struct StoredFile StoredFile;

// None of these is collective. The file closes with the scope.
StoredFile *stored_open(Scope *scope, const char *path);
const char *stored_path(const StoredFile *file);
hid_t stored_id(const StoredFile *file);
bool stored_has(const StoredFile *file, const char *dataset);
// The groups and datasets of the root, in alphabetical order.
Index stored_member_count(const StoredFile *file);
const char *stored_member(Scope *scope, const StoredFile *file, Index member);
// Of the root. NaN if there is none.
double stored_attribute(const StoredFile *file, const char *name);

// Of a dataset. The sizes are doubles, which no product of them overflows.
typedef struct {
    int axes;
    double at[3], count; // along the first three axes, and in all
} Extents;

Extents stored_extents(const StoredFile *file, const char *dataset);
// All its numbers, converted from whatever type they have.
void stored_read_whole(const StoredFile *file, const char *dataset, NumberType type, void *values);
// Fails unless this rank's rows, and the checksum that the file gives for all, are as expected.
void stored_check(const StoredFile *file, const Dataset *dataset, Checksum expected);

// Collective. This rank's rows of a dataset that has a checksum. All ranks fail if it is wrong.
void *stored_read(Scope *scope, const Team *team, const StoredFile *file, const Dataset *dataset);
// Collective. What file_text() wrote, for all ranks.
const char *stored_text(Scope *scope, const Team *team, const StoredFile *file, const char *name);
