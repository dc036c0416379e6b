// Sorting values into numbered buckets, in linear time.
#pragma once

#include "base/scope.h"

typedef struct {
    Index key, value;
} Pair;

typedef LIST(Pair) Pairs;

// Bucket k holds values[first[k]] to values[first[k + 1] - 1].
typedef struct {
    Index *first, *values;
} Buckets;

// Bucket k holds each i with keys[i] = k, rising.
Buckets indices_by_key(Scope *scope, const Index *keys, Index count, Index key_count);

// Within a bucket the values keep their order.
Buckets sort_into_buckets(Scope *scope, const Pair *pairs, Index pair_count, Index bucket_count);

// For qsort and bsearch.
int compare_indices(const void *a, const void *b);
int compare_ids(const void *a, const void *b); // or any 64-bit numbers
