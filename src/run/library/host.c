#include "run/library/host.h"

#include "pliant.h"

// There if the BLAS is OpenBLAS, whose threads would fight OpenMP's for the cores.
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int threads) __attribute__((weak));

static bool has_started_mpi, has_started_petsc;

// PETSc's signal handler is not the library's to install, and can deadlock on a closed pipe.
PliantStatus pliant_initialize(void) {
    int is_running, has_ended, provided;
    MPI_Initialized(&is_running);
    MPI_Finalized(&has_ended);
    if (has_ended)
        return PLIANT_BAD_INPUT;
    if (!is_running && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return PLIANT_SYSTEM_FAULT;
    has_started_mpi |= !is_running;
    if (host_is_running())
        return PLIANT_OK;
    has_started_petsc =
        !PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) && !PetscInitializeNoArguments();
    return has_started_petsc ? PLIANT_OK : PLIANT_SYSTEM_FAULT;
}

void pliant_finalize(void) {
    if (has_started_petsc && host_is_running())
        (void)PetscFinalize();
    if (has_started_mpi && mpi_is_running())
        MPI_Finalize();
    has_started_mpi = has_started_petsc = false;
}

bool mpi_is_running(void) {
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

bool host_is_running(void) {
    PetscBool is_running = PETSC_FALSE;
    (void)PetscInitialized(&is_running);
    return is_running && mpi_is_running();
}

// Meanwhile PETSc returns its errors without printing a trace, and numbers have a decimal point.
HostSettings host_borrow(locale_t plain, PetscOptions options) {
    HostSettings settings = {uselocale(plain), .has_own_options = options};
    if (openblas_get_num_threads && (settings.blas_threads = openblas_get_num_threads()) > 1)
        openblas_set_num_threads(1);
    H5Eget_auto2(H5E_DEFAULT, &settings.print_hdf5_error, &settings.hdf5_context);
    (void)PetscPushErrorHandler(PetscReturnErrorHandler, NULL);
    if (options)
        (void)PetscOptionsPush(options);
    return settings;
}

void host_give_back(HostSettings settings) {
    if (settings.has_own_options)
        (void)PetscOptionsPop();
    (void)PetscPopErrorHandler();
    H5Eset_auto2(H5E_DEFAULT, settings.print_hdf5_error, settings.hdf5_context);
    if (settings.blas_threads > 1)
        openblas_set_num_threads(settings.blas_threads);
    uselocale(settings.locale);
}
