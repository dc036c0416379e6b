#include "base/buckets.h"

// Turns the buckets' sizes into their ends, from which they are then filled backwards.
static void count_up(Index *first, Index bucket_count) {
    for (Index k = 0; k < bucket_count; k++)
        first[k + 1] += first[k];
}

Buckets indices_by_key(Scope *scope, const Index *keys, Index count, Index key_count) {
    Index *first = NEW(scope, Index, key_count + 1), *values = NEW(scope, Index, count);
    for (Index i = 0; i < count; i++)
        first[keys[i]]++;
    count_up(first, key_count);
    for (Index i = count - 1; i >= 0; i--)
        values[--first[keys[i]]] = i;
    return (Buckets){first, values};
}

Buckets sort_into_buckets(Scope *scope, const Pair *pairs, Index pair_count, Index bucket_count) {
    Index *first = NEW(scope, Index, bucket_count + 1), *values = NEW(scope, Index, pair_count);
    for (Index p = 0; p < pair_count; p++)
        first[pairs[p].key]++;
    count_up(first, bucket_count);
    for (Index p = pair_count - 1; p >= 0; p--)
        values[--first[pairs[p].key]] = pairs[p].value;
    return (Buckets){first, values};
}

int compare_indices(const void *a, const void *b) {
    const Index left = *(const Index *)a, right = *(const Index *)b;
    return (left > right) - (left < right);
}

int compare_ids(const void *a, const void *b) {
    const GlobalId left = *(const GlobalId *)a, right = *(const GlobalId *)b;
    return (left > right) - (left < right);
}
