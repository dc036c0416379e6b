#include "solve/linear/two_level.h"

#include "base/loop.h"
#include "base/wide.h"

#include <string.h>

// The forces and moments that each of the six motions causes, each in three lanes.
typedef struct PaddedBlock {
    Wide linear[RIGID_MODES], angular[RIGID_MODES];
} PaddedBlock;

// Every rank repeats the coarse solve, whose cost grows faster than its size, while larger
// aggregates cost iterations. This about balances the two. A solid's factor fills in the most, so
// its aggregates grow on where each rank has much else to do.
static int aggregate_size(const Team *team, GlobalId vertices, GlobalId in_solids) {
    const double most = 128 * fmin(fmax(cbrt((double)in_solids / team->size / 22500), 1), 3);
    return (int)fmin(fmax(0.65 * sqrt((double)vertices), 24), most);
}

TwoLevel *two_level_create(Scope *scope, const Team *team, const BlockMatrix *matrix,
                           const Placement *placement, GlobalId vertex_total, GlobalId in_solids) {
    TwoLevel *self = NEW(scope, TwoLevel, 1);
    const Layout *layout = matrix->layout;
    *self = (TwoLevel){scope, team, matrix, placement,
                       aggregates_create(scope, team, matrix, placement,
                                         aggregate_size(team, vertex_total, in_solids))};
    const Aggregates *aggregates = &self->aggregates;
    self->coarse = coarse_create(scope, team, aggregates);
    self->frames = NEW(scope, Frame, aggregates->count);
    self->motions = NEW(scope, RigidMotion, aggregates->count);
    self->inverses = NEW(scope, Block, layout->owned);
    return self;
}

static bool follows_aggregate(const TwoLevel *self, Index node) {
    return !(self->placement->is_banded && self->placement->is_banded[node]);
}

static void follow_pattern(TwoLevel *self) {
    if (self->pattern_scope)
        scope_close(self->pattern_scope);
    Scope *scope = self->pattern_scope = scope_open(self->scope);
    self->couplings = find_couplings(scope, self->matrix, &self->aggregates);
    const Pattern pattern = self->couplings.pattern;
    self->levers = NEW(scope, Lever, matrix_column_count(self->matrix));
    self->sums = NEW(scope, PaddedBlock, pattern.first[pattern.rows]);
    self->blocks = NEW(scope, Block6, pattern.first[pattern.rows]);
    coarse_set_pattern(self->coarse, pattern);
}

// A vertex moves by t + ω × arm, and angles by axes ω, with both over the aggregate's radius.
static Lever lever_of(const Placement *placement, Index node, Vec3 center, double per_radius) {
    if (placement->anchor[node] != node) {
        const Vec3 *axes = placement->axes[node].row;
        return (Lever){
            {{scale(per_radius, axes[0]), scale(per_radius, axes[1]), scale(per_radius, axes[2])}}};
    }
    const Vec3 arm = scale(per_radius, sub(placement->positions[node], center));
    return (Lever){{{vec3(0, arm.z, -arm.y), vec3(-arm.z, 0, arm.x), vec3(arm.y, -arm.x, 0)}}, 1};
}

static void place_frame(const void *context, Index a) {
    const TwoLevel *self = context;
    const Buckets *members = &self->aggregates.members;
    const Index *nodes = members->values + members->first[a];
    const Index count = members->first[a + 1] - members->first[a];
    const Vec3 *positions = self->placement->positions;
    Vec3 center = vec3(0, 0, 0);
    for (Index m = 0; m < count; m++)
        center = add_scaled(center, 1.0 / count, positions[nodes[m]]);
    double squared = 0;
    for (Index m = 0; m < count; m++) {
        const Vec3 arm = sub(positions[nodes[m]], center);
        squared = dot(arm, arm) > squared ? dot(arm, arm) : squared;
    }
    const double radius = sqrt(squared), per_radius = radius > 0 ? 1 / radius : 0;
    for (Index m = 0; m < count; m++)
        if (follows_aggregate(self, nodes[m]))
            self->levers[nodes[m]] = lever_of(self->placement, nodes[m], center, per_radius);
    self->frames[a] = (Frame){center, radius};
}

// Counts the blocks that fail Sylvester's test of being positive definite.
static void invert_diagonal(const void *context, Index begin, Index end, double *indefinite) {
    const TwoLevel *self = context;
    for (Index node = begin; node < end; node++) {
        if (!follows_aggregate(self, node))
            continue;
        const Vec3 *c = matrix_diagonal(self->matrix, node)->column;
        const Vec3 cofactor[3] = {cross(c[1], c[2]), cross(c[2], c[0]), cross(c[0], c[1])};
        const double determinant = dot(c[0], cofactor[0]);
        *indefinite += !(c[0].x > 0 && cofactor[2].z > 0 && determinant > 0);
        for (int j = 0; j < 3; j++)
            self->inverses[node].column[j] = scale(1 / determinant, cofactor[j]);
    }
}

// The six columns of A P in one row, over the columns of one aggregate. The fourth lanes are junk.
typedef struct {
    Wide of_mode[RIGID_MODES];
} ModeForces;

ALWAYS_INLINE void add_block_times_lever(const Block *block, const Lever *lever, ModeForces *sums) {
    const double *numbers = (const double *)block;
    const Wide last = wide_load(numbers + 5);
    const Wide columns[3] = {wide_load(numbers), wide_load(numbers + 3),
                             SHUFFLE(last, last, 1, 2, 3, 3)};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        sums->of_mode[i] += lever->shift * columns[i];
        sums->of_mode[3 + i] += lever->turn.row[0].at[i] * columns[0] +
                                lever->turn.row[1].at[i] * columns[1] +
                                lever->turn.row[2].at[i] * columns[2];
    }
}

// Adds Pᵀ of those.
ALWAYS_INLINE void add_projected(const Lever *lever, const ModeForces *forces, PaddedBlock *sums) {
    const double *numbers = (const double *)lever;
    const Wide rows[3] = {wide_load(numbers), wide_load(numbers + 3), wide_load(numbers + 6)};
#pragma GCC unroll 6
    for (int mode = 0; mode < RIGID_MODES; mode++) {
        const Wide force = forces->of_mode[mode];
        sums->linear[mode] += lever->shift * force;
        sums->angular[mode] += force[0] * rows[0] + force[1] * rows[1] + force[2] * rows[2];
    }
}

// Neighbouring blocks mostly lie in one aggregate's columns, and are summed first.
ALWAYS_INLINE void project_row(const TwoLevel *self, int part_number, Index row,
                               PaddedBlock *sums) {
    const MatrixPart *part = &self->matrix->parts[part_number];
    const Index *place_of = self->couplings.place_of[part_number], end = part->first[row + 1];
    for (Index k = part->first[row]; k < end;) {
        const Index place = place_of[k];
        ModeForces forces = {0};
        for (; k < end && place_of[k] == place; k++)
            add_block_times_lever(&part->blocks[k], &self->levers[part->columns[k]], &forces);
        add_projected(&self->levers[row], &forces, &sums[place]);
    }
}

static void project_rows(const void *context, Index a) {
    const TwoLevel *self = context;
    const Buckets members = self->aggregates.members;
    const Index first = self->couplings.pattern.first[a],
                end = self->couplings.pattern.first[a + 1];
    memset(self->sums + first, 0, (size_t)(end - first) * sizeof(PaddedBlock));
    double stiffness = 0;
    for (Index m = members.first[a]; m < members.first[a + 1]; m++) {
        const Index row = members.values[m];
        matrix_prefetch_row(self->matrix, members.values + m, self->matrix->layout->owned - m);
        stiffness += fabs(block_trace(matrix_diagonal(self->matrix, row)));
        for (int p = 0; p < self->matrix->part_count && follows_aggregate(self, row); p++)
            project_row(self, p, row, self->sums + first);
    }
    for (Index k = first; k < end; k++)
        for (int mode = 0; mode < RIGID_MODES; mode++) {
            memcpy(self->blocks[k].column[mode], &self->sums[k].linear[mode], sizeof(Vec3));
            memcpy(self->blocks[k].column[mode] + 3, &self->sums[k].angular[mode], sizeof(Vec3));
        }
    // Nodes on one line have a turn that moves none of them; this keeps its pivot above round-off.
    for (int mode = 0; mode < RIGID_MODES; mode++)
        self->blocks[first + self->couplings.own_place[a]].column[mode][mode] += 1e-14 * stiffness;
}

bool two_level_update(TwoLevel *self) {
    const int threads = self->team->threads;
    double indefinite = 0;
    parallel_sum(threads, self->matrix->layout->owned, invert_diagonal, self, 1, &indefinite);
    if (team_total(self->team, indefinite) > 0)
        return false;
    if (!self->pattern_scope || self->matrix->pattern_varies)
        follow_pattern(self);
    parallel_tasks(threads, self->aggregates.count, place_frame, self);
    halo_share(&self->matrix->halo, sizeof(Lever), self->levers);
    parallel_tasks(threads, self->aggregates.count, project_rows, self);
    return coarse_update(self->coarse, self->blocks, self->frames);
}

// Pᵀ r: the force and the moment on each aggregate that starts within a range of the members.
static void restrict_residual(const void *context, Index begin, Index end) {
    const TwoLevel *self = context;
    const Aggregates *aggregates = &self->aggregates;
    const Index *first = aggregates->members.first, *nodes = aggregates->members.values;
    if (begin == end)
        return;
    Index a = aggregates->of_node[nodes[begin]];
    for (a += first[a] < begin; first[a] < end; a++) {
        RigidMotion sum = {0};
        for (Index m = first[a]; m < first[a + 1]; m++) {
            const Lever *lever = &self->levers[nodes[m]];
            const Vec3 force = self->residual[nodes[m]];
            sum = (RigidMotion){add_scaled(sum.linear, lever->shift, force),
                                add(sum.angular, apply_transposed(lever->turn, force))};
        }
        self->motions[a] = sum;
    }
}

static void combine_levels(const void *context, Index begin, Index end) {
    const TwoLevel *self = context;
    for (Index node = begin; node < end; node++) {
        const RigidMotion *motion = &self->motions[self->aggregates.of_node[node]];
        const Lever *lever = &self->levers[node];
        const Vec3 coarse =
            add_scaled(apply(lever->turn, motion->angular), lever->shift, motion->linear);
        self->correction[node] =
            add(block_apply(&self->inverses[node], self->residual[node]), coarse);
    }
}

PetscErrorCode two_level_apply(TwoLevel *self, const Vec3 *residual, Vec3 *correction) {
    self->residual = residual;
    self->correction = correction;
    parallel_for(self->team->threads, self->matrix->layout->owned, restrict_residual, self);
    PetscCall(coarse_solve(self->coarse, self->motions));
    parallel_for(self->team->threads, self->matrix->layout->owned, combine_levels, self);
    return 0;
}
