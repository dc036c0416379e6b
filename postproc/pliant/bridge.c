// What ctypes cannot do by itself, since it does not know the type of MPI's communicators. The
// library's own functions are found through this one, which links it.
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
