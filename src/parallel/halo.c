#include "parallel/halo.h"

#include "parallel/petsc_calls.h"

int compare_addresses(const void *a, const void *b) {
    const Address *left = a, *right = b;
    return left->rank != right->rank ? left->rank - right->rank : left->node - right->node;
}

Halo halo_create(Scope *scope, const Team *team, Index owned, const Address *homes, Index count) {
    Halo halo = {scope, owned, count, homes};
    if (team->size == 1)
        return halo;
    PetscSFNode *roots = NEW(scope, PetscSFNode, count);
    for (Index k = 0; k < count; k++)
        roots[k] = (PetscSFNode){.rank = homes[k].rank, .index = homes[k].node};
    PETSC(scope, PetscSFCreate(team->comm, &halo.links));
    petsc_own(scope, halo.links);
    PETSC(scope, PetscSFSetGraph(halo.links, owned, count, NULL, PETSC_USE_POINTER, roots,
                                 PETSC_USE_POINTER));
    return halo;
}

static MPI_Datatype run_of(int count, MPI_Datatype unit) {
    MPI_Datatype type;
    MPI_Type_contiguous(count, unit, &type);
    MPI_Type_commit(&type);
    return type;
}

PetscErrorCode halo_send(const Halo *halo, size_t size, void *values, Transfer *transfer) {
    *transfer = (Transfer){halo->links, .values = values};
    if (!halo->links)
        return 0;
    transfer->copies = (char *)values + size * (size_t)halo->owned;
    transfer->type = run_of((int)(size / sizeof(int)), MPI_INT);
    return PetscSFBcastBegin(halo->links, transfer->type, values, transfer->copies, MPI_REPLACE);
}

PetscErrorCode halo_receive(Transfer *transfer) {
    if (!transfer->links)
        return 0;
    PetscCall(PetscSFBcastEnd(transfer->links, transfer->type, transfer->values, transfer->copies,
                              MPI_REPLACE));
    MPI_Type_free(&transfer->type);
    return 0;
}

PetscErrorCode halo_exchange(const Halo *halo, size_t size, void *values) {
    Transfer transfer;
    PetscCall(halo_send(halo, size, values, &transfer));
    return halo_receive(&transfer);
}

void halo_share(const Halo *halo, size_t size, void *values) {
    PETSC(halo->scope, halo_exchange(halo, size, values));
}

void halo_collect(const Halo *halo, int width, MPI_Op join, double *values) {
    if (!halo->links)
        return;
    const double *copies = values + (size_t)width * (size_t)halo->owned;
    MPI_Datatype type = width == 1 ? MPI_DOUBLE : run_of(width, MPI_DOUBLE);
    PETSC(halo->scope, PetscSFReduceBegin(halo->links, type, copies, values, join));
    PETSC(halo->scope, PetscSFReduceEnd(halo->links, type, copies, values, join));
    if (width > 1)
        MPI_Type_free(&type);
}
