// A program with MPI, PETSc and HDF5 of its own, in which the library lives. It runs on 3 ranks, in
// a folder that has block.yaml and the locale "comma" (tests/test_library.py).
#include "../unit/check.h"

#include <hdf5.h>
#include <locale.h>
#include <petscksp.h>
#include <pliant.h>
#include <string.h>

static const double MASS = 1000 * 0.2 * 0.1 * 0.1;

#define CHECK_OK(pliant, call)                                                                     \
    check_at((call) == PLIANT_OK, pliant_message(pliant), __FILE__, __LINE__)
#define CHECK_REFUSED(pliant, call, cause)                                                         \
    check_at((call) == PLIANT_BAD_INPUT && strstr(pliant_message(pliant), cause), cause, __FILE__, \
             __LINE__)

static Pliant *load_block(MPI_Comm comm, const char *override) {
    Pliant *pliant = pliant_create(comm, (PliantObserver){0});
    CHECK_OK(pliant, pliant_load(pliant, "block.yaml", &override, override != NULL));
    return pliant;
}

static double measure(Pliant *pliant, const char *column) {
    double value = NAN;
    CHECK_OK(pliant, pliant_measure(pliant, column, &value));
    return value;
}

// Each rank sets its share alone.
static void accelerate(Pliant *pliant, double acceleration) {
    PliantArray mass, force;
    CHECK_OK(pliant, pliant_get(pliant, "block", "mass", PLIANT_SHARE, &mass));
    CHECK_OK(pliant, pliant_get(pliant, "block", "force", PLIANT_SHARE, &force));
    CHECK(force.total == 4 * 3 * 3 && force.width == 3 && force.first == mass.first);
    for (long long k = 0; k < force.rows; k++)
        force.values[3 * k] = acceleration * mass.values[k];
    CHECK_OK(pliant, pliant_set(pliant, "block", "force", &force));
    pliant_free_array(&mass);
    pliant_free_array(&force);
}

// Two groups of ranks run different scenes at once, for different numbers of steps.
static void test_groups(int rank) {
    MPI_Comm group;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &group);
    const double acceleration = rank == 0 ? 2.5 : -4, time = rank == 0 ? 0.03 : 0.055;
    const char *folder = rank == 0 ? "lone.out" : "pair.out";
    Pliant *pliant = load_block(group, NULL);
    CHECK_OK(pliant, pliant_open(pliant, &(PliantRunOptions){.folder = folder}));
    accelerate(pliant, acceleration);
    CHECK_OK(pliant, pliant_advance(pliant, time));
    CHECK(pliant_progress(pliant).time == time);
    CHECK_NEAR(measure(pliant, "px"), MASS * acceleration * time, 1e-9);
    pliant_destroy(pliant);

    pliant = pliant_create(group, (PliantObserver){0});
    MPI_Comm_free(&group);
    CHECK_OK(pliant, pliant_load(pliant, "block.yaml", NULL, 0));
    CHECK_OK(pliant, pliant_run(pliant, &(PliantRunOptions){.folder = folder, .resume = true}));
    CHECK(!pliant_can_step(pliant) && pliant_progress(pliant).start == time);
    CHECK_NEAR(measure(pliant, "px"), MASS * acceleration * 0.1, 1e-9);
    CHECK_REFUSED(pliant, pliant_step(pliant), "has reached its end, at t = 0.1");
    pliant_destroy(pliant);
}

static bool program_has_option(const char *name) {
    PetscBool is_set = PETSC_FALSE;
    CHECK(!PetscOptionsHasName(NULL, NULL, name, &is_set));
    return is_set;
}

static bool was_read(const char *name) {
    PetscBool is_used = PETSC_FALSE;
    CHECK(!PetscOptionsUsed(NULL, name, &is_used));
    return is_used;
}

static void test_options(void) {
    CHECK(!PetscOptionsSetValue(NULL, "-ksp_type", "gmres"));
    Pliant *own = load_block(MPI_COMM_WORLD, "solver.petsc=-pc_type jacobi");
    accelerate(own, 1);
    CHECK_OK(own, pliant_step(own));
    CHECK(pliant_progress(own).krylov > 0);
    CHECK(!program_has_option("-pc_type") && !was_read("ksp_type"));
    CHECK_REFUSED(own, pliant_share_petsc_options(own), "before a scene is loaded");
    pliant_destroy(own);

    Pliant *sharing = pliant_create(MPI_COMM_WORLD, (PliantObserver){0});
    CHECK_OK(sharing, pliant_share_petsc_options(sharing));
    CHECK_OK(sharing, pliant_load(sharing, "block.yaml", NULL, 0));
    CHECK(was_read("ksp_type"));
    pliant_destroy(sharing);
    CHECK(!PetscOptionsClearValue(NULL, "-ksp_type"));
}

static void test_errors(int rank) {
    Pliant *pliant = pliant_create(MPI_COMM_WORLD, (PliantObserver){0});
    PliantArray array;
    CHECK_REFUSED(pliant, pliant_step(pliant), "no scene is loaded");
    CHECK_REFUSED(pliant, pliant_load(pliant, "absent.yaml", NULL, 0), "absent.yaml");
    CHECK_REFUSED(pliant, pliant_load(pliant, NULL, NULL, 0), "`scene` is NULL");
    CHECK(!pliant_body_name(pliant, 0) && !pliant_can_step(pliant));
    CHECK_OK(pliant, pliant_load(pliant, "block.yaml", NULL, 0));
    CHECK(!strcmp(pliant_body_kind(pliant, 0), "solid") && !pliant_body_name(pliant, 1));
    CHECK_REFUSED(pliant, pliant_checkpoint(pliant), "needs a folder");
    CHECK_REFUSED(pliant, pliant_advance(pliant, 0.01 * rank), "0 on one rank and 0.02 on another");
    CHECK_REFUSED(pliant, pliant_get(pliant, "blok", "mass", PLIANT_WHOLE, &array), "'block'?");
    CHECK_OK(pliant, pliant_get(pliant, "block", "velocity", PLIANT_SHARE, &array));
    array.rows -= rank == 1;
    CHECK_REFUSED(pliant, pliant_set(pliant, "block", "velocity", &array), "on rank 1 must hold");
    array.rows += rank == 1;
    array.values[0] = rank == 2 ? NAN : 1;
    CHECK_REFUSED(pliant, pliant_set(pliant, "block", "velocity", &array), "not a finite number");
    array.values[0] = 1;
    CHECK_OK(pliant, pliant_set(pliant, "block", "velocity", &array));
    pliant_free_array(&array);
    CHECK_OK(pliant, pliant_pull(pliant, "block", 7, (double[]){0, 0, 0.01}, 100));
    CHECK_OK(pliant, pliant_step(pliant));
    CHECK(!strcmp(pliant_message(pliant), ""));
    pliant_destroy(pliant);
}

static herr_t hear_of_error(hid_t stack, void *count) {
    (void)stack;
    ++*(int *)count;
    return 0;
}

static PetscErrorCode catch_error(MPI_Comm comm, int line, const char *function, const char *file,
                                  PetscErrorCode code, PetscErrorType type, const char *message,
                                  void *count) {
    (void)comm, (void)line, (void)function, (void)file, (void)type, (void)message;
    ++*(int *)count;
    return code;
}

int main(int count, char **words) {
    int provided, rank, hdf5_errors = 0, petsc_errors = 0;
    Pliant *early = pliant_create(MPI_COMM_WORLD, (PliantObserver){0});
    CHECK_REFUSED(early, pliant_load(early, "block.yaml", NULL, 0), "pliant_initialize()");
    pliant_destroy(early);
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(!PetscInitialize(&count, &words, NULL, NULL));
    CHECK(!PetscPushErrorHandler(catch_error, &petsc_errors));
    H5Eset_auto2(H5E_DEFAULT, hear_of_error, &hdf5_errors);
    setenv("LOCPATH", ".", true);
    CHECK(setlocale(LC_NUMERIC, "comma") && !strcmp(localeconv()->decimal_point, ","));
    CHECK(pliant_initialize() == PLIANT_OK);

    test_groups(rank);
    test_options();
    test_errors(rank);

    pliant_finalize();
    KSP ksp;
    CHECK(!KSPCreate(PETSC_COMM_WORLD, &ksp) && KSPSetType(ksp, "absent") && !KSPDestroy(&ksp));
    CHECK(petsc_errors > 0 && hdf5_errors == 0);
    CHECK(H5Fopen("absent.h5", H5F_ACC_RDONLY, H5P_DEFAULT) < 0 && hdf5_errors == 1);
    CHECK(strtod("0,5", NULL) == 0.5);
    CHECK(!PetscPopErrorHandler() && !PetscFinalize());
    MPI_Finalize();
    return failed_checks > 0;
}
