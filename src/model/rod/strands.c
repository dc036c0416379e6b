#include "model/rod/strands.h"

#include <string.h>

// Sums along strands are taken in whole numbers, so that no partition changes a bit. For angles,
// 2⁶⁴ is a whole turn.
static const double RADIANS_PER_UNIT = 0x1p-63 * M_PI;

static bool is_owned(const Model *model, const Body *body, Index cell) {
    return body->pack_node[cell] < model->layout->owned;
}

// Of an owned segment.
static bool is_first(const Body *body, Index cell) {
    return body->strands->before[cell] == NO_SEGMENT || body->strands->before[cell] > cell;
}

static void link_neighbours(Scope *scope, const Piece *piece, Strands *strands) {
    const Index count = piece_cell_count(piece);
    strands->before = memset(NEW(scope, Index, count), NO_SEGMENT, (size_t)count * sizeof(Index));
    strands->after = NEW(scope, Index, count);
    Scope *scratch = scope_open(scope);
    Index *listed_up_to = NEW(scratch, Index, piece->mesh.vertex_count);
    for (Index cell = 0; cell < count; cell++)
        listed_up_to[piece_cell(piece, cell)[0]] = cell + 1;
    for (Index cell = 0; cell < count; cell++) {
        const Index next = strands->after[cell] = listed_up_to[piece_cell(piece, cell)[1]] - 1;
        if (next != NO_SEGMENT)
            strands->before[next] = cell;
    }
    scope_close(scratch);
}

// Replaces the owned segments' numbers, at their nodes, by the sum of those before them in their
// strands, and gives the ghosts theirs. Gives each strand's total.
static const uint64_t *sum_along(Scope *scope, const Model *model, const Body *body,
                                 uint64_t *numbers) {
    const Index count = body->piece.component_total;
    uint64_t *totals = NEW(scope, uint64_t, 2 * count), *bases = totals + count;
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        totals[model_component(model, node)] += numbers[node];
    slab_sum_lower(&model->pack_slabs[body - model->bodies], numbers + body->end_node);
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        if (is_first(body, model->pack_of[node]))
            bases[model_component(model, node)] = numbers[node];
    MPI_Allreduce(MPI_IN_PLACE, totals, 2 * count, MPI_UINT64_T, MPI_SUM, model->team->comm);
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        numbers[node] -= bases[model_component(model, node)];
    halo_share(&model->layout->halo, sizeof *numbers, numbers);
    return totals;
}

static void measure_lengths(Scope *scratch, const Model *model, const Body *body) {
    Strands *strands = body->strands;
    const double unit = ldexp(1, ilogb(body->size) - 60);
    uint64_t *lengths = NEW(scratch, uint64_t, model->layout->count);
    double *is_closed = NEW(scratch, double, body->piece.component_total);
    for (Index node = body->end_node; node < body->end_of_packs; node++) {
        const Index cell = model->pack_of[node];
        lengths[node] = (uint64_t)llround(norm(segment_side(body, cell)) / unit);
        is_closed[model_component(model, node)] += strands->before[cell] > cell;
    }
    team_sum(model->team, is_closed, body->piece.component_total);
    const uint64_t *totals = sum_along(scratch, model, body, lengths);
    for (Index s = 0; s < body->piece.component_total; s++)
        strands->items[s] = (Strand){unit * (double)totals[s], is_closed[s] > 0};
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        strands->along[cell] = unit * (double)lengths[body->pack_node[cell]];
}

static Vec3 any_normal(Vec3 tangent) {
    return normalized(cross(tangent, unit_axis(fabs(tangent.x) > 0.6)));
}

static uint64_t whole_angle(double radians) {
    return (uint64_t)llround(radians / (4 * RADIANS_PER_UNIT)) << 2;
}

static double radians_of(uint64_t whole) {
    return RADIANS_PER_UNIT * (double)(int64_t)whole;
}

// From a segment's any_normal() to that of the segment before it, carried over.
static double jump_at(const Body *body, Index cell, const Vec3 *u) {
    const Vec3 t = segment_tangent(body, cell, u);
    const Vec3 before = segment_tangent(body, body->strands->before[cell], u);
    return angle_about(t, any_normal(t), carried_to(any_normal(before), before, t));
}

// Bishop's frames. Carries the director of each strand's first segment along it without twist, and
// gives each strand's holonomy.
static const double *carry_along(Scope *scope, const Model *model, const Body *body, const Vec3 *u,
                                 Vec3 *directors) {
    uint64_t *jumps = NEW(scope, uint64_t, model->layout->count);
    for (Index node = body->end_node; node < body->end_of_packs; node++) {
        const Index cell = model->pack_of[node];
        const Vec3 t = segment_tangent(body, cell, u);
        jumps[node] =
            whole_angle(is_first(body, cell) ? angle_about(t, any_normal(t), directors[cell])
                                             : jump_at(body, cell, u));
    }
    halo_share(&model->layout->halo, sizeof *jumps, jumps);
    uint64_t *sums = COPY(scope, jumps, model->layout->count);
    const uint64_t *totals = sum_along(scope, model, body, sums);
    double *holonomies = NEW(scope, double, body->piece.component_total);
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index node = body->pack_node[cell], strand = model_component(model, node);
        const Vec3 t = segment_tangent(body, cell, u);
        directors[cell] = turned_about(t, radians_of(sums[node] + jumps[node]), any_normal(t));
        if (is_owned(model, body, cell) && body->strands->before[cell] > cell)
            holonomies[strand] =
                radians_of(totals[strand] - jumps[node] + whole_angle(jump_at(body, cell, u)));
    }
    team_sum(model->team, holonomies, body->piece.component_total);
    return holonomies;
}

static Vec3 first_director(const Model *model, const Body *body, Index cell) {
    const Vec3 up = rod_habit(body_material(body, body->region[cell])->parameters).up;
    const Vec3 t = segment_tangent(body, cell, NULL);
    const Vec3 width = cross(norm(up) > 0 ? normalized(up) : unit_axis(2), t);
    if (norm(width) > 1e-3)
        return normalized(width);
    if (norm(up) > 0)
        complain(model->scope, body->piece.cell_id[cell], body->scene->place,
                 "the `up` of body '%s' lies along the %s; give a direction across it",
                 body->scene->name, describe_cell(model->scope, &body->piece.mesh, cell));
    return any_normal(t);
}

// At the middle of a segment, of a total that is spread evenly along its strand.
static double share_at(const Body *body, Index cell) {
    return (body->strands->along[cell] + norm(segment_side(body, cell)) / 2) /
           strand_of(body, cell)->length;
}

// So that a closed strand's frames meet, it is twisted back by its holonomy.
static double rest_turn(const Body *body, Index cell) {
    return (rod_habit(first_material(body->scene)->parameters).rest_twist -
            strand_of(body, cell)->holonomy) *
           share_at(body, cell);
}

static void lay_rest_frames(Scope *scratch, const Model *model, const Body *body) {
    Strands *strands = body->strands;
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        if (is_first(body, model->pack_of[node]))
            strands->directors[model->pack_of[node]] =
                first_director(model, body, model->pack_of[node]);
    team_agree(model->team, model->scope);
    const double *holonomies = carry_along(scratch, model, body, NULL, strands->directors);
    for (Index s = 0; s < body->piece.component_total; s++)
        strands->items[s].holonomy = holonomies[s];
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        strands->directors[cell] = turned_about(segment_tangent(body, cell, NULL),
                                                rest_turn(body, cell), strands->directors[cell]);
}

void strands_create(Model *model, Body *body) {
    Scope *scope = model->scope;
    const Index count = piece_cell_count(&body->piece);
    Strands *strands = body->strands = NEW(scope, Strands, 1);
    *strands = (Strands){NEW(scope, Strand, body->piece.component_total),
                         .along = NEW(scope, double, count), .directors = NEW(scope, Vec3, count)};
    link_neighbours(scope, &body->piece, strands);
    Scope *scratch = scope_open(scope);
    measure_lengths(scratch, model, body);
    lay_rest_frames(scratch, model, body);
    scope_close(scratch);
    for (Index node = body->end_node; node < body->end_of_packs; node++) {
        model->spacing[node] = norm(segment_side(body, model->pack_of[node]));
        model->mass[node] = body_bulk(body, model->pack_of[node]).rotary / model->spacing[node];
    }
}

// Of a field at the middle of a segment, along a unit vector. Zero where it is not finite.
static Vec3 slope_of(const VectorExpression *field, const Body *body, Index cell, Vec3 direction) {
    const Vec3 middle = body_cell_center(body, cell);
    const double step = 1e-4 * norm(segment_side(body, cell));
    const Vec3 change = sub(vector_value(field, add_scaled(middle, step, direction), 0),
                            vector_value(field, add_scaled(middle, -step, direction), 0));
    return scale(is_finite(change) ? 0.5 / step : 0, is_finite(change) ? change : direction);
}

// The initial displacement takes both directors with it, as it would any matter beside the line.
static Vec3 displaced_director(const Body *body, Index cell, const Vec3 *u) {
    const VectorExpression *field = &body->scene->initial.displacement;
    const Vec3 rest = segment_tangent(body, cell, NULL), t = segment_tangent(body, cell, u);
    const Vec3 first = turned_about(rest, -rest_turn(body, cell), body->strands->directors[cell]);
    const Vec3 second = cross(rest, first);
    const Vec3 sum = add(add(first, slope_of(field, body, cell, first)),
                         cross(add(second, slope_of(field, body, cell, second)), t));
    const Vec3 across = add_scaled(sum, -dot(sum, t), t);
    return norm(across) > 1e-6 ? normalized(across) : any_normal(t);
}

static double initial_spin(const Body *body, Index cell, const Reference *reference) {
    const SceneInitial *initial = &body->scene->initial;
    const Vec3 first = reference->director, second = cross(reference->tangent, first);
    return dot(initial->angular_velocity, reference->tangent) +
           (dot(second, slope_of(&initial->velocity, body, cell, first)) -
            dot(first, slope_of(&initial->velocity, body, cell, second))) /
               2;
}

static void refuse_collapse(const Model *model, const Body *body, const Vec3 *u) {
    for (Index node = body->end_node; node < body->end_of_packs; node++) {
        const Index cell = model->pack_of[node], before = body->strands->before[cell];
        const Vec3 t = segment_tangent(body, cell, u);
        if (!is_finite(t) ||
            (before != NO_SEGMENT && dot(t, segment_tangent(body, before, u)) < -0.999))
            complain(model->scope, model_node_id(model, node), body->scene->initial.place,
                     "the start leaves a segment no length, or folds it straight back, in %s; "
                     "lessen `initial`",
                     model_spot(model, node).text);
    }
    team_agree(model->team, model->scope);
}

void strands_start(const Model *model, const Body *body, State *state) {
    refuse_collapse(model, body, state->u);
    Scope *scratch = scope_open(model->scope);
    Vec3 *directors = NEW(scratch, Vec3, piece_cell_count(&body->piece));
    for (Index node = body->end_node; node < body->end_of_packs; node++)
        if (is_first(body, model->pack_of[node]))
            directors[model->pack_of[node]] =
                displaced_director(body, model->pack_of[node], state->u);
    const double *holonomies = carry_along(scratch, model, body, state->u, directors);
    const double twist = rod_habit(first_material(body->scene)->parameters).twist;
    for (Index s = 0; s < body->piece.component_total; s++) {
        Strand *strand = &body->strands->items[s];
        strand->twist_rate =
            (twist - remainder(holonomies[s] - strand->holonomy, 2 * M_PI)) / strand->length;
    }
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Strand *strand = strand_of(body, cell);
        const Vec3 t = segment_tangent(body, cell, state->u);
        const double turn =
            rest_turn(body, cell) + strand->twist_rate * strand->length * share_at(body, cell);
        Reference *reference = &model->references[body->pack_node[cell]];
        *reference = (Reference){t, turned_about(t, turn, directors[cell])};
        const Index before = body->strands->before[cell];
        if (before != NO_SEGMENT)
            reference->twist = strand->twist_rate * joint_length(body, cell);
        state->v[body->pack_node[cell]].x =
            norm(segment_side(body, cell)) * initial_spin(body, cell, reference);
    }
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        if (body->strands->before[cell] == NO_SEGMENT)
            continue;
        const Reference *before = &model->references[body->pack_node[body->strands->before[cell]]];
        Reference *own = &model->references[body->pack_node[cell]];
        own->angle =
            angle_about(own->tangent, carried_to(before->director, before->tangent, own->tangent),
                        own->director);
    }
    scope_close(scratch);
}

static double segment_angle(const Body *body, Index cell, const Vec3 *u) {
    return u[body->pack_node[cell]].x / norm(segment_side(body, cell));
}

Mat3 segment_frame(const Model *model, const Body *body, Index cell, const Vec3 *u) {
    const Reference *reference = &model->references[body->pack_node[cell]];
    const Vec3 t = segment_tangent(body, cell, u);
    const Vec3 first = turned_about(t, segment_angle(body, cell, u),
                                    carried_to(reference->director, reference->tangent, t));
    return (Mat3){{first, cross(t, first), t}};
}

// The mean of the joints at its two ends, or of the clamps that take their place.
double segment_twist(const Model *model, const Body *body, Index cell, const Vec3 *u,
                     const Vec3 *gripped) {
    const double *clamps = gripped[body->pack_node[cell]].at;
    double sum = clamps[GRIPPED_TWIST], count = clamps[0] + clamps[1];
    for (int end = 0; end < 2; end++) {
        const Index second = end ? body->strands->after[cell] : cell;
        if (clamps[end] > 0 || second == NO_SEGMENT || body->strands->before[second] == NO_SEGMENT)
            continue;
        sum += (model->references[body->pack_node[second]].twist + segment_angle(body, second, u) -
                segment_angle(body, body->strands->before[second], u)) /
               joint_length(body, second);
        count++;
    }
    return count > 0 ? sum / count : 0;
}
