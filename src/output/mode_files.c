#include "output/mode_files.h"

#include "io/text_file.h"
#include "output/folder.h"

// Of the scene's size: how far a mode is shown to swing, and how far to find its stress, which is
// then linear in it.
static const double SHOWN_SWING = 0.05, SMALL_SWING = 1e-7;

// The factor on a shape that makes its largest displacement the size of the scene.
static double full_scale(const Model *model, const Vec3 *shape) {
    Bounds all = empty_bounds();
    double largest[2] = {0};
    EACH_BODY (model, body) {
        bounds_include(&all, body->bounds.min);
        bounds_include(&all, body->bounds.max);
        for (Index node = body->first_node; node < body->end_of_packs; node++)
            largest[node >= body->end_node] =
                fmax(largest[node >= body->end_node], norm(shape[node]));
    }
    team_max(model->team, largest, 2);
    // A rod may only twist, and then its vertices have round-off alone.
    return bounds_diagonal(all) / fmax(largest[0], 1e-4 * largest[1]);
}

static Vec3 *moved_by(Scope *scope, const Model *model, const Vec3 *u, double factor,
                      const Vec3 *shape) {
    Vec3 *moved = model_field(scope, model);
    for (Index node = 0; node < model->layout->count; node++)
        moved[node] = add_scaled(u[node], factor, shape[node]);
    return moved;
}

static void write_mode(Frames *frames, const Model *model, const State *start,
                       const Mat3 *prestress, const ShownMode *mode, int number) {
    Scope *scratch = scope_open(model->scope);
    const double full = full_scale(model, mode->shape), shown = SHOWN_SWING * full;
    const Vec3 *near = moved_by(scratch, model, start->u, SMALL_SWING * full, mode->shape);
    const State state = {number + 1, .u = moved_by(scratch, model, start->u, shown, mode->shape)};
    const Snapshot snapshot = {
        model, &state, .stress = model_tensor(scratch, model, (Point){near}, TENSOR_STRESS)};
    for (Index node = 0; node < model->layout->owned; node++)
        for (int i = 0; i < 3; i++) {
            Vec3 *row = &snapshot.stress.of_node[node].row[i];
            *row = scale(SHOWN_SWING / SMALL_SWING, sub(*row, prestress[node].row[i]));
        }
    frames_write_swing(frames, number, &snapshot,
                       (Swing){start->u, mode->frequency, shown * shown});
    scope_close(scratch);
}

static void write_table(Scope *scope, const char *folder, const ShownMode *modes, int count) {
    TextFile *file = text_draft(scope, path_in(scope, folder, MODES_FILE));
    fputs("mode,frequency_hz\n", file->stream);
    for (int m = 0; m < count; m++)
        fprintf(file->stream, "%d,%.10g\n", m + 1, modes[m].frequency);
    text_publish(file);
}

void mode_files_write(Scope *scope, const Model *model, const Obstacle *obstacles,
                      const State *start, const ShownMode *modes, int count, const char *folder) {
    Frames *frames = frames_open(scope, model, rows_create(scope, model, obstacles),
                                 take_fingerprints(scope, model), folder, 0);
    const Mat3 *prestress = model_tensor(scope, model, (Point){start->u}, TENSOR_STRESS).of_node;
    for (int m = 0; m < count; m++)
        write_mode(frames, model, start, prestress, &modes[m], m);
    frames_publish(frames, true);
    if (model->team->rank == 0)
        write_table(scope, folder, modes, count);
}
