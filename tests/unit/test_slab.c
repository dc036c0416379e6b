// Rows on their way to the slabs and back, in one round and in many.
#include "ranks_check.h"

#include "base/noise.h"
#include "parallel/slab.h"

typedef struct {
    GlobalId id;
    int twice;
} Row;

static bool is_row_of(Row row, GlobalId id) {
    return row.id == id && row.twice == 2 * id;
}

// In runs at the start and scattered after it. The third rank gets nothing.
static int owner_of(const Team *team, GlobalId id) {
    return team->size > 1 && (id < 5000 ? id / 100 % 2 : (GlobalId)(scramble((uint64_t)id) % 2));
}

static void take_stretch(void *context, Stretch stretch) {
    GlobalId *next = context;
    CHECK(stretch.first == *next);
    for (Index k = 0; k < stretch.count; k++)
        CHECK(is_row_of(((const Row *)stretch.rows)[k], (*next)++));
}

// Every rank asks for some rows twice, and for others not at all.
static void check_fetch(Scope *scope, const Team *team, GlobalId total, const Row *ordered) {
    GlobalId *ids = NEW(scope, GlobalId, total);
    for (GlobalId k = 0; k < total; k++)
        ids[k] = (GlobalId)(scramble((uint64_t)(k + team->rank)) % (uint64_t)total);
    const Slab asking = slab_create(scope, team, total, ids, (Index)total);
    Row *found = NEW(scope, Row, total);
    slab_fetch(&asking, sizeof(Row), ordered, found);
    for (GlobalId k = 0; k < total; k++)
        CHECK(is_row_of(found[k], ids[k]));
}

static void check_total(Scope *scope, const Team *team, GlobalId total) {
    GlobalId *ids = NEW(scope, GlobalId, total);
    Row *own = NEW(scope, Row, total), *every = NEW(scope, Row, total);
    Index *picks = NEW(scope, Index, total), count = 0;
    for (GlobalId k = 0; k < total; k++) {
        const GlobalId id = team->rank % 2 ? total - 1 - k : k;
        every[id] = (Row){id, (int)(2 * id)};
        if (owner_of(team, id) != team->rank)
            continue;
        own[count] = every[id];
        picks[count] = (Index)id;
        ids[count++] = id;
    }
    const Slab slab = slab_create(scope, team, total, ids, count);
    Row *ordered = NEW(scope, Row, slab.count);
    slab_collect(&slab, sizeof(Row), own, ordered);
    for (Index k = 0; k < slab.count; k++)
        CHECK(is_row_of(ordered[k], slab.first + k));
    check_fetch(scope, team, total, ordered);

    const Slab picking = slab_picking(scope, &slab, picks);
    GlobalId next = slab.first;
    slab_stream(&picking, sizeof(Row), every, take_stretch, &next);
    CHECK(next == slab.first + slab.count);
}

static void all(void *scope) {
    const Team team = team_create(scope, MPI_COMM_WORLD);
    static const GlobalId totals[] = {0, 1, 2, 100, 8192, 3 * 8192 - 1, 3 * 8192, 70001};
    for (int t = 0; t < COUNT_OF(totals); t++)
        check_total(scope, &team, totals[t]);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
