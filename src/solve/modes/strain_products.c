// The energy μ |dev E|² + K/2 tr²E is half a sum of six squares. So the products are B Bᵀ, where B
// has a row for each tensor, and those six numbers of it at every point for columns.
#include "solve/modes/strain_products.h"

#include "base/loop.h"
#include "model/reduced/reduced.h"
#include "physics/solid/quadratic_tet.h"
#include "physics/solid/tet.h"
#include "solve/modes/dense.h"

#include <string.h>

enum { SQUARES = 6, COLUMNS_AT_ONCE = 768 };

typedef struct {
    const Body *body;
    int size, rows, columns; // r, and B's for one cell
    const Vec3 *basis;       // r for each vertex of the piece
    const Index *cells;
    double *B;
} Work;

// Entry (a, b) of each Hⱼ.
typedef struct {
    double at[3][3][LIMIT_REDUCED_MODES];
} Gradients;

static void tangent_of(const Work *work, int point, const Vec3 *values, Vec3 *corners) {
    double l[4];
    tet_point(point, l);
    if (piece_is_quadratic(&work->body->piece))
        curved_slopes(TETS, l, values, corners);
    else
        memcpy(corners, values, 4 * sizeof(Vec3));
}

// Gives the volume of the tangent tet.
static double find_gradients(const Work *work, Index cell, int point, Gradients *H) {
    Index vertices[CURVED_TET_NODES];
    Vec3 values[CURVED_TET_NODES], corners[4];
    const int count = piece_cell_nodes(&work->body->piece, cell, vertices);
    mesh_cell_points(&work->body->piece.mesh, TETS, cell, values);
    RestShape rest;
    double constants[TET_CONSTANTS];
    tangent_of(work, point, values, rest.at);
    tet_prepare(NULL, &rest, constants);
    for (int j = 0; j < work->size; j++) {
        for (int n = 0; n < count; n++)
            values[n] = work->basis[(size_t)work->size * (size_t)vertices[n] + (size_t)j];
        tangent_of(work, point, values, corners);
        Mat3 sum = diagonal(0);
        for (int n = 1; n < 4; n++) {
            const double *shape = constants + 3 * (n - 1);
            sum = add_outer(sum, sub(corners[n], corners[0]), vec3(shape[0], shape[1], shape[2]));
        }
        for (int k = 0; k < 9; k++)
            H->at[k / 3][k % 3][j] = sum.row[k / 3].at[k % 3];
    }
    return constants[TET_VOLUME];
}

// Of the symmetric parts of Aᵀ Hⱼ for the first `count` j, to the rows from `first`. The trace is
// the last.
static void write_squares(const Work *work, Mat3 A, const Gradients *H, int count, double shear,
                          double *restrict first) {
    const size_t rows = (size_t)work->rows;
    for (int j = 0; j < count; j++) {
        double T[3][3];
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                T[a][b] = A.row[0].at[a] * H->at[0][b][j] + A.row[1].at[a] * H->at[1][b][j] +
                          A.row[2].at[a] * H->at[2][b][j];
        first[j] = shear * (T[0][0] - T[1][1]);
        first[rows + j] = shear / sqrt(3) * (T[0][0] + T[1][1] - 2 * T[2][2]);
        first[2 * rows + j] = shear * (T[0][1] + T[1][0]);
        first[3 * rows + j] = shear * (T[1][2] + T[2][1]);
        first[4 * rows + j] = shear * (T[0][2] + T[2][0]);
        first[5 * rows + j] = T[0][0] + T[1][1] + T[2][2];
    }
}

static void write_point(const Work *work, const Gradients *H, double shear, double *columns) {
    write_squares(work, diagonal(1), H, work->size, shear, columns);
    for (int i = 0; i < work->size && work->rows > work->size; i++) {
        Mat3 own;
        for (int k = 0; k < 9; k++)
            own.row[k / 3].at[k % 3] = H->at[k / 3][k % 3][i];
        write_squares(work, own, H, i + 1, shear, columns + work->size + pair_index(i, 0));
    }
}

// A quadratic tet has one more column, for the bulk modulus that acts on its mean.
static void write_cell(const void *context, Index k) {
    const Work *work = context;
    const Material *material = body_material(work->body, work->body->region[work->cells[k]]);
    const Moduli moduli = material->model->moduli(material->parameters);
    const int points = work->columns / SQUARES, rows = work->rows;
    const double bulk = points > 1 ? bulk_at_points(moduli) : bulk_modulus(moduli);
    double *columns = work->B + (size_t)work->columns * (size_t)rows * (size_t)k, whole = 0;
    double *mean = columns + (size_t)(work->columns - 1) * (size_t)rows;
    memset(mean, 0, (size_t)rows * sizeof(double));
    for (int point = 0; point < points; point++, columns += SQUARES * rows) {
        Gradients H;
        const double volume = find_gradients(work, work->cells[k], point, &H) / points;
        write_point(work, &H, sqrt(moduli.mu * volume), columns);
        double *traces = columns + (SQUARES - 1) * rows;
        for (int row = 0; row < rows && points > 1; row++)
            mean[row] += volume * traces[row];
        for (int row = 0; row < rows; row++)
            traces[row] *= sqrt(bulk * volume);
        whole += volume;
    }
    for (int row = 0; row < rows && points > 1; row++)
        mean[row] *= sqrt((bulk_modulus(moduli) - bulk) / whole);
}

static const Vec3 *basis_of_piece(Scope *scope, const Model *model, const Body *body) {
    const size_t size = (size_t)body->reduction->size;
    Vec3 *basis = NEW(scope, Vec3, size * (size_t)body->piece.mesh.vertex_count);
    Vec3 *field = model_field(scope, model);
    for (size_t j = 0; j < size; j++) {
        for (Index node = body->first_node; node < body->end_node; node++)
            field[node] = vertex_basis(body, node)[j];
        layout_share(model->layout, field);
        for (Index v = 0; v < body->piece.mesh.vertex_count; v++)
            basis[size * (size_t)v + j] = field[body->node[v]];
    }
    return basis;
}

static Buckets own_cells_by_part(Scope *scope, const Piece *piece, int rank) {
    Pairs pairs = {0};
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        if (piece_cell_owner(piece, cell) == rank)
            *APPEND(scope, pairs) = (Pair){piece->component[piece_cell(piece, cell)[0]], cell};
    return sort_into_buckets(scope, pairs.items, pairs.count, piece->component_total);
}

// A linear material has no strain of the pairs, whose products stay 0.
double *strain_products(Scope *scope, const Model *model, const Body *body) {
    const int size = body->reduction->size, all = tensor_count(size),
              threads = model->team->threads;
    const size_t own_parts = (size_t)(body->end_of_points - body->end_node) / MASSES;
    double *products = NEW(scope, double, own_parts *(size_t)all *(size_t)all), *next = products;
    Scope *scratch = scope_open(scope);
    Work work = {body, size, body_turns_little(body) ? size : all,
                 piece_is_quadratic(&body->piece) ? SQUARES * TET_POINTS + 1 : SQUARES,
                 basis_of_piece(scratch, model, body)};
    const int rows = work.rows, at_once = COLUMNS_AT_ONCE / work.columns;
    work.B = NEW(scratch, double, rows *COLUMNS_AT_ONCE);
    double *sum = NEW(scratch, double, rows *rows);
    const Buckets cells = own_cells_by_part(scratch, &body->piece, model->team->rank);
    for (Index p = 0; p < body->piece.component_total; p++) {
        memset(sum, 0, (size_t)rows * (size_t)rows * sizeof(double));
        for (Index first = cells.first[p]; first < cells.first[p + 1]; first += at_once) {
            const Index count = (Index)fmin(cells.first[p + 1] - first, at_once);
            work.cells = cells.values + first;
            parallel_tasks(threads, count, write_cell, &work);
            add_gram_of_rows(threads, rows, count * work.columns, work.B, sum);
        }
        team_sum(model->team, sum, rows * rows);
        if (body->parts[p].home.rank != model->team->rank)
            continue;
        for (int a = 0; a < rows; a++)
            for (int b = a; b < rows; b++)
                next[all * a + b] = next[all * b + a] = sum[rows * a + b];
        next += all * all;
    }
    scope_close(scratch);
    return products;
}
