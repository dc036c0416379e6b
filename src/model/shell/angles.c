#include "model/shell/angles.h"

#include "model/constraints/constraints.h"
#include "physics/shell/morley.h"

Mat3 angle_axes(const Model *model, const Vec3 *u, Index node) {
    Mat3 axes = diagonal(0);
    for (int place = 0; place < PACK_SIZE && !is_reduced(model_body(model, node)); place++) {
        const AngleEdge edge = angle_edge(model, node, place);
        if (!edge.exists)
            continue;
        const Vec3 rest = sub(model->rest[edge.to], model->rest[edge.from]);
        axes.row[place] = scale(norm(rest), normalized(add(rest, sub(u[edge.to], u[edge.from]))));
    }
    return axes;
}

// A side of a triangle, as the edge that it is.
typedef struct {
    Index low, high, wing; // vertices
    double sense;          // 1 if the side runs from the lower
    Index node;
    int place;
    Vec3 rest;
} Side;

static Side side_of(const Body *body, const Index *corners, int side) {
    const Index a = corners[side_start(side)], b = corners[side_end(side)];
    const Index low = a < b ? a : b, high = a + b - low;
    const PackPlace found = pack_place(&body->packs, a, b);
    return (Side){low,
                  high,
                  corners[side],
                  a < b ? 1 : -1,
                  body->pack_node[found.pack],
                  found.place,
                  sub(body->piece.mesh.points[high], body->piece.mesh.points[low])};
}

void pick_angles(const Body *body, const Index *corners, Index *nodes, RestShape *shape) {
    for (int k = 0; k < 3; k++) {
        const Side side = side_of(body, corners, k);
        nodes[3 + k] = side.node;
        shape->pick[3 + k] = scale(side.sense / norm(side.rest), unit_axis(side.place));
    }
}

// Each side sees half of a triangle's turning, and so takes two thirds of its rotary inertia. A
// node has one mass, the mean for its edges.
void weigh_angles(Model *model, const Body *body) {
    const Piece *piece = &body->piece;
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int k = 0; k < 3 && piece_cell_touches(piece, cell, model->team->rank); k++) {
            const Side side = side_of(body, piece_cell(piece, cell), k);
            const Index *ends = body->packs.items[model->pack_of[side.node]].ends;
            const double inertia =
                2.0 / 3 * body_bulk(body, cell).rotary * body_cell_size(body, cell);
            model->mass[side.node] +=
                inertia / dot(side.rest, side.rest) / (1 + (ends[1] != SPARE) + (ends[2] != SPARE));
            model->spacing[side.node] = model->spacing[model->anchor[side.node]];
        }
}

// The angle of `across` about `edge`, from a direction that depends on the edge alone.
static double bearing(Vec3 edge, Vec3 across) {
    const Vec3 t = normalized(edge), first = cross(t, unit_axis(fabs(t.x) > 0.6));
    return atan2(dot(across, cross(t, first)), dot(across, first));
}

// The surface at the middle of a side, as a field moves it: the change along the side, and that
// towards the wing by a difference.
typedef struct {
    Vec3 along, across;
} Slopes;

static Slopes slopes_at(const Body *body, const Side *side, const VectorExpression *field) {
    const double step = 1e-5;
    const Vec3 *points = body->piece.mesh.points;
    const Vec3 middle = add_scaled(points[side->low], 0.5, side->rest);
    const Vec3 inward = sub(points[side->wing], middle);
    return (Slopes){
        sub(vector_value(field, points[side->high], 0), vector_value(field, points[side->low], 0)),
        scale(1 / step, sub(vector_value(field, add_scaled(middle, step, inward), 0),
                            vector_value(field, middle, 0)))};
}

// How far about its edge the side's normal has turned, in bearing()'s terms, and how fast.
typedef struct {
    double turn, rate;
} SideTurn;

// Of the plane through two vectors about the first, given their rates.
static double spin_about(Slopes sides, Slopes rates) {
    const Vec3 normal = cross(sides.along, sides.across);
    const double length = norm(sides.along);
    const Vec3 swing =
        add_scaled(rates.across, -dot(sides.across, normalized(sides.along)) / length, rates.along);
    return dot(swing, normal) * length / dot(normal, normal);
}

static SideTurn initial_turning(const Body *body, const Side *side, Vec3 edge) {
    const SceneInitial *initial = &body->scene->initial;
    const Vec3 *points = body->piece.mesh.points;
    const Slopes moved = slopes_at(body, side, &initial->displacement);
    const Slopes moving = slopes_at(body, side, &initial->velocity);
    const Vec3 inward = sub(points[side->wing], add_scaled(points[side->low], 0.5, side->rest));
    const Vec3 along = add(side->rest, moved.along), across = add(inward, moved.across);
    return (SideTurn){bearing(edge, cross(cross(along, across), along)) -
                          bearing(side->rest, inward),
                      spin_about((Slopes){along, across}, moving) +
                          dot(initial->angular_velocity, normalized(along))};
}

static Vec3 moved_between(const Body *body, const Vec3 *u, Index from, Index to) {
    return sub(u[body->node[to]], u[body->node[from]]);
}

static Slopes slopes_between(const Body *body, const Side *side, const Vec3 *field) {
    return (Slopes){moved_between(body, field, side->low, side->high),
                    moved_between(body, field, side->low, side->wing)};
}

// The side, and the way from its start to the wing. `u` may be NULL at rest.
static Slopes sides_at(const Body *body, const Side *side, const Vec3 *u) {
    const Vec3 *points = body->piece.mesh.points;
    const Slopes moved = u ? slopes_between(body, side, u) : (Slopes){0};
    return (Slopes){add(side->rest, moved.along),
                    add(sub(points[side->wing], points[side->low]), moved.across)};
}

static double side_turn(const Body *body, const Side *side, const Vec3 *from, const Vec3 *to) {
    const Slopes before = sides_at(body, side, from), after = sides_at(body, side, to);
    return bearing(after.along, after.across) - bearing(before.along, before.across);
}

// The angles stay as they are, so the triangle remembers how far it has turned from the normals.
static void remember_jump(const Body *body, Index cell, const Vec3 *from, const Vec3 *to,
                          const Vec3 *turns) {
    const Index *corners = piece_cell(&body->piece, cell);
    MorleyMemory *memory = body_memory(body, cell);
    for (int n = 1; n < 3; n++)
        memory->moved[n - 1] = moved_between(body, to, corners[0], corners[n]);
    for (int k = 0; k < 3; k++) {
        const Side side = side_of(body, corners, k);
        const double turn = side_turn(body, &side, from, to) - turns[side.node].at[side.place];
        memory->turns[k] += side.sense * remainder(turn, 2 * M_PI);
    }
}

// Of the triangles at an edge, the first has the last word.
void start_angles(const Model *model, const Body *body, State *state) {
    const Piece *piece = &body->piece;
    const SceneInitial *initial = &body->scene->initial;
    Scope *scratch = scope_open(model->scope);
    Vec3 *turns = model_field(scratch, model);
    for (Index cell = piece_cell_count(piece) - 1; cell >= 0; cell--)
        for (int k = 0; k < 3 && piece_cell_touches(piece, cell, model->team->rank); k++) {
            const Side side = side_of(body, piece_cell(piece, cell), k);
            const SideTurn turning = initial_turning(
                body, &side, add(side.rest, moved_between(body, state->u, side.low, side.high)));
            turns[side.node].at[side.place] = turning.turn;
            state->v[side.node].at[side.place] = norm(side.rest) * turning.rate;
            if (side.node < model->layout->owned && !isfinite(turning.turn + turning.rate))
                complain(model->scope, model_node_id(model, side.node), initial->place,
                         "the start has no finite slope beside %s; see that `initial` is finite "
                         "between the vertices too, and flattens no triangle",
                         model_spot(model, side.node).text);
        }
    layout_share(model->layout, turns);
    const bool deforms =
        initial->jitter > 0 || vector_variables(&initial->displacement) & USES_POSITION;
    for (Index cell = 0; deforms && cell < piece_cell_count(piece); cell++)
        if (piece_cell_touches(piece, cell, model->team->rank))
            remember_jump(body, cell, NULL, state->u, turns);
    scope_close(scratch);
}

// A normal that is held stays. The mean is that of directions, so half a turn is like any other.
void move_angles(const Model *model, const Body *body, const Vec3 *from, const Vec3 *to) {
    const Piece *piece = &body->piece;
    Scope *scratch = scope_open(model->scope);
    Vec3 *turns = model_field(scratch, model), *cosines = model_field(scratch, model);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int k = 0; k < 3 && piece_cell_touches(piece, cell, model->team->rank); k++) {
            const Side side = side_of(body, piece_cell(piece, cell), k);
            const double turn = side_turn(body, &side, from, to);
            turns[side.node].at[side.place] += sin(turn);
            cosines[side.node].at[side.place] += cos(turn);
            if (side.node < model->layout->owned && !isfinite(turn))
                complain(model->scope, model_node_id(model, side.node), (Place){0},
                         "the new displacement leaves an edge no length in %s",
                         model_spot(model, side.node).text);
        }
    team_agree(model->team, model->scope);
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        for (int place = 0; place < PACK_SIZE; place++)
            turns[node].at[place] = atan2(turns[node].at[place], cosines[node].at[place]);
    constraints_keep_free(model->constraints, turns);
    layout_share(model->layout, turns);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        if (piece_cell_touches(piece, cell, model->team->rank))
            remember_jump(body, cell, from, to, turns);
    scope_close(scratch);
}

void follow_with_angles(const Model *model, const Body *body, const Vec3 *u, Vec3 *rates) {
    const Piece *piece = &body->piece;
    Scope *scratch = scope_open(model->scope);
    Vec3 *sums = model_field(scratch, model), *counts = model_field(scratch, model);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int k = 0; k < 3 && piece_cell_touches(piece, cell, model->team->rank); k++) {
            const Side side = side_of(body, piece_cell(piece, cell), k);
            sums[side.node].at[side.place] +=
                norm(side.rest) *
                spin_about(sides_at(body, &side, u), slopes_between(body, &side, rates));
            counts[side.node].at[side.place]++;
        }
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        for (int place = 0; place < PACK_SIZE; place++)
            rates[node].at[place] = sums[node].at[place] / fmax(counts[node].at[place], 1);
    scope_close(scratch);
}
