#include "model/rod/grips.h"

#include "model/clock.h"
#include "model/motion.h"
#include "model/rod/strands.h"
#include "physics/rod/flexure.h"

#include <string.h>

// Of the flexure (physics/rod/flexure.h).
typedef struct {
    double angle, twist;
} Noted;

typedef struct {
    SegmentEnd at;
    Mount segment, carrier; // the second has no nodes unless it is on a body
    // The clamp's frame at the start; on a body, in the carrier's frame.
    Vec3 tangent, director;
    double bending[2], twisting;
} Grip;

struct Grips {
    const Model *model;
    const SceneConstraint *given;
    Mounts mounts;
    LIST(Grip) items;
    Noted *noted, *settled;
    bool is_held;
    // The constraint's motion and twist at the time last set, and their rates.
    Pose pose;
    Vec3 spin;
    double twist, twist_rate;
    double *pushes; // for the verdict
};

typedef struct {
    Turning turnings[2]; // the carrier's and the segment's
    Flexure flexure;
} Gripping;

// What a motion turns about the tangent goes into the angle, so that a step may take any number of
// turns.
static Flank carried_flank(const Grips *grips, const Grip *grip, Turning *carrier) {
    if (grip->carrier.count > 0) {
        *carrier = mount_turning(&grips->mounts, &grip->carrier);
        const Mat3 frame = turning_frame(carrier);
        return (Flank){to_lanes(apply_transposed(frame, grip->tangent)),
                       to_lanes(apply_transposed(frame, grip->director)), wide(grips->twist)};
    }
    const double spin = dot(grips->pose.winding, grip->tangent);
    const Vec3 director = turned_about(grip->tangent, -spin, grip->director);
    *carrier =
        fixed_turning(to_lanes(pose_direction(&grips->pose, grip->tangent)),
                      to_lanes(pose_direction(&grips->pose, director)), wide(spin + grips->twist));
    return flank_of(carrier);
}

static void measure(const Grips *grips, Index g, Gripping *gripping) {
    const Grip *grip = &grips->items.items[g];
    const FlexureLaw law = {.bending = {wide(grip->bending[0]), wide(grip->bending[1])},
                            .twisting = wide(grip->twisting),
                            .angle = wide(grips->noted[g].angle),
                            .twist = wide(grips->noted[g].twist)};
    gripping->turnings[1] = mount_turning(&grips->mounts, &grip->segment);
    flexure_measure(carried_flank(grips, grip, &gripping->turnings[0]),
                    flank_of(&gripping->turnings[1]), &law, &gripping->flexure);
}

static double damping_of(const Grips *grips) {
    return grips->model->scene->bodies[grips->given->body].stiffness_damping;
}

static WideVec drag_of(const Grips *grips, const Grip *grip, const Gripping *gripping) {
    const Turning *turnings = gripping->turnings;
    const WideVec carried = grip->carrier.count > 0
                                ? mount_spin(&grips->mounts, &grip->carrier, &turnings[0])
                                : to_lanes(grips->spin);
    const WideVec clamp =
        wide_add_scaled(carried, wide(grips->twist_rate), gripping->flexure.triads[0].tangent);
    return flexure_drag(&gripping->flexure, wide(damping_of(grips)),
                        wide_sub(mount_spin(&grips->mounts, &grip->segment, &turnings[1]), clamp));
}

static double add_moments(const Grips *grips, const Point *point, Vec3 *gradient) {
    if (!grips->is_held)
        return 0;
    mounts_fetch(&grips->mounts, point);
    double energy = 0;
    for (Index g = 0; g < grips->items.count; g++) {
        const Grip *grip = &grips->items.items[g];
        Gripping gripping;
        WideVec moment;
        measure(grips, g, &gripping);
        if (point->v)
            moment = drag_of(grips, grip, &gripping);
        else
            energy += flexure_moment(&gripping.flexure, &moment)[0];
        mount_add_moment(&grips->mounts, &grip->segment, &gripping.turnings[1], moment);
        if (grip->carrier.count > 0)
            mount_add_moment(&grips->mounts, &grip->carrier, &gripping.turnings[0],
                             wide_scale(wide(-1), moment));
    }
    mounts_return(&grips->mounts, gradient);
    return energy;
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    return add_moments(self, &(Point){point->u}, gradient);
}

static double add_drag(void *self, const Point *point, Vec3 *gradient) {
    return add_moments(self, point, gradient);
}

// That of the damping too.
static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    const Grips *grips = self;
    if (!grips->is_held)
        return;
    mounts_fetch(&grips->mounts, &(Point){point->u});
    matrix_offer_links(matrix, NULL, 0);
    const double viscous = point->v ? damping_of(grips) * point->velocity_rate : 0;
    for (Index g = 0; g < grips->items.count; g++) {
        const Grip *grip = &grips->items.items[g];
        Gripping gripping;
        Blocks exact, convex;
        measure(grips, g, &gripping);
        flexure_hessian(&gripping.flexure, gripping.turnings, wide(1 - convexity), false, &exact);
        flexure_hessian(&gripping.flexure, gripping.turnings, wide(convexity + viscous), true,
                        &convex);
        for (int m = 0; m < 4; m++)
            for (int n = m; n < 4; n++)
                exact.at[m][n] = mat_add_scaled(exact.at[m][n], wide(1), convex.at[m][n]);
        mounts_link(matrix, grip->carrier.count > 0 ? &grip->carrier : NULL, &grip->segment,
                    &exact);
    }
}

Vec3 grips_couple(const Grips *grips, const Vec3 *u, const Vec3 *v) {
    Vec3 couple = vec3(0, 0, 0);
    if (!grips->is_held)
        return couple;
    mounts_fetch(&grips->mounts, &(Point){u, v});
    for (Index g = 0; g < grips->items.count; g++) {
        Gripping gripping;
        WideVec moment;
        measure(grips, g, &gripping);
        flexure_moment(&gripping.flexure, &moment);
        if (v)
            moment = wide_add(moment, drag_of(grips, &grips->items.items[g], &gripping));
        couple = sub(couple, first_lane(moment));
    }
    return couple;
}

void grips_add_twists(const Grips *grips, const Vec3 *u, Vec3 *gripped) {
    if (!grips->is_held || !grips->given->clamps)
        return;
    mounts_fetch(&grips->mounts, &(Point){u});
    for (Index g = 0; g < grips->items.count; g++) {
        const Grip *grip = &grips->items.items[g];
        Gripping gripping;
        measure(grips, g, &gripping);
        Vec3 *sums = &grips->mounts.gradient[grip->segment.points[2]];
        sums->at[grip->at.end]++;
        sums->at[GRIPPED_TWIST] += (grip->at.end ? -2 : 2) *
                                   gripping.flexure.strains[TWIST_STRAIN][0] /
                                   norm(grip->segment.sides[0]);
    }
    mounts_return(&grips->mounts, gripped);
}

static double twist_at(const Grips *grips, double time) {
    return grips->given->twist ? expression_value(grips->given->twist, vec3(0, 0, 0), time) : 0;
}

static void set_time(void *self, double time) {
    Grips *grips = self;
    const SceneConstraint *given = grips->given;
    const double instant = instant_at(grips->model->scene, time);
    const double other = time > instant ? time - instant : time + instant;
    grips->pose = motion_pose(&given->motion, time);
    grips->twist = twist_at(grips, time);
    const Turn turn = turn_between(motion_pose(&given->motion, other), grips->pose);
    grips->spin = scale(turn.radians / (time - other), turn.axis);
    grips->twist_rate = (grips->twist - twist_at(grips, other)) / (time - other);
    if (grips->is_held && !isfinite(grips->twist + grips->twist_rate))
        complain(grips->model->scope, 0, given->place,
                 "the twist of constraint '%s' is not a finite number at t = %g", given->name,
                 time);
}

// Gives this rank's sum of the squares of the forces that the moments amount to over their strands.
static double note_twists(const Grips *grips, const Vec3 *u) {
    const Body *body = &grips->model->bodies[grips->given->body];
    double pushes = 0;
    mounts_fetch(&grips->mounts, &(Point){u});
    for (Index g = 0; g < grips->items.count; g++) {
        Gripping gripping;
        WideVec moment;
        measure(grips, g, &gripping);
        flexure_moment(&gripping.flexure, &moment);
        grips->noted[g] = (Noted){gripping.flexure.angle[0], gripping.flexure.reference_twist[0]};
        const double length = strand_of(body, grips->items.items[g].at.cell)->length;
        pushes += wide_dot(moment, moment)[0] / (length * length);
    }
    return pushes;
}

static Verdict revise(void *self, const Vec3 *u, double share) {
    (void)share;
    const Grips *grips = self;
    if (!grips->is_held || grips->model->is_explicit)
        return (Verdict){.share = 1};
    grips->pushes[grips->given->body] = team_total(grips->model->team, note_twists(grips, u));
    return (Verdict){.share = 1, .pushes = grips->pushes};
}

static void commit(void *self, const Vec3 *u) {
    const Grips *grips = self;
    if (grips->is_held && grips->model->is_explicit)
        note_twists(grips, u);
}

static void settle(void *self) {
    const Grips *grips = self;
    memcpy(grips->settled, grips->noted, (size_t)grips->items.count * sizeof(Noted));
}

static void rewind_to_settled(void *self) {
    const Grips *grips = self;
    memcpy(grips->noted, grips->settled, (size_t)grips->items.count * sizeof(Noted));
}

static const Stepping stepping = {
    .revise = revise, .commit = commit, .settle = settle, .rewind = rewind_to_settled};
static const TermType grips_term = {add_gradient, add_hessian, .set_time = set_time,
                                    .stepping = &stepping};
static const TermType drag_term = {.gradient = add_drag};

void grips_start(Grips *grips, const Vec3 *u) {
    const Body *body = &grips->model->bodies[grips->given->body];
    mounts_fetch(&grips->mounts, &(Point){u});
    for (Index g = 0; g < grips->items.count; g++) {
        Grip *grip = &grips->items.items[g];
        const Reference *reference = &grips->mounts.references[grip->segment.points[2]];
        Mat3 frame = diagonal(1);
        if (grip->carrier.count > 0) {
            const Turning carrier = mount_turning(&grips->mounts, &grip->carrier);
            frame = turning_frame(&carrier);
        }
        grip->tangent = apply(frame, reference->tangent);
        grip->director = apply(frame, reference->director);
        grips->noted[g].twist = (grip->at.end ? -0.5 : 0.5) * norm(grip->segment.sides[0]) *
                                strand_of(body, grip->at.cell)->twist_rate;
    }
    settle(grips);
}

void grips_hold(Grips *grips, bool is_held) {
    grips->is_held = is_held;
}

// A plane of symmetry holds the tangent of a strand that ends square on it, but not its twist.
static bool is_gripped(const Body *body, const SceneConstraint *given, SegmentEnd at) {
    const Index beyond = (at.end ? body->strands->after : body->strands->before)[at.cell];
    return given->clamps || (beyond == NO_SEGMENT && fabs(dot(segment_tangent(body, at.cell, NULL),
                                                              given->directions[0])) > M_SQRT1_2);
}

static Grip make_grip(const Model *model, const SceneConstraint *given, SegmentEnd at) {
    const Body *body = &model->bodies[given->body];
    const Section section = segment_section(body, at.cell);
    const double length = norm(segment_side(body, at.cell));
    return (Grip){at,
                  mount_on_cell(model, body, at.cell, piece_cell(&body->piece, at.cell),
                                (double[]){0.5, 0.5}),
                  .bending = {section.bending[0] / length, section.bending[1] / length},
                  .twisting = given->clamps ? 2 * section.twisting / length : 0};
}

// A checkpoint has two rows for each selected vertex, of which an end uses one.
Grips *grips_create(Model *model, const SceneConstraint *given, const Patch *selected, Roll roll,
                    const Anchor *anchors) {
    Scope *scope = model->scope;
    const Body *body = &model->bodies[given->body];
    Grips *grips = NEW(scope, Grips, 1);
    *grips = (Grips){model, given, {model}, .pushes = NEW(scope, double, model->scene->body_count)};
    const SegmentEnds ends = segment_ends_at(scope, model, body, selected->nodes, selected->count);
    GlobalId *ids = NEW(scope, GlobalId, ends.count);
    for (const SegmentEnd *at = ends.items; at < ends.items + ends.count; at++) {
        if (!is_gripped(body, given, *at))
            continue;
        const Index place =
            roll_place(roll, model, body->node[piece_cell(&body->piece, at->cell)[at->end]]);
        ids[grips->items.count] = 2 * (GlobalId)place + at->end;
        Grip *grip = APPEND(scope, grips->items);
        *grip = make_grip(model, given, *at);
        if (anchors)
            grip->carrier = anchors[place].mount;
        mounts_add(&grips->mounts, &grip->segment);
        mounts_add(&grips->mounts, &grip->carrier);
    }
    mounts_open(&grips->mounts);
    grips->noted = NEW(scope, Noted, grips->items.count);
    grips->settled = NEW(scope, Noted, grips->items.count);
    const Slab slab =
        slab_create(scope, model->team, 2 * (GlobalId)roll.count, ids, grips->items.count);
    keep_rows(model->registry, scope_format(scope, "constraints/%s/twists", given->name),
              COPY(scope, &slab, 1), (RowShape){NUMBER_DOUBLE, {2}}, grips->settled);
    model_add_elastic_term(model, &grips_term, grips, body);
    if (damping_of(grips) > 0)
        model_add_term(model, &drag_term, grips, ROLE_DAMPING);
    return grips;
}
