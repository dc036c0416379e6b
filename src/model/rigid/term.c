#include "model/rigid/term.h"

#include "model/rigid/rigid.h"

// A step that turns a part further is cut. Contact sweeps the chords of its vertices' arcs, which
// are then 3 % nearer to the axis.
static const double MOST_RADIANS = M_PI / 6;
// An explicit step that turns it by θ takes about θ⁴/8 of its spin.
static const double MOST_EXPLICIT_RADIANS = 0.1;
static const char TURNED_TOO_FAR[] = "a rigid body turned too far to be followed";

typedef struct {
    const Model *model;
    const Index *nodes; // the owned masses
    Quartet *starts;    // of the own parts
    bool may_be_cut;
    double turn; // the largest on this rank
} Rigids;

static double add_nothing(void *self, const Point *point, Vec3 *gradient) {
    (void)self, (void)point, (void)gradient;
    return 0;
}

static Cliques list_masses(const void *self) {
    const Rigids *rigids = self;
    return (Cliques){MASSES, rigids->model->own_parts.count, rigids->nodes};
}

// Even a part that touches nothing needs explicit steps that follow its flight and spin.
static void add_stiffest(const void *self, const Vec3 *x, Vec3 *product) {
    const Rigids *rigids = self;
    for (Index k = 0; k < MASSES * rigids->model->own_parts.count; k++) {
        const Index node = rigids->nodes[k];
        product[node] = add_scaled(product[node], rigids->model->stiffness[node], x[node]);
    }
}

static void begin(void *self, const Point *start, Span span) {
    Rigids *rigids = self;
    rigids->may_be_cut =
        span.may_be_cut &&
        (span.inertia > 0 || rigids->model->scene->contact.method == CONTACT_BARRIER);
    for (Index p = 0; p < rigids->model->own_parts.count; p++)
        rigids->starts[p] = part_values(rigids->model->own_parts.items[p], start->u);
}

// Two rotations an angle θ apart differ by √8 sin(θ/2), in Frobenius's norm.
static Verdict revise(void *self, const Vec3 *u, double share) {
    (void)share;
    Rigids *rigids = self;
    rigids->turn = 0;
    for (Index p = 0; p < rigids->model->own_parts.count; p++) {
        const RigidPart *part = rigids->model->own_parts.items[p];
        const Quartet way = quartet_add(part_values(part, u), -1, &rigids->starts[p]);
        const Mat3 change = rigid_gradient(&part->shape, &way);
        double squares = 0;
        for (int i = 0; i < 3; i++)
            squares += dot(change.row[i], change.row[i]);
        rigids->turn = fmax(rigids->turn, 2 * asin(fmin(sqrt(squares / 8), 1)));
    }
    const bool is_lost = rigids->model->is_explicit &&
                         team_any(rigids->model->team, rigids->turn > MOST_EXPLICIT_RADIANS);
    return (Verdict){.has_changed = true, .share = 1, .trouble = is_lost ? TURNED_TOO_FAR : NULL};
}

static const char *object(void *self) {
    const Rigids *rigids = self;
    const bool is_too_far = rigids->may_be_cut && rigids->turn > MOST_RADIANS * (1 + 1e-6);
    return team_any(rigids->model->team, is_too_far) ? TURNED_TOO_FAR : NULL;
}

static const Stepping stepping = {.begin = begin, .revise = revise, .object = object};
static const TermType rigid_term = {add_nothing, .cliques = list_masses, .stiffest = add_stiffest,
                                    .stepping = &stepping};

void add_rigid_term(Model *model) {
    if (model->part_total == 0)
        return;
    const Index count = model->own_parts.count;
    Index *nodes = NEW(model->scope, Index, MASSES * count);
    for (Index k = 0; k < MASSES * count; k++)
        nodes[k] = model->own_parts.items[k / MASSES]->home.node + k % MASSES;
    const Rigids rigids = {model, nodes, NEW(model->scope, Quartet, count)};
    model_add_term(model, &rigid_term, COPY(model->scope, &rigids, 1), ROLE_LOAD);
}

// The vertices have what the expressions give. They may be off by the digits of a typed sine.
static void follow_masses(const Model *model, Vec3 *field, const char *name) {
    Scope *scratch = scope_open(model->scope);
    const Vec3 *asked = COPY(scratch, field, model->layout->owned);
    rigids_spread(model, field);
    EACH_BODY (model, body) {
        double largest = 0;
        for (Index node = body->first_node; is_rigid(body) && node < body->end_node; node++)
            largest = fmax(largest, norm(asked[node]));
        team_max(model->team, &largest, 1);
        for (Index node = body->first_node; is_rigid(body) && node < body->end_node; node++)
            if (!(norm(sub(field[node], asked[node])) <= 1e-2 * largest))
                complain(model->scope, model_node_id(model, node), body->scene->initial.place,
                         "the initial %s would deform %s, which is rigid; give a uniform one, with "
                         "`transform` or `angular_velocity` for a turn",
                         name, model_spot(model, node).text);
    }
    scope_close(scratch);
}

static bool is_mirrored(const RigidShape *shape, const Quartet *u) {
    const Mat3 g = rigid_gradient(shape, u);
    return dot(add(g.row[0], unit_axis(0)),
               cross(add(g.row[1], unit_axis(1)), add(g.row[2], unit_axis(2)))) < 0;
}

// A mirror image is left at rest, and so is refused.
void rigids_make_rigid(const Model *model, State *state) {
    EACH_OWN_PART (model, part) {
        const Quartet asked = part_values(part, state->u), rate = part_values(part, state->v);
        const Quartet u =
            is_mirrored(&part->shape, &asked) ? (Quartet){0} : rigid_nearest(&part->shape, &asked);
        const Quartet arms = rigid_arms(&part->shape, &u);
        const Vec3 spin = rigid_spin(&arms, &rate);
        part_set(part, state->u, u);
        for (int k = 0; k < MASSES; k++)
            state->v[part->home.node + k] = add(quartet_mean(&rate), cross(spin, arms.at[k]));
    }
}

void rigids_start(const Model *model, State *state) {
    if (model->part_total == 0)
        return;
    rigids_make_rigid(model, state);
    follow_masses(model, state->u, "displacement");
    follow_masses(model, state->v, "velocity");
}
