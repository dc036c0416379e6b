#include "solve/linear/compact_cg.h"

#include "base/loop.h"
#include "solve/linear/compact_matrix.h"

// The least p·A p / p·D p that floats can be trusted with. Differences spare a solid's smooth
// motions most of the rounding, but not a shell's bends.
static const double SOFTEST_SOLID = 3e-8, SOFTEST_SHELL = 2e-6;

typedef struct {
    FloatBlock turn;
    float shift, stiffness; // the second is a third of the diagonal block's trace
} FloatLever;

typedef struct {
    RigidMotion force; // Pᵀ r
    double squares;    // of the weighted residual
    double overlap;    // r·D⁻¹ r
    double diagonal;   // p·D p
    int body;
} AggregateSums;

// The matrix is divided by a typical stiffness and the right-hand side by its size, so that the
// scene's units do not matter. Vectors are by place.
struct CompactCg {
    const Model *model;
    TwoLevel *two_level;
    PatchBasis *patch_basis;
    CompactMatrix *matrix;
    Chunks chunks;
    double stiffness, softest;
    FloatBlock *inverses;
    FloatLever *levers;
    Wide *x;
    Float3 *r, *p;
    Float3 *q; // A p, then D⁻¹ r, then zero
    AggregateSums *sums;
    double *overlaps; // each body's part of r·M⁻¹ r, and then the squares of all and of solids
    double *gains;    // of each body
    // Of the solve.
    const Vec3 *rhs;
    const double *weights;
    double size, overlap, last_overlap; // the second is r·M⁻¹ r
    float alpha, beta;
    int iterations;
};

CompactCg *compact_cg_create(Scope *scope, const Model *model, TwoLevel *two_level,
                             PatchBasis *patch_basis) {
    const Index owned = model->layout->owned;
    double stiffness = 0;
    for (Index node = 0; node < owned; node++)
        stiffness += model->stiffness[node];
    CompactMatrix *matrix = compact_create(scope, two_level->matrix, &two_level->aggregates);
    CompactCg *self = NEW(scope, CompactCg, 1);
    *self = (CompactCg){model,
                        two_level,
                        patch_basis,
                        matrix,
                        compact_chunks(matrix),
                        team_total(model->team, stiffness) / (double)model->layout->total,
                        scene_has(model->scene, BODY_SHELL) ? SOFTEST_SHELL : SOFTEST_SOLID,
                        NEW(scope, FloatBlock, owned + 1),
                        NEW(scope, FloatLever, owned),
                        NEW(scope, Wide, owned),
                        NEW(scope, Float3, owned),
                        .q = NEW(scope, Float3, owned),
                        NEW(scope, AggregateSums, two_level->aggregates.count),
                        NEW(scope, double, model->scene->body_count + 2),
                        NEW(scope, double, model->scene->body_count)};
    const Buckets members = two_level->aggregates.members;
    for (Index a = 0; a < two_level->aggregates.count; a++)
        self->sums[a].body = model->body_of[members.values[members.first[a]]];
    return self;
}

static void each_chunk(const CompactCg *self, void (*task)(const void *, Index)) {
    parallel_tasks(self->model->team->threads, self->chunks.count, task, self);
}

static void store_scaled(FloatBlock *block, double factor, const void *nine) {
    const double *numbers = nine;
    float_block_store(block, factor * wide_load(numbers), factor * wide_load(numbers + 4),
                      factor * numbers[8]);
}

// A Mat3 is stored by rows, so the lever's block is the transpose of its turn.
static void copy_preconditioner(const void *context, Index begin, Index end) {
    const CompactCg *self = context;
    const TwoLevel *two_level = self->two_level;
    for (Index place = begin; place < end; place++) {
        const Index node = two_level->aggregates.members.values[place];
        FloatLever *lever = &self->levers[place];
        store_scaled(&self->inverses[place], self->stiffness, &two_level->inverses[node]);
        store_scaled(&lever->turn, 1, &two_level->levers[node].turn);
        lever->shift = (float)two_level->levers[node].shift;
        lever->stiffness =
            (float)(block_trace(matrix_diagonal(two_level->matrix, node)) / (3 * self->stiffness));
    }
}

void compact_cg_update(CompactCg *self) {
    self->p = compact_update(self->matrix, 1 / self->stiffness);
    parallel_for(self->model->team->threads, self->model->layout->owned, copy_preconditioner, self);
}

// x += α p and r −= α A p; then D⁻¹ r and Pᵀ r.
static void advance(const void *context, Index chunk) {
    const CompactCg self = *(const CompactCg *)context;
    const Buckets members = self.two_level->aggregates.members;
    for (Index a = self.chunks.cuts[chunk]; a < self.chunks.cuts[chunk + 1]; a++) {
        const Index begin = members.first[a], end = members.first[a + 1];
        AggregateSums *sums = &self.sums[a];
        const float weight = (float)(self.size * self.weights[sums->body]);
        Float3 squares = {0}, overlap = {0}, force = {0};
        Diagonals moments = {0};
        for (Index place = begin; place < end; place++) {
            self.x[place] += (double)self.alpha * widened(self.p[place]);
            const Float3 r = self.r[place] -= self.alpha * self.q[place], weighted = weight * r;
            const Float3 z = self.q[place] =
                add_transposed_product((Float3){0}, diagonals_of(&self.inverses[place]), r);
            squares += weighted * weighted;
            overlap += r * z;
            force += self.levers[place].shift * r;
            moments = add_product(moments, diagonals_of(&self.levers[place].turn), r);
        }
        sums->squares = float3_sum(squares);
        sums->overlap = float3_sum(overlap);
        self.two_level->motions[a] = sums->force =
            (RigidMotion){float3_vec3(force), float3_vec3(sum_of_products(moments))};
    }
}

static bool is_solid(const CompactCg *self, int body) {
    return self->model->scene->bodies[body].type == BODY_SOLID;
}

static PetscErrorCode update_residual(CompactCg *self, CgProgress *progress) {
    const TwoLevel *two_level = self->two_level;
    each_chunk(self, advance);
    PetscCall(coarse_solve(two_level->coarse, two_level->motions));
    const int bodies = self->model->scene->body_count;
    memset(self->overlaps, 0, (size_t)(bodies + 2) * sizeof(double));
    for (Index a = 0; a < two_level->aggregates.count; a++) {
        const AggregateSums *sums = &self->sums[a];
        const RigidMotion *motion = &two_level->motions[a];
        self->overlaps[bodies] += sums->squares;
        self->overlaps[bodies + 1] += is_solid(self, sums->body) ? sums->squares : 0;
        self->overlaps[sums->body] +=
            sums->overlap + self->stiffness * (dot(sums->force.linear, motion->linear) +
                                               dot(sums->force.angular, motion->angular));
    }
    team_sum(self->model->team, self->overlaps, bodies + 2);
    self->last_overlap = self->overlap;
    self->overlap = 0;
    for (int b = 0; b < bodies; b++)
        self->overlap += self->overlaps[b];
    progress->length = sqrt(self->overlaps[bodies]);
    progress->length_in_solids = sqrt(self->overlaps[bodies + 1]);
    return 0;
}

// p = M⁻¹ r + β p
static void turn_direction(const void *context, Index chunk) {
    const CompactCg self = *(const CompactCg *)context;
    const Index *first = self.two_level->aggregates.members.first;
    for (Index a = self.chunks.cuts[chunk]; a < self.chunks.cuts[chunk + 1]; a++) {
        const Float3 linear = float3(scale(self.stiffness, self.two_level->motions[a].linear));
        const Float3 angular = float3(scale(self.stiffness, self.two_level->motions[a].angular));
        Float3 weighed = {0};
        for (Index place = first[a], end = first[a + 1]; place < end; place++) {
            const FloatLever *lever = &self.levers[place];
            const Float3 p = self.p[place] = add_transposed_product(
                self.q[place] + self.beta * self.p[place] + lever->shift * linear,
                diagonals_of(&lever->turn), angular);
            weighed += lever->stiffness * p * p;
            self.q[place] = (Float3){0};
        }
        self.sums[a].diagonal = float3_sum(weighed);
    }
}

static void load_rhs(const void *context, Index begin, Index end) {
    const CompactCg *self = context;
    const Index *nodes = self->two_level->aggregates.members.values;
    const double per_size = 1 / self->size;
    for (Index place = begin; place < end; place++) {
        self->r[place] = float3(scale(per_size, self->rhs[nodes[place]]));
        self->p[place] = self->q[place] = (Float3){0};
        self->x[place] = wide(0);
    }
}

PetscErrorCode compact_cg_start(CompactCg *self, const Vec3 *rhs, double size,
                                const double *weights, CgProgress *progress) {
    self->rhs = rhs;
    self->size = size;
    self->weights = weights;
    self->alpha = 0;
    self->iterations = 0;
    self->overlap = progress->growth = INFINITY;
    memset(self->gains, 0, (size_t)self->model->scene->body_count * sizeof(double));
    parallel_for(self->model->team->threads, self->model->layout->owned, load_rhs, self);
    return update_residual(self, progress);
}

// An iteration gains α r·M⁻¹ r.
static double count_gains(CompactCg *self) {
    double growth = 0;
    self->iterations++;
    for (int b = 0; b < self->model->scene->body_count; b++) {
        const double gain = self->alpha * fabs(self->overlaps[b]);
        self->gains[b] += gain;
        if (gain > 0 && !is_solid(self, b))
            growth = fmax(growth, self->iterations * gain / self->gains[b]);
    }
    return growth;
}

PetscErrorCode compact_cg_iterate(CompactCg *self, CgOutcome *outcome, CgProgress *progress) {
    enum { CURVATURE, DIAGONAL, SUMS };
    self->beta = (float)(self->overlap / self->last_overlap);
    each_chunk(self, turn_direction);
    double sums[SUMS] = {0};
    const Operand p = {.floats = self->p}, q = {.floats = self->q};
    patch_basis_begin_product(self->patch_basis, p);
    PetscCall(compact_multiply(self->matrix, self->q, &sums[CURVATURE]));
    sums[CURVATURE] += patch_basis_end_product(self->patch_basis, 1 / self->stiffness, p, q);
    for (Index a = 0; a < self->two_level->aggregates.count; a++)
        sums[DIAGONAL] += self->sums[a].diagonal;
    team_sum(self->model->team, sums, SUMS);
    const bool is_trusted =
        fabs(sums[CURVATURE]) > self->softest * sums[DIAGONAL] && self->overlap > 0;
    *outcome = !is_trusted ? CG_NEEDS_DOUBLES : sums[CURVATURE] < 0 ? CG_INDEFINITE : CG_GOES_ON;
    if (*outcome != CG_GOES_ON)
        return 0;
    self->alpha = (float)(self->overlap / sums[CURVATURE]);
    progress->growth = count_gains(self);
    PetscCall(update_residual(self, progress));
    *outcome = isfinite(progress->length) ? CG_GOES_ON : CG_NEEDS_DOUBLES;
    return 0;
}

void compact_cg_solution(const CompactCg *self, Vec3 *solution) {
    const Index *nodes = self->two_level->aggregates.members.values;
    for (Index place = 0; place < self->model->layout->owned; place++) {
        const Wide x = self->size / self->stiffness * self->x[place];
        solution[nodes[place]] = vec3(x[0], x[1], x[2]);
    }
}
