// The public interface: loads that a program changes, and what it measures.
#include "run/interventions.h"
#include "run/library/handle.h"

static void require_finite(Scope *scope, const Team *team, double value, const char *name) {
    require_agreement(scope, team, value, name);
    if (!isfinite(value))
        fail_input(scope, (Place){0}, "the argument `%s` is not a finite number", name);
}

typedef struct {
    const char *load;
    double factor;
} Scaling;

static void scale_load(Pliant *pliant, Scope *scope, const void *arguments) {
    const Scaling *scaling = arguments;
    Simulation *simulation = changing_simulation(pliant);
    const Scene *scene = simulation->scene;
    const char **names = NEW(scope, const char *, scene->load_count);
    for (int l = 0; l < scene->load_count; l++)
        names[l] = scene->loads[l].name;
    const int l =
        find_name(scope, scaling->load, names, scene->load_count, "the scene has no load");
    require_finite(scope, &simulation->team, scaling->factor, "factor");
    set_load_factor(scope, simulation, l, scaling->factor);
}

PliantStatus pliant_scale_load(Pliant *pliant, const char *load, double factor) {
    return make_call(pliant, scale_load, &(Scaling){load, factor});
}

typedef struct {
    const char *body;
    long long vertex;
    const double *target;
    double stiffness;
} Pulling;

static void pull(Pliant *pliant, Scope *scope, const void *arguments) {
    const Pulling *given = arguments;
    Simulation *simulation = changing_simulation(pliant);
    const Team *team = &simulation->team;
    const Body *body =
        &simulation->model->bodies[find_body(scope, simulation->scene, given->body, false)];
    require_finite(scope, team, given->stiffness, "stiffness");
    if (given->stiffness < 0)
        fail_input(scope, (Place){0}, "the stiffness %g is negative", given->stiffness);
    Tether tether = {0};
    if (given->stiffness > 0) {
        require_argument(scope, given->target, "target");
        require_agreement(scope, team, (double)given->vertex, "vertex");
        if (given->vertex < 0 || given->vertex >= body->piece.vertex_total)
            fail_input(scope, (Place){0}, "body '%s' has no vertex %lld; they count from 0 to %lld",
                       given->body, given->vertex, (long long)body->piece.vertex_total - 1);
        tether = (Tether){given->vertex, given->stiffness};
        for (int i = 0; i < 3; i++)
            require_finite(scope, team, tether.target.at[i] = given->target[i], "target");
    }
    set_tether(simulation, body, tether);
}

PliantStatus pliant_pull(Pliant *pliant, const char *body, long long vertex, const double target[3],
                         double stiffness) {
    return make_call(pliant, pull, &(Pulling){body, vertex, target, stiffness});
}

typedef struct {
    const char *column;
    double *value;
} Measuring;

static void measure(Pliant *pliant, Scope *scope, const void *arguments) {
    const Measuring *wanted = arguments;
    Simulation *simulation = loaded_simulation(pliant);
    require_argument(scope, wanted->value, "value");
    if (!pliant->measured) {
        simulation_start(simulation);
        const Snapshot snapshot = simulation_snapshot(scope, simulation);
        const TimeIntegrator *integrator = simulation->integrator;
        Scope *measured = scope_open(simulation->scope);
        pliant->readings =
            take_readings(measured, &snapshot, simulation->probes,
                          (Effort){simulation->course->last_step_size,
                                   integrator->newton_iterations, integrator->krylov_iterations});
        pliant->measured = measured;
    }
    const Names *names = &pliant->readings.names;
    *wanted->value = pliant->readings.values[find_name(scope, wanted->column, names->items,
                                                       names->count, "the history has no column")];
}

PliantStatus pliant_measure(Pliant *pliant, const char *column, double *value) {
    return make_call(pliant, measure, &(Measuring){column, value});
}
