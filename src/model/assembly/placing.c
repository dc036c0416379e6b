#include "model/assembly/placing.h"

Stencils *cell_stencils(const Model *model, const Body *body, const Kernel *kernel) {
    Scope *scratch = scope_open(model->scope);
    const Index count = piece_cell_count(&body->piece);
    Index *nodes = NEW(scratch, Index, kernel->nodes * count);
    for (Index k = 0; k < kernel->nodes * count; k++)
        nodes[k] = body->node[body->piece.mesh.cells[body->piece.dimension].corners[k]];
    Stencils *stencils = stencils_create(model->scope, kernel, nodes, count, model->layout->owned,
                                         model->team->threads);
    scope_close(scratch);
    return stencils;
}

Assembly *assembly_on_nodes(const Model *model, const Kernel *kernel, const Index *nodes,
                            Index count, const double *parameters) {
    Stencils *stencils = stencils_create(model->scope, kernel, nodes, count, model->layout->owned,
                                         model->team->threads);
    for (Index k = 0; k < stencils->count; k++) {
        RestShape shape = {0};
        for (int n = 0; n < kernel->nodes; n++)
            shape.at[n] = model->rest[stencils->nodes[kernel->nodes * k + n]];
        stencils_prepare(stencils, k, kernel, parameters, &shape);
    }
    return assembly_create(model->scope, kernel, stencils, parameters, 0);
}
