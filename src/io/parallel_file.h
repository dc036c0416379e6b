// HDF5 files that all ranks write together. Every function is collective.
//
// A file gets its name only once it is whole and on the disk: HDF5 would otherwise truncate a file
// that ParaView is reading, and after a full disk leave one that opens with wrong data.
#pragma once

#include "io/stored_file.h"

typedef struct ParallelFile ParallelFile;

ParallelFile *file_create(Scope *scope, const Team *team, const char *path);
// Each of its datasets has a checksum, and is read back and checked before the file gets its name.
ParallelFile *file_create_checked(Scope *scope, const Team *team, const char *path);

// Of the root.
void file_attribute(ParallelFile *file, const char *name, double value);
void file_integer_attribute(ParallelFile *file, const char *name, int64_t value);
// Of a group that has a dataset already.
void file_label(ParallelFile *file, const char *group, const char *name, const char *text);

// Writes /group/name in the order of the global ids, from this rank's own `rows` of the slab.
void file_dataset(ParallelFile *file, const char *group, const char *name, const Slab *slab,
                  RowShape shape, const void *rows);
// The same without a copy, for a slab and rows that last until the file is committed.
void file_lasting_dataset(ParallelFile *file, const char *group, const char *name, const Slab *slab,
                          RowShape shape, const void *rows);
// Writes a dataset_of_all().
void file_values(ParallelFile *file, Dataset dataset, const void *values);
// Copies a group of the root of another file, whole.
void file_copy_group(ParallelFile *file, const StoredFile *from, const char *group);
// As bytes.
void file_text(ParallelFile *file, const char *name, const char *text);

// Syncs, closes and names the file, and frees `file`.
void file_commit(ParallelFile *file);
