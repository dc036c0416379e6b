// Couples a force from outside to Pliant: this program is the water, and Pliant the raft on it.
// Each rank works on its own share of the vertices.
//
// Usage: raft SCENE FOLDER
#include <math.h>
#include <pliant.h>
#include <stdlib.h>

static const double GRAVITY = 9.81, WATER_DENSITY = 1000, RAFT_DENSITY = 600;
static const double LAYER = 0.025; // the height of a cell, over which a vertex gets wet
static const double DRAG = 6;      // per second

// A swell that dies away.
static double water_level(double x, double time) {
    return 0.06 * exp(-time * time / 4) * sin(4 * x - 6.3 * time);
}

static void require(const Pliant *pliant, PliantStatus status) {
    if (status == PLIANT_OK)
        return;
    fprintf(stderr, "error: %s\n", pliant_message(pliant));
    MPI_Abort(MPI_COMM_WORLD, (int)status);
}

static PliantArray get(Pliant *pliant, const char *name) {
    PliantArray array;
    require(pliant, pliant_get(pliant, "raft", name, PLIANT_SHARE, &array));
    return array;
}

// Buoyancy and drag, on the part of each vertex's volume that is under water.
static void push_with_water(Pliant *pliant, const PliantArray *mass) {
    PliantArray position = get(pliant, "position"), velocity = get(pliant, "velocity");
    PliantArray force = get(pliant, "force");
    for (long long k = 0; k < force.rows; k++) {
        const double *x = position.values + 3 * k, *v = velocity.values + 3 * k;
        const double depth = water_level(x[0], pliant_progress(pliant).time) - x[2];
        const double wet = fmin(fmax(depth / LAYER + 0.5, 0), 1);
        const double displaced = wet * mass->values[k] * WATER_DENSITY / RAFT_DENSITY;
        for (int i = 0; i < 3; i++)
            force.values[3 * k + i] = displaced * ((i == 2 ? GRAVITY : 0) - DRAG * v[i]);
    }
    require(pliant, pliant_set(pliant, "raft", "force", &force));
    pliant_free_array(&force);
    pliant_free_array(&velocity);
    pliant_free_array(&position);
}

static void print_line(void *user, PliantLevel level, const char *line) {
    (void)user;
    printf("%s: %s\n", level == PLIANT_WARNING ? "warning" : "note", line);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("Usage: raft SCENE FOLDER\n", stderr);
        return PLIANT_BAD_INPUT;
    }
    // A program that has started MPI and PETSc itself leaves this out.
    if (pliant_initialize() != PLIANT_OK)
        return PLIANT_SYSTEM_FAULT;
    Pliant *pliant = pliant_create(MPI_COMM_WORLD, (PliantObserver){.log = print_line});
    if (!pliant)
        return PLIANT_SYSTEM_FAULT;
    require(pliant, pliant_load(pliant, words[1], NULL, 0));
    // So the same command goes on from the last checkpoint, if a job was cut short.
    require(pliant, pliant_open(pliant, &(PliantRunOptions){.folder = words[2], .resume = true}));

    PliantArray mass = get(pliant, "mass");
    while (pliant_can_step(pliant)) {
        push_with_water(pliant, &mass);
        require(pliant, pliant_step(pliant));
    }
    pliant_free_array(&mass);

    double keel;
    int rank;
    require(pliant, pliant_measure(pliant, "keel.uz", &keel));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("The raft lies %.4f m deep. By Archimedes, it comes to rest at 0.06 m.\n", -keel);
    pliant_destroy(pliant);
    pliant_finalize();
    return EXIT_SUCCESS;
}
