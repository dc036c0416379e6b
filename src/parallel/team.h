// The ranks and threads that work on one scene. Every function here is collective.
#pragma once

#include "base/file.h"

#include <mpi.h>

typedef struct {
    MPI_Comm comm;
    int rank, size, threads;
} Team;

// Works on a duplicate of `comm`. Without OMP_NUM_THREADS, the ranks of a node share out the cores
// that they are bound to.
Team team_create(Scope *scope, MPI_Comm comm);

// In place.
void team_sum(const Team *team, double *values, int count);
// The same for `count` structs that hold doubles alone.
#define TEAM_SUM(team, items, count)                                                               \
    team_sum(team, (double *)(items), (count) * (int)(sizeof *(items) / sizeof(double)))
void team_max(const Team *team, double *values, int count);
double team_total(const Team *team, double value);
uint64_t team_wrapped_total(const Team *team, uint64_t value); // modulo 2⁶⁴

int64_t team_sum_lower(const Team *team, int64_t value); // over the ranks before this one
bool team_any(const Team *team, bool fact);
// For facts about files, which rank 0 alone looks at.
#define FIRST_RANK_SEES(team, fact) team_any(team, (team)->rank == 0 && (fact))

// The rank with the least `score`; of equal scores, with the least `id`.
int team_least(const Team *team, double score, GlobalId id);

// If any rank has complained, all fail with the one message.
void team_agree(const Team *team, Scope *scope);

// Each rank runs work(argument), which is not collective. If any meets bad input, all fail with it.
void team_attempt(const Team *team, Scope *scope, void (*work)(void *), void *argument);
// The same, with rank 0 alone at work.
void team_delegate(const Team *team, Scope *scope, void (*work)(void *), void *argument);

// Rank 0 reads the file, and all get its bytes. `limit` must fit an int.
Bytes team_read_file(const Team *team, Scope *scope, const char *path, size_t limit);
