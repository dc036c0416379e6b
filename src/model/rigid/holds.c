#include "model/rigid/holds.h"

#include "base/symmetric.h"
#include "model/reduced/reduced.h"

#include <string.h>

// A motion is free if it moves the held vertices by less than 1e-4 of what another does. So the
// vertices of a hinge need lie on its axis only to the digits of a mesh file.
static const double LEAST_FIRMNESS = 1e-8, MOST_MISFIT = 1e-3;

typedef struct {
    Mat3 at[MASSES][MASSES];
} Normal; // H

typedef struct {
    Quartet target, velocity, acceleration; // b, and its rates
} Aims;

struct RigidHolds {
    Normal *normals; // of each part
    Aims *aims;
};

static const RigidPart *part_held_by(const Constraints *constraints, const Hold *hold,
                                     double weights[MASSES]) {
    const Model *model = constraints->model;
    if (!is_rigid(model_body(model, hold->node)))
        return NULL;
    const RigidPart *part = part_at(model, hold->node);
    for (int k = 0; k < MASSES; k++)
        weights[k] = rigid_weight(&part->shape, k, model->rest[hold->node]);
    return part;
}

static void add_normal(Normal *normal, const Hold *hold, const double weights[MASSES]) {
    for (int k = 0; k < MASSES; k++)
        for (int l = 0; l < MASSES; l++)
            for (int i = 0; i < 3; i++)
                normal->at[k][l].row[i] =
                    add_scaled(normal->at[k][l].row[i], weights[k] * weights[l],
                               sub(unit_axis(i), hold->freedom.row[i]));
}

void rigid_holds_activate(Constraints *constraints) {
    const Model *model = constraints->model;
    bool holds_any = false;
    for (int c = 0; c < model->scene->constraint_count; c++)
        holds_any |= is_rigid(&model->bodies[model->scene->constraints[c].body]) &&
                     model->scene->constraints[c].direction_count > 0;
    if (!holds_any)
        return;
    RigidHolds *rigid = constraints->rigid = NEW(constraints->active, RigidHolds, 1);
    *rigid = (RigidHolds){NEW(constraints->active, Normal, model->part_total),
                          NEW(constraints->active, Aims, model->part_total)};
    for (Index h = 0; h < constraints->holds.count; h++) {
        double weights[MASSES];
        const RigidPart *part = part_held_by(constraints, &constraints->holds.items[h], weights);
        if (part)
            add_normal(&rigid->normals[part->number], &constraints->holds.items[h], weights);
    }
    TEAM_SUM(model->team, rigid->normals, model->part_total);
    rigid_holds_aim(constraints);
}

void rigid_holds_aim(const Constraints *constraints) {
    const Model *model = constraints->model;
    if (!constraints->rigid)
        return;
    Aims *all = memset(constraints->rigid->aims, 0, (size_t)model->part_total * sizeof(Aims));
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        double weights[MASSES];
        const RigidPart *part = part_held_by(constraints, hold, weights);
        for (int k = 0; part && k < MASSES; k++) {
            Aims *aims = &all[part->number];
            aims->target.at[k] = add_scaled(aims->target.at[k], weights[k], hold->target);
            aims->velocity.at[k] = add_scaled(aims->velocity.at[k], weights[k], hold->velocity);
            aims->acceleration.at[k] =
                add_scaled(aims->acceleration.at[k], weights[k], hold->acceleration);
        }
    }
    TEAM_SUM(model->team, all, model->part_total);
}

// A part's orthonormal motions as it stands, each of them wholly free or held.
typedef struct {
    const Normal *normal; // NULL if all are free
    const Aims *aims;
    Quartet arms, modes[RIGID_MODES];
    double firmness[RIGID_MODES]; // qᵀ H q of a held one, and 0 of a free one
} Motions;

static Quartet normal_times(const Normal *normal, const Quartet *x) {
    Quartet product = {0};
    for (int k = 0; k < MASSES; k++)
        for (int l = 0; l < MASSES; l++)
            product.at[k] = add(product.at[k], apply(normal->at[k][l], x->at[l]));
    return product;
}

static void separate_held(Motions *motions, const Quartet modes[RIGID_MODES]) {
    Symmetric reduced = {RIGID_MODES};
    double trace = 0;
    for (int m = 0; m < RIGID_MODES; m++) {
        const Quartet pull = normal_times(motions->normal, &modes[m]);
        for (int n = 0; n <= m; n++)
            reduced.at[m][n] = reduced.at[n][m] = quartet_dot(&modes[n], &pull);
        trace += reduced.at[m][m];
    }
    const Eigen eigen = symmetric_eigen(reduced);
    for (int m = 0; m < RIGID_MODES; m++) {
        motions->firmness[m] = eigen.values[m] > LEAST_FIRMNESS * trace ? eigen.values[m] : 0;
        for (int n = 0; n < RIGID_MODES; n++)
            motions->modes[m] = quartet_add(motions->modes[m], eigen.vectors[m][n], &modes[n]);
    }
}

static Motions motions_at(const Constraints *constraints, const RigidPart *part, Quartet u) {
    Motions motions = {.arms = rigid_arms(&part->shape, &u)};
    Quartet modes[RIGID_MODES];
    rigid_modes(&motions.arms, constraints->rigid ? modes : motions.modes);
    if (constraints->rigid) {
        motions.normal = &constraints->rigid->normals[part->number];
        motions.aims = &constraints->rigid->aims[part->number];
        separate_held(&motions, modes);
    }
    return motions;
}

static Quartet free_part(const Motions *motions, const Quartet *field) {
    Quartet sum = {0};
    for (int m = 0; m < RIGID_MODES; m++)
        if (motions->firmness[m] == 0)
            sum = quartet_add(sum, quartet_dot(&motions->modes[m], field), &motions->modes[m]);
    return sum;
}

// The held motion y for which H y works on each held motion as `force` does.
static Quartet yield_to(const Motions *motions, const Quartet *force) {
    Quartet sum = {0};
    for (int m = 0; m < RIGID_MODES; m++)
        if (motions->firmness[m] > 0)
            sum = quartet_add(sum, quartet_dot(&motions->modes[m], force) / motions->firmness[m],
                              &motions->modes[m]);
    return sum;
}

static Quartet way_to(const Motions *motions, const Quartet *aim, const Quartet *from) {
    const Quartet pull = normal_times(motions->normal, from), lack = quartet_add(*aim, -1, &pull);
    return yield_to(motions, &lack);
}

static bool is_negligible(const Motions *motions, const Quartet *u, const Quartet *way) {
    return quartet_dot(way, way) <=
           1e-22 * (quartet_dot(u, u) + 1e-8 * quartet_dot(&motions->arms, &motions->arms));
}

// Gauss and Newton's method.
static Quartet approach(const Constraints *constraints, const RigidPart *part, Quartet u) {
    enum { MOST_ROUNDS = 50 };
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const Motions motions = motions_at(constraints, part, u);
        const Quartet way = way_to(&motions, &motions.aims->target, &u);
        u = rigid_advance(&part->shape, u, &way);
        if (is_negligible(&motions, &u, &way))
            break;
    }
    return u;
}

// |b − H U|², over about its size for a part that is off by its own length.
static double misfit(const RigidHolds *holds, const RigidPart *part, const Quartet *u) {
    const Normal *normal = &holds->normals[part->number];
    const Quartet pull = normal_times(normal, u), usual = normal_times(normal, &part->shape.arms);
    const Quartet lack = quartet_add(holds->aims[part->number].target, -1, &pull);
    return quartet_dot(&lack, &lack) / quartet_dot(&usual, &usual);
}

// Half a turn from its targets a part is pulled neither way, so it tries again after a skew turn.
static Quartet on_targets(const Constraints *constraints, const RigidPart *part, Quartet u) {
    u = rigid_nearest(&part->shape, &u);
    if (!constraints->rigid)
        return u;
    u = approach(constraints, part, u);
    const double first = misfit(constraints->rigid, part, &u);
    if (!(first > MOST_MISFIT * MOST_MISFIT))
        return u;
    Quartet skew = rigid_arms(&part->shape, &u);
    for (int k = 0; k < MASSES; k++)
        skew.at[k] = cross(vec3(0.2, 0.3, 0.5), skew.at[k]);
    const Quartet other = approach(constraints, part, rigid_advance(&part->shape, u, &skew));
    return misfit(constraints->rigid, part, &other) < first / 4 ? other : u;
}

static void check_fit(const Constraints *constraints, const Vec3 *u) {
    const Model *model = constraints->model;
    for (Index h = 0; constraints->rigid && h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        double weights[MASSES];
        const RigidPart *part = part_held_by(constraints, hold, weights);
        const SceneConstraint *given = &model->scene->constraints[hold->constraint[0]];
        if (part && norm(hold_way(hold, u[hold->node])) >
                        MOST_MISFIT * sqrt(quartet_dot(&part->shape.arms, &part->shape.arms)))
            complain(model->scope, model_node_id(model, hold->node), given->place,
                     "constraint '%s' would deform %s, which is rigid; move it by one `motion`, or "
                     "hold fewer vertices or directions",
                     given->name, model_spot(model, hold->node).text);
    }
}

void rigids_impose_targets(const Constraints *constraints, Vec3 *u) {
    EACH_OWN_PART (constraints->model, part)
        part_set(part, u, on_targets(constraints, part, part_values(part, u)));
    followers_place(constraints->model, u);
    check_fit(constraints, u);
}

// A rate is a rigid motion beyond its `bias`.
static Quartet imposed(const Motions *motions, Quartet rate, const Quartet *bias, bool is_second) {
    rate = quartet_add(rate, -1, bias);
    rate = quartet_add(free_part(motions, &rate), 1, bias);
    if (!motions->normal)
        return rate;
    const Quartet way =
        way_to(motions, is_second ? &motions->aims->acceleration : &motions->aims->velocity, &rate);
    return quartet_add(rate, 1, &way);
}

void rigids_impose_rates(const Constraints *constraints, const Vec3 *u, Vec3 *v, Vec3 *a) {
    EACH_OWN_PART (constraints->model, part) {
        const Motions motions = motions_at(constraints, part, part_values(part, u));
        const Quartet velocity = imposed(&motions, part_values(part, v), &(Quartet){0}, false);
        part_set(part, v, velocity);
        if (!a)
            continue;
        const Vec3 spin = rigid_spin(&motions.arms, &velocity);
        Quartet centripetal;
        for (int k = 0; k < MASSES; k++)
            centripetal.at[k] = cross(spin, cross(spin, motions.arms.at[k]));
        part_set(part, a, imposed(&motions, part_values(part, a), &centripetal, true));
    }
    followers_spread(constraints->model, u, v);
    if (a)
        followers_spread(constraints->model, u, a);
}

void rigids_keep_free(const Constraints *constraints, const Vec3 *u, Vec3 *field) {
    const Model *model = constraints->model;
    EACH_OWN_PART (model, part) {
        const Motions motions = motions_at(constraints, part, part_values(part, u));
        const Quartet values = part_values(part, field);
        part_set(part, field, free_part(&motions, &values));
    }
    EACH_BODY (model, body)
        for (Index node = body->first_node; has_frames(body) && node < body->end_node; node++)
            field[node] = vec3(0, 0, 0);
}

int rigid_free_motions(const Constraints *constraints, const RigidPart *part, const Vec3 *u,
                       Quartet *free) {
    const Motions motions = motions_at(constraints, part, part_values(part, u));
    int count = 0;
    for (int m = 0; m < RIGID_MODES; m++)
        if (motions.firmness[m] == 0)
            free[count++] = motions.modes[m];
    return count;
}

Index rigids_add_way(const Constraints *constraints, const Vec3 *u, Vec3 *way) {
    Index count = 0;
    if (!constraints->rigid)
        return count;
    EACH_OWN_PART (constraints->model, part) {
        const Quartet from = part_values(part, u);
        const Motions motions = motions_at(constraints, part, from);
        const Quartet own = way_to(&motions, &motions.aims->target, &from);
        count += !is_negligible(&motions, &from, &own);
        if (way)
            part_set(part, way, quartet_add(part_values(part, way), 1, &own));
    }
    return count;
}

void rigids_follow_move(const Model *model, const Vec3 *u, Vec3 *moved) {
    static const double MOST_RADIANS = 0.5;
    EACH_OWN_PART (model, part) {
        const Quartet from = part_values(part, u), arms = rigid_arms(&part->shape, &from);
        const Quartet way = quartet_add(part_values(part, moved), -1, &from);
        if (norm(rigid_spin(&arms, &way)) > MOST_RADIANS)
            moved[part->home.node].x = NAN;
    }
    followers_place(model, moved);
}

void rigids_restore(const Constraints *constraints, bool is_on_targets, Vec3 *u) {
    EACH_OWN_PART (constraints->model, part) {
        const Quartet strained = part_values(part, u);
        part_set(part, u,
                 is_on_targets ? on_targets(constraints, part, strained)
                               : rigid_nearest(&part->shape, &strained));
    }
    followers_place(constraints->model, u);
    if (!is_on_targets || !constraints->rigid)
        return;
    check_fit(constraints, u);
    team_agree(constraints->model->team, constraints->model->scope);
}

// Adds s a bᵀ to the blocks of a part's masses.
static void add_to_blocks(BlockMatrix *matrix, const RigidPart *part, double s, const Quartet *a,
                          const Quartet *b) {
    for (int k = 0; k < MASSES; k++)
        for (int l = 0; l < MASSES; l++) {
            Block *block =
                matrix_block(matrix, matrix_slot(matrix, part->home.node + k, part->home.node + l));
            for (int j = 0; j < 3; j++)
                block->column[j] = add_scaled(block->column[j], s * b->at[l].at[j], a->at[k]);
        }
}

void rigids_add_turning_stiffness(const Constraints *constraints, const Vec3 *u,
                                  const Vec3 *imbalance, double convexity, BlockMatrix *matrix) {
    EACH_OWN_PART (constraints->model, part) {
        const Motions motions = motions_at(constraints, part, part_values(part, u));
        Quartet gradient = part_values(part, imbalance);
        if (motions.normal) {
            const Quartet y = yield_to(&motions, &gradient);
            const Quartet reaction = normal_times(motions.normal, &y);
            gradient = quartet_add(gradient, -1, &reaction);
        }
        // Only what keeps it rigid and held counts, since a move ends at the nearest rigid state.
        const Quartet unbalanced = free_part(&motions, &gradient);
        gradient = quartet_add(gradient, -1, &unbalanced);
        const Mat3 exact = rigid_turning_stiffness(&motions.arms, &gradient, false);
        const Mat3 convex = rigid_turning_stiffness(&motions.arms, &gradient, true);
        Vec3 spins[RIGID_MODES];
        for (int m = 0; m < RIGID_MODES; m++)
            spins[m] = rigid_spin(&motions.arms, &motions.modes[m]);
        for (int m = 0; m < RIGID_MODES; m++) {
            const Vec3 moment = add_scaled(scale(1 - convexity, apply(exact, spins[m])), convexity,
                                           apply(convex, spins[m]));
            Quartet force = {0};
            for (int n = 0; n < RIGID_MODES; n++)
                force = quartet_add(force, dot(spins[n], moment), &motions.modes[n]);
            add_to_blocks(matrix, part, 1, &force, &motions.modes[m]);
        }
    }
}

void rigids_hold_matrix(const Constraints *constraints, const Vec3 *u, double stiffening,
                        double steadying, BlockMatrix *matrix) {
    const double firmness = stiffening + steadying;
    EACH_OWN_PART (constraints->model, part) {
        const Motions motions = motions_at(constraints, part, part_values(part, u));
        double squares = 0;
        for (int k = 0; k < MASSES; k++) {
            const Quartet columns = {{matrix_diagonal(matrix, part->home.node + k)->column[0],
                                      matrix_diagonal(matrix, part->home.node + k)->column[1],
                                      matrix_diagonal(matrix, part->home.node + k)->column[2]}};
            squares += quartet_dot(&columns, &columns);
        }
        const double own = sqrt(squares);
        for (int k = 0; k < MASSES; k++)
            block_add(matrix_diagonal(matrix, part->home.node + k), firmness * own, diagonal(1));
        for (int m = 0; m < RIGID_MODES; m++)
            if (motions.firmness[m] == 0)
                add_to_blocks(matrix, part, -stiffening * own, &motions.modes[m],
                              &motions.modes[m]);
    }
}

void rigids_find_reactions(const Constraints *constraints, const Vec3 *u, Vec3 *imbalance) {
    if (!constraints->rigid)
        return;
    EACH_OWN_PART (constraints->model, part) {
        const Motions motions = motions_at(constraints, part, part_values(part, u));
        const Quartet lack = part_values(part, imbalance);
        part_set(part, imbalance, yield_to(&motions, &lack));
    }
    rigids_spread(constraints->model, imbalance);
}
