#include "solve/linear/band.h"

#include "base/loop.h"

#include <string.h>

enum { ROWS_WORTH_A_TASK = 1024 };

// The factor L is stored by rows, each from its first entry that is not zero up to the diagonal,
// which is kept inverted. A node of a rod's angles has one row, and its spare places are left at
// zero.
struct Band {
    const Model *model;
    const BlockMatrix *matrix;
    LIST(Index) nodes; // in their order here
    LIST(Index) cuts;  // task t has the nodes from cuts[t] up to cuts[t + 1]: whole strands
    Index *row_of;     // each owned node's first row
    Index *first;      // each row's first column
    int64_t *starts;   // column j of row i is entries[starts[i] + j]
    double *entries, *values;
    bool *has_failed; // each task
    // During a call.
    const Vec3 *residual;
    Vec3 *correction;
};

static int row_count(const Model *model, Index node) {
    return model->vertex_of[node] >= 0 && !is_point(model, node) ? 1 : 3;
}

// Appends what is joined to a node, breadth first, and marks it.
static void list_from(Scope *scope, Band *band, Index seed, char mark, char *marks) {
    const MatrixPart *part = &band->matrix->parts[OWNED_COLUMNS];
    *APPEND(scope, band->nodes) = seed;
    marks[seed] = mark;
    for (Index at = band->nodes.count - 1; at < band->nodes.count; at++) {
        const Index node = band->nodes.items[at];
        for (Index k = part->first[node]; k < part->first[node + 1]; k++)
            if (marks[part->columns[k]] != mark) {
                marks[part->columns[k]] = mark;
                *APPEND(scope, band->nodes) = part->columns[k];
            }
    }
}

// The last node that one search meets is an end, from which the second starts. Followers
// take no part in a solve.
static void order_nodes(Scope *scope, Band *band) {
    const Model *model = band->model;
    Scope *scratch = scope_open(scope);
    char *marks = NEW(scratch, char, model->layout->owned);
    *APPEND(scope, band->cuts) = 0;
    EACH_BODY (model, body)
        for (Index node = has_frames(body) ? body->end_node : body->first_node;
             is_banded(body) && node < body->end_of_packs; node++) {
            const Index listed = band->nodes.count;
            if (marks[node])
                continue;
            list_from(scope, band, node, 1, marks);
            const Index end = band->nodes.items[band->nodes.count - 1];
            band->nodes.count = listed;
            list_from(scope, band, end, 2, marks);
            if (2 * (band->nodes.count - band->cuts.items[band->cuts.count - 1]) >
                ROWS_WORTH_A_TASK)
                *APPEND(scope, band->cuts) = band->nodes.count;
        }
    *APPEND(scope, band->cuts) = band->nodes.count;
    scope_close(scratch);
}

Band *band_create(Scope *scope, const Model *model, const BlockMatrix *matrix) {
    Band *band = NEW(scope, Band, 1);
    *band = (Band){model, matrix, .row_of = NEW(scope, Index, model->layout->owned)};
    order_nodes(scope, band);
    Index rows = 0;
    for (Index at = 0; at < band->nodes.count; at++) {
        band->row_of[band->nodes.items[at]] = rows;
        rows += row_count(model, band->nodes.items[at]);
    }
    band->first = NEW(scope, Index, rows);
    band->starts = NEW(scope, int64_t, rows);
    const MatrixPart *part = &matrix->parts[OWNED_COLUMNS];
    int64_t size = 0;
    for (Index at = 0; at < band->nodes.count; at++) {
        const Index node = band->nodes.items[at], own = band->row_of[node];
        Index first = own;
        for (Index k = part->first[node]; k < part->first[node + 1]; k++)
            first = band->row_of[part->columns[k]] < first ? band->row_of[part->columns[k]] : first;
        for (Index row = own; row < own + row_count(model, node); row++) {
            band->first[row] = first;
            band->starts[row] = size - first;
            size += row + 1 - first;
        }
    }
    band->entries = NEW(scope, double, size);
    band->values = NEW(scope, double, rows);
    band->has_failed = NEW(scope, bool, band->cuts.count);
    return band;
}

static void load_row(const Band *band, Index node, int i) {
    const MatrixPart *part = &band->matrix->parts[OWNED_COLUMNS];
    const Index row = band->row_of[node] + i;
    double *entries = band->entries + (band->starts[row] + band->first[row]);
    memset(entries, 0, (size_t)(row + 1 - band->first[row]) * sizeof(double));
    for (Index k = part->first[node]; k < part->first[node + 1]; k++) {
        const Index column = band->row_of[part->columns[k]];
        for (int j = 0; column + j <= row && j < row_count(band->model, part->columns[k]); j++)
            entries[column + j - band->first[row]] = part->blocks[k].column[j].at[i];
    }
}

static bool factor_row(const Band *band, Index row) {
    double *entries = band->entries;
    const int64_t own = band->starts[row];
    for (Index column = band->first[row]; column <= row; column++) {
        const int64_t other = band->starts[column];
        double rest = entries[own + column];
        for (Index k = band->first[row] > band->first[column] ? band->first[row]
                                                              : band->first[column];
             k < column; k++)
            rest -= entries[own + k] * entries[other + k];
        if (column == row && !(rest > 0))
            return false;
        entries[own + column] = column < row ? rest * entries[other + column] : 1 / sqrt(rest);
    }
    return true;
}

static void factor_task(const void *context, Index task) {
    const Band *band = context;
    bool is_sound = true;
    for (Index at = band->cuts.items[task]; at < band->cuts.items[task + 1] && is_sound; at++) {
        const Index node = band->nodes.items[at];
        for (int i = 0; i < row_count(band->model, node) && is_sound; i++) {
            load_row(band, node, i);
            is_sound = factor_row(band, band->row_of[node] + i);
        }
    }
    band->has_failed[task] = !is_sound;
}

bool band_update(Band *band) {
    parallel_tasks(band->model->team->threads, band->cuts.count - 1, factor_task, band);
    return !memchr(band->has_failed, true, (size_t)band->cuts.count);
}

static void solve_task(const void *context, Index task) {
    const Band *band = context;
    const Index begin = band->cuts.items[task], end = band->cuts.items[task + 1];
    const double *entries = band->entries;
    double *values = band->values;
    for (Index at = begin; at < end; at++) {
        const Index node = band->nodes.items[at];
        for (int i = 0; i < row_count(band->model, node); i++) {
            const Index row = band->row_of[node] + i;
            double rest = band->residual[node].at[i];
            for (Index k = band->first[row]; k < row; k++)
                rest -= entries[band->starts[row] + k] * values[k];
            values[row] = rest * entries[band->starts[row] + row];
        }
    }
    for (Index at = end - 1; at >= begin; at--) {
        const Index node = band->nodes.items[at];
        for (int i = row_count(band->model, node) - 1; i >= 0; i--) {
            const Index row = band->row_of[node] + i;
            const double value = values[row] * entries[band->starts[row] + row];
            band->correction[node].at[i] = value;
            for (Index k = band->first[row]; k < row; k++)
                values[k] -= entries[band->starts[row] + k] * value;
        }
    }
}

void band_apply(Band *band, const Vec3 *residual, Vec3 *correction) {
    const Model *model = band->model;
    EACH_BODY (model, body)
        for (Index node = body->first_node; is_banded(body) && node < body->end_of_packs; node++)
            correction[node] = vec3(0, 0, 0);
    band->residual = residual;
    band->correction = correction;
    parallel_tasks(model->team->threads, band->cuts.count - 1, solve_task, band);
}
