// history.csv as a table of text, which one rank writes.
#pragma once

#include "io/directory.h"
#include "io/text_file.h"

typedef struct {
    TextFile *file;
    int retired; // columns that only an earlier job filled; they come last
} HistoryFile;

// Starts the file with these columns, and with the rows up to `last_step` that an earlier job left
// in it, or none if that is negative.
HistoryFile history_file_open(Scope *scope, const char *path, Names columns, int64_t last_step);

// Meets the bad input that history_file_open() would, and changes nothing.
void history_file_check(Scope *scope, const char *path, int64_t last_step);

// A value that does not exist is infinite, and its cell stays empty.
void history_file_add(const HistoryFile *history, const double *values, int count);
