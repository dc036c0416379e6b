// Random numbers that depend on a key alone, and so not on the partition or the order of work.
#pragma once

#include <stdint.h>
#include <string.h>

// SplitMix64 (Steele, Lea and Flood 2014). Chain calls to join several keys.
#define SPLITMIX_STRIDE UINT64_C(0x9e3779b97f4a7c15)
static inline uint64_t scramble(uint64_t key) {
    key += SPLITMIX_STRIDE;
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
    key = (key ^ key >> 27) * 0x94d049bb133111eb;
    return key ^ key >> 31;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = scramble(hash + word);
    }
    return hash;
}

// Uniform between −1 and 1: one number for each component of each vertex of each body.
static inline double noise(int seed, int body, int64_t vertex, int component) {
    const uint64_t stream = scramble(scramble((uint64_t)seed) + (uint64_t)body);
    return (double)(scramble(stream + (uint64_t)(3 * vertex + component)) >> 11) * 0x1p-52 - 1;
}
