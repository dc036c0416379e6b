#include "output/summary.h"

#include "base/instructions.h"
#include "base/json.h"
#include "io/text_file.h"
#include "output/folder.h"

#include <sys/resource.h>

// What each rank reports. The seconds of the phases come last.
enum { VERTICES, GHOSTS, CELLS, NEIGHBOURS, MESSAGES, BYTES, REDUCTIONS, MEMORY, SECONDS };
enum { FIGURES = SECONDS + PHASE_COUNT };
static const char *const COUNT_KEYS[] = {"vertices", "ghosts", "cells",     "neighbours",
                                         "messages", "bytes",  "reductions"};

typedef struct {
    const char *status;
    const TimeIntegrator *integrator;
    int64_t first_step;
    double *by_rank[FIGURES];
} Summary;

static int count_neighbours(Scope *scope, const Model *model) {
    bool *is_neighbour = NEW(scope, bool, model->team->size);
    int count = 0;
    for (Index node = model->layout->owned; node < model->layout->count; node++) {
        const int owner = model_body(model, node)->piece.owner[model->vertex_of[node]];
        count += !is_neighbour[owner];
        is_neighbour[owner] = true;
    }
    return count;
}

static const Model *whole_model(const TimeIntegrator *integrator) {
    return integrator->model->whole ? integrator->model->whole : integrator->model;
}

static void measure_rank(Scope *scope, const Model *model, double *figures) {
    const Layout *layout = model->layout;
    for (Index node = 0; node < layout->count; node++)
        figures[node < layout->owned ? VERTICES : GHOSTS] += is_point(model, node);
    for (int b = 0; b < model->scene->body_count; b++)
        figures[CELLS] += piece_cell_count(&model->bodies[b].piece);
    figures[NEIGHBOURS] = count_neighbours(scope, model);

    const Cost stepping = phase_cost(model->phases, PHASE_STEPPING);
    figures[MESSAGES] = stepping.messages;
    figures[BYTES] = stepping.bytes;
    figures[REDUCTIONS] = stepping.reductions;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    figures[MEMORY] = (double)usage.ru_maxrss / 1024;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        figures[SECONDS + phase] = phase_cost(model->phases, phase).seconds;
}

static void write_costs(Json *json, const Summary *summary, int ranks) {
    json_numbers(json, "peak_memory_mb", summary->by_rank[MEMORY], ranks);
    json_open(json, "seconds", '{');
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        double slowest = 0;
        for (int rank = 0; rank < ranks; rank++)
            slowest = fmax(slowest, summary->by_rank[SECONDS + phase][rank]);
        json_number(json, phase_key(phase), slowest);
    }
    json_close(json, '}');

    json_open(json, "by_rank", '{');
    for (int figure = 0; figure < COUNT_OF(COUNT_KEYS); figure++)
        json_numbers(json, COUNT_KEYS[figure], summary->by_rank[figure], ranks);
    json_open(json, "seconds", '{');
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        json_numbers(json, phase_key(phase), summary->by_rank[SECONDS + phase], ranks);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_json(Json *json, const Summary *summary) {
    const TimeIntegrator *integrator = summary->integrator;
    const Model *model = whole_model(integrator);
    GlobalId cells = 0;
    for (int b = 0; b < model->scene->body_count; b++)
        cells += model->bodies[b].piece.cell_total;
    json_open(json, NULL, '{');
    json_text(json, "version", PLIANT_VERSION);
    json_text(json, "status", summary->status);
    json_number(json, "time", integrator->state->time);
    json_number(json, "steps", (double)integrator->state->step);
    json_number(json, "first_step", (double)summary->first_step);
    json_number(json, "vertices", (double)model->vertex_total);
    json_number(json, "cells", (double)cells);
    json_number(json, "ranks", model->team->size);
    json_number(json, "threads", model->team->threads);
    json_text(json, "instructions", INSTRUCTION_SET);
    json_number(json, "newton", (double)integrator->newton_iterations);
    json_number(json, "krylov", (double)integrator->krylov_iterations);
    write_costs(json, summary, model->team->size);
    json_close(json, '}');
}

void summary_write(Scope *scope, const char *folder, const char *status,
                   const TimeIntegrator *integrator, int64_t first_step) {
    Scope *scratch = scope_open(scope);
    const Team *team = integrator->model->team;
    Summary summary = {status, integrator, first_step};
    double figures[FIGURES] = {0};
    measure_rank(scratch, whole_model(integrator), figures);
    for (int figure = 0; figure < FIGURES; figure++) {
        summary.by_rank[figure] = NEW(scratch, double, team->rank == 0 ? team->size : 0);
        (void)MPI_Gather(&figures[figure], 1, MPI_DOUBLE, summary.by_rank[figure], 1, MPI_DOUBLE, 0,
                         team->comm);
    }

    if (team->rank == 0) {
        TextFile *file = text_draft(scratch, path_in(scratch, folder, SUMMARY_FILE));
        write_json(&(Json){file->stream}, &summary);
        text_publish(file);
    }
    scope_close(scratch);
}
