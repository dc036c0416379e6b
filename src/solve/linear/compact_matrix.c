#include "solve/linear/compact_matrix.h"

#include "base/loop.h"

// Smaller chunks would store more pairs twice, and larger ones leave threads idle.
enum { LEAST_CHUNK_PLACES = 4096 };

// Row r has blocks[first[r]] to blocks[first[r + 1] - 1].
typedef struct {
    Index *first, *columns;
    FloatBlock *blocks;
    Index room;
} Rows;

// A block of the matrix is kept with its chunk, kept with the rest, or left to its mirror image.
enum { INNER, OUTER, MIRRORED, KINDS };

struct CompactMatrix {
    Scope *scope;
    const BlockMatrix *matrix;
    const Aggregates *aggregates;
    Chunks chunks;
    Rows rows[MIRRORED]; // an inner row starts with its sum
    Scope *room_scopes[MIRRORED];
    double *curvatures; // of each chunk
    // For the matrix's present pattern.
    Scope *pattern_scope;
    Index *place_of; // each column
    Halo halo;
    Float3 *x;
    // During a call.
    double factor;
    Float3 *y;
};

static Index chunk_start(const CompactMatrix *self, Index chunk) {
    return self->aggregates->members.first[self->chunks.cuts[chunk]];
}

CompactMatrix *compact_create(Scope *scope, const BlockMatrix *matrix,
                              const Aggregates *aggregates) {
    const Index owned = matrix->layout->owned;
    Index count = 1; // a power of two, as the threads are likely to be
    while (owned / (2 * count) >= LEAST_CHUNK_PLACES)
        count *= 2;
    CompactMatrix *self = NEW(scope, CompactMatrix, 1);
    *self = (CompactMatrix){scope,
                            matrix,
                            aggregates,
                            {count, NEW(scope, Index, count + 1)},
                            {{NEW(scope, Index, owned + 1)}, {NEW(scope, Index, owned + 1)}},
                            .curvatures = NEW(scope, double, count)};
    for (Index chunk = 1, a = 0; chunk <= count; chunk++) {
        while (aggregates->members.first[a] < (int64_t)owned * chunk / count)
            a++;
        self->chunks.cuts[chunk] = a;
    }
    return self;
}

Chunks compact_chunks(const CompactMatrix *self) {
    return self->chunks;
}

// Without a branch, since the kinds come in no order.
ALWAYS_INLINE int kind_of(Index row, Index column, Index begin, Index end) {
    const int is_outer = (uint32_t)(column - begin) >= (uint32_t)(end - begin);
    return is_outer * OUTER + (!is_outer & (column <= row)) * MIRRORED;
}

// Leaves the number of each row's blocks one place up in `first`.
static void count_blocks(const void *context, Index chunk) {
    const CompactMatrix *self = context;
    const MatrixPart *parts = self->matrix->parts;
    const Index begin = chunk_start(self, chunk), end = chunk_start(self, chunk + 1);
    for (Index row = begin; row < end; row++) {
        const Index node = self->aggregates->members.values[row];
        Index inner = 1, outer = 0;
        for (const MatrixPart *part = parts; part < parts + self->matrix->part_count; part++)
            for (Index k = part->first[node]; k < part->first[node + 1]; k++) {
                const int kind = kind_of(row, self->place_of[part->columns[k]], begin, end);
                inner += kind == INNER;
                outer += kind == OUTER;
            }
        self->rows[INNER].first[row + 1] = inner;
        self->rows[OUTER].first[row + 1] = outer;
    }
}

// The blocks' memory is used again, since fresh pages cost more than filling them does.
static void make_room(CompactMatrix *self, int kind) {
    Rows *rows = &self->rows[kind];
    const Index owned = self->matrix->layout->owned;
    for (Index row = 0; row < owned; row++)
        rows->first[row + 1] += rows->first[row];
    if (rows->first[owned] < rows->room)
        return;
    if (self->room_scopes[kind])
        scope_close(self->room_scopes[kind]);
    Scope *scope = self->room_scopes[kind] = scope_open(self->scope);
    rows->room = rows->first[owned] + rows->first[owned] / 4 + 1;
    rows->columns = NEW(scope, Index, rows->room);
    rows->blocks = NEW(scope, FloatBlock, rows->room);
}

static void follow_pattern(CompactMatrix *self) {
    const BlockMatrix *matrix = self->matrix;
    const Index owned = matrix->layout->owned, columns = matrix_column_count(matrix);
    if (self->pattern_scope)
        scope_close(self->pattern_scope);
    Scope *scope = self->pattern_scope = scope_open(self->scope);
    self->place_of = NEW(scope, Index, columns);
    for (Index place = 0; place < owned; place++)
        self->place_of[self->aggregates->members.values[place]] = place;
    halo_share(&matrix->halo, sizeof(Index), self->place_of);
    Address *homes = NEW(scope, Address, matrix->halo.count);
    for (Index column = owned; column < columns; column++) {
        homes[column - owned] =
            (Address){matrix->halo.homes[column - owned].rank, self->place_of[column]};
        self->place_of[column] = column;
    }
    self->halo = halo_create(scope, matrix->team, owned, homes, matrix->halo.count);
    self->x = NEW(scope, Float3, columns);
    parallel_tasks(matrix->threads, self->chunks.count, count_blocks, self);
    make_room(self, INNER);
    make_room(self, OUTER);
}

static void copy_row(const CompactMatrix *self, Index row, Index begin, Index end) {
    const MatrixPart *parts = self->matrix->parts;
    const Rows *inner = &self->rows[INNER], *outer = &self->rows[OUTER];
    const Index node = self->aggregates->members.values[row], own = inner->first[row];
    const double factor = self->factor;
    // A mirrored block is put where the sum will go.
    FloatBlock *const blocks[KINDS] = {inner->blocks, outer->blocks, inner->blocks};
    Index *const columns[KINDS] = {inner->columns, outer->columns, inner->columns};
    Index next_inner = own + 1, next_outer = outer->first[row];
    Wide first_sum = {0}, second_sum = {0};
    double last_sum = 0;
    for (const MatrixPart *part = parts; part < parts + self->matrix->part_count; part++)
        for (Index k = part->first[node], stop = part->first[node + 1]; k < stop; k++) {
            const Index column = self->place_of[part->columns[k]];
            const int kind = kind_of(row, column, begin, end);
            const Index at = ((const Index[KINDS]){next_inner, next_outer, own})[kind];
            const double *numbers = (const double *)&part->blocks[k];
            const Wide first = factor * wide_load(numbers),
                       second = factor * wide_load(numbers + 4);
            const double last = factor * numbers[8];
            float_block_store(&blocks[kind][at], first, second, last);
            columns[kind][at] = column;
            next_inner += kind == INNER;
            next_outer += kind == OUTER;
            first_sum += first;
            second_sum += second;
            last_sum += last;
        }
    float_block_store(&inner->blocks[own], first_sum, second_sum, last_sum);
}

static void copy_chunk(const void *context, Index chunk) {
    const CompactMatrix *self = context;
    const Index begin = chunk_start(self, chunk), end = chunk_start(self, chunk + 1);
    for (Index row = begin; row < end; row++) {
        matrix_prefetch_row(self->matrix, self->aggregates->members.values + row, end - row);
        copy_row(self, row, begin, end);
    }
}

Float3 *compact_update(CompactMatrix *self, double factor) {
    if (!self->pattern_scope || self->matrix->pattern_varies)
        follow_pattern(self);
    self->factor = factor;
    parallel_tasks(self->matrix->threads, self->chunks.count, copy_chunk, self);
    return self->x;
}

// A row has the pairs with later places, so it is complete once it has had its turn.
static void multiply_inner(const void *context, Index chunk) {
    enum { BYTES_AHEAD = 2048 };
    const CompactMatrix *self = context;
    const Rows rows = self->rows[INNER];
    const Float3 *x = self->x;
    Float3 *y = self->y;
    Wide curvature = {0};
    for (Index row = chunk_start(self, chunk), end = chunk_start(self, chunk + 1); row < end;
         row++) {
        const Float3 own = x[row];
        const ptrdiff_t first = rows.first[row], stop = rows.first[row + 1];
        Diagonals sums = add_product((Diagonals){0}, diagonals_of(&rows.blocks[first]), -own);
        for (ptrdiff_t k = first + 1; k < stop; k++) {
            __builtin_prefetch((const char *)&rows.blocks[k] + BYTES_AHEAD);
            const Index column = rows.columns[k];
            const Diagonals block = diagonals_of(&rows.blocks[k]);
            const Float3 difference = own - x[column];
            sums = add_product(sums, block, difference);
            y[column] = add_transposed_product(y[column], block, difference);
        }
        y[row] -= sum_of_products(sums);
        curvature += widened(own * y[row]);
    }
    self->curvatures[chunk] = wide_sum(curvature);
}

static void multiply_outer(const void *context, Index chunk) {
    const CompactMatrix *self = context;
    const Rows rows = self->rows[OUTER];
    const Float3 *x = self->x;
    Float3 *y = self->y;
    Wide curvature = {0};
    for (Index row = chunk_start(self, chunk), end = chunk_start(self, chunk + 1); row < end;
         row++) {
        const ptrdiff_t first = rows.first[row], stop = rows.first[row + 1];
        if (first == stop)
            continue;
        const Float3 own = x[row];
        Diagonals sums = {0};
        for (ptrdiff_t k = first; k < stop; k++)
            sums = add_product(sums, diagonals_of(&rows.blocks[k]), x[rows.columns[k]] - own);
        const Float3 sum = sum_of_products(sums);
        y[row] += sum;
        curvature += widened(own * sum);
    }
    self->curvatures[chunk] += wide_sum(curvature);
}

PetscErrorCode compact_multiply(CompactMatrix *self, Float3 *y, double *curvature) {
    self->y = y;
    Transfer transfer;
    PetscCall(halo_send(&self->halo, sizeof(Float3), self->x, &transfer));
    parallel_tasks(self->matrix->threads, self->chunks.count, multiply_inner, self);
    PetscCall(halo_receive(&transfer));
    parallel_tasks(self->matrix->threads, self->chunks.count, multiply_outer, self);
    *curvature = 0;
    for (Index chunk = 0; chunk < self->chunks.count; chunk++)
        *curvature += self->curvatures[chunk];
    return 0;
}
