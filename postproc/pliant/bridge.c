// What ctypes cannot do by itself: MPI's communicators, whose type it does not know, and signals.
// The library's own functions are found through this one, which links it.
#include <pliant.h>

// `comm` is NULL for all ranks, or points to Fortran's handle.
static MPI_Comm communicator(const MPI_Fint *comm) {
    return comm ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD;
}

Pliant *bridge_create(const MPI_Fint *comm, const PliantObserver *observer) {
    return pliant_create(communicator(comm), *observer);
}

int bridge_rank(const MPI_Fint *comm) {
    int rank;
    MPI_Comm_rank(communicator(comm), &rank);
    return rank;
}

int bridge_size(const MPI_Fint *comm) {
    int size;
    MPI_Comm_size(communicator(comm), &size);
    return size;
}

void bridge_abort(void) {
    MPI_Abort(MPI_COMM_WORLD, PLIANT_SYSTEM_FAULT);
}

static volatile sig_atomic_t is_interrupted;

const volatile sig_atomic_t *bridge_stop_flag(void) {
    return &is_interrupted;
}

static void note_interruption(int number) {
    is_interrupted = number;
}

// Python would act on Ctrl-C only once the call has returned. So this has the run stop, and
// then passes the signal on.
PliantStatus bridge_advance(Pliant *pliant, double time) {
    struct sigaction pythons;
    sigaction(SIGINT, NULL, &pythons);
    if (pythons.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, NULL);
    const PliantStatus status = pliant_advance(pliant, time);
    sigaction(SIGINT, &pythons, NULL);
    const bool was_interrupted = is_interrupted;
    is_interrupted = 0;
    if (was_interrupted)
        raise(SIGINT);
    return status;
}
