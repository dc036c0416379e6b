#include "model/reduced/holds.h"

#include "base/symmetric.h"
#include "model/constraints/constraints.h"
#include "model/loads/tethers.h"
#include "model/reduced/loads.h"
#include "model/reduced/reduced.h"
#include "model/screw.h"
#include "model/selection.h"

typedef struct {
    Screw normal[RIGID_MODES]; // Σ s sᵀ over the held directions
    Screw lack;                // what the reactions must still add to balance the part
} Support;

// The moment is about the part's centre, over the part's size.
static Screw screw_at(const Model *model, const Vec3 *u, Index node, Vec3 force) {
    const RigidShape *shape = &part_at(model, node)->shape;
    const Vec3 arm = sub(add(model->rest[node], u[node]), shape->center);
    const Vec3 moment = scale(1 / sqrt(quartet_dot(&shape->arms, &shape->arms)), cross(arm, force));
    return screw_from(force, moment);
}

static Vec3 held_part(const Hold *hold, Vec3 vector) {
    return sub(vector, apply(hold->freedom, vector));
}

#define EACH_ROOT(body, hold)                                                                      \
    for (const Hold *(hold) = (body)->reduction->roots.items;                                      \
         (hold) < (body)->reduction->roots.items + (body)->reduction->roots.count; (hold)++)

// Of those, the ones that constraints hold.
#define EACH_HOLD_ON(body, hold)                                                                   \
    EACH_ROOT (body, hold)                                                                         \
        if ((hold)->count > 0)

// Adds the normals to this rank's lacks, and sums both.
static void sum_supports(const Model *model, const Body *body, const Vec3 *u, Support *supports) {
    EACH_ROOT (body, hold)
        for (int axis = 0; axis < 3; axis++)
            screw_add_square(supports[model_component(model, hold->node)].normal,
                             screw_at(model, u, hold->node, held_part(hold, unit_axis(axis))));
    TEAM_SUM(model->team, supports, body->piece.component_total);
}

static Eigen firmness_of(const Support *support) {
    Symmetric normal = {RIGID_MODES};
    for (int i = 0; i < RIGID_MODES; i++)
        for (int j = 0; j < RIGID_MODES; j++)
            normal.at[i][j] = support->normal[i].at[j];
    return symmetric_eigen(normal);
}

static int count_held_motions(const Support *support) {
    const Eigen firmness = firmness_of(support);
    double trace = 0;
    int count = 0;
    for (int m = 0; m < RIGID_MODES; m++)
        trace += firmness.values[m];
    for (int m = 0; m < RIGID_MODES; m++)
        count += firmness.values[m] > 1e-10 * trace;
    return count;
}

static void refuse_moving_holds(const Model *model, const Body *body) {
    const Scene *scene = model->scene;
    for (const SceneConstraint *given = scene->constraints;
         given < scene->constraints + scene->constraint_count; given++)
        if (&model->bodies[given->body] == body && given->direction_count > 0 &&
            (isfinite(given->until) || constraint_moves(given)))
            fail_input(
                model->scope, given->place,
                "constraint '%s' %s, but body '%s' has `reduce`, and its basis is for "
                "vertices that stay at rest; use loads, or tie it to a rigid body that moves",
                given->name, isfinite(given->until) ? "ends" : "moves", body->scene->name);
    EACH_HOLD_ON (body, hold)
        if (norm(hold->target) != 0)
            complain(model->scope, model_node_id(model, hold->node),
                     scene->constraints[hold->constraint[0]].place,
                     "constraint '%s' holds %s away from rest, which `reduce` cannot represent; "
                     "give it no displacement there, initial or prescribed",
                     scene->constraints[hold->constraint[0]].name,
                     model_spot(model, hold->node).text);
    team_agree(model->team, model->scope);
}

// By the first attachment only, since a part must be able to bend between two.
static void root_free_parts(const Model *model, const Body *body) {
    const Scene *scene = model->scene;
    Reduction *reduction = body->reduction;
    for (const SceneConstraint *given = scene->constraints;
         given < scene->constraints + scene->constraint_count; given++) {
        if (&model->bodies[given->body] != body || given->target == UNATTACHED ||
            given->target >= scene->body_count || !is_rigid(&model->bodies[given->target]))
            continue;
        Scope *scratch = scope_open(model->scope);
        const Patch tied = select_nodes(scratch, model, body, &given->where,
                                        scope_format(scratch, "constraint '%s'", given->name));
        for (Index k = 0; k < tied.count; k++)
            if (!reduction->is_rooted[model_component(model, tied.nodes[k])])
                *APPEND(model->scope, reduction->roots) = (Hold){tied.nodes[k]};
        Support *supports = NEW(scratch, Support, body->piece.component_total);
        sum_supports(model, body, model_field(scratch, model), supports);
        for (Index p = 0; p < body->piece.component_total; p++)
            reduction->is_rooted[p] = count_held_motions(&supports[p]) == RIGID_MODES;
        Index kept = 0;
        EACH_ROOT (body, hold)
            if (reduction->is_rooted[model_component(model, hold->node)])
                reduction->roots.items[kept++] = *hold;
        reduction->roots.count = kept;
        scope_close(scratch);
    }
}

static void hold_body(const Model *model, const Body *body) {
    body->reduction->roots.items = NEW(model->scope, Hold, 1);
    body->reduction->roots.capacity = 1;
    for (Index h = 0; h < model->constraints->holds.count; h++)
        if (model_body(model, model->constraints->holds.items[h].node) == body)
            *APPEND(model->scope, body->reduction->roots) = model->constraints->holds.items[h];
    refuse_moving_holds(model, body);
    Scope *scratch = scope_open(model->scope);
    Support *supports = NEW(scratch, Support, body->piece.component_total);
    sum_supports(model, body, model_field(scratch, model), supports);
    for (Index p = 0; p < body->piece.component_total; p++) {
        const int held = count_held_motions(&supports[p]);
        const Vec3 center = body->parts[p].shape.center;
        if (held > 0 && held < RIGID_MODES)
            fail_input(scratch, body->scene->reduce.place,
                       "the constraints leave %d of the six rigid motions to body '%s' about (%g, "
                       "%g, %g), but with `reduce` it must have all or none; hold more of it, or "
                       "attach it to a rigid body",
                       RIGID_MODES - held, body->scene->name, center.x, center.y, center.z);
        body->reduction->is_held[p] = body->reduction->is_rooted[p] = held > 0;
    }
    scope_close(scratch);
    root_free_parts(model, body);
}

void reduced_hold(Model *model) {
    if (!scene_reduces(model->scene))
        return;
    EACH_REDUCED (model, body)
        if (!model->whole)
            hold_body(model, body);
    Index kept = 0;
    for (Index k = 0; k < model->own_parts.count; k++)
        if (!is_held_mass(model, model->own_parts.items[k]->home.node))
            model->own_parts.items[kept++] = model->own_parts.items[k];
    model->own_parts.count = kept;
    constraints_activate(model->constraints, 0);
}

double held_vertex_weight(const Model *model, Index node) {
    const Body *body = model_body(model, node);
    return body->reduction && node < body->end_node &&
                   body->reduction->is_held[model_component(model, node)]
               ? body->reduction->weights[node - body->first_node]
               : 0;
}

// The least motion of the springs that makes up for a lack.
static Screw spring_motion(const Support *support) {
    const Eigen firmness = firmness_of(support);
    Screw motion = {0};
    for (int m = 0; m < RIGID_MODES; m++) {
        double share = 0;
        for (int i = 0; i < RIGID_MODES; i++)
            share += firmness.vectors[m][i] * support->lack.at[i];
        for (int i = 0; i < RIGID_MODES && firmness.values[m] > 0; i++)
            motion.at[i] += share / firmness.values[m] * firmness.vectors[m][i];
    }
    return motion;
}

// `outer` has M a less the outer forces at each vertex, and `imbalance` the elastic gradient.
static void balance_part_by_part(const Model *model, const Body *body, const Vec3 *u,
                                 const Vec3 *outer, Vec3 *imbalance) {
    Scope *scratch = scope_open(model->scope);
    const Index parts = body->piece.component_total;
    Support *supports = NEW(scratch, Support, parts);
    for (Index node = body->first_node; node < body->end_node; node++) {
        screw_add(&supports[model_component(model, node)].lack, 1,
                  screw_at(model, u, node, outer[node]));
        imbalance[node] = add(imbalance[node], outer[node]);
    }
    EACH_HOLD_ON (body, hold)
        screw_add(&supports[model_component(model, hold->node)].lack, -1,
                  screw_at(model, u, hold->node, held_part(hold, imbalance[hold->node])));
    sum_supports(model, body, u, supports);
    Screw *motions = NEW(scratch, Screw, parts);
    for (Index p = 0; p < parts; p++)
        motions[p] = spring_motion(&supports[p]);
    EACH_HOLD_ON (body, hold) {
        Vec3 more = vec3(0, 0, 0);
        for (int k = 0; k < 3 * RIGID_MODES; k++)
            more.at[k % 3] += motions[model_component(model, hold->node)].at[k / 3] *
                              screw_at(model, u, hold->node, unit_axis(k % 3)).at[k / 3];
        imbalance[hold->node] = held_part(hold, add(imbalance[hold->node], more));
    }
    scope_close(scratch);
}

static void find_reactions(const Model *model, const Body *body, const State *state, bool moving,
                           Vec3 *imbalance) {
    Scope *scratch = scope_open(model->scope);
    Vec3 *outer = model_field(scratch, model), *dead = model_field(scratch, model);
    model_forces(model, state->u, moving ? state->v : NULL,
                 &(Forces){.conservative = outer, .other = outer, .stay_on_vertices = true});
    reduced_add_dead_loads(body, dead);
    tether_add_force(model, body, state->u, dead);
    for (Index node = body->first_node; node < body->end_node; node++) {
        imbalance[node] = vec3(0, 0, 0);
        outer[node] =
            add_scaled(sub(outer[node], dead[node]), held_vertex_weight(model, node),
                       add_scaled(state->a[node], body->scene->mass_damping, state->v[node]));
    }
    for (Index s = 0; s < model->cell_sets.count; s++)
        if (model->cell_sets.items[s].body == body)
            assembly_gradient((void *)model->cell_sets.items[s].assembly, &(Point){state->u},
                              imbalance);
    // A linear body is in balance as it is at rest.
    const Vec3 *u = body_turns_little(body) ? model_field(scratch, model) : state->u;
    balance_part_by_part(model, body, u, outer, imbalance);
    scope_close(scratch);
}

void reduced_find_reactions(const Model *model, const State *state, bool moving, Vec3 *imbalance) {
    EACH_REDUCED (model, body)
        if (has_held_part(body))
            find_reactions(model, body, state, moving, imbalance);
}
