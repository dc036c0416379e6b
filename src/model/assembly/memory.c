#include "model/assembly/memory.h"

#include "base/loop.h"

// The stencils hold the memory of the last step, and the body that of the last settled one.
typedef struct {
    Assembly assembly; // first, so that its methods take this too
    const Model *model;
    const Body *body;
    const Index *cells;
} Remembering;

// Ranks that evaluate the same cell come to the same bits, so any of them may write its row.
CellRows cell_rows_create(Model *model, const Body *body, const char *name, int count) {
    Scope *scope = model->scope, *scratch = scope_open(scope);
    const Piece *piece = &body->piece;
    GlobalId *ids = NEW(scratch, GlobalId, piece_cell_count(piece));
    Index rows = 0, *row_of = NEW(scope, Index, piece_cell_count(piece));
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        row_of[cell] = rows;
        ids[rows] = piece->cell_id[cell];
        rows += piece_cell_touches(piece, cell, model->team->rank);
    }
    const CellRows table = {count, row_of, NEW(scope, double, (size_t)count *(size_t)rows)};
    Slab *slab = NEW(scope, Slab, 1);
    *slab = slab_create(scope, model->team, piece->cell_total, ids, rows);
    keep_rows(model->registry, scope_format(scratch, "bodies/%s/%s", body->scene->name, name), slab,
              (RowShape){NUMBER_DOUBLE, {count}}, table.rows);
    scope_close(scratch);
    return table;
}

void memory_create(Model *model, Body *body, int count) {
    body->memory = cell_rows_create(model, body, "cell_memory", count);
}

static void store_rows(const void *context, Index begin, Index end) {
    const Remembering *memory = context;
    const Kernel *kernel = memory->assembly.kernel;
    const Stencils *stencils = memory->assembly.stencils;
    for (Index k = begin; k < end; k++) {
        double *row = body_memory(memory->body, memory->cells[stencils->origin[k]]);
        for (int c = 0; c < kernel->memory_count; c++)
            row[c] = stencils_constant(stencils, k, first_remembered(kernel) + c);
    }
}

static void settle(void *self) {
    const Stencils *stencils = ((const Assembly *)self)->stencils;
    parallel_for(stencils->threads, stencils->count, store_rows, self);
}

static void recall(void *self) {
    Remembering *memory = self;
    const Kernel *kernel = memory->assembly.kernel;
    Stencils *stencils = memory->assembly.stencils;
    memory->assembly.step = 0;
    for (Index k = 0; k < stencils->count; k++)
        stencils_set_constants(stencils, k, first_remembered(kernel), kernel->memory_count,
                               body_memory(memory->body, memory->cells[stencils->origin[k]]));
}

// The state has set a shell's memory for its start. A solid was brought there in no time.
static void start(void *self, const Point *point, double time) {
    (void)time;
    const Remembering *memory = self;
    recall(self);
    if (!memory->assembly.kernel->prony)
        return;
    Scope *scratch = scope_open(memory->model->scope);
    Vec3 *u = COPY(scratch, point->u, memory->model->layout->count);
    layout_share(memory->model->layout, u);
    assembly_remember(self, u);
    settle(self);
    scope_close(scratch);
}

static void begin(void *self, const Point *at_start, Span span) {
    (void)at_start;
    ((Assembly *)self)->step = span.to - span.from;
}

static void commit(void *self, const Vec3 *u) {
    assembly_remember(self, u);
    ((Assembly *)self)->step = 0;
}

static const Stepping stepping = {start, begin, .commit = commit, .settle = settle,
                                  .rewind = recall};
static const TermType remembering_term = {assembly_gradient, assembly_hessian, assembly_cliques,
                                          .stepping = &stepping};

void memory_add_term(Model *model, CellSet set) {
    const Remembering memory = {*set.assembly, model, set.body, set.cells};
    model_add_elastic_term(model, &remembering_term, COPY(model->scope, &memory, 1), set.body);
}
