// What an x86-64 CPU can do. All in this folder but needs.c is compiled for any such CPU, whatever
// the rest of the program is compiled for.
#pragma once

#include <stdbool.h>

// The extensions that compilers use in code like Pliant's, by their names for -m and their macros.
#define CPU_FEATURES(X)                                                                            \
    X("avx512f", __AVX512F__)                                                                      \
    X("avx512vl", __AVX512VL__)                                                                    \
    X("avx512dq", __AVX512DQ__)                                                                    \
    X("avx512bw", __AVX512BW__)                                                                    \
    X("avx512cd", __AVX512CD__)                                                                    \
    X("avx512vbmi", __AVX512VBMI__)                                                                \
    X("avx512vbmi2", __AVX512VBMI2__)                                                              \
    X("avx2", __AVX2__)                                                                            \
    X("fma", __FMA__)                                                                              \
    X("fma4", __FMA4__)                                                                            \
    X("avx", __AVX__)                                                                              \
    X("bmi2", __BMI2__)                                                                            \
    X("bmi", __BMI__)                                                                              \
    X("popcnt", __POPCNT__)                                                                        \
    X("sse4.2", __SSE4_2__)                                                                        \
    X("sse4.1", __SSE4_1__)                                                                        \
    X("ssse3", __SSSE3__)                                                                          \
    X("sse3", __SSE3__)

// Those that the program is compiled for, up to an entry with no name.
typedef struct {
    const char *name;
    bool is_used;
} Need;

extern const Need program_needs[];

// Whether the CPU has one of CPU_FEATURES, and the kernel lets programs use it.
static inline bool cpu_has(const char *feature) {
    __builtin_cpu_init();
#define ANSWER(name, macro)                                                                        \
    if (!__builtin_strcmp(feature, name))                                                          \
        return __builtin_cpu_supports(name);
    CPU_FEATURES(ANSWER)
#undef ANSWER
    return false;
}
