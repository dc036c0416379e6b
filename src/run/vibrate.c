#include "run/vibrate.h"

#include "io/folder_lock.h"
#include "model/constraints/constraints.h"
#include "model/inertia.h"
#include "model/reduced/reduced.h"
#include "output/folder.h"
#include "output/mode_files.h"
#include "solve/modes/modes.h"

enum { LIMIT_MODES = 2000 };

typedef struct {
    Scope *scope;
    Simulation *simulation;
    const PliantModeOptions *options;
} Job;

static void refuse_used_folder(void *argument) {
    const Job *job = argument;
    const char *folder = job->options->folder;
    folder_refuse_used(job->scope, folder, job->simulation->scene, job->options->overwrite, "");
    folder_refuse_foreign_swings(job->scope, folder, job->options->count);
}

// Another job may have come to it since it was first looked at.
static void claim_folder(void *argument) {
    const Job *job = argument;
    make_folder(job->scope, job->options->folder);
    lock_folder(job->scope, job->options->folder);
    refuse_used_folder(argument);
}

static void start_folder(void *argument) {
    const Job *job = argument;
    const char *folder = job->options->folder;
    folder_clear(job->scope, folder);
    make_folder(job->scope, path_in(job->scope, folder, FRAMES_FOLDER));
    folder_write_scene(job->scope, folder, job->simulation->scene, "");
    folder_write_source(job->scope, folder, job->simulation->source);
    messages_open(job->scope, job->simulation->messages, folder);
}

static void refuse_options(Scope *scope, const PliantModeOptions *options) {
    if (options->count < 1 || options->count > LIMIT_MODES)
        fail_input(scope, (Place){0}, "%d modes are asked for; ask for at least 1 and at most %d",
                   options->count, LIMIT_MODES);
    if (!(options->near >= 0 && isfinite(options->near)))
        fail_input(scope, (Place){0}, "no mode is near the frequency %g; give one of 0 or more",
                   options->near);
}

// A force counts if it would move its node alone by a millionth of an edge.
static bool is_in_balance(const Vibration *vibration) {
    const Model *model = vibration->model;
    Scope *scratch = scope_open(vibration->scope);
    Vec3 *force = model_field(scratch, model), *unused = model_field(scratch, model);
    model_forces(model, COPY(scratch, vibration->u, model->layout->count), NULL,
                 &(Forces){.conservative = force, .other = unused, .contact = unused});
    constraints_keep_free(model->constraints, force);
    bool is_pushed = false;
    for (Index node = 0; node < model->layout->owned; node++)
        is_pushed |= vibration->diagonal[node] > 0 &&
                     norm(force[node]) >
                         1e-6 * vibration->diagonal[node] * model_body(model, node)->edge_length;
    scope_close(scratch);
    return !team_any(model->team, is_pushed);
}

// Gives the followers and the ghosts their part in each.
static const ShownMode *solve(Job *job) {
    const Model *model = job->simulation->model;
    const Scene *scene = model->scene;
    const int count = job->options->count;
    const double target = pow(2 * M_PI * job->options->near, 2);
    Scope *solving = scope_open(job->scope);
    Vibration *vibration =
        vibration_create(solving, model, job->simulation->state->u, count, target);
    if (count > vibration->freedoms.total)
        fail_input(
            job->scope, scene->bodies[0].place,
            "%d modes are asked for, but the bodies have only %lld unknowns that are free to "
            "move; ask for fewer, or refine the mesh",
            count, (long long)vibration->freedoms.total);
    team_delegate(model->team, job->scope, claim_folder, job);
    vibration->takes_options = true;
    if (!is_in_balance(vibration))
        warn(job->scope, "`initial` or surface tension leaves the bodies out of balance, so these "
                         "are not the modes of a state in which they could stay");
    const Modes modes = find_modes(solving, vibration, count);
    ShownMode *shown = NEW(job->scope, ShownMode, count);
    for (int m = 0; m < count; m++) {
        Vec3 *shape = COPY(job->scope, modes.items[m].shape, model->layout->count);
        followers_spread(model, job->simulation->state->u, shape);
        layout_share(model->layout, shape);
        const double eigenvalue = modes.items[m].eigenvalue;
        shown[m] = (ShownMode){copysign(sqrt(fabs(eigenvalue)), eigenvalue) / (2 * M_PI), shape};
    }
    scope_close(solving);
    return shown;
}

static void work(void *argument) {
    Job *job = argument;
    const Simulation *simulation = job->simulation;
    const Scene *scene = simulation->scene;
    const PliantModeOptions *options = job->options;
    refuse_options(job->scope, options);
    team_delegate(&simulation->team, job->scope, refuse_used_folder, job);
    if (scene->load_count > 0 || scene->obstacle_count > 0 ||
        norm(vector_value(&scene->gravity, vec3(0, 0, 0), 0)) > 0)
        note(job->scope, "gravity, loads and contact have no part in the modes");
    if (scene_tracks(scene))
        note(job->scope, "tracking has no part in the modes");
    inertia_make_consistent(simulation->model);
    const ShownMode *modes = solve(job);
    if (modes[0].frequency < 0)
        warn(job->scope, "the bodies are not stable as they start: a negative frequency is the "
                         "rate at which its mode grows, over 2π");
    team_delegate(&simulation->team, job->scope, start_folder, job);
    mode_files_write(job->scope, simulation->model, simulation->obstacles, simulation->state, modes,
                     options->count, options->folder);
    for (int m = 0; options->frequencies && m < options->count; m++)
        options->frequencies[m] = modes[m].frequency;
}

// The job's scope holds the folder's lock, which even a failure must not keep.
void find_and_write_modes(Simulation *simulation, const PliantModeOptions *options) {
    Job job = {scope_open(simulation->scope), simulation, options};
    const Outcome outcome = attempt(simulation->scope, work, &job);
    if (outcome != SYSTEM_FAULT)
        scope_close(job.scope);
    if (outcome != SUCCESS)
        fail_again(simulation->scope);
}
