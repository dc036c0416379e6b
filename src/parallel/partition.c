#include "parallel/partition.h"

#include "mesh/quadratic.h"

#include <metis.h>

// METIS prints complaints when it runs out of vertices to bisect.
enum { SMALLEST_PART = 8 };

static idx_t *to_metis(Scope *scope, const int32_t *values, Index count) {
    idx_t *copy = NEW(scope, idx_t, count);
    for (Index i = 0; i < count; i++)
        copy[i] = values[i];
    return copy;
}

// Parts may stay empty, and do when there are too few vertices to go round.
static int *partition_graph(Scope *scope, Index count, VertexGraph graph, const int *weights,
                            int parts) {
    int *part = NEW(scope, int, count);
    idx_t vertices = count,
          part_count = parts < count / SMALLEST_PART ? parts : count / SMALLEST_PART;
    if (part_count <= 1) // which METIS would divide by zero
        return part;

    Scope *scratch = scope_open(scope);
    idx_t *found = NEW(scratch, idx_t, count), weights_per_vertex = 1, cut, options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    const int status = METIS_PartGraphKway(
        &vertices, &weights_per_vertex, to_metis(scratch, graph.first, count + 1),
        to_metis(scratch, graph.neighbours, graph.first[count]), to_metis(scratch, weights, count),
        NULL, NULL, &part_count, NULL, NULL, options, &cut, found);
    if (status != METIS_OK)
        fail_system(scope, "METIS failed with status %d on %d vertices", status, count);
    for (Index v = 0; v < count; v++)
        part[v] = (int)found[v];
    scope_close(scratch);
    return part;
}

// Each vertex has its share of the work of its cells. Where that of refined ones would overflow
// METIS's sums, all are scaled down.
static int *weigh_vertices(Scope *scope, const CoarseMesh *meshes, int mesh_count, Index count) {
    double total = 0;
    for (const CoarseMesh *coarse = meshes; coarse < meshes + mesh_count; coarse++) {
        const int dimension = mesh_dimension(&coarse->mesh);
        total += coarse->mesh.cells[dimension].count * cell_work(dimension, coarse->levels);
    }
    const double unit = fmax(0.25, total / (INT32_MAX / 8));
    int *weights = NEW(scope, int, count), *weight = weights;
    for (const CoarseMesh *coarse = meshes; coarse < meshes + mesh_count; coarse++) {
        const int dimension = mesh_dimension(&coarse->mesh);
        const Cells *cells = &coarse->mesh.cells[dimension];
        const double per_corner = cell_work(dimension, coarse->levels) / (dimension + 1) / unit;
        for (Index k = 0; k < (dimension + 1) * cells->count; k++)
            weight[cells->corners[k]]++;
        for (Index v = 0; v < coarse->mesh.vertex_count; v++, weight++)
            *weight = (int)ceil(*weight * per_corner);
    }
    return weights;
}

// The graphs of the meshes, side by side as one of `count` vertices.
static VertexGraph join_graphs(Scope *scope, const CoarseMesh *meshes, int mesh_count,
                               Index count) {
    VertexGraph *graphs = NEW(scope, VertexGraph, mesh_count);
    Index links = 0;
    for (int m = 0; m < mesh_count; m++) {
        graphs[m] = mesh_vertex_graph(scope, &meshes[m].mesh);
        links += graphs[m].first[meshes[m].mesh.vertex_count];
    }
    const VertexGraph joined = {NEW(scope, Index, count + 1), NEW(scope, Index, links)};
    Index offset = 0;
    for (int m = 0; m < mesh_count; offset += meshes[m++].mesh.vertex_count) {
        const Index start = joined.first[offset];
        for (Index v = 1; v <= meshes[m].mesh.vertex_count; v++)
            joined.first[offset + v] = start + graphs[m].first[v];
        for (Index k = 0; k < graphs[m].first[meshes[m].mesh.vertex_count]; k++)
            joined.neighbours[start + k] = offset + graphs[m].neighbours[k];
    }
    return joined;
}

static Index count_vertices(const CoarseMesh *meshes, int mesh_count) {
    Index count = 0;
    for (int m = 0; m < mesh_count; m++)
        count += meshes[m].mesh.vertex_count;
    return count;
}

static int *partition_linear(Scope *scope, const CoarseMesh *meshes, int mesh_count, int ranks) {
    const Index count = count_vertices(meshes, mesh_count);
    const VertexGraph graph = join_graphs(scope, meshes, mesh_count, count);
    const int *weights = weigh_vertices(scope, meshes, mesh_count, count);
    int *part = partition_graph(scope, count, graph, weights, ranks);
    balance_partition(scope, meshes, mesh_count, graph, ranks, part);
    return part;
}

// Only corners are cut, and each mid-edge node goes with one of its own.
int *partition_meshes(Scope *scope, const CoarseMesh *meshes, int mesh_count, int ranks) {
    int *owners = NEW(scope, int, count_vertices(meshes, mesh_count));
    if (ranks <= 1)
        return owners;
    Scope *scratch = scope_open(scope);
    CoarseMesh *linear = COPY(scratch, meshes, mesh_count);
    Index **corner_of = NEW(scratch, Index *, mesh_count);
    for (int m = 0; m < mesh_count; m++)
        if (mesh_is_quadratic(&meshes[m].mesh)) {
            corner_of[m] = NEW(scratch, Index, meshes[m].mesh.vertex_count);
            linear[m].mesh = mesh_of_corners(scratch, &meshes[m].mesh, corner_of[m]);
        }
    const int *part = partition_linear(scratch, linear, mesh_count, ranks);
    int *owner = owners;
    for (int m = 0; m < mesh_count; part += linear[m++].mesh.vertex_count)
        for (Index v = 0; v < meshes[m].mesh.vertex_count; v++)
            *owner++ = part[corner_of[m] ? corner_of[m][v] : v];
    scope_close(scratch);
    return owners;
}
