// No single flipped bit and no cut makes a checked file give wrong values, or crashes its reader.
#include "ranks_check.h"

#include "io/parallel_file.h"
#include "io/stored_file.h"

#include <string.h>
#include <unistd.h>

// More than eight of each make HDF5 index a group's links and attributes in heaps and trees.
enum { NAMES = 9, VALUES = 3 };

typedef struct {
    Scope *scope;
    Team team;
    const char *path;
} Subject;

static Dataset nth_dataset(const Subject *subject, int n) {
    return dataset_of_all(&subject->team, scope_format(subject->scope, "group/values%d", n),
                          NUMBER_DOUBLE, VALUES);
}

static void write_subject(const Subject *subject) {
    ParallelFile *file = file_create_checked(subject->scope, &subject->team, subject->path);
    for (int n = 0; n < NAMES; n++) {
        file_attribute(file, scope_format(subject->scope, "number%d", n), n);
        file_values(file, nth_dataset(subject, n), (double[VALUES]){n, 0, -1});
    }
    file_commit(file);
}

static void read_subject(void *argument) {
    const Subject *subject = argument;
    const StoredFile *file = stored_open(subject->scope, subject->path);
    for (int n = 0; n < NAMES; n++) {
        CHECK(stored_attribute(file, scope_format(subject->scope, "number%d", n)) == n);
        const Dataset dataset = nth_dataset(subject, n);
        CHECK(stored_has(file, dataset.name));
        const double *values = stored_read(subject->scope, &subject->team, file, &dataset);
        CHECK(values[0] == n && values[1] == 0 && values[2] == -1);
    }
}

static Outcome read_as(Subject subject, const char *bytes, size_t size) {
    FILE *file = fopen(subject.path, "r+b");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    CHECK(truncate(subject.path, (off_t)size) == 0);
    subject.scope = scope_open(subject.scope);
    const Outcome outcome = attempt(subject.scope, read_subject, &subject);
    recover(subject.scope);
    scope_close(subject.scope);
    return outcome;
}

// SplitMix64's first three outputs from the seed 0, as published with it.
static void test_checksum(void) {
    const uint64_t outputs[] = {0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f};
    const double zeros[3] = {0};
    CHECK(checksum_of_rows(&(Dataset){"", VECTOR_ROW, 1, 0, 1}, zeros) ==
          outputs[0] + outputs[1] + outputs[2]);
    CHECK(checksum_of_rows(&(Dataset){"", {NUMBER_INT32}, 3, 2, 1}, zeros) == outputs[2]);
}

static void all(void *scope) {
    test_checksum();
    const Subject subject = {scope, team_create(scope, MPI_COMM_WORLD), "test_stored_file.h5"};
    write_subject(&subject);
    const Bytes whole = read_file(scope, subject.path, 1 << 20, (Place){0});
    char *bytes = COPY(scope, whole.data, whole.size);
    CHECK(read_as(subject, bytes, whole.size) == SUCCESS);
    int refused = 0;
    for (size_t at = 0; at < whole.size; at++) {
        bytes[at] = (char)(bytes[at] ^ 1 << (int)random_between(0, 8));
        const Outcome outcome = read_as(subject, bytes, whole.size);
        CHECK(outcome != SYSTEM_FAULT);
        refused += outcome == BAD_INPUT;
        bytes[at] = whole.data[at];
    }
    CHECK(refused > NAMES * VALUES * (int)sizeof(double));
    for (size_t size = 0; size < whole.size; size += 97)
        CHECK(read_as(subject, bytes, size) == BAD_INPUT);
    unlink(subject.path);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
