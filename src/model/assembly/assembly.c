#include "model/assembly/assembly.h"

#include "base/loop.h"
#include "model/assembly/window.h"

typedef struct {
    const Assembly *assembly;
    const Point *point;
    double convexity;
    union {
        Vec3 *gradient;
        BlockMatrix *matrix;
        double *stiffness;
    };
} Pass;

Assembly *assembly_create(Scope *scope, const Kernel *kernel, Stencils *stencils,
                          const double *parameters, double damping) {
    Assembly *assembly = NEW(scope, Assembly, 1);
    *assembly =
        (Assembly){kernel, stencils, parameters, damping, NEW(scope, double, stencils->run_count)};
    return assembly;
}

typedef struct {
    Wide energy;
    WideVec gradient[MAX_NODES];
} Result;

ALWAYS_INLINE void scatter(const uint16_t *places, int size, int lanes, const Result *result,
                           Wide *sums) {
    scatter_corners(result->energy, result->gradient, places, size, lanes, sums);
}

// A kernel is one long chain of dependent operations. The processor fills its waits with the
// gather of the batch after and the scatter of the batch before, which depend on none of them.
ALWAYS_INLINE void sum_gradients(const Window *window, int size, Wide *sums) {
    Wide (*const kernel)(const Batch *, WideVec *) = window->assembly->kernel->gradient;
    const Stencils *stencils = window->assembly->stencils;
    const uint16_t *places = stencils->places;
    const Index first = window->first, last = window->end - 1;
    Batch inputs[2] = {window->batch, window->batch};
    Result results[2];
    window_gather(window, first, size, &inputs[first & 1]);
    for (Index batch = first; batch <= last; batch++) {
        const int now = batch & 1;
        results[now].energy = kernel(&inputs[now], results[now].gradient);
        if (batch < last)
            window_gather(window, batch + 1, size, &inputs[!now]);
        if (batch > first)
            scatter(places + size * LANES * (batch - 1), size, LANES, &results[!now], sums);
    }
    scatter(places + size * LANES * last, size, batch_lanes(stencils, last), &results[last & 1],
            sums);
}

// Has a kernel that can do so take the run's whole groups, and moves the window past them.
static void sum_groups(Window *window, Wide *sums) {
    const Stencils *stencils = window->assembly->stencils;
    const Index full = stencils->count / LANES;
    const Index groups =
        ((window->end < full ? window->end : full) - window->first) / GROUP_BATCHES;
    window->assembly->kernel->sum_gradients(
        &(Groups){groups, window->assembly->moduli,
                  (const double *)(stencils->constants + stencils->constant_count * window->first),
                  stencils->places + stencils->size * LANES * window->first,
                  (const double *)window->u, (double *)sums});
    window->first += GROUP_BATCHES * groups;
}

// Several ranks may evaluate a stencil. The owner of its first node counts the energy.
static void gradient_run(const void *context, Index run) {
    const Pass *pass = context;
    const Stencils *stencils = pass->assembly->stencils;
    Window window;
    window_open(&window, pass->assembly, pass->point, run);
    Wide sums[RUN_NODES];
    for (Index k = 0; k < window.node_count; k++) {
        sums[k] = wide(0);
        __builtin_prefetch(&pass->gradient[window.nodes[k]].y, 1);
    }
    if (pass->assembly->kernel->sum_gradients)
        sum_groups(&window, sums);
    // With the size a constant, the compiler unrolls the loops over a tet's corners.
    if (window.first < window.end && stencils->size == 4)
        sum_gradients(&window, 4, sums);
    else if (window.first < window.end)
        sum_gradients(&window, stencils->size, sums);
    double energy = 0;
    for (Index k = 0; k < window.node_count; k++) {
        const Index node = window.nodes[k];
        pass->gradient[node] = add(pass->gradient[node], vec3(sums[k][0], sums[k][1], sums[k][2]));
        energy += node < stencils->owned ? sums[k][3] : 0;
    }
    pass->assembly->energies[run] = energy;
}

double assembly_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Assembly *assembly = self;
    stencils_visit(assembly->stencils, gradient_run,
                   &(Pass){assembly, point, .gradient = gradient});
    double energy = 0;
    for (Index run = 0; run < assembly->stencils->run_count; run++)
        energy += assembly->energies[run];
    return energy;
}

// Adds a batch's blocks, each to the slot of its lane. `columns` has them column by column.
ALWAYS_INLINE void add_blocks(const Storage *storage, const Index *slots, int stride, int lanes,
                              WideMat columns) {
    const Wide *a = columns.row[0].at, *b = columns.row[1].at, *c = columns.row[2].at;
    Wide first[LANES] = {a[0], a[1], a[2], b[0]}, second[LANES] = {b[1], b[2], c[0], c[1]};
    wide_transpose(first);
    wide_transpose(second);
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
        const Index slot = slots[lane < lanes ? stride * lane : 0];
        if (lane >= lanes || slot == NO_SLOT)
            continue;
        double *numbers = (double *)storage_block(storage, slot);
        wide_store(numbers, wide_load(numbers) + first[lane]);
        wide_store(numbers + 4, wide_load(numbers + 4) + second[lane]);
        numbers[8] += c[2][lane];
    }
}

ALWAYS_INLINE void add_batch(const Storage *storage, const Index *slots, int size, int lanes,
                             const Blocks *blocks) {
    for (int m = 0; m < size; m++) {
        add_blocks(storage, slots + size * m + m, size * size, lanes,
                   mat_transpose(blocks->at[m][m]));
        for (int n = m + 1; n < size; n++) {
            add_blocks(storage, slots + size * m + n, size * size, lanes,
                       mat_transpose(blocks->at[m][n]));
            add_blocks(storage, slots + size * n + m, size * size, lanes, blocks->at[m][n]);
        }
    }
}

static void blend_hessians(const Kernel *kernel, const Batch *batch, double convexity,
                           Blocks *blocks) {
    kernel->hessian(batch, convexity == 1, blocks);
    if (convexity == 0 || convexity == 1)
        return;
    Blocks convex;
    kernel->hessian(batch, true, &convex);
    for (int m = 0; m < kernel->nodes; m++)
        for (int n = m; n < kernel->nodes; n++)
            blocks->at[m][n] = mat_add_scaled(mat_scale(wide(1 - convexity), blocks->at[m][n]),
                                              wide(convexity), convex.at[m][n]);
}

static void hessian_run(const void *context, Index run) {
    const Pass *pass = context;
    const Stencils *stencils = pass->assembly->stencils;
    const int size = stencils->size;
    const Storage storage = matrix_storage(pass->matrix);
    Window window;
    window_open(&window, pass->assembly, pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++) {
        const Index *slots = stencils->slots + size * size * LANES * batch;
        const int lanes = batch_lanes(stencils, batch);
        for (int k = 0; k < size * size * lanes; k++)
            if (slots[k] != NO_SLOT) // on its way from memory while the kernel runs
                __builtin_prefetch(&storage_block(&storage, slots[k])->column[1].y, 1);
        Blocks blocks;
        blend_hessians(pass->assembly->kernel, window_batch(&window, batch), pass->convexity,
                       &blocks);
        if (lanes == LANES)
            add_batch(&storage, slots, size, LANES, &blocks);
        else
            add_batch(&storage, slots, size, lanes, &blocks);
    }
}

static void find_slots(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    const Stencils *stencils = pass->assembly->stencils;
    const int size = stencils->size;
    for (Index k = begin; k < end; k++)
        for (int m = 0; m < size; m++)
            for (int n = 0; n < size; n++)
                stencils->slots[size * (size * k + m) + n] = matrix_slot(
                    pass->matrix, stencils->nodes[size * k + m], stencils->nodes[size * k + n]);
}

void assembly_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    const Pass pass = {self, point, convexity, .matrix = matrix};
    Stencils *stencils = pass.assembly->stencils;
    if (!stencils->slots) {
        stencils->slots =
            NEW(stencils->scope, Index, stencils->size * stencils->size * stencils->count);
        parallel_for(stencils->threads, stencils->count, find_slots, &pass);
    }
    stencils_visit(stencils, hessian_run, &pass);
}

Cliques assembly_cliques(const void *self) {
    const Stencils *stencils = ((const Assembly *)self)->stencils;
    return (Cliques){stencils->size, stencils->count, stencils->nodes};
}

const TermType assembly_term = {assembly_gradient, assembly_hessian, assembly_cliques};

static void stiffness_run(const void *context, Index run) {
    const Pass *pass = context;
    const Stencils *stencils = pass->assembly->stencils;
    Window window;
    window_open(&window, pass->assembly, pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++) {
        Blocks blocks;
        blend_hessians(pass->assembly->kernel, window_batch(&window, batch), pass->convexity,
                       &blocks);
        const Index *nodes = stencils->nodes + stencils->size * LANES * batch;
        for (int lane = 0; lane < batch_lanes(stencils, batch); lane++)
            for (int n = 0; n < stencils->size; n++)
                pass->stiffness[*nodes++] += mat_trace(blocks.at[n][n])[lane] / 3;
    }
}

void assembly_add_stiffness(const Assembly *assembly, const Point *point, double *stiffness) {
    stencils_visit(assembly->stencils, stiffness_run,
                   &(Pass){assembly, point, .stiffness = stiffness});
}

static void remember_run(const void *context, Index run) {
    const Pass *pass = context;
    const Kernel *kernel = pass->assembly->kernel;
    Window window;
    window_open(&window, pass->assembly, pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++)
        kernel->remember(window_batch(&window, batch), pass->assembly->stencils->constants +
                                                           kernel->constant_count * batch +
                                                           first_remembered(kernel));
}

void assembly_remember(void *self, const Vec3 *u) {
    const Assembly *assembly = self;
    parallel_tasks(assembly->stencils->threads, assembly->stencils->run_count, remember_run,
                   &(Pass){assembly, &(Point){u}});
}
