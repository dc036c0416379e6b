// Copies of other ranks' nodes, for a set that changes as a run goes on.
#pragma once

#include "parallel/team.h"

#include <petscsf.h>

// A node, by the rank that owns it and its number there.
typedef struct {
    int rank;
    Index node;
} Address;

// For qsort and bsearch. The order is that of the matrix's rows.
int compare_addresses(const void *a, const void *b);

// In an array over a halo the rank's `owned` nodes come first, and `count` copies after them.
typedef struct {
    Scope *scope;
    Index owned, count;
    const Address *homes; // of the copies
    PetscSF links;        // NULL on a lone rank
} Halo;

// All collective. `homes` must stay where it is, and may repeat a node.
Halo halo_create(Scope *scope, const Team *team, Index owned, const Address *homes, Index count);

// Gives the copies their owners' values. `size` is a multiple of sizeof(int).
void halo_share(const Halo *halo, size_t size, void *values);
// The same, fit for a callback.
PetscErrorCode halo_exchange(const Halo *halo, size_t size, void *values);

// The same in two halves. Between them the owners' values may be read, and the copies not.
typedef struct {
    PetscSF links;
    MPI_Datatype type;
    void *values, *copies;
} Transfer;

PetscErrorCode halo_send(const Halo *halo, size_t size, void *values, Transfer *transfer);
PetscErrorCode halo_receive(Transfer *transfer);

// Joins the copies' values into their owners', in a fixed order. Each node has `width` of them, and
// `join` is MPI_SUM or, if they are single, MPI_MIN or MPI_MAX.
void halo_collect(const Halo *halo, int width, MPI_Op join, double *values);
