// Vectors and 3 × 3 blocks in single precision, each vector in one register.
#pragma once

#include "base/vec3.h"
#include "base/wide.h"

// The fourth lane of a vector is zero.
typedef float Float3 __attribute__((vector_size(16)));

#ifdef __clang__
#define SHUFFLE_FLOATS(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t Float3Lanes __attribute__((vector_size(16)));
#define SHUFFLE_FLOATS(a, b, ...) __builtin_shuffle(a, b, (Float3Lanes){__VA_ARGS__})
#endif

ALWAYS_INLINE Float3 narrowed(Wide a) {
    return __builtin_convertvector(a, Float3);
}

ALWAYS_INLINE Wide widened(Float3 a) {
    return (Wide){a[0], a[1], a[2], a[3]};
}

ALWAYS_INLINE Float3 float3(Vec3 a) {
    return (Float3){(float)a.x, (float)a.y, (float)a.z};
}

ALWAYS_INLINE Vec3 float3_vec3(Float3 a) {
    return vec3(a[0], a[1], a[2]);
}

ALWAYS_INLINE double float3_sum(Float3 a) {
    return (double)a[0] + a[1] + a[2];
}

ALWAYS_INLINE Float3 yzx(Float3 a) {
    return SHUFFLE_FLOATS(a, a, 1, 2, 0, 3);
}

ALWAYS_INLINE Float3 zxy(Float3 a) {
    return SHUFFLE_FLOATS(a, a, 2, 0, 1, 3);
}

// A block by its wrapped diagonals: lane c of diagonal k has the entry in column c and row c + k,
// modulo 3. So it multiplies as cheaply as its transpose does. A diagonal is loaded with a fourth
// number, which must be there and be finite: an array of these needs a spare one at its end.
typedef struct {
    float entries[9]; // diagonals 1, 2 and 0
} FloatBlock;

typedef struct {
    Float3 at[3];
} Diagonals;

// From nine numbers, column by column.
ALWAYS_INLINE void float_block_store(FloatBlock *block, Wide first, Wide second, double last) {
    const Float3 low = narrowed(first), high = narrowed(second);
    const Float3 front = SHUFFLE_FLOATS(low, high, 1, 5, 6, 2),
                 back = SHUFFLE_FLOATS(low, high, 3, 7, 0, 4);
    memcpy(block->entries, &front, sizeof front);
    memcpy(block->entries + 4, &back, sizeof back);
    block->entries[8] = (float)last;
}

ALWAYS_INLINE Diagonals diagonals_of(const FloatBlock *block) {
    const char *bytes = (const char *)block;
    Float3 main, first, second;
    memcpy(&first, bytes, sizeof first);
    memcpy(&second, bytes + sizeof(float[3]), sizeof second);
    memcpy(&main, bytes + sizeof(float[6]), sizeof main);
    return (Diagonals){{main, first, second}};
}

// Products B x are summed diagonal by diagonal, and brought into their rows once, at the end.
ALWAYS_INLINE Diagonals add_product(Diagonals sums, Diagonals b, Float3 x) {
    return (Diagonals){
        {sums.at[0] + b.at[0] * x, sums.at[1] + b.at[1] * x, sums.at[2] + b.at[2] * x}};
}

ALWAYS_INLINE Float3 sum_of_products(Diagonals sums) {
    return sums.at[0] + zxy(sums.at[1]) + yzx(sums.at[2]);
}

// y + Bᵀ x
ALWAYS_INLINE Float3 add_transposed_product(Float3 y, Diagonals b, Float3 x) {
    return y + b.at[0] * x + b.at[1] * yzx(x) + b.at[2] * zxy(x);
}
