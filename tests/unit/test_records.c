// Records in a checkpoint, written by some of the ranks and read by others.
#include "ranks_check.h"

#include "io/registry.h"

#include <string.h>
#include <unistd.h>

enum { OWNERS = 50 };

typedef struct {
    Scope *scope;
    Team team;
    Slab owners;
    Registry *registry;
    Records records;
    double number;
    const char *path;
} Job;

// It has nothing to do with the slabs, and leaves the third rank nothing.
static int owner_of(const Team *team, GlobalId id) {
    return team->size > 1 && id % 3 == 0;
}

// On the first `ranks` ranks; the others get NULL.
static Job *start_job(Scope *scope, int ranks, const char *path, const char *name) {
    int rank;
    MPI_Comm comm;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (rank >= ranks)
        return NULL;
    Job *job = NEW(scope, Job, 1);
    *job = (Job){scope, team_create(scope, comm), .records.parent = scope, .path = path};
    MPI_Comm_free(&comm);
    LIST(GlobalId) ids = {0};
    for (GlobalId id = OWNERS - 1; id >= 0; id--)
        if (owner_of(&job->team, id) == rank)
            *APPEND(scope, ids) = id;
    job->owners = slab_create(scope, &job->team, OWNERS, ids.items, ids.count);
    job->registry = registry_create(scope, &job->team);
    KEEP(job->registry, "number", job->number);
    keep_records(job->registry, name, &job->owners, &job->records);
    return job;
}

// They rise with k, in runs of seven for every other owner.
static Record nth_record(int k) {
    return (Record){{2 * (k / 7), k % 7 / 2 - 2, INT64_MIN, INT64_MAX, k % 7 % 2},
                    {k + 0.125, [RECORD_VALUES - 1] = -k}};
}

static Records own_records(const Job *job, int total) {
    Records records = {.parent = job->scope};
    records_reset(&records, total);
    records.count = 0;
    for (int k = 0; k < total; k++)
        if (owner_of(&job->team, nth_record(k).ids[0]) == job->team.rank)
            records.items[records.count++] = nth_record(k);
    return records;
}

static bool has_records(const Job *job, int total) {
    const Records expected = own_records(job, total);
    const void *found = job->records.items;
    return job->records.count == expected.count &&
           memcmp(found, expected.items, (size_t)expected.count * sizeof(Record)) == 0;
}

static void write_on(Scope *scope, int ranks, const char *path, int total) {
    Job *job = start_job(scope, ranks, path, "contact/anchors");
    if (job) {
        job->records = own_records(job, total);
        job->number = 1;
        ParallelFile *file = file_create_checked(scope, &job->team, path);
        registry_write(job->registry, file);
        file_commit(file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void read_file_of(void *argument) {
    const Job *job = argument;
    registry_read(job->registry, stored_open(job->scope, job->path));
}

enum { OLD_TOTAL = 9 };

static void read_on(Scope *scope, int ranks, const char *path, const char *name, Outcome outcome,
                    int total) {
    Scope *scratch = scope_open(scope);
    Job *job = start_job(scratch, ranks, path, name);
    if (job) {
        job->records = own_records(job, OLD_TOTAL);
        CHECK(attempt(scope, read_file_of, job) == outcome);
        recover(scope);
        CHECK(has_records(job, total));
        CHECK(job->number == (outcome == SUCCESS));
    }
    scope_close(scratch);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void damage_a_value(const char *path, Bytes bytes) {
    const double value = nth_record(1).values[0];
    const char *found = memmem(bytes.data, bytes.size, &value, sizeof value);
    FILE *file = fopen(path, "r+b");
    CHECK(found && file && fseek(file, found - bytes.data, SEEK_SET) == 0 && fputc(1, file) == 1 &&
          fclose(file) == 0);
}

static void all(void *scope) {
    const Team world = team_create(scope, MPI_COMM_WORLD);
    const char *path = "test_records.h5", *name = "contact/anchors";
    for (int k = 1; k < 7 * OWNERS; k++) {
        const Record before = nth_record(k - 1), after = nth_record(k);
        CHECK(compare_records(&before, &after) < 0 && compare_records(&after, &before) > 0);
        CHECK(compare_records(&after, &after) == 0);
    }
    static const int TOTALS[] = {0, 1, 170};
    Bytes first = {0};
    for (int t = 0; t < COUNT_OF(TOTALS); t++)
        for (int writers = 1; writers <= world.size; writers++) {
            write_on(scope, writers, path, TOTALS[t]);
            const Bytes bytes = team_read_file(&world, scope, path, 1 << 20);
            first = writers == 1 ? bytes : first;
            CHECK(bytes.size == first.size && memcmp(bytes.data, first.data, bytes.size) == 0);
            for (int readers = 1; readers <= world.size; readers++)
                read_on(scope, readers, path, name, SUCCESS, TOTALS[t]);
        }
    read_on(scope, world.size, path, "contact/others", SUCCESS, OLD_TOTAL);
    if (world.rank == 0)
        damage_a_value(path, first);
    read_on(scope, world.size, path, name, BAD_INPUT, OLD_TOTAL);
    if (world.rank == 0)
        unlink(path);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
