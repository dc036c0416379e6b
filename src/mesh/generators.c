#include "mesh/generators.h"

// How a square or cube is cut. Bit a of a corner's number is its side along axis a.
typedef struct {
    const char *name;
    int pieces, corners[6][DIMENSIONS];
} Pattern;

static const Pattern PATTERNS[DIMENSIONS] = {
    [TRIANGLES] = {"grid", 2, {{0, 1, 3}, {0, 3, 2}}},
    [TETS] = {
        "box",
        6,
        {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}}}};

double lattice_vertex_count(const Lattice *lattice) {
    return (lattice->cells[0] + 1.0) * (lattice->cells[1] + 1.0) * (lattice->cells[2] + 1.0);
}

double lattice_cell_count(const Lattice *lattice) {
    double count = PATTERNS[lattice->dimension].pieces;
    for (int axis = 0; axis < lattice->dimension; axis++)
        count *= lattice->cells[axis];
    return count;
}

Index brick_cell_count(const Lattice *lattice, Brick brick) {
    for (int axis = 0; axis < lattice->dimension; axis++)
        brick.high[axis]--;
    return PATTERNS[lattice->dimension].pieces * brick_size(brick);
}

// Exact at both ends, so that a selection may compare with them.
static double between(double min, double max, int step, int steps) {
    return step == steps ? max : min + (max - min) * step / steps;
}

static void add_vertex(Mesh *mesh, const Lattice *lattice, const int at[3]) {
    const int *cells = lattice->cells;
    const Index v = mesh->vertex_count++;
    for (int axis = 0; axis < lattice->dimension; axis++)
        mesh->points[v].at[axis] =
            between(lattice->min.at[axis], lattice->max.at[axis], at[axis], cells[axis]);
    mesh->input_id[v] = at[0] + (cells[0] + 1) * (at[1] + (cells[1] + 1) * (GlobalId)at[2]);
}

// Those of the square or cube whose max corner is the latest vertex.
static void add_cells(Mesh *mesh, const Lattice *lattice, Brick brick, const int at[3]) {
    const int dimension = lattice->dimension, *cells = lattice->cells;
    const Pattern *pattern = &PATTERNS[dimension];
    const Index row = brick_width(brick, 0), layer = row * brick_width(brick, 1);
    const Index offset[8] = {0, 1, row, row + 1, layer, layer + 1, layer + row, layer + row + 1};
    const Index origin = mesh->vertex_count - 1 - offset[(1 << dimension) - 1];
    const GlobalId z = dimension == TETS ? at[2] - 1 : 0;
    const GlobalId block = at[0] - 1 + cells[0] * (at[1] - 1 + cells[1] * z);
    for (int piece = 0; piece < pattern->pieces; piece++) {
        const Index cell = mesh->cells[dimension].count++;
        mesh->cells[dimension].input_id[cell] = pattern->pieces * block + piece;
        Index *corners = cell_corners(mesh, dimension, cell);
        for (int k = 0; k <= dimension; k++)
            corners[k] = origin + offset[pattern->corners[piece][k]];
        for (int k = 0; k < 3 && mesh->uv; k++) {
            mesh->uv[cell].u[k] = mesh->points[corners[k]].x;
            mesh->uv[cell].v[k] = mesh->points[corners[k]].y;
        }
    }
}

static void add_brick(Mesh *mesh, const Lattice *lattice, Brick brick) {
    const int *low = brick.low;
    for (int z = low[2]; z < brick.high[2]; z++)
        for (int y = low[1]; y < brick.high[1]; y++)
            for (int x = low[0]; x < brick.high[0]; x++) {
                add_vertex(mesh, lattice, (int[]){x, y, z});
                if (x > low[0] && y > low[1] && (z > low[2] || lattice->dimension == TRIANGLES))
                    add_cells(mesh, lattice, brick, (int[]){x, y, z});
            }
}

Mesh lattice_bricks(Scope *scope, const Lattice *lattice, const Brick *bricks, int count) {
    const int dimension = lattice->dimension;
    Index vertices = 0, cells = 0;
    for (int w = 0; w < count; w++) {
        vertices += brick_size(bricks[w]);
        cells += brick_cell_count(lattice, bricks[w]);
    }
    Mesh mesh = {.source = PATTERNS[dimension].name,
                 .points = NEW(scope, Vec3, vertices),
                 .input_id = NEW(scope, GlobalId, vertices),
                 .uv = dimension == TRIANGLES ? NEW(scope, TriangleUv, cells) : NULL};
    mesh.cells[dimension] = (Cells){.corners = NEW(scope, Index, (dimension + 1) * cells),
                                    .input_id = NEW(scope, GlobalId, cells)};
    for (int w = 0; w < count; w++)
        add_brick(&mesh, lattice, bricks[w]);
    return mesh;
}

Mesh lattice_mesh(Scope *scope, const Lattice *lattice, Place place) {
    const char *name = PATTERNS[lattice->dimension].name;
    const int *cells = lattice->cells;
    for (int axis = 0; axis < lattice->dimension; axis++)
        if (!(lattice->min.at[axis] < lattice->max.at[axis]))
            fail_input(scope, place, "the %s runs from %g to %g along %c; make max exceed min",
                       name, lattice->min.at[axis], lattice->max.at[axis], "xyz"[axis]);
    for (int axis = 0; axis < lattice->dimension; axis++)
        if (cells[axis] < 1)
            fail_input(scope, place, "the %s has %d cells along %c; give it at least 1", name,
                       cells[axis], "xyz"[axis]);
    const double vertex_count = lattice_vertex_count(lattice);
    const double cell_count = lattice_cell_count(lattice);
    if (fmax(vertex_count, cell_count) > LIMIT_CELLS)
        fail_input(scope, place,
                   "the %s would have %.0f %ss and %.0f vertices, past the limit of %d of each; "
                   "use fewer cells",
                   name, cell_count, cell_name(lattice->dimension), vertex_count, LIMIT_CELLS);
    const Brick whole = {.high = {cells[0] + 1, cells[1] + 1, cells[2] + 1}};
    return lattice_bricks(scope, lattice, &whole, 1);
}
