#include "mesh/formats/writers.h"

int stored_nodes(const Mesh *mesh, int dimension, Index cell, Index *nodes) {
    const Cells *cells = &mesh->cells[dimension];
    const int corners = dimension + 1, middles = cells->mid_edges ? mid_edge_count(dimension) : 0;
    for (int k = 0; k < corners; k++)
        nodes[k] = cells->corners[corners * cell + k];
    for (int k = 0; k < middles; k++)
        nodes[corners + k] = cells->mid_edges[middles * cell + k];
    return corners + middles;
}
