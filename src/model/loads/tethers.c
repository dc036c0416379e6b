#include "model/loads/tethers.h"

#include "model/reduced/reduced.h"

#include <string.h>

enum { MOST_NODES = MASSES + (LIMIT_REDUCED_MODES + 2) / 3 };

// What all ranks know of the vertex, if the body has frames.
typedef struct {
    double part;
    Vec3 rest, modes[LIMIT_REDUCED_MODES];
} Follower;

typedef struct {
    Tether tether;
    Index node; // of the vertex, or -1 if another rank owns it
    Follower *follower;
} Spring;

struct Tethers {
    Spring *springs; // of each body
    bool is_used;
};

// How the vertex stands, and the columns of its Jacobian for each of some owned nodes.
typedef struct {
    Vec3 position;
    int count;
    Index nodes[MOST_NODES];
    Vec3 columns[MOST_NODES][3];
} Seat;

static void seat_on_part(const Body *body, const Follower *follower, const Vec3 *u, Seat *seat) {
    const Index p = (Index)follower->part;
    const RigidPart *part = &body->parts[p];
    const Quartet masses = part_values(part, u);
    const Mat3 turn = rigid_gradient(&part->shape, &masses);
    seat->count = MASSES + body_modal_nodes(body);
    memset(seat->columns, 0, (size_t)seat->count * sizeof seat->columns[0]);
    Vec3 bent = follower->rest;
    for (int j = 0; j < body->scene->reduce.modes; j++) {
        const Vec3 mode = follower->modes[j];
        bent = add_scaled(bent, u[part->first_mode + j / 3].at[j % 3], mode);
        seat->columns[MASSES + j / 3][j % 3] = add(mode, apply(turn, mode));
    }
    seat->position = bent;
    for (int k = 0; k < MASSES && !(body->reduction && body->reduction->is_held[p]); k++) {
        const double weight = rigid_weight(&part->shape, k, bent);
        seat->position = add_scaled(seat->position, weight, masses.at[k]);
        for (int i = 0; i < 3; i++)
            seat->columns[k][i] = scale(weight, unit_axis(i));
    }
    for (int n = 0; n < seat->count; n++)
        seat->nodes[n] = part_node(part, n).node;
}

// The spring of body b if it acts on this rank, or else NULL.
static const Tether *find_seat(const Model *model, int b, const Vec3 *u, Seat *seat) {
    const Spring *spring = &model->tethers->springs[b];
    const Body *body = &model->bodies[b];
    if (spring->tether.stiffness == 0 ||
        (has_frames(body)
             ? body->parts[(Index)spring->follower->part].home.rank != model->team->rank
             : spring->node < 0))
        return NULL;
    if (has_frames(body))
        seat_on_part(body, spring->follower, u, seat);
    else
        *seat = (Seat){add(model->placed[spring->node], u[spring->node]),
                       1,
                       {spring->node},
                       {{unit_axis(0), unit_axis(1), unit_axis(2)}}};
    return &spring->tether;
}

static void add_at_seat(const Seat *seat, Vec3 vector, Vec3 *field) {
    for (int n = 0; n < seat->count; n++)
        for (int i = 0; i < 3; i++)
            field[seat->nodes[n]].at[i] += dot(seat->columns[n][i], vector);
}

static int spring_count(const Model *model) {
    return model->tethers->is_used ? model->scene->body_count : 0;
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    Seat seat;
    for (int b = 0; b < spring_count(self); b++) {
        const Tether *tether = find_seat(self, b, point->u, &seat);
        if (tether)
            add_at_seat(&seat, scale(tether->stiffness, sub(seat.position, tether->target)),
                        gradient);
    }
    return 0;
}

static void add_block(const Seat *seat, int m, int n, double stiffness, BlockMatrix *matrix) {
    Block *block = matrix_block(matrix, matrix_slot(matrix, seat->nodes[m], seat->nodes[n]));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            block->column[j].at[i] += stiffness * dot(seat->columns[m][i], seat->columns[n][j]);
}

// k Jᵀ J. A part's nodes are all coupled in the pattern already.
static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    (void)convexity;
    Seat seat;
    for (int b = 0; b < spring_count(self); b++) {
        const Tether *tether = find_seat(self, b, point->u, &seat);
        for (int m = 0; tether && m < seat.count; m++)
            for (int n = 0; n < seat.count; n++)
                add_block(&seat, m, n, tether->stiffness, matrix);
    }
}

static void add_stiffest(const void *self, const Vec3 *x, Vec3 *product) {
    const Model *model = self;
    Seat seat;
    for (int b = 0; b < spring_count(model); b++) {
        const Tether *tether = find_seat(model, b, model->constraints->u, &seat);
        if (!tether)
            continue;
        Vec3 moved = vec3(0, 0, 0);
        for (int n = 0; n < seat.count; n++)
            for (int i = 0; i < 3; i++)
                moved = add_scaled(moved, x[seat.nodes[n]].at[i], seat.columns[n][i]);
        add_at_seat(&seat, scale(tether->stiffness, moved), product);
    }
}

static const TermType tethers_term = {add_gradient, add_hessian, .stiffest = add_stiffest};

static Tethers *create_tethers(const Model *model) {
    Scope *scope = model->scope;
    Tethers *tethers = NEW(scope, Tethers, 1);
    tethers->springs = NEW(scope, Spring, model->scene->body_count);
    keep_only_if(model->registry, &tethers->is_used);
    for (int b = 0; b < model->scene->body_count; b++) {
        Tether *tether = &tethers->springs[b].tether;
        const char *group = scope_format(scope, "bodies/%s/tether", model->scene->bodies[b].name);
        KEEP(model->registry, scope_format(scope, "%s/vertex", group), tether->vertex);
        KEEP(model->registry, scope_format(scope, "%s/stiffness", group), tether->stiffness);
        for (int i = 0; i < 3; i++)
            KEEP(model->registry, scope_format(scope, "%s/%c", group, "xyz"[i]),
                 tether->target.at[i]);
    }
    keep_only_if(model->registry, NULL);
    return tethers;
}

void add_tethers(Model *model) {
    model->tethers = model->whole ? model->whole->tethers : create_tethers(model);
    model_add_term(model, &tethers_term, model, ROLE_LOAD);
}

static void find_vertex(const Model *model, const Body *body, Spring *spring) {
    spring->node = -1;
    for (Index node = body->first_node; node < body->end_node; node++)
        if (model_node_id(model, node) == body->first_id + spring->tether.vertex)
            spring->node = node;
    if (!has_frames(body))
        return;
    if (!spring->follower)
        spring->follower = NEW(model->scope, Follower, 1);
    Follower *follower = spring->follower;
    *follower = (Follower){0};
    if (spring->node >= 0) {
        *follower = (Follower){model_component(model, spring->node), model->rest[spring->node]};
        for (int j = 0; j < body->scene->reduce.modes; j++)
            follower->modes[j] = vertex_basis(body, spring->node)[j];
    }
    team_sum(model->team, (double *)follower, sizeof *follower / sizeof(double));
}

bool tethers_set(const Model *model, const Body *body, Tether tether) {
    Spring *spring = &model->tethers->springs[body - model->bodies];
    const bool is_new =
        tether.vertex != spring->tether.vertex || tether.stiffness != spring->tether.stiffness;
    model->tethers->is_used = true;
    spring->tether = tether;
    if (is_new)
        find_vertex(model, body, spring);
    return is_new;
}

bool tether_pulls(const Model *model, int body) {
    return model->tethers->springs[body].tether.stiffness > 0;
}

bool tethers_resume(const Model *model) {
    bool pulls = false;
    for (int b = 0; b < model->scene->body_count; b++) {
        Spring *spring = &model->tethers->springs[b];
        if (model->tethers->is_used)
            find_vertex(model, &model->bodies[b], spring);
        else
            spring->tether = (Tether){0};
        pulls |= tether_pulls(model, b);
    }
    return pulls;
}

void tether_add_force(const Model *model, const Body *body, const Vec3 *u, Vec3 *force) {
    const Spring *spring = &model->tethers->springs[body - model->bodies];
    const Index node = spring->node;
    if (spring->tether.stiffness > 0 && node >= 0)
        force[node] = add_scaled(force[node], spring->tether.stiffness,
                                 sub(spring->tether.target, add(model->rest[node], u[node])));
}
