#include "base/buckets.h"

Buckets indices_by_key(Scope *scope, const Index *keys, Index count, Index key_count) {
    Index *first = NEW(scope, Index, key_count + 1), *values = NEW(scope, Index, count);
    for (Index i = 0; i < count; i++)
        first[keys[i]]++;
    for (Index k = 0; k < key_count; k++)
        first[k + 1] += first[k];
    for (Index i = count - 1; i >= 0; i--)
        values[--first[keys[i]]] = i;
    return (Buckets){first, values};
}

Buckets sort_into_buckets(Scope *scope, const Pair *pairs, Index pair_count, Index bucket_count) {
    Scope *scratch = scope_open(scope);
    Index *keys = NEW(scratch, Index, pair_count);
    for (Index p = 0; p < pair_count; p++)
        keys[p] = pairs[p].key;
    const Buckets buckets = indices_by_key(scope, keys, pair_count, bucket_count);
    for (Index p = 0; p < pair_count; p++)
        buckets.values[p] = pairs[buckets.values[p]].value;
    scope_close(scratch);
    return buckets;
}

int compare_indices(const void *a, const void *b) {
    const Index left = *(const Index *)a, right = *(const Index *)b;
    return (left > right) - (left < right);
}

int compare_ids(const void *a, const void *b) {
    const GlobalId left = *(const GlobalId *)a, right = *(const GlobalId *)b;
    return (left > right) - (left < right);
}
