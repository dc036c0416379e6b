// Numbers of the types that PLY, VTK and Medit files declare, as text or in binary.
#pragma once

#include "mesh/formats/scanner.h"

typedef struct {
    enum { SIGNED_VALUE, UNSIGNED_VALUE, REAL_VALUE } kind;
    size_t size;
} ValueType;

// By any of those formats' names. An unknown one is bad input.
ValueType value_type_named(const Scanner *scanner, Word name);

// From now on values are binary.
void scan_switch_to_binary(Scanner *scanner, bool is_big_endian);

// Text may go on in the next line.
double scan_value(Scanner *scanner, ValueType type, const char *what);
// The same for a whole number.
int64_t scan_whole_value(Scanner *scanner, ValueType type, const char *what);

// Refuses a `value` that does not number one of `count` vertices from `first`, and gives its index.
Index vertex_numbered(const Scanner *scanner, double value, int64_t first, Index count);

static inline size_t least_bytes_of(const Scanner *scanner, ValueType type) {
    return scanner->is_binary ? type.size : 1;
}
