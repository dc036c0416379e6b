#include "io/records.h"

#include "parallel/delivery.h"

#include <string.h>

// The group has these two only if its `count` is not zero: HDF5 cannot write an empty dataset.
static const RowShape IDS = {NUMBER_INT64, {RECORD_IDS}}, VALUES = {NUMBER_DOUBLE, {RECORD_VALUES}};

typedef GlobalId Ids[RECORD_IDS];
typedef double Values[RECORD_VALUES];

int compare_record_ids(const GlobalId *left, const GlobalId *right) {
    for (int k = 0; k < RECORD_IDS; k++)
        if (left[k] != right[k])
            return left[k] < right[k] ? -1 : 1;
    return 0;
}

int compare_records(const void *a, const void *b) {
    return compare_record_ids(((const Record *)a)->ids, ((const Record *)b)->ids);
}

Record *records_reset(Records *records, Index count) {
    if (records->scope)
        scope_close(records->scope);
    *records = (Records){scope_open(records->parent), records->parent};
    records->items = NEW(records->scope, Record, count);
    records->count = count;
    return records->items;
}

// Each record's row in the file. Those with one first id are a run, which one rank has whole.
static GlobalId *find_places(Scope *scope, const Team *team, const Slab *owners,
                             const Records *records) {
    GlobalId *ids = NEW(scope, GlobalId, records->count);
    GlobalId *runs = NEW(scope, GlobalId, records->count); // their lengths, and then their starts
    Index run_count = 0;
    for (Index k = 0; k < records->count; k++) {
        if (run_count == 0 || ids[run_count - 1] != records->items[k].ids[0])
            ids[run_count++] = records->items[k].ids[0];
        runs[run_count - 1]++;
    }
    const Slab slab = slab_create(scope, team, owners->total, ids, run_count);
    slab_sum_lower(&slab, (uint64_t *)runs);

    GlobalId *places = NEW(scope, GlobalId, records->count);
    for (Index k = 0, run = 0; k < records->count; k++) {
        run += records->items[k].ids[0] != ids[run];
        places[k] = runs[run]++;
    }
    return places;
}

static Dataset count_dataset(Scope *scope, const Team *team, const char *group) {
    return dataset_of_all(team, scope_format(scope, "%s/count", group), NUMBER_INT64, 1);
}

void records_write(const Team *team, ParallelFile *file, const char *group, const Slab *owners,
                   const Records *records) {
    Scope *scratch = scope_open(records->parent);
    const GlobalId total = (GlobalId)team_wrapped_total(team, (uint64_t)records->count);
    file_values(file, count_dataset(scratch, team, group), &total);
    if (total > 0) {
        const GlobalId *places = find_places(scratch, team, owners, records);
        const Slab slab = slab_create(scratch, team, total, places, records->count);
        Ids *ids = NEW(scratch, Ids, records->count);
        Values *values = NEW(scratch, Values, records->count);
        for (Index k = 0; k < records->count; k++) {
            memcpy(ids[k], records->items[k].ids, sizeof(Ids));
            memcpy(values[k], records->items[k].values, sizeof(Values));
        }
        file_dataset(file, group, "ids", &slab, IDS, ids);
        file_dataset(file, group, "values", &slab, VALUES, values);
    }
    scope_close(scratch);
}

// An even share of the file's records.
static Records read_share(Scope *scope, const Team *team, const StoredFile *file,
                          const char *group) {
    const Dataset counted = count_dataset(scope, team, group);
    const GlobalId *stored = stored_read(scope, team, file, &counted);
    const uint64_t total = team_wrapped_total(team, counted.count ? (uint64_t)*stored : 0);
    const Slab slab = slab_create(scope, team, (GlobalId)total, NULL, 0);
    const Dataset of_ids = dataset_by_slab(scope_format(scope, "%s/ids", group), IDS, &slab);
    const Dataset of_values =
        dataset_by_slab(scope_format(scope, "%s/values", group), VALUES, &slab);
    Ids *ids = stored_read(scope, team, file, &of_ids);
    Values *values = stored_read(scope, team, file, &of_values);
    Records share = {.parent = scope};
    records_reset(&share, slab.count);
    for (Index k = 0; k < share.count; k++) {
        memcpy(share.items[k].ids, ids[k], sizeof(Ids));
        memcpy(share.items[k].values, values[k], sizeof(Values));
    }
    return share;
}

// Owners leave their rank in the slabs, where the readers look it up.
static int *find_owners(Scope *scope, const Team *team, const Slab *owners, const GlobalId *ids,
                        Index count) {
    int *told = NEW(scope, int, owners->own_count), *directory = NEW(scope, int, owners->count);
    for (Index row = 0; row < owners->own_count; row++)
        told[row] = team->rank;
    slab_collect(owners, sizeof(int), told, directory);
    const Slab asking = slab_create(scope, team, owners->total, ids, count);
    int *ranks = NEW(scope, int, count);
    slab_fetch(&asking, sizeof(int), directory, ranks);
    return ranks;
}

// The shares rise with the ranks, so the records arrive sorted.
Records records_read(Scope *scope, const Team *team, const StoredFile *file, const char *group,
                     const Slab *owners) {
    Scope *scratch = scope_open(scope);
    const Records share = read_share(scratch, team, file, group);
    GlobalId *ids = NEW(scratch, GlobalId, share.count);
    for (Index k = 0; k < share.count; k++) {
        ids[k] = share.items[k].ids[0];
        if (ids[k] < 0 || ids[k] >= owners->total)
            complain(scratch, 0, (Place){stored_path(file)},
                     "/%s names something that the scene does not have", group);
    }
    team_agree(team, scratch);
    const int *ranks = find_owners(scratch, team, owners, ids, share.count);
    Scope *holder = scope_open(scope);
    const Delivery own =
        team_deliver(holder, team, share.items, sizeof(Record), ranks, share.count);
    scope_close(scratch);
    return (Records){holder, scope, own.items, own.count};
}
