#include "parallel/binding.h"

#include "base/loop.h"

#include <math.h>

typedef struct {
    cpu_set_t cores;
    int threads;
} Binding;

typedef struct {
    int count;
    Binding *ranks, *own;
    cpu_set_t cores; // of any of them
} NodeBindings;

static NodeBindings gather_bindings(Scope *scope, MPI_Comm comm, int threads) {
    MPI_Comm shared;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    NodeBindings node = {0};
    int rank;
    MPI_Comm_size(shared, &node.count);
    MPI_Comm_rank(shared, &rank);
    node.ranks = NEW(scope, Binding, node.count);
    node.own = &node.ranks[rank];
    *node.own = (Binding){cores_of_threads(), threads};
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, node.ranks, sizeof(Binding), MPI_BYTE, shared);
    MPI_Comm_free(&shared);
    for (int r = 0; r < node.count; r++)
        CPU_OR(&node.cores, &node.cores, &node.ranks[r].cores);
    return node;
}

typedef struct {
    int ranks, threads, cores;
} Crowd;

// Of the ranks that have nowhere else to run than on `cores`.
static Crowd crowd_on(const NodeBindings *node, const cpu_set_t *cores) {
    Crowd crowd = {.cores = CPU_COUNT(cores)};
    for (const Binding *rank = node->ranks; rank < node->ranks + node->count; rank++) {
        cpu_set_t both;
        CPU_OR(&both, cores, &rank->cores);
        crowd.ranks += CPU_EQUAL(&both, cores);
        crowd.threads += CPU_EQUAL(&both, cores) ? rank->threads : 0;
    }
    return crowd;
}

static double threads_per_core(Crowd crowd) {
    return (double)crowd.threads / fmax(crowd.cores, 1);
}

// Among this rank's cores or among all the node's, whichever is worse.
static Crowd worst_crowd(Scope *scope, MPI_Comm comm, int threads) {
    const NodeBindings node = gather_bindings(scope, comm, threads);
    const Crowd near = crowd_on(&node, &node.own->cores), all = crowd_on(&node, &node.cores);
    return threads_per_core(near) > threads_per_core(all) ? near : all;
}

int cores_per_rank(Scope *scope, MPI_Comm comm) {
    const Crowd crowd = worst_crowd(scope, comm, 1);
    return crowd.cores > crowd.ranks ? crowd.cores / crowd.ranks : 1;
}

void warn_of_crowding(Scope *scope, const Team *team) {
    Crowd crowd = worst_crowd(scope, team->comm, team->threads);
    const int speaker = team_least(team, -threads_per_core(crowd), team->rank);
    MPI_Bcast(&crowd, sizeof crowd, MPI_BYTE, speaker, team->comm);
    if (threads_per_core(crowd) > 1)
        warn(scope,
             "%d threads of %d rank%s are bound to %d core%s, and will be slow taking turns; start "
             "fewer ranks or lower OMP_NUM_THREADS, or give each rank its cores, as with `mpirun "
             "--map-by slot:PE=THREADS` or `srun --cpus-per-task=THREADS`",
             crowd.threads, crowd.ranks, crowd.ranks > 1 ? "s" : "", crowd.cores,
             crowd.cores > 1 ? "s" : "");
}
