// For the unit tests that need MPI or PETSc.
#pragma once

#include "check.h"

#include <petscsys.h>

// As run_tests(), with the arguments of main().
static inline int run_tests_on_ranks(int count, char **words, void (*all)(void *scope)) {
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &(int){0});
    if (PetscInitializeNoArguments())
        return 1;
    const int status = run_tests(all);
    return PetscFinalize() || MPI_Finalize() || status;
}
