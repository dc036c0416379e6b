#include "solve/linear/patch_basis.h"

#include "base/loop.h"
#include "base/symmetric.h"
#include "model/constraints/constraints.h"
#include "model/tracking/tracker.h"

typedef struct {
    Index node, place;
    double weight, bump;
    const Mat3 *freedom; // or NULL
} Entry;

// S = BᵀAB and N = C B.
typedef struct {
    Mat3 stiffness, overlap;
} Bump;

typedef struct {
    Mat3 taken;      // G
    Mat3 pull;       // (I − N G)ᵀ K (I − N G)
    Mat3 ballast;    // of the term like a mass: S and N K N in series
    Mat3 compliance; // S⁻¹
} Coupling;

// The patches of all bodies.
struct PatchBasis {
    const Model *model;
    Index count, *first;
    Entry *entries;
    Vec3 *saved; // of p, at each entry
    Coupling *couplings;
    Vec3 *means, *works; // C p and Bᵀq
    double *curvatures;
};

PatchBasis *patch_basis_create(Scope *scope, const Model *model, const Index *nodes) {
    if (!model->trackers)
        return NULL;
    Scope *scratch = scope_open(scope);
    Index *place_of = NEW(scratch, Index, model->layout->owned);
    for (Index place = 0; nodes && place < model->layout->owned; place++)
        place_of[nodes[place]] = place;
    LIST(Entry) entries = {0};
    LIST(Index) first = {0};
    EACH_TRACKER (model, tracker)
        for (Index p = 0; p < tracker->patchwork.count; p++) {
            *APPEND(scope, first) = entries.count;
            EACH_MEMBER (member, &tracker->patchwork, p)
                *APPEND(scope, entries) =
                    (Entry){member->node, place_of[member->node], member->weight, member->bump};
        }
    scope_close(scratch);
    const Index count = first.count;
    *APPEND(scope, first) = entries.count;
    (void)APPEND(scope, entries); // so that even a rank without any has an array
    PatchBasis *basis = NEW(scope, PatchBasis, 1);
    *basis = (PatchBasis){model,
                          count,
                          first.items,
                          entries.items,
                          NEW(scope, Vec3, entries.count),
                          NEW(scope, Coupling, count),
                          NEW(scope, Vec3, count),
                          NEW(scope, Vec3, count),
                          NEW(scope, double, count)};
    return basis;
}

static Mat3 freedom_of(const Entry *entry) {
    return entry->freedom ? *entry->freedom : diagonal(1);
}

static Mat3 sandwich(Mat3 bread, Mat3 filling) {
    return matrix_product(transposed(bread), matrix_product(filling, bread));
}

// Of a column of the matrix.
typedef struct {
    double patch, bump;
} Mark;

typedef struct {
    const PatchBasis *basis;
    const BlockMatrix *matrix;
    const Mark *marks;
    Bump *bumps;
} Weighing;

// The matrix couples no held direction to a free one.
static void weigh_bump(const void *context, Index p) {
    const Weighing *weighing = context;
    const PatchBasis *basis = weighing->basis;
    const BlockMatrix *matrix = weighing->matrix;
    Bump *bump = &weighing->bumps[p];
    for (Index e = basis->first[p]; e < basis->first[p + 1]; e++) {
        const Entry *entry = &basis->entries[e];
        Mat3 row = diagonal(0); // transposed
        for (const MatrixPart *part = matrix->parts; part < matrix->parts + matrix->part_count;
             part++)
            for (Index k = part->first[entry->node]; k < part->first[entry->node + 1]; k++) {
                const Mark mark = weighing->marks[part->columns[k]];
                for (int j = 0; j < 3 && mark.patch == p && mark.bump > 0; j++)
                    row.row[j] = add_scaled(row.row[j], mark.bump, part->blocks[k].column[j]);
            }
        bump->stiffness =
            add_scaled_matrix(bump->stiffness, entry->bump,
                              entry->freedom ? matrix_product(row, *entry->freedom) : row);
        bump->overlap =
            add_scaled_matrix(bump->overlap, entry->weight * entry->bump, freedom_of(entry));
    }
}

static const Bump *weigh_bumps(Scope *scope, PatchBasis *basis, const BlockMatrix *matrix) {
    const Model *model = basis->model;
    Mark *marks = NEW(scope, Mark, matrix_column_count(matrix));
    for (Index p = 0; p < basis->count; p++)
        for (Index e = basis->first[p]; e < basis->first[p + 1]; e++) {
            Entry *entry = &basis->entries[e];
            entry->freedom = model->constraints->freedom[entry->node];
            marks[entry->node] = (Mark){p, entry->bump};
        }
    halo_share(&matrix->halo, sizeof(Mark), marks);
    const Weighing weighing = {basis, matrix, marks, NEW(scope, Bump, basis->count)};
    parallel_tasks(model->team->threads, basis->count, weigh_bump, &weighing);
    TEAM_SUM(model->team, weighing.bumps, basis->count);
    return weighing.bumps;
}

// T B = B E, with E = (S + N K N)^−½ S^½. Where S is not positive, neither is the matrix, and CG
// will say so.
static Coupling couple(Bump bump, Mat3 stiffness) {
    const Mat3 range = symmetric_power(bump.stiffness, 0), own = symmetric_power(bump.stiffness, 1);
    const Mat3 spring = sandwich(matrix_product(bump.overlap, range), stiffness);
    const Mat3 both = add_scaled_matrix(own, 1, spring);
    const Mat3 left = matrix_product(symmetric_power(both, -0.5), symmetric_power(own, 0.5));
    const Mat3 taken =
        matrix_product(add_scaled_matrix(range, -1, left), symmetric_power(bump.overlap, -1));
    const Mat3 kept = add_scaled_matrix(diagonal(1), -1, matrix_product(bump.overlap, taken));
    const Mat3 in_series = add_scaled_matrix(own, -1, sandwich(own, symmetric_power(both, -1)));
    return (Coupling){taken, sandwich(kept, stiffness), in_series, symmetric_power(own, -1)};
}

void patch_basis_update(PatchBasis *basis, BlockMatrix *matrix) {
    if (!basis)
        return;
    Scope *scratch = scope_open(basis->model->scope);
    const Bump *bumps = weigh_bumps(scratch, basis, matrix);
    Index p = 0;
    EACH_TRACKER (basis->model, tracker)
        for (Index k = 0; k < tracker->patchwork.count; k++, p++)
            basis->couplings[p] =
                tracker->is_solving ? couple(bumps[p], tracker->steps[k].stiffness) : (Coupling){0};
    scope_close(scratch);
    for (p = 0; p < basis->count; p++)
        for (Index e = basis->first[p]; e < basis->first[p + 1]; e++) {
            const Entry *entry = &basis->entries[e];
            const Mat3 ballast = basis->couplings[p].ballast;
            block_add(matrix_diagonal(matrix, entry->node), entry->weight,
                      entry->freedom ? sandwich(*entry->freedom, ballast) : ballast);
        }
}

ALWAYS_INLINE Vec3 value_at(Operand operand, const Entry *entry) {
    return operand.floats ? float3_vec3(operand.floats[entry->place])
                          : operand.doubles[entry->node];
}

ALWAYS_INLINE void set_value(Operand operand, const Entry *entry, Vec3 value) {
    if (operand.floats)
        operand.floats[entry->place] = float3(value);
    else
        operand.doubles[entry->node] = value;
}

ALWAYS_INLINE Vec3 free_part(const Entry *entry, Vec3 value) {
    return entry->freedom ? apply(*entry->freedom, value) : value;
}

typedef struct {
    const PatchBasis *basis;
    Operand p, q;
    double factor;
} Pass;

#define EACH_ENTRY(entry, basis, p)                                                                \
    for (const Entry *(entry) = (basis)->entries + (basis)->first[p],                              \
                     *end_ = (basis)->entries + (basis)->first[(p) + 1];                           \
         (entry) < end_; (entry)++)

static void take_mean(const void *context, Index p) {
    const Pass pass = *(const Pass *)context;
    Vec3 sum = vec3(0, 0, 0);
    EACH_ENTRY (entry, pass.basis, p) {
        const Vec3 value = pass.basis->saved[entry - pass.basis->entries] = value_at(pass.p, entry);
        sum = add_scaled(sum, entry->weight, free_part(entry, value));
    }
    pass.basis->means[p] = sum;
}

static void add_bump(const Pass *pass, Index p, Vec3 height) {
    EACH_ENTRY (entry, pass->basis, p)
        set_value(pass->p, entry,
                  add_scaled(value_at(pass->p, entry), entry->bump, free_part(entry, height)));
}

static void take_bump_away(const void *context, Index p) {
    const Pass pass = *(const Pass *)context;
    add_bump(&pass, p, scale(-1, apply(pass.basis->couplings[p].taken, pass.basis->means[p])));
}

// With a p, the ballast's force leaves q first.
static void take_work(const void *context, Index p) {
    const Pass pass = *(const Pass *)context;
    const Mat3 ballast = pass.basis->couplings[p].ballast;
    Vec3 sum = vec3(0, 0, 0);
    double curvature = 0;
    EACH_ENTRY (entry, pass.basis, p) {
        Vec3 force = value_at(pass.q, entry);
        if (pass.factor != 0) {
            const Vec3 moved = free_part(entry, value_at(pass.p, entry));
            const Vec3 extra = scale(pass.factor * entry->weight, apply(ballast, moved));
            curvature -= dot(extra, moved);
            set_value(pass.q, entry, force = sub(force, free_part(entry, extra)));
            set_value(pass.p, entry, pass.basis->saved[entry - pass.basis->entries]);
        }
        sum = add_scaled(sum, entry->bump, free_part(entry, force));
    }
    pass.basis->works[p] = sum;
    pass.basis->curvatures[p] = curvature;
}

static void spread_force(const void *context, Index p) {
    const Pass pass = *(const Pass *)context;
    const Coupling *coupling = &pass.basis->couplings[p];
    const Vec3 mean = pass.factor != 0 ? pass.basis->means[p] : vec3(0, 0, 0);
    const Vec3 pull = scale(pass.factor, apply(coupling->pull, mean));
    const Vec3 force = sub(pull, apply_transposed(coupling->taken, pass.basis->works[p]));
    if (pass.basis->model->team->rank == 0)
        pass.basis->curvatures[p] += dot(pull, mean);
    EACH_ENTRY (entry, pass.basis, p)
        set_value(pass.q, entry,
                  add_scaled(value_at(pass.q, entry), entry->weight, free_part(entry, force)));
}

// `sums` is NULL, or what the task has left for each patch.
static void each_patch(const Pass *pass, void (*task)(const void *, Index), Vec3 *sums) {
    const PatchBasis *basis = pass->basis;
    parallel_tasks(basis->model->team->threads, basis->count, task, pass);
    if (sums)
        team_sum(basis->model->team, sums->at, 3 * basis->count);
}

void patch_basis_begin_product(PatchBasis *basis, Operand p) {
    if (!basis)
        return;
    each_patch(&(Pass){basis, p}, take_mean, basis->means);
    each_patch(&(Pass){basis, p}, take_bump_away, NULL);
}

double patch_basis_end_product(PatchBasis *basis, double factor, Operand p, Operand q) {
    if (!basis)
        return 0;
    each_patch(&(Pass){basis, p, q, factor}, take_work, basis->works);
    each_patch(&(Pass){basis, p, q, factor}, spread_force, NULL);
    double curvature = 0;
    for (Index k = 0; k < basis->count; k++)
        curvature += basis->curvatures[k];
    return curvature;
}

void patch_basis_enter(PatchBasis *basis, Vec3 *rhs) {
    patch_basis_end_product(basis, 0, (Operand){0}, (Operand){rhs});
}

void patch_basis_leave(PatchBasis *basis, Vec3 *solution) {
    patch_basis_begin_product(basis, (Operand){solution});
}

void patch_basis_polish(PatchBasis *basis, const Vec3 *residual, Vec3 *solution) {
    const Pass pass = {basis, {solution}, {(Vec3 *)residual}};
    each_patch(&pass, take_work, basis->works);
    for (Index p = 0; p < basis->count; p++)
        add_bump(&pass, p, apply(basis->couplings[p].compliance, basis->works[p]));
}
