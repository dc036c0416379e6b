#include "parallel/slab.h"

#include "parallel/delivery.h"

#include <petscsys.h> // which counts the MPI calls for parallel/phases.h
#include <string.h>

enum { STRETCH_ROWS = 8192 };

static GlobalId at_most(GlobalId value, GlobalId limit) {
    return value < limit ? value : limit;
}

// Each pair is the rank at the other end and a place in a slab. The buckets hold the pairs'
// numbers.
static Buckets by_round_and_rank(const Slab *slab, Scope *scratch, const Pair *pairs, Index count) {
    Index *keys = NEW(scratch, Index, count);
    for (Index k = 0; k < count; k++)
        keys[k] = pairs[k].value / STRETCH_ROWS * slab->team.size + pairs[k].key;
    return indices_by_key(slab->scope, keys, count, slab->rounds * slab->team.size);
}

Slab slab_create(Scope *scope, const Team *team, GlobalId total, const GlobalId *ids, Index count) {
    const GlobalId share = total / team->size + 1;
    Slab slab = {scope, *team, total, at_most(share * team->rank, total), .own_count = count};
    slab.count = (Index)at_most(share, total - slab.first);
    slab.rounds = (int)((share + STRETCH_ROWS - 1) / STRETCH_ROWS);

    Scope *scratch = scope_open(scope);
    Pair *pairs = NEW(scratch, Pair, count);
    int *keepers = NEW(scratch, int, count);
    for (Index k = 0; k < count; k++) {
        keepers[k] = (int)(ids[k] / share);
        pairs[k] = (Pair){keepers[k], (Index)(ids[k] % share)};
    }
    slab.own = by_round_and_rank(&slab, scratch, pairs, count);
    for (Index k = 0; k < count; k++)
        pairs[k].key = team->rank;
    const Delivery asked = team->size > 1
                               ? team_deliver(scratch, team, pairs, sizeof(Pair), keepers, count)
                               : (Delivery){pairs, count};
    const Pair *askers = asked.items;
    slab.places = by_round_and_rank(&slab, scratch, askers, asked.count);
    for (Index k = 0; k < asked.count; k++)
        slab.places.values[k] = askers[slab.places.values[k]].value % STRETCH_ROWS;
    scope_close(scratch);
    return slab;
}

Slab slab_picking(Scope *scope, const Slab *slab, const Index *picks) {
    Slab picking = *slab;
    picking.own.values = NEW(scope, Index, slab->own_count);
    for (Index k = 0; k < slab->own_count; k++)
        picking.own.values[k] = picks[slab->own.values[k]];
    return picking;
}

// The rows of a bucket, or without `at` as many in a row.
typedef struct {
    Index count;
    const Index *at;
} Listed;

static Listed listed_for(const Slab *slab, Buckets list, int round, int rank) {
    const Index *first = list.first + round * slab->team.size + rank;
    return (Listed){first[1] - first[0], list.values + first[0]};
}

static size_t row_at(Listed rows, Index k) {
    return (size_t)(rows.at ? rows.at[k] : k);
}

// Rows that follow each other at both ends, as those of cells often do, take one copy.
static void copy_rows(size_t size, const char *from, Listed taken, char *to, Listed put) {
    for (Index k = 0, end = 1; k < taken.count; k = end++) {
        while (end < taken.count && row_at(taken, end) == row_at(taken, end - 1) + 1 &&
               row_at(put, end) == row_at(put, end - 1) + 1)
            end++;
        memcpy(to + size * row_at(put, k), from + size * row_at(taken, k),
               size * (size_t)(end - k));
    }
}

// One direction of travel, with room for the largest round.
typedef struct {
    Scope *scope;
    const Slab *slab;
    size_t size;
    Buckets taken, put;
    char *sent, *received;
    MPI_Request *requests;
    MPI_Datatype row;
} Ferry;

static char *room_for_round(const Ferry *ferry, Buckets list) {
    const Slab *slab = ferry->slab;
    Index most = 0;
    for (int round = 0; round < slab->rounds; round++) {
        const Index *first = list.first + round * slab->team.size;
        const Index count = first[slab->team.size] - first[0] -
                            listed_for(slab, list, round, slab->team.rank).count;
        most = count > most ? count : most;
    }
    return scope_allocate(ferry->scope, (size_t)most, ferry->size);
}

static Ferry ferry_open(const Slab *slab, size_t size, Buckets taken, Buckets put) {
    Ferry ferry = {scope_open(slab->scope), slab, size, taken, put};
    ferry.sent = room_for_round(&ferry, taken);
    ferry.received = room_for_round(&ferry, put);
    ferry.requests = NEW(ferry.scope, MPI_Request, 2 * slab->team.size);
    ferry.row = item_type(size);
    return ferry;
}

static void ferry_close(Ferry *ferry) {
    MPI_Type_free(&ferry->row);
    scope_close(ferry->scope);
}

static void ferry_round(const Ferry *ferry, int round, const char *from, char *to) {
    const Slab *slab = ferry->slab;
    const Team *team = &slab->team;
    const size_t size = ferry->size;
    char *sent = ferry->sent, *received = ferry->received;
    int pending = 0;
    for (int rank = 0; rank < team->size; rank++) {
        const Listed put = listed_for(slab, ferry->put, round, rank);
        const Listed taken = listed_for(slab, ferry->taken, round, rank);
        if (rank != team->rank && put.count > 0) {
            (void)MPI_Irecv(received, put.count, ferry->row, rank, 0, team->comm,
                            &ferry->requests[pending++]);
            received += size * (size_t)put.count;
        }
        if (rank != team->rank && taken.count > 0) {
            copy_rows(size, from, taken, sent, (Listed){taken.count});
            (void)MPI_Isend(sent, taken.count, ferry->row, rank, 0, team->comm,
                            &ferry->requests[pending++]);
            sent += size * (size_t)taken.count;
        }
    }
    copy_rows(size, from, listed_for(slab, ferry->taken, round, team->rank), to,
              listed_for(slab, ferry->put, round, team->rank));
    (void)MPI_Waitall(pending, ferry->requests, MPI_STATUSES_IGNORE);
    received = ferry->received;
    for (int rank = 0; rank < team->size; rank++) {
        const Listed put = listed_for(slab, ferry->put, round, rank);
        if (rank != team->rank) {
            copy_rows(size, received, (Listed){put.count}, to, put);
            received += size * (size_t)put.count;
        }
    }
}

// The slab's rows that come before a round.
static size_t rows_before(const Slab *slab, int round) {
    return (size_t)at_most((GlobalId)round * STRETCH_ROWS, slab->count);
}

void slab_collect(const Slab *slab, size_t row_size, const void *own, void *ordered) {
    Ferry ferry = ferry_open(slab, row_size, slab->own, slab->places);
    for (int round = 0; round < slab->rounds; round++)
        ferry_round(&ferry, round, own, (char *)ordered + row_size * rows_before(slab, round));
    ferry_close(&ferry);
}

void slab_fetch(const Slab *slab, size_t row_size, const void *ordered, void *own) {
    Ferry ferry = ferry_open(slab, row_size, slab->places, slab->own);
    for (int round = 0; round < slab->rounds; round++)
        ferry_round(&ferry, round, (const char *)ordered + row_size * rows_before(slab, round),
                    own);
    ferry_close(&ferry);
}

void slab_stream(const Slab *slab, size_t row_size, const void *own,
                 void (*take)(void *context, Stretch stretch), void *context) {
    Ferry ferry = ferry_open(slab, row_size, slab->own, slab->places);
    char *rows = scope_allocate(ferry.scope, rows_before(slab, 1), row_size);
    for (int round = 0; round < slab->rounds; round++) {
        const size_t before = rows_before(slab, round);
        ferry_round(&ferry, round, own, rows);
        take(context, (Stretch){slab->first + (GlobalId)before,
                                (Index)(rows_before(slab, round + 1) - before), rows});
    }
    ferry_close(&ferry);
}

uint64_t slab_sum_lower(const Slab *slab, uint64_t *numbers) {
    const Team *team = &slab->team;
    Scope *scratch = scope_open(slab->scope);
    uint64_t *ordered = NEW(scratch, uint64_t, slab->count), own = 0;
    slab_collect(slab, sizeof *numbers, numbers, ordered);
    for (Index k = 0; k < slab->count; k++)
        own += ordered[k];
    uint64_t so_far = own + (uint64_t)team_sum_lower(team, (int64_t)own);
    for (Index k = slab->count - 1; k >= 0; k--)
        ordered[k] = so_far -= ordered[k];
    slab_fetch(slab, sizeof *numbers, ordered, numbers);
    scope_close(scratch);
    return team_wrapped_total(team, own);
}

Slab slab_of_first_rank(Scope *scope, const Team *team, Index count) {
    Scope *scratch = scope_open(scope);
    GlobalId *ids = NEW(scratch, GlobalId, count);
    for (Index k = 0; k < count; k++)
        ids[k] = k;
    const Slab slab = slab_create(scope, team, (GlobalId)team_total(team, count), ids, count);
    scope_close(scratch);
    return slab;
}
