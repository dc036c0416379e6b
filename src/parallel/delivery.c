#include "parallel/delivery.h"

#include <petscsys.h> // which counts the MPI calls for parallel/phases.h
#include <string.h>

MPI_Datatype item_type(size_t size) {
    MPI_Datatype type;
    MPI_Type_contiguous((int)size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

int *starts_of(Scope *scope, const int *counts, int senders) {
    int *starts = NEW(scope, int, senders + 1);
    for (int rank = 0; rank < senders; rank++) {
        if (counts[rank] > INT32_MAX - starts[rank])
            fail_system(scope, "one rank was sent more than %d items; use more ranks", INT32_MAX);
        starts[rank + 1] = starts[rank] + counts[rank];
    }
    return starts;
}

Delivery team_deliver_chosen(Scope *scope, const Team *team, const void *items, size_t size,
                             Buckets by_rank) {
    Scope *scratch = scope_open(scope);
    const Index count = by_rank.first[team->size];
    char *sorted = scope_allocate(scratch, (size_t)count, size);
    for (Index k = 0; k < count; k++)
        memcpy(sorted + size * (size_t)k, (const char *)items + size * (size_t)by_rank.values[k],
               size);
    int *sent = NEW(scratch, int, team->size), *received = NEW(scratch, int, team->size);
    for (int rank = 0; rank < team->size; rank++)
        sent[rank] = by_rank.first[rank + 1] - by_rank.first[rank];
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, team->comm);

    const int *starts = starts_of(scratch, received, team->size);
    const Delivery delivery = {scope_allocate(scope, (size_t)starts[team->size], size),
                               starts[team->size]};
    MPI_Datatype type = item_type(size);
    MPI_Alltoallv(sorted, sent, by_rank.first, type, delivery.items, received, starts, type,
                  team->comm);
    MPI_Type_free(&type);
    scope_close(scratch);
    return delivery;
}

Delivery team_deliver(Scope *scope, const Team *team, const void *items, size_t size,
                      const int *ranks, Index count) {
    Scope *scratch = scope_open(scope);
    const Delivery delivery = team_deliver_chosen(
        scope, team, items, size, indices_by_key(scratch, ranks, count, team->size));
    scope_close(scratch);
    return delivery;
}

Delivery team_gather(Scope *scope, const Team *team, const void *items, size_t size, Index count) {
    Scope *scratch = scope_open(scope);
    int *counts = NEW(scratch, int, team->size);
    MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, team->comm);
    const int *starts = starts_of(scratch, counts, team->size);
    const Delivery delivery = {scope_allocate(scope, (size_t)starts[team->size], size),
                               starts[team->size]};
    MPI_Datatype type = item_type(size);
    MPI_Allgatherv(items, count, type, delivery.items, counts, starts, type, team->comm);
    MPI_Type_free(&type);
    scope_close(scratch);
    return delivery;
}
