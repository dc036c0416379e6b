#include "model/rigid/rigid.h"

// Of a part's mass, at each vertex: enough to divide by, and nothing in any sum.
static const double TOKEN_SHARE = 1e-30;

// A part is stiff in contact as if it vibrated so many times faster than it falls or flies its own
// length.
static const double HASTE = 100;

// Of anything in the scene at the start, or of a fall by `length`.
static double typical_speed(const Model *model, Vec3 position, double length) {
    const Scene *scene = model->scene;
    double speed =
        sqrt(length * fmax(norm(vector_value(&scene->gravity, position, 0)),
                           norm(vector_value(&scene->gravity, position, scene->stages[0].end))));
    for (const Body *body = model->bodies; body < model->bodies + scene->body_count; body++) {
        const SceneInitial *initial = &body->scene->initial;
        speed = fmax(speed, norm(vector_value(&initial->velocity, body->bounds.min, 0)));
        speed = fmax(speed, norm(vector_value(&initial->velocity, body->bounds.max, 0)));
        speed = fmax(speed, norm(initial->angular_velocity) * bounds_diagonal(body->bounds));
    }
    return speed > 0 && isfinite(speed) ? speed : 10 * length / scene->stages[0].end;
}

static void place_nodes(Model *model, const Body *body) {
    const double length = cbrt(body->size / body->piece.component_total);
    const double frequency = HASTE * typical_speed(model, body->bounds.min, length) / length;
    for (Index p = 0; p < body->piece.component_total; p++)
        body->parts[p].stiffness = RIGID_VERTEX_SHARE * body->parts[p].mass * frequency * frequency;
    for (Index node = body->first_node; node < body->end_of_packs; node++) {
        RigidPart *part = &body->parts[model_component(model, node)];
        const bool is_vertex = node < body->end_node, is_mode = node >= body->end_of_points;
        if (!is_vertex || is_rigid(body))
            model->stiffness[node] = part->stiffness;
        model->mass[node] = part->mass * (is_vertex ? TOKEN_SHARE : is_mode ? 1 : 1.0 / MASSES);
        if (is_vertex)
            continue;
        model->spacing[node] = length;
        if (is_mode) {
            model->rest[node] = part->shape.center;
            model->anchor[node] = part->home.node;
            continue;
        }
        const int k = (node - body->end_node) % MASSES;
        model->rest[node] = add(part->shape.center, part->shape.arms.at[k]);
        if (k > 0)
            continue;
        part->home.node = node;
        part->first_mode =
            body->end_of_points + (node - body->end_node) / MASSES * body_modal_nodes(body);
        *APPEND(model->scope, model->own_parts) = part;
    }
}

void rigids_place(Model *model) {
    EACH_BODY (model, body) {
        if (!has_frames(body))
            continue;
        place_nodes(model, body);
        Scope *scratch = scope_open(model->scope);
        const Index count = body->piece.component_total;
        double *nodes = NEW(scratch, double, 2 * count);
        for (Index p = 0; p < count; p++)
            if (body->parts[p].home.rank == model->team->rank) {
                nodes[2 * p] = body->parts[p].home.node;
                nodes[2 * p + 1] = body->parts[p].first_mode;
            }
        team_sum(model->team, nodes, 2 * count);
        for (Index p = 0; p < count; p++) {
            body->parts[p].home.node = (Index)nodes[2 * p];
            body->parts[p].first_mode = (Index)nodes[2 * p + 1];
            body->parts[p].number = model->part_total++;
        }
        scope_close(scratch);
    }
}

#define EACH_RIGID_VERTEX(model, node)                                                             \
    EACH_BODY (model, body)                                                                        \
        for (Index node = body->first_node; is_rigid(body) && (node) < body->end_node; (node)++)

static void share_quartets(const Model *model, Quartet *quartets) {
    team_sum(model->team, (double *)quartets, 3 * MASSES * model->part_total);
}

void rigids_gather(const Model *model, Vec3 *forces) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    Quartet *sums = NEW(scratch, Quartet, model->part_total);
    EACH_RIGID_VERTEX (model, node) {
        const RigidPart *part = part_at(model, node);
        Vec3 *sum = sums[part->number].at;
        for (int k = 0; k < MASSES; k++)
            sum[k] = add_scaled(sum[k], rigid_weight(&part->shape, k, model->placed[node]),
                                forces[node]);
        forces[node] = vec3(0, 0, 0);
    }
    share_quartets(model, sums);
    EACH_OWN_PART (model, part)
        part_set(part, forces, quartet_add(part_values(part, forces), 1, &sums[part->number]));
    scope_close(scratch);
}

static const Quartet *all_values(Scope *scope, const Model *model, const Vec3 *field) {
    Quartet *values = NEW(scope, Quartet, model->part_total);
    EACH_OWN_PART (model, part)
        values[part->number] = part_values(part, field);
    share_quartets(model, values);
    return values;
}

void rigids_turn_back(const Model *model, const Vec3 *u, Vec3 *vectors) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    const Quartet *values = all_values(scratch, model, u);
    EACH_RIGID_VERTEX (model, node) {
        const RigidPart *part = part_at(model, node);
        const Mat3 gradient = rigid_gradient(&part->shape, &values[part->number]);
        vectors[node] = add(vectors[node], apply_transposed(gradient, vectors[node]));
    }
    scope_close(scratch);
}

void rigids_spread(const Model *model, Vec3 *field) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    const Quartet *values = all_values(scratch, model, field);
    EACH_RIGID_VERTEX (model, node) {
        const RigidPart *part = part_at(model, node);
        field[node] = vec3(0, 0, 0);
        for (int k = 0; k < MASSES; k++)
            field[node] =
                add_scaled(field[node], rigid_weight(&part->shape, k, model->placed[node]),
                           values[part->number].at[k]);
    }
    scope_close(scratch);
}
