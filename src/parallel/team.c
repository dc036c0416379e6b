#include "parallel/team.h"

#include "base/loop.h"
#include "parallel/binding.h"

#include <math.h>
#include <petscsys.h> // which counts the MPI calls for parallel/phases.h

static void free_communicator(void *comm) {
    MPI_Comm_free(comm);
}

Team team_create(Scope *scope, MPI_Comm comm) {
    MPI_Comm *own = scope_allocate(scope, 1, sizeof(MPI_Comm));
    MPI_Comm_dup(comm, own);
    scope_defer(scope, free_communicator, own);
    Team team = {.comm = *own, .threads = threads_requested()};
    MPI_Comm_rank(team.comm, &team.rank);
    MPI_Comm_size(team.comm, &team.size);
    const int cores = cores_per_rank(scope, team.comm);
    if (team.threads == 0)
        team.threads = cores;
    return team;
}

void team_sum(const Team *team, double *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, team->comm);
}

void team_max(const Team *team, double *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, team->comm);
}

double team_total(const Team *team, double value) {
    team_sum(team, &value, 1);
    return value;
}

uint64_t team_wrapped_total(const Team *team, uint64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, team->comm);
    return value;
}

int64_t team_sum_lower(const Team *team, int64_t value) {
    uint64_t sum = (uint64_t)value;
    MPI_Scan(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->comm);
    return (int64_t)(sum - (uint64_t)value);
}

bool team_any(const Team *team, bool fact) {
    return team_total(team, fact) > 0;
}

int team_least(const Team *team, double score, GlobalId id) {
    double least = score;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, team->comm);
    struct {
        double id;
        int rank;
    } winner = {score == least ? (double)id : INFINITY, team->rank};
    MPI_Allreduce(MPI_IN_PLACE, &winner, 1, MPI_DOUBLE_INT, MPI_MINLOC, team->comm);
    return winner.rank;
}

void team_agree(const Team *team, Scope *scope) {
    Diagnostics *diagnostics = scope_diagnostics(scope);
    const bool content = diagnostics->outcome == SUCCESS;
    if (!team_any(team, !content))
        return;
    const int speaker = team_least(team, content, diagnostics->subject);
    MPI_Bcast(diagnostics->message, MESSAGE_SIZE, MPI_CHAR, speaker, team->comm);
    diagnostics->outcome = BAD_INPUT;
    fail_again(scope);
}

void team_attempt(const Team *team, Scope *scope, void (*work)(void *), void *argument) {
    if (attempt(scope, work, argument) == SYSTEM_FAULT)
        fail_again(scope);
    team_agree(team, scope);
}

void team_delegate(const Team *team, Scope *scope, void (*work)(void *), void *argument) {
    if (team->rank == 0)
        team_attempt(team, scope, work, argument);
    else
        team_agree(team, scope);
}

typedef struct {
    Scope *scope;
    const char *path;
    size_t limit;
    Bytes bytes;
} Reading;

static void read_alone(void *argument) {
    Reading *reading = argument;
    reading->bytes = read_file(reading->scope, reading->path, reading->limit, (Place){0});
}

Bytes team_read_file(const Team *team, Scope *scope, const char *path, size_t limit) {
    Reading reading = {scope, path, limit};
    team_delegate(team, scope, read_alone, &reading);
    int size = (int)reading.bytes.size;
    MPI_Bcast(&size, 1, MPI_INT, 0, team->comm);
    char *data = team->rank == 0 ? (char *)reading.bytes.data : NEW(scope, char, size + 1);
    MPI_Bcast(data, size, MPI_CHAR, 0, team->comm);
    return (Bytes){data, (size_t)size};
}
