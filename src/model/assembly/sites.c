#include "model/assembly/sites.h"

#include "mesh/topology.h"
#include "model/shell/springs.h"

static Sites list_cells(Scope *scope, const Piece *piece) {
    const Index count = piece_cell_count(piece);
    const Sites sites = {NEW(scope, Site, count), count, count};
    for (Index cell = 0; cell < count; cell++) {
        Site *site = &sites.items[cell];
        site->cells[0] = site->cells[1] = cell;
        for (int corner = 0; corner <= piece->dimension; corner++)
            site->corners[corner] = piece_cell(piece, cell)[corner];
    }
    return sites;
}

Site site_among(const Body *body, Index from, Index to, const Index *cells, Index count) {
    Site site = {{from, to}, {cells[0], cells[0]}};
    for (const Index *cell = cells + 1; cell < cells + count; cell++)
        if (body->region[*cell] < body->region[site.cells[0]])
            site.cells[0] = *cell;
        else if (body->region[*cell] >= body->region[site.cells[1]])
            site.cells[1] = *cell;
    return site;
}

static Sites list_edges(Scope *scope, const Body *body) {
    const Simplices edges = mesh_simplices(scope, &body->piece.mesh, TRIANGLES, SEGMENTS);
    Sites sites = {0};
    for (Index e = 0; e < edges.count; e++)
        *APPEND(scope, sites) =
            site_among(body, edges.corners[2 * e], edges.corners[2 * e + 1],
                       edges.cells + edges.first_cell[e], simplex_cell_count(&edges, e));
    return sites;
}

// Where more than two triangles meet at an edge, every two of them make a hinge.
static Sites list_hinges(Scope *scope, const Piece *piece) {
    const Simplices edges = mesh_simplices(scope, &piece->mesh, TRIANGLES, SEGMENTS);
    Sites sites = {0};
    for (Index e = 0; e < edges.count; e++)
        for (Index i = edges.first_cell[e]; i < edges.first_cell[e + 1]; i++)
            for (Index j = i + 1; j < edges.first_cell[e + 1]; j++) {
                const Index *edge = edges.corners + 2 * e, a = edges.cells[i], b = edges.cells[j];
                *APPEND(scope, sites) = (Site){
                    {edge[0], edge[1], wing_of(piece, a, edge), wing_of(piece, b, edge)}, {a, b}};
            }
    return sites;
}

Sites body_sites(Scope *scope, const Body *body, StencilKind kind) {
    const Piece *piece = &body->piece;
    switch (kind) {
    case ON_EDGES:
        return list_edges(scope, body);
    case ON_HINGES:
        return list_hinges(scope, piece);
    case ON_THREADS:
        return stretch_springs(scope, body, list_edges(scope, body));
    case ON_DIAGONALS:
        return shear_springs(scope, body, list_hinges(scope, piece));
    case ON_SPANS:
        return bend_springs(scope, body, body_sites(scope, body, ON_THREADS));
    default:
        return list_cells(scope, piece);
    }
}

RestShape cell_shape(const Body *body, Index cell) {
    const Mesh *mesh = &body->piece.mesh;
    RestShape shape = {0};
    for (int k = 0; k <= body->piece.dimension; k++)
        shape.at[k] = mesh->points[piece_cell(&body->piece, cell)[k]];
    for (int k = 0; k < 3 && mesh->uv; k++)
        shape.uv[k] = vec3(mesh->uv[cell].u[k], mesh->uv[cell].v[k], 0);
    return shape;
}
