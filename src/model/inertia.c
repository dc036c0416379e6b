#include "model/inertia.h"

#include "base/loop.h"

#include <stdlib.h>

struct Inertia {
    Buckets pattern; // of the owned nodes
    double *excess;
    bool is_consistent;
};

static Cliques list_tets(Scope *scope, const Body *body) {
    const Index count = piece_cell_count(&body->piece);
    Index *nodes = NEW(scope, Index, CURVED_TET_NODES * count);
    for (Index tet = 0; tet < count; tet++)
        body_cell_nodes(body, tet, nodes + CURVED_TET_NODES * tet);
    return (Cliques){CURVED_TET_NODES, count, nodes};
}

static double *entry(const Inertia *inertia, Index row, Index column) {
    const Index *first = inertia->pattern.first + row, *columns = inertia->pattern.values;
    const Index *found = bsearch(&column, columns + first[0], (size_t)(first[1] - first[0]),
                                 sizeof column, compare_indices);
    return &inertia->excess[found - columns];
}

static void add_tet(const Inertia *inertia, Index owned, const Body *body, Index tet) {
    Index nodes[CURVED_TET_NODES];
    Vec3 points[CURVED_TET_NODES];
    double overlaps[CURVED_TET_NODES][CURVED_TET_NODES], lumps[CURVED_TET_NODES];
    body_cell_nodes(body, tet, nodes);
    mesh_cell_points(&body->piece.mesh, TETS, tet, points);
    curved_overlaps(points, overlaps);
    curved_lumps(points, lumps);
    const double density = body_bulk(body, tet).density;
    for (int m = 0; m < CURVED_TET_NODES; m++)
        for (int n = 0; n < CURVED_TET_NODES && nodes[m] < owned; n++)
            *entry(inertia, nodes[m], nodes[n]) += density * (overlaps[m][n] - (m == n) * lumps[m]);
}

Inertia *inertia_create(Scope *scope, const Model *model) {
    const Body *bodies = model->bodies, *end = bodies + model->scene->body_count;
    const Index owned = model->layout->owned;
    Scope *scratch = scope_open(scope);
    LIST(Cliques) tets = {0};
    for (const Body *body = bodies; body < end; body++)
        if (has_consistent_mass(body))
            *APPEND(scratch, tets) = list_tets(scratch, body);
    Inertia *inertia = tets.count > 0 ? NEW(scope, Inertia, 1) : NULL;
    if (inertia) {
        const Buckets found = cliques_pattern(scratch, model->layout, tets.items, tets.count);
        *inertia = (Inertia){
            {COPY(scope, found.first, owned + 1), COPY(scope, found.values, found.first[owned])},
            NEW(scope, double, found.first[owned]),
            !first_explicit_stage(model->scene)};
    }
    scope_close(scratch);
    for (const Body *body = bodies; inertia && body < end; body++)
        for (Index tet = 0; has_consistent_mass(body) && tet < piece_cell_count(&body->piece);
             tet++)
            add_tet(inertia, owned, body, tet);
    return inertia;
}

void inertia_make_consistent(const Model *model) {
    if (model->inertia)
        model->inertia->is_consistent = true;
}

bool inertia_has_excess(const Model *model) {
    return model->inertia && model->inertia->is_consistent;
}

typedef struct {
    const Inertia *inertia;
    const Vec3 *x;
    Vec3 *y;
} Product;

static void add_rows(const void *context, Index begin, Index end) {
    const Product *product = context;
    const Buckets pattern = product->inertia->pattern;
    for (Index row = begin; row < end; row++) {
        Vec3 sum = product->y[row];
        for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++)
            sum = add_scaled(sum, product->inertia->excess[k], product->x[pattern.values[k]]);
        product->y[row] = sum;
    }
}

void inertia_add_excess(const Model *model, const Vec3 *x, Vec3 *y) {
    if (inertia_has_excess(model))
        parallel_for(model->team->threads, model->layout->owned, add_rows,
                     &(Product){model->inertia, x, y});
}

// The columns rise, here and through the matrix's two parts.
void inertia_add_to_row(const Model *model, Index row, double factor, BlockMatrix *matrix) {
    if (!inertia_has_excess(model))
        return;
    const Buckets pattern = model->inertia->pattern;
    Index k = pattern.first[row];
    for (const MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS; part++)
        for (Index at = part->first[row]; at < part->first[row + 1]; at++)
            if (k < pattern.first[row + 1] && part->columns[at] == pattern.values[k])
                block_add(&part->blocks[at], factor * model->inertia->excess[k++], diagonal(1));
}

Vec3 *inertia_times(Scope *scope, const Model *model, const Vec3 *x) {
    Vec3 *product = model_field(scope, model);
    for (Index node = 0; node < model->layout->owned; node++)
        product[node] = scale(model->mass[node], x[node]);
    if (inertia_has_excess(model)) {
        Scope *scratch = scope_open(scope);
        Vec3 *shared = model_field(scratch, model);
        model_copy_field(model, x, shared);
        layout_share(model->layout, shared);
        inertia_add_excess(model, shared, product);
        scope_close(scratch);
    }
    return product;
}

double *inertia_weights(Scope *scope, const Model *model) {
    double *weights = COPY(scope, model->mass, model->layout->owned);
    for (Index row = 0; inertia_has_excess(model) && row < model->layout->owned; row++)
        for (Index k = model->inertia->pattern.first[row];
             k < model->inertia->pattern.first[row + 1]; k++)
            weights[row] += model->inertia->excess[k];
    return weights;
}
