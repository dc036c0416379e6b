#include "mesh/formats/typed.h"

#include <inttypes.h>
#include <math.h>

// A legacy VTK file has 32-bit ids whatever the program's own are, and `long` as 64-bit Unix has
// it.
static const struct {
    ValueType type;
    const char *names[5];
} TYPES[] = {
    {{SIGNED_VALUE, 1}, {"int8", "char", "signed_char", "vtktypeint8"}},
    {{UNSIGNED_VALUE, 1}, {"uint8", "uchar", "unsigned_char", "vtktypeuint8"}},
    {{SIGNED_VALUE, 2}, {"int16", "short", "vtktypeint16"}},
    {{UNSIGNED_VALUE, 2}, {"uint16", "ushort", "unsigned_short", "vtktypeuint16"}},
    {{SIGNED_VALUE, 4}, {"int32", "int", "vtkidtype", "vtktypeint32"}},
    {{UNSIGNED_VALUE, 4}, {"uint32", "uint", "unsigned_int", "vtktypeuint32"}},
    {{SIGNED_VALUE, 8}, {"int64", "long", "vtktypeint64"}},
    {{UNSIGNED_VALUE, 8}, {"uint64", "unsigned_long", "vtktypeuint64"}},
    {{REAL_VALUE, 4}, {"float32", "float"}},
    {{REAL_VALUE, 8}, {"float64", "double"}},
};

ValueType value_type_named(const Scanner *scanner, Word name) {
    for (int t = 0; t < COUNT_OF(TYPES); t++)
        for (const char *const *known = TYPES[t].names; *known; known++)
            if (word_is_in_any_case(name, *known))
                return TYPES[t].type;
    scan_fail_expected(scanner, "a type of number, such as int or float", name);
}

void scan_switch_to_binary(Scanner *scanner, bool is_big_endian) {
    scanner->is_binary = true;
    scanner->swaps_bytes = is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

double scan_value(Scanner *scanner, ValueType type, const char *what) {
    if (!scanner->is_binary) {
        scan_to_next_word(scanner);
        return scan_real(scanner, what);
    }
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float single;
        double twice;
    } value = {.u64 = 0};
    scan_binary(scanner, &value, type.size, what);
    if (type.kind == REAL_VALUE)
        return type.size == 4 ? value.single : value.twice;
    const bool has_sign = type.kind == SIGNED_VALUE;
    switch (type.size) {
    case 1:
        return has_sign ? (double)value.i8 : value.u8;
    case 2:
        return has_sign ? (double)value.i16 : value.u16;
    case 4:
        return has_sign ? (double)value.i32 : value.u32;
    default:
        return has_sign ? (double)value.i64 : (double)value.u64;
    }
}

int64_t scan_whole_value(Scanner *scanner, ValueType type, const char *what) {
    const double value = scan_value(scanner, type, what);
    if (!(fabs(value) <= 0x1p53) || value != floor(value))
        scan_fail(scanner, "expected %s, but found %g", what, value);
    return (int64_t)value;
}

Index vertex_numbered(const Scanner *scanner, double value, int64_t first, Index count) {
    const double index = value - (double)first;
    if (!(index >= 0 && index < count) || index != floor(index))
        scan_fail(scanner, "there is no vertex %.15g; the file has %d, numbered from %" PRId64,
                  value, count, first);
    return (Index)index;
}
