#include "model/shell/clamps.h"

#include "model/shell/angles.h"

// An edge that is in a plane of symmetry may leave it by the rounding of a file's coordinates.
static const double MOST_TILT = 1e-2;

typedef struct {
    Model *model;
    const SceneConstraint *given;
    const Body *body;
    const int *is_selected; // for each node
} Search;

static bool is_held(const Search *search, Index from, Index to) {
    const Vec3 way = normalized(sub(search->model->rest[to], search->model->rest[from]));
    return search->is_selected[from] && search->is_selected[to] &&
           (search->given->clamps || fabs(dot(way, search->given->directions[0])) < MOST_TILT);
}

typedef LIST(HeldSide) HeldSides;

static HeldSides held_sides(Scope *scope, const Search *search) {
    const Body *body = search->body;
    HeldSides sides = {0};
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index *corners = piece_cell(&body->piece, cell);
        for (int k = 0; k < 3; k++)
            if (is_held(search, body->node[corners[side_start(k)]],
                        body->node[corners[side_end(k)]]))
                *APPEND(scope, sides) = (HeldSide){cell, k};
    }
    return sides;
}

static void warn_of_idle_symmetry(Scope *scratch, const Search *search) {
    const Model *model = search->model;
    if (!team_any(model->team, held_sides(scratch, search).count > 0))
        warn(model->scope,
             "%s: constraint '%s' selects no edge of body '%s' that lies in its plane of symmetry, "
             "and so holds no slope; see that `symmetry` is the plane's normal",
             place_text(scratch, search->given->where.place), search->given->name,
             search->body->scene->name);
}

// Both give how many they found on this rank.
static Index find_slopes(const Search *search, Clamp *clamp) {
    for (Index node = search->body->end_node; node < search->body->end_of_packs; node++)
        for (int place = 0; place < PACK_SIZE; place++) {
            const AngleEdge edge = angle_edge(search->model, node, place);
            if (edge.exists && is_held(search, edge.from, edge.to))
                *APPEND(search->model->scope, clamp->slopes) = (Slope){node, place};
        }
    return clamp->slopes.count;
}

static Index find_hinges(Scope *scratch, const Search *search, Clamp *clamp) {
    const HeldSides sides = held_sides(scratch, search);
    clamp->hinges = held_hinges_create(search->model, search->given, sides.items, sides.count);
    return sides.count;
}

Clamp clamp_create(Model *model, const SceneConstraint *given, const Patch *selected) {
    const Body *body = &model->bodies[given->body];
    Clamp clamp = {.turned.axis = given->motion.axis};
    if (body->scene->type != BODY_SHELL || (!given->clamps && !given->is_symmetry))
        return clamp;
    Scope *scratch = scope_open(model->scope);
    const Search search = {model, given, body, mark_selected(scratch, model, selected)};
    const Index found = body_energy(body, ON_HINGES) ? find_hinges(scratch, &search, &clamp)
                                                     : find_slopes(&search, &clamp);
    if (given->is_symmetry)
        warn_of_idle_symmetry(scratch, &search);
    scope_close(scratch);
    if (team_total(model->team, found) == 0 && given->clamps)
        fail_input(
            model->scope, given->where.place,
            "constraint '%s' selects no whole edge of body '%s', and so has no slope to clamp; "
            "widen the selection, or leave out `clamp`",
            given->name, body->scene->name);
    return clamp;
}

// A turn by θ about an axis at the cosine c to an edge is the shortest swing of the edge, and a
// twist about it by 2 atan(c tan(θ/2)). No step could follow half a turn or more.
static double twist_of(double radians, double cosine) {
    return fabs(radians) < M_PI ? 2 * atan(cosine * tan(radians / 2)) : cosine * radians;
}

Vec3 clamp_target(const Model *model, const SceneConstraint *given, const Clamp *clamp, Index node,
                  Vec3 from, double time) {
    if (!motion_turns(&given->motion))
        return vec3(0, 0, 0);
    // Since the last, and as the clamp itself sees it.
    const Turn turn =
        turn_then(pose_turn(motion_pose(&given->motion, time)), turn_back(clamp->turned));
    const VectorExpression *start = &model_body(model, node)->scene->initial.displacement;
    for (int place = 0; place < PACK_SIZE; place++) {
        const AngleEdge edge = angle_edge(model, node, place);
        if (!edge.exists)
            continue;
        const Vec3 a = model->rest[edge.from], b = model->rest[edge.to];
        const Vec3 way = add(sub(b, a), sub(vector_value(start, b, 0), vector_value(start, a, 0)));
        from.at[place] += norm(sub(b, a)) * twist_of(turn.radians, dot(turn.axis, normalized(way)));
    }
    return from;
}
