// What the library shares with the program that it lives in. A call borrows those settings of the
// process that it depends on, and gives them back as they were.
#pragma once

#include <hdf5.h>
#include <locale.h>
#include <petscsys.h>

typedef struct {
    locale_t locale;
    int blas_threads;
    H5E_auto2_t print_hdf5_error;
    void *hdf5_context;
    bool has_own_options;
} HostSettings;

bool mpi_is_running(void);
// Whether PETSc is too, without which nothing below may be called.
bool host_is_running(void);

// `options` is NULL to keep the program's.
HostSettings host_borrow(locale_t plain, PetscOptions options);
void host_give_back(HostSettings settings);
