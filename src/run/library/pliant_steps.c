// The public interface: scenes, steps and modes.
#include "model/clock.h"
#include "run/describe.h"
#include "run/library/handle.h"
#include "run/vibrate.h"

typedef struct {
    const char *path;
    const char *const *overrides;
    int override_count;
    const PliantModeOptions *mode_options;
} SceneArguments;

static Simulation *read_scene(Pliant *pliant, const SceneArguments *given, Purpose purpose) {
    require_argument(pliant->scope, given->path, "scene");
    for (int k = 0; k < given->override_count; k++)
        require_argument(pliant->scope, given->overrides ? given->overrides[k] : NULL, "overrides");
    unload_scene(pliant);
    Scope *scope = pliant->loaded = scope_open(pliant->scope);
    return simulation_create(scope, pliant->comm, scope_format(scope, "%s", given->path),
                             given->overrides, given->override_count, purpose);
}

static void load(Pliant *pliant, Scope *scope, const void *arguments) {
    (void)scope;
    Simulation *simulation = read_scene(pliant, arguments, FOR_STEPS);
    pliant->job = job_create(simulation, pliant->observer);
    pliant->simulation = simulation;
}

PliantStatus pliant_load(Pliant *pliant, const char *scene, const char *const *overrides,
                         int override_count) {
    return make_call(pliant, load, &(SceneArguments){scene, overrides, override_count});
}

static void vibrate(Pliant *pliant, Scope *scope, const void *arguments) {
    const PliantModeOptions *options = ((const SceneArguments *)arguments)->mode_options;
    if (!options || !options->folder || !*options->folder)
        fail_input(scope, (Place){0}, "the modes need the name of a folder");
    find_and_write_modes(read_scene(pliant, arguments, FOR_MODES), options);
}

PliantStatus pliant_modes(Pliant *pliant, const char *scene, const char *const *overrides,
                          int override_count, const PliantModeOptions *options) {
    return make_call(pliant, vibrate, &(SceneArguments){scene, overrides, override_count, options});
}

typedef struct {
    FILE *stream;
    bool json;
} Description;

static void describe(Pliant *pliant, Scope *scope, const void *arguments) {
    const Description *wanted = arguments;
    Simulation *simulation = loaded_simulation(pliant);
    require_argument(scope, FIRST_RANK_SEES(&simulation->team, wanted->stream) ? "" : NULL,
                     "stream");
    if (job_progress(pliant->job).steps > 0)
        fail_input(scope, (Place){0}, "only a scene at its start can be described; load it again");
    simulation_start(simulation);
    describe_simulation(simulation, wanted->stream, wanted->json);
}

PliantStatus pliant_describe(Pliant *pliant, FILE *stream, bool json) {
    return make_call(pliant, describe, &(Description){stream, json});
}

static void open_run(Pliant *pliant, Scope *scope, const void *options) {
    (void)scope;
    changing_simulation(pliant);
    job_open(pliant->job, options);
}

PliantStatus pliant_open(Pliant *pliant, const PliantRunOptions *options) {
    return make_call(pliant, open_run, options ? options : &(PliantRunOptions){0});
}

typedef struct {
    double time;
    int64_t steps;
} Goal;

static void advance(Pliant *pliant, Scope *scope, const void *arguments) {
    const Goal *goal = arguments;
    const Simulation *simulation = loaded_simulation(pliant);
    const double now = job_progress(pliant->job).time;
    require_agreement(scope, &simulation->team, goal->time, "time");
    if (is_later(simulation->scene, now, goal->time))
        fail_input(scope, (Place){0}, "the run is at t = %.15g, and cannot go back to %.15g", now,
                   goal->time);
    forget_readings(pliant);
    job_advance(pliant->job, goal->time, goal->steps);
}

PliantStatus pliant_step(Pliant *pliant) {
    return make_call(pliant, advance, &(Goal){INFINITY, 1});
}

PliantStatus pliant_advance(Pliant *pliant, double time) {
    return make_call(pliant, advance, &(Goal){time, ANY_NUMBER_OF_STEPS});
}

PliantStatus pliant_run(Pliant *pliant, const PliantRunOptions *options) {
    const PliantStatus status = pliant_open(pliant, options);
    return status == PLIANT_OK ? pliant_advance(pliant, INFINITY) : status;
}

static void checkpoint(Pliant *pliant, Scope *scope, const void *arguments) {
    (void)scope, (void)arguments;
    loaded_simulation(pliant);
    job_checkpoint(pliant->job);
}

PliantStatus pliant_checkpoint(Pliant *pliant) {
    return make_call(pliant, checkpoint, NULL);
}

static void close_run(Pliant *pliant, Scope *scope, const void *arguments) {
    (void)scope, (void)arguments;
    if (pliant->job)
        job_close(pliant->job);
}

PliantStatus pliant_close(Pliant *pliant) {
    return make_call(pliant, close_run, NULL);
}

PliantProgress pliant_progress(const Pliant *pliant) {
    return pliant->job ? job_progress(pliant->job) : (PliantProgress){0};
}

bool pliant_can_step(const Pliant *pliant) {
    return pliant->job && !job_is_closed(pliant->job);
}
