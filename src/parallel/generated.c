#include "parallel/generated.h"

#include "mesh/copies.h"
#include "mesh/edit.h"

typedef struct {
    const MeshSource *source;
    Lattice lattice;
    Piece piece;
    Index vertices, cells; // of the copies so far
} Maker;

// Moves and numbers the next brick of the piece, which is one of this copy.
static void finish_copy(Maker *maker, int copy, Brick brick) {
    const Transform *shared = &maker->source->transform, own = source_copy(maker->source, copy);
    const Lattice *lattice = &maker->lattice;
    Piece *piece = &maker->piece;
    Mesh *mesh = &piece->mesh;
    const GlobalId first_vertex = copy * (GlobalId)lattice_vertex_count(lattice);
    const GlobalId first_cell = copy * (GlobalId)lattice_cell_count(lattice);
    for (Index left = brick_size(brick); left > 0; left--) {
        const Index v = maker->vertices++;
        mesh->points[v] = copy_point(shared, &own, mesh->points[v]);
        piece->vertex_id[v] = first_vertex + mesh->input_id[v];
        piece->component[v] = copy;
    }
    for (Index left = brick_cell_count(lattice, brick); left > 0; left--) {
        const Index cell = maker->cells++;
        piece->cell_id[cell] = first_cell + mesh->cells[piece->dimension].input_id[cell];
        if (copy_is_mirrored(shared, &own))
            mesh_turn_cell(mesh, piece->dimension, cell);
    }
}

Piece piece_generate(Scope *scope, const Team *team, const MeshSource *source, const double *marks,
                     double begin, double end) {
    Scope *scratch = scope_open(scope);
    const Lattice lattice = source_lattice(source);
    const int copies = source_copy_count(source), layers = lattice.dimension == TETS ? 1 : 2;
    Bisection *cuts = NEW(scratch, Bisection, copies);
    Brick *bricks = NEW(scratch, Brick, copies);
    for (int copy = 0; copy < copies; copy++) {
        cuts[copy] = (Bisection){{lattice.cells[0], lattice.cells[1], lattice.cells[2]},
                                 begin + (end - begin) * copy / copies,
                                 begin + (end - begin) * (copy + 1) / copies,
                                 team->size,
                                 marks};
        bricks[copy] = bisection_brick(scratch, &cuts[copy], team->rank, layers);
    }
    Maker maker = {source,
                   lattice,
                   {lattice_bricks(scratch, &lattice, bricks, copies), lattice.dimension,
                    copies * (GlobalId)lattice_vertex_count(&lattice),
                    copies * (GlobalId)lattice_cell_count(&lattice), copies}};
    piece_allocate_labels(scratch, &maker.piece);
    for (int copy = 0; copy < copies; copy++) {
        bisection_parts(scratch, &cuts[copy], bricks[copy], maker.piece.owner + maker.vertices);
        finish_copy(&maker, copy, bricks[copy]);
    }
    const Piece trimmed = piece_trim(scope, &maker.piece, team->rank);
    scope_close(scratch);
    return trimmed;
}
