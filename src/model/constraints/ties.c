#include "model/constraints/ties.h"

#include "model/rigid/rigid.h"

#include <stdio.h>
#include <string.h>

// Within an implicit step, a tie starts so many times as stiff as its softer side. One that stays
// too long with the largest boost on that is being pulled apart.
static const double FIRMNESS = 100, MOST_BOOST = 1e9;
// Of the bodies' leeway: the longest that a tie may be after a step, and at the start.
static const double MOST_GAP = 1e-4, MOST_FIRST_GAP = 0.02;
// In explicit steps it gives as much as a cell does, and no cell stretches by so many.
static const double MOST_EXPLICIT_GAP = 10;
static const char TORN_APART[] = "an attachment was pulled apart";

typedef struct {
    Vec3 excess; // over k c, outside implicit steps
    double boost;
} Pull;

typedef struct {
    Index node;
    Mount ends[2];     // at the vertex, and on the other body
    Vec3 offset;       // from the second to the first, at rest
    Vec3 frame_offset; // the same in the second's frame
    double stiffness;
    Vec3 last_way; // c, as last revised
} Tie;

struct Ties {
    const Model *model;
    const SceneConstraint *given;
    Mounts mounts;
    LIST(Tie) items;
    Pull *pulls, *settled;
    double leeway;
    bool is_held, is_stepping, is_torn;
    double inertia;
    double *pushes; // for the verdict
};

typedef struct {
    Vec3 way, arm; // c, and the offset as it has turned
    Turning turning;
} Gap;

static bool has_offset(const Tie *tie) {
    return dot(tie->offset, tie->offset) > 0;
}

static Gap gap_of(const Ties *ties, const Tie *tie) {
    const Vec3 *u = ties->mounts.u;
    Gap gap = {sub(mount_value(&tie->ends[0], u), mount_value(&tie->ends[1], u))};
    if (has_offset(tie)) {
        gap.turning = mount_turning(&ties->mounts, &tie->ends[1]);
        gap.arm = apply_transposed(turning_frame(&gap.turning), tie->frame_offset);
        gap.way = sub(gap.way, sub(gap.arm, tie->offset));
    }
    return gap;
}

static Vec3 pull_of(const Ties *ties, Index t, Vec3 way) {
    return add_scaled(scale(ties->items.items[t].stiffness, way), !ties->is_stepping,
                      ties->pulls[t].excess);
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Ties *ties = self;
    if (!ties->is_held)
        return 0;
    const Mounts *mounts = &ties->mounts;
    mounts_fetch(mounts, &(Point){point->u});
    double energy = 0;
    for (Index t = 0; t < ties->items.count; t++) {
        const Tie *tie = &ties->items.items[t];
        const Gap gap = gap_of(ties, tie);
        const Vec3 pull = pull_of(ties, t, gap.way);
        energy += dot(gap.way, add_scaled(pull, -tie->stiffness / 2, gap.way));
        for (int side = 0; side < 2; side++)
            for (int k = 0; k < tie->ends[side].count; k++) {
                Vec3 *sum = &mounts->gradient[tie->ends[side].points[k]];
                *sum = add_scaled(*sum, (side ? -1 : 1) * tie->ends[side].weights[k], pull);
            }
        if (has_offset(tie))
            mount_add_moment(mounts, &tie->ends[1], &gap.turning, to_lanes(cross(pull, gap.arm)));
    }
    mounts_return(mounts, gradient);
    return energy;
}

static Link link_of(const Tie *tie) {
    Link link = {.stiffness = diagonal(tie->stiffness)};
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < tie->ends[side].count; k++) {
            link.nodes[link.size] = tie->ends[side].homes[k];
            link.weights[link.size++] = (side ? -1 : 1) * tie->ends[side].weights[k];
        }
    return link;
}

// k CᵀC, where dc = Σ C du has the offset's turn too.
static void link_with_offset(const Tie *tie, const Gap *gap, const Link *link,
                             BlockMatrix *matrix) {
    WideMat slopes[LINK_NODES];
    for (int n = 0; n < link->size; n++)
        slopes[n] = mat_scale(wide(link->weights[n]), mat_identity());
    WideMat *frame = slopes + tie->ends[0].count;
    for (int by = 0; by < 2; by++) {
        const WideMat turn =
            mat_product(mat_cross(to_lanes(gap->arm)), turning_jacobian(&gap->turning, by));
        frame[1 + by] = mat_add_scaled(frame[1 + by], wide(1), turn);
        if (by == BY_SIDE || !tie->ends[1].is_segment)
            frame[0] = mat_add_scaled(frame[0], wide(-1), turn);
    }
    for (int m = 0; m < link->size; m++)
        for (int n = m; n < link->size; n++)
            matrix_offer_block(
                matrix, link->nodes[m], link->nodes[n], m == n,
                first_lanes(mat_scale(wide(tie->stiffness),
                                      mat_product(mat_transpose(slopes[m]), slopes[n]))));
}

static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    (void)convexity;
    const Ties *ties = self;
    if (!ties->is_held)
        return;
    mounts_fetch(&ties->mounts, &(Point){point->u});
    matrix_offer_links(matrix, NULL, 0);
    for (const Tie *tie = ties->items.items; tie < ties->items.items + ties->items.count; tie++) {
        const Link link = link_of(tie);
        const Gap gap = gap_of(ties, tie);
        if (has_offset(tie))
            link_with_offset(tie, &gap, &link, matrix);
        else
            matrix_offer_links(matrix, &link, 1);
    }
}

// A rigid body's own stiffness is that of its contact. Against turning about a tie it has only that
// of its weight, which is some 1e-4 of that.
static double side_stiffness(const Ties *ties, const Tie *tie, int side) {
    const Body *body = &ties->model->bodies[side ? ties->given->target : ties->given->body];
    const Mount *end = &tie->ends[side];
    return ties->is_stepping
               ? (is_rigid(body) ? 1e-3 : 1) * end->stiffness + ties->inertia * end->mass
               : end->stiffness;
}

static void set_stiffness(const Ties *ties, Index t) {
    Tie *tie = &ties->items.items[t];
    tie->stiffness = fmin(side_stiffness(ties, tie, 0), side_stiffness(ties, tie, 1)) *
                     (ties->is_stepping ? FIRMNESS * ties->pulls[t].boost : 1);
}

static void set_stepping(Ties *ties, bool is_stepping) {
    ties->is_stepping = is_stepping;
    for (Index t = 0; t < ties->items.count; t++)
        set_stiffness(ties, t);
}

static void begin(void *self, const Point *start, Span span) {
    (void)start;
    Ties *ties = self;
    ties->inertia = span.inertia;
    ties->is_torn = false;
    for (Index t = 0; t < ties->items.count; t++)
        ties->items.items[t].last_way = vec3(0, 0, 0);
    if (ties->is_held && !ties->model->is_explicit)
        set_stepping(ties, true);
}

static Verdict judge_explicit(Ties *ties, const Vec3 *u) {
    mounts_fetch(&ties->mounts, &(Point){u});
    bool is_torn = false;
    for (Index t = 0; t < ties->items.count; t++)
        is_torn |= norm(gap_of(ties, &ties->items.items[t]).way) > MOST_EXPLICIT_GAP * ties->leeway;
    ties->is_torn = team_any(ties->model->team, is_torn);
    return (Verdict){.share = 1, .trouble = ties->is_torn ? TORN_APART : NULL};
}

// A gap that is still changing may be the error of a move. The boost rises by powers of 4, so that
// round-off seldom changes it.
static Verdict revise(void *self, const Vec3 *u, double share) {
    Ties *ties = self;
    if (!ties->is_stepping)
        return ties->is_held ? judge_explicit(ties, u) : (Verdict){.share = 1};
    mounts_fetch(&ties->mounts, &(Point){u});
    enum { PUSHES, TOO_LONG, BOOSTED, TORN, SUMS };
    double sums[SUMS] = {0};
    for (Index t = 0; t < ties->items.count; t++) {
        Tie *tie = &ties->items.items[t];
        const Vec3 way = gap_of(ties, tie).way;
        const double excess = norm(way) / (MOST_GAP * ties->leeway);
        const bool has_settled = share == 1 && norm(sub(way, tie->last_way)) < 0.2 * norm(way);
        tie->last_way = way;
        sums[PUSHES] += has_settled * tie->stiffness * tie->stiffness * dot(way, way);
        sums[TOO_LONG] += excess > 1;
        if (excess <= 1 || !has_settled)
            continue;
        ties->pulls[t].boost *= pow(4, 1 + ceil(log(excess) / log(4)));
        set_stiffness(ties, t);
        sums[BOOSTED]++;
        sums[TORN] += ties->pulls[t].boost > MOST_BOOST;
    }
    team_sum(ties->model->team, sums, SUMS);
    ties->pushes[ties->given->body] = ties->pushes[ties->given->target] = sums[PUSHES];
    ties->is_torn = sums[TORN] > 0;
    return (Verdict){sums[BOOSTED] > 0, sums[TOO_LONG] > 0, 1, ties->is_torn ? TORN_APART : NULL,
                     .pushes = ties->pushes};
}

static void commit(void *self, const Vec3 *u) {
    (void)u;
    Ties *ties = self;
    if (!ties->is_stepping)
        return;
    ties->is_stepping = false;
    for (Index t = 0; t < ties->items.count; t++) {
        const Tie *tie = &ties->items.items[t];
        const double before = tie->stiffness;
        set_stiffness(ties, t);
        ties->pulls[t].excess = scale(before - tie->stiffness, tie->last_way);
    }
}

static void settle(void *self) {
    const Ties *ties = self;
    memcpy(ties->settled, ties->pulls, (size_t)ties->items.count * sizeof(Pull));
}

static void rewind_to_settled(void *self) {
    Ties *ties = self;
    memcpy(ties->pulls, ties->settled, (size_t)ties->items.count * sizeof(Pull));
    set_stepping(ties, false);
}

static const char *blame(const void *self, Spot *spot) {
    const Ties *ties = self;
    if (!ties->is_torn)
        return NULL;
    snprintf(spot->text, sizeof spot->text, "constraint '%s'", ties->given->name);
    return "see that the constraints on its two sides do not part them";
}

// A rigid side's stiffness says nothing, unless both are.
static void make_firm(void *self) {
    const Ties *ties = self;
    const Body *bodies = ties->model->bodies;
    const bool counts[] = {!is_rigid(&bodies[ties->given->body]),
                           !is_rigid(&bodies[ties->given->target])};
    for (Tie *tie = ties->items.items; tie < ties->items.items + ties->items.count; tie++) {
        const double own = tie->ends[0].stiffness, other = tie->ends[1].stiffness;
        tie->stiffness = FIRMNESS * FIRMNESS *
                         (counts[0] == counts[1] ? fmin(own, other)
                          : counts[0]            ? own
                                                 : other);
    }
}

static const Stepping stepping = {NULL, begin, revise, NULL, commit, settle, rewind_to_settled,
                                  blame};
static const TermType ties_term = {add_gradient, add_hessian, .stepping = &stepping, make_firm};

// An offset is taken as the start has it, since only then has a segment its frame.
void ties_start(const Ties *ties, const Vec3 *u) {
    const Model *model = ties->model;
    mounts_fetch(&ties->mounts, &(Point){u});
    for (Tie *tie = ties->items.items; tie < ties->items.items + ties->items.count; tie++) {
        const Vec3 arm = add(tie->offset, sub(mount_value(&tie->ends[0], ties->mounts.u),
                                              mount_value(&tie->ends[1], ties->mounts.u)));
        if (fabs(norm(arm) - norm(tie->offset)) > MOST_FIRST_GAP * ties->leeway)
            complain(
                model->scope, model_node_id(model, tie->node), ties->given->place,
                "constraint '%s' ties %s to a point that starts %.3g away; give the two bodies "
                "the same initial displacement there",
                ties->given->name, model_spot(model, tie->node).text, norm(arm));
        if (!has_offset(tie))
            continue;
        const Turning turning = mount_turning(&ties->mounts, &tie->ends[1]);
        tie->frame_offset = apply(turning_frame(&turning), arm);
    }
    team_agree(model->team, model->scope);
}

void ties_add_reaction(const Ties *ties, const Vec3 *u, Wrench *reaction) {
    if (!ties->is_held)
        return;
    mounts_fetch(&ties->mounts, &(Point){u});
    for (Index t = 0; t < ties->items.count; t++) {
        const Tie *tie = &ties->items.items[t];
        wrench_add(reaction, add(ties->model->rest[tie->node], u[tie->node]),
                   scale(-1, pull_of(ties, t, gap_of(ties, tie).way)));
    }
}

void ties_hold(Ties *ties, bool is_held) {
    ties->is_held = is_held;
}

static void keep_pulls(Ties *ties, Roll roll) {
    const Model *model = ties->model;
    const Index count = ties->items.count;
    ties->pulls = NEW(model->scope, Pull, count);
    GlobalId *ids = NEW(model->scope, GlobalId, count);
    for (Index t = 0; t < count; t++) {
        ties->pulls[t].boost = 1;
        ids[t] = roll_place(roll, model, ties->items.items[t].node);
    }
    ties->settled = COPY(model->scope, ties->pulls, count);
    const Slab slab = slab_create(model->scope, model->team, roll.count, ids, count);
    keep_rows(model->registry,
              scope_format(model->scope, "constraints/%s/pulls", ties->given->name),
              COPY(model->scope, &slab, 1),
              (RowShape){NUMBER_DOUBLE, {sizeof(Pull) / sizeof(double)}}, ties->settled);
}

Ties *ties_create(Model *model, const SceneConstraint *given, Roll roll, const Anchor *anchors) {
    Body *body = &model->bodies[given->body], *target = &model->bodies[given->target];
    Ties *ties = NEW(model->scope, Ties, 1);
    *ties = (Ties){model,
                   given,
                   {model},
                   .leeway = attachment_leeway(body) + attachment_leeway(target),
                   .pushes = NEW(model->scope, double, model->scene->body_count)};
    for (Index k = 0; k < roll.count; k++) {
        const Index node = roll.items[k].node;
        body->grain = fmax(body->grain, norm(anchors[k].offset));
        target->grain = fmax(target->grain, norm(anchors[k].offset));
        if (node < 0)
            continue;
        Tie *tie = APPEND(model->scope, ties->items);
        *tie = (Tie){node, {mount_on_vertex(model, node), anchors[k].mount}, anchors[k].offset};
        for (int side = 0; side < 2; side++)
            mounts_add(&ties->mounts, &tie->ends[side]);
    }
    mounts_open(&ties->mounts);
    keep_pulls(ties, roll);
    set_stepping(ties, false);
    model_add_elastic_term(model, &ties_term, ties, body);
    return ties;
}
