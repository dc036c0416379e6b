#include "run/describe.h"

#include "base/json.h"
#include "model/loads/loads.h"
#include "model/tracking/tracking.h"
#include "run/describe_obstacles.h"
#include "solve/stable_step.h"

// A ramp is nothing at the start, so forces are given at both ends of the run.
typedef struct {
    Vec3 at_start, at_end;
} Totals;

typedef struct {
    const Model *model;
    const Obstacle *obstacles;
    double end, stable_step;
    Totals *weights, *loads;
} Facts;

static const char *const SIZE_NAMES[DIMENSIONS] = {"vertices", "length", "area", "volume"};

static Facts gather_facts(Scope *scope, const Simulation *simulation) {
    const Scene *scene = simulation->scene;
    const Model *model = simulation->model;
    double gamma = 0.5;
    for (int s = scene->stage_count - 1; s >= 0; s--)
        gamma = stage_is_explicit(&scene->stages[s]) && scene->stages[s].integrator == NEWMARK
                    ? scene->stages[s].gamma
                    : gamma;
    const Facts facts = {model,
                         simulation->obstacles,
                         last_stage(scene)->end,
                         stable_step(model, simulation->state->u, gamma),
                         NEW(scope, Totals, scene->body_count),
                         NEW(scope, Totals, scene->load_count)};
    for (int b = 0; b < scene->body_count; b++)
        facts.weights[b] = (Totals){body_weight(model, &model->bodies[b], 0),
                                    body_weight(model, &model->bodies[b], facts.end)};
    for (int l = 0; l < scene->load_count; l++)
        facts.loads[l] = (Totals){load_total(&model->loads->items[l], 0),
                                  load_total(&model->loads->items[l], facts.end)};
    return facts;
}

static void body_as_json(Json *json, const Body *body, const Tracker *tracker, Totals weight) {
    static const char *const cells[DIMENSIONS] = {[SEGMENTS] = "segments", "triangles", "tets"};
    json_open(json, body->scene->name, '{');
    json_text(json, "type", body_type_names[body->scene->type]);
    json_number(json, "vertices", (double)body->piece.vertex_total);
    json_number(json, cells[body->piece.dimension], (double)body->piece.cell_total);
    json_numbers(json, "min", body->bounds.min.at, 3);
    json_numbers(json, "max", body->bounds.max.at, 3);
    json_numbers(json, "size", sub(body->bounds.max, body->bounds.min).at, 3);
    json_number(json, SIZE_NAMES[body_dimension(body)], body->size);
    json_number(json, "mean_edge", body->edge_length);
    json_number(json, "mass", body->mass);
    json_number(json, "weight", norm(weight.at_start));
    json_number(json, "weight_at_end", norm(weight.at_end));
    if (body->scene->type != BODY_RIGID)
        json_number(json, "wave_speed", body->wave_speed);
    if (tracker)
        json_number(json, "patches", tracker->patchwork.count);
    json_close(json, '}');
}

static void write_json(Json *json, const Facts *facts) {
    const Model *model = facts->model;
    const Scene *scene = model->scene;
    json_open(json, NULL, '{');
    json_number(json, "stable_step", facts->stable_step);
    json_open(json, "bodies", '{');
    for (int b = 0; b < scene->body_count; b++)
        body_as_json(json, &model->bodies[b], tracker_of(model, &model->bodies[b]),
                     facts->weights[b]);
    json_close(json, '}');
    json_open(json, "constraints", '{');
    for (int c = 0; c < scene->constraint_count; c++) {
        json_open(json, scene->constraints[c].name, '{');
        json_number(json, "vertices", model->constraints->vertex_totals[c]);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "loads", '{');
    for (int l = 0; l < scene->load_count; l++) {
        const Load *load = &model->loads->items[l];
        json_open(json, load->scene->name, '{');
        json_number(json, SIZE_NAMES[load->patch.dimension], load->size);
        json_numbers(json, "total", facts->loads[l].at_start.at, 3);
        json_numbers(json, "total_at_end", facts->loads[l].at_end.at, 3);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "obstacles", '{');
    for (int o = 0; o < scene->obstacle_count; o++)
        obstacle_as_json(json, &facts->obstacles[o]);
    json_close(json, '}');
    json_close(json, '}');
}

// Components that are round-off beside the others show as 0.
static void print_force(FILE *out, Vec3 force) {
    const double size = norm(force);
    for (int i = 0; i < 3; i++)
        force.at[i] = fabs(force.at[i]) > 1e-12 * size ? force.at[i] : 0;
    fprintf(out, "%g = |(%g, %g, %g)|", size, force.x, force.y, force.z);
}

static void print_totals(FILE *out, const char *label, Totals totals, double end) {
    fprintf(out, "  %-11s ", label);
    print_force(out, totals.at_start);
    if (norm(sub(totals.at_start, totals.at_end)) > 0) {
        fprintf(out, " at t = 0\n%14s", "");
        print_force(out, totals.at_end);
        fprintf(out, " at t = %g", end);
    }
    fputc('\n', out);
}

static void print_body(FILE *out, const Body *body, const Tracker *tracker, Totals weight,
                       double end) {
    const Piece *piece = &body->piece;
    const Vec3 low = body->bounds.min, size = sub(body->bounds.max, low);
    fprintf(out, "body %s: %lld vertices, %lld %ss\n", body->scene->name,
            (long long)piece->vertex_total, (long long)piece->cell_total,
            cell_name(piece->dimension));
    fprintf(out, "  size        %g x %g x %g from (%g, %g, %g), mean edge %.3g\n", size.x, size.y,
            size.z, low.x, low.y, low.z, body->edge_length);
    fprintf(out, "  %-11s %g\n", SIZE_NAMES[body_dimension(body)], body->size);
    fprintf(out, "  mass        %g\n", body->mass);
    print_totals(out, "weight", weight, end);
    if (body->scene->type != BODY_RIGID)
        fprintf(out, "  wave speed  %g, which crosses the body in %.3g\n", body->wave_speed,
                norm(size) / body->wave_speed);
    if (tracker)
        fprintf(out, "  patches     %d\n", tracker->patchwork.count);
}

static void write_text(FILE *out, const Facts *facts) {
    const Model *model = facts->model;
    const Scene *scene = model->scene;
    for (int b = 0; b < scene->body_count; b++)
        print_body(out, &model->bodies[b], tracker_of(model, &model->bodies[b]), facts->weights[b],
                   facts->end);
    for (int c = 0; c < scene->constraint_count; c++)
        fprintf(out, "constraint %s on %s\n  vertices    %.0f\n", scene->constraints[c].name,
                scene->bodies[scene->constraints[c].body].name,
                model->constraints->vertex_totals[c]);
    for (int l = 0; l < scene->load_count; l++) {
        const Load *load = &model->loads->items[l];
        fprintf(out, "load %s on %s\n  %-11s %g\n", load->scene->name,
                scene->bodies[load->scene->body].name, SIZE_NAMES[load->patch.dimension],
                load->size);
        print_totals(out, "total", facts->loads[l], facts->end);
    }
    for (int o = 0; o < scene->obstacle_count; o++)
        print_obstacle(out, &facts->obstacles[o]);
    fprintf(out, "stable explicit step: %.3g\n", facts->stable_step);
}

void describe_simulation(const Simulation *simulation, FILE *stream, bool json) {
    Scope *scratch = scope_open(simulation->scope);
    const Facts facts = gather_facts(scratch, simulation);
    if (simulation->team.rank == 0 && json)
        write_json(&(Json){stream}, &facts);
    else if (simulation->team.rank == 0)
        write_text(stream, &facts);
    scope_close(scratch);
}
