// Rank 0 gathers the tracked vertices in the order of their ids, and cuts them.
#include "model/tracking/patchwork.h"

#include "mesh/patches.h"
#include "parallel/delivery.h"

#include <stdlib.h>

enum { AUTO_PATCHES = 64, AUTO_LEAST_VERTICES = 16 };

typedef struct {
    GlobalId id; // first, for compare_ids()
    Vec3 point;
    double area;
} Vertex;

typedef struct {
    GlobalId from, to;
} Edge;

typedef struct {
    Index patch;
    double bump;
} Label;

typedef struct {
    void *items;
    int total, *counts, *starts; // the last two for each rank
    MPI_Datatype type;
} Gathered;

static void free_type(void *type) {
    MPI_Type_free(type);
}

static Gathered *gather(Scope *scope, const Team *team, const void *items, int count, size_t size) {
    Gathered *all = NEW(scope, Gathered, 1);
    *all = (Gathered){.counts = NEW(scope, int, team->size), .starts = NEW(scope, int, team->size)};
    MPI_Gather(&count, 1, MPI_INT, all->counts, 1, MPI_INT, 0, team->comm);
    for (int rank = 0; rank < team->size; all->total += all->counts[rank++])
        all->starts[rank] = all->total;
    all->items = scope_allocate(scope, (size_t)all->total, size);
    all->type = item_type(size);
    scope_defer(scope, free_type, &all->type);
    MPI_Gatherv(items, count, all->type, all->items, all->counts, all->starts, all->type, 0,
                team->comm);
    return all;
}

typedef struct {
    Scope *scratch;
    const Body *body;
    const Gathered *vertices, *edges;
    const Vertex *sorted;
    // What rank 0 finds.
    Index count;
    Label *labels; // in the order gathered
    Pairs borders;
} Cutting;

// -1 for a vertex that is not tracked.
static Index place_of(const Cutting *cutting, GlobalId id) {
    const Vertex *found = bsearch(&id, cutting->sorted, (size_t)cutting->vertices->total,
                                  sizeof(Vertex), compare_ids);
    return found ? (Index)(found - cutting->sorted) : -1;
}

static AreaGraph assemble_sheet(Cutting *cutting) {
    Scope *scope = cutting->scratch;
    const Index count = cutting->vertices->total;
    Vertex *sorted = scope_copy(scope, cutting->vertices->items, (size_t)count, sizeof(Vertex));
    qsort(sorted, (size_t)count, sizeof(Vertex), compare_ids);
    cutting->sorted = sorted;
    Vec3 *points = NEW(scope, Vec3, count);
    double *areas = NEW(scope, double, count);
    for (Index v = 0; v < count; v++) {
        points[v] = sorted[v].point;
        areas[v] = sorted[v].area;
    }
    Pairs links = {0};
    const Edge *edges = cutting->edges->items;
    for (const Edge *edge = edges; edge < edges + cutting->edges->total; edge++)
        if (place_of(cutting, edge->to) >= 0)
            *APPEND(scope, links) =
                (Pair){place_of(cutting, edge->from), place_of(cutting, edge->to)};
    const Buckets graph = sort_into_buckets(scope, links.items, links.count, count);
    return (AreaGraph){count, points, areas, {graph.first, graph.values}};
}

static Index choose_count(const Cutting *cutting, const AreaGraph *sheet) {
    Scope *scope = cutting->scratch;
    const SceneBody *body = cutting->body->scene;
    const Index asked = body->track.patches, vertices = sheet->vertex_count;
    const Index parts =
        graph_components(scope, sheet->graph, vertices, NULL, NEW(scope, Index, vertices));
    if (asked > vertices)
        fail_input(scope, body->track.patches_place,
                   "%d patches are more than the %d vertices that body '%s' tracks with; ask for "
                   "fewer, or refine the mesh",
                   asked, vertices, body->name);
    if (asked > 0 && asked < parts)
        fail_input(scope, body->track.patches_place,
                   "body '%s' tracks with %d separate parts, each of which needs a patch; ask for "
                   "at least so many",
                   body->name, parts);
    return asked > 0
               ? asked
               : (Index)fmax(parts, fmin(AUTO_PATCHES, (double)vertices / AUTO_LEAST_VERTICES));
}

static void find_borders(Cutting *cutting, const AreaGraph *sheet, const Index *patch_of) {
    const Buckets patches =
        indices_by_key(cutting->scratch, patch_of, sheet->vertex_count, cutting->count);
    Index *last_met = NEW(cutting->scratch, Index, cutting->count);
    for (Index m = 0; m < sheet->vertex_count; m++) {
        const Index v = patches.values[m], p = patch_of[v];
        for (Index k = sheet->graph.first[v]; k < sheet->graph.first[v + 1]; k++) {
            const Index other = patch_of[sheet->graph.neighbours[k]];
            if (other < p && last_met[other] != p)
                *APPEND(cutting->scratch, cutting->borders) = (Pair){last_met[other] = p, other};
        }
    }
}

static void cut(void *argument) {
    Cutting *cutting = argument;
    const AreaGraph sheet = assemble_sheet(cutting);
    cutting->count = choose_count(cutting, &sheet);
    const PatchCut found = cut_patches(cutting->scratch, &sheet, cutting->count);
    find_borders(cutting, &sheet, found.patch_of);
    cutting->labels = NEW(cutting->scratch, Label, sheet.vertex_count);
    for (Index k = 0; k < sheet.vertex_count; k++) {
        const Index v = place_of(cutting, ((const Vertex *)cutting->vertices->items)[k].id);
        cutting->labels[k] = (Label){found.patch_of[v], found.bumps[v]};
    }
}

// Of the selected vertices, each with a third of its triangles' areas, and the edges from them.
static Vertex *describe_vertices(Cutting *cutting, const Model *model, const Patch *selected) {
    Scope *scope = cutting->scratch;
    const Body *body = cutting->body;
    const Piece *piece = &body->piece;
    Vertex *vertices = NEW(scope, Vertex, selected->count);
    Vertex **of_node = NEW(scope, Vertex *, model->layout->count);
    for (Index k = 0; k < selected->count; k++) {
        const Index node = selected->nodes[k];
        *(of_node[node] = &vertices[k]) =
            (Vertex){piece->vertex_id[model->vertex_of[node]], model->rest[node]};
    }
    LIST(Edge) edges = {0};
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        for (int k = 0; k < 3; k++) {
            const Index *corners = piece_cell(piece, cell);
            Vertex *vertex = of_node[body->node[corners[k]]];
            if (!vertex)
                continue;
            vertex->area += simplex_size(piece->mesh.points, corners, TRIANGLES) / 3;
            for (int other = 1; other < 3; other++)
                *APPEND(scope, edges) =
                    (Edge){vertex->id, piece->vertex_id[corners[(k + other) % 3]]};
        }
    cutting->vertices = gather(scope, model->team, vertices, selected->count, sizeof(Vertex));
    cutting->edges = gather(scope, model->team, edges.items, edges.count, sizeof(Edge));
    return vertices;
}

static const Label *share_cut(Patchwork *patchwork, const Cutting *cutting, Index own) {
    const Team *team = patchwork->model->team;
    Index counts[] = {cutting->count, cutting->borders.count};
    MPI_Bcast(counts, COUNT_OF(counts), MPI_INT32_T, 0, team->comm);
    patchwork->count = counts[0];
    patchwork->border_count = counts[1];
    patchwork->borders = NEW(patchwork->model->scope, Pair, counts[1]);
    for (Index k = 0; k < cutting->borders.count; k++)
        patchwork->borders[k] = cutting->borders.items[k];
    MPI_Bcast(patchwork->borders, 2 * counts[1], MPI_INT32_T, 0, team->comm);
    Label *labels = NEW(cutting->scratch, Label, own);
    MPI_Datatype type = item_type(sizeof(Label));
    MPI_Scatterv(cutting->labels, cutting->vertices->counts, cutting->vertices->starts, type,
                 labels, own, type, 0, team->comm);
    MPI_Type_free(&type);
    return labels;
}

// The members come with their areas for weights.
static void measure_patches(Scope *scratch, Patchwork *patchwork) {
    const Model *model = patchwork->model;
    const Index count = patchwork->count;
    Member *members = patchwork->members, *end = members + patchwork->selected.count;
    PatchMeasures *measures = NEW(model->scope, PatchMeasures, count);
    double *bumps = NEW(scratch, double, count);
    for (const Member *member = members; member < end; member++) {
        PatchMeasures *sums = &measures[member->patch];
        sums->area += member->weight;
        sums->mass += model->mass[member->node];
        sums->stiffness += member->weight * model->stiffness[member->node];
        sums->center = add_scaled(sums->center, member->weight, model->rest[member->node]);
        bumps[member->patch] += member->weight * member->bump;
    }
    TEAM_SUM(model->team, measures, count);
    team_sum(model->team, bumps, count);
    for (Member *member = members; member < end; member++) {
        member->weight /= measures[member->patch].area;
        member->bump *= measures[member->patch].area / bumps[member->patch];
    }
    for (PatchMeasures *sums = measures; sums < measures + count; sums++) {
        sums->stiffness /= sums->area;
        sums->center = scale(1 / sums->area, sums->center);
    }
    patchwork->measures = measures;
}

Patchwork patchwork_create(Model *model, const Body *body) {
    Scope *scope = model->scope, *scratch = scope_open(scope);
    const Patch selected =
        select_nodes(scratch, model, body, &body->scene->track.where,
                     scope_format(scratch, "the tracking of body '%s'", body->scene->name));
    Cutting cutting = {scratch, body};
    const Vertex *vertices = describe_vertices(&cutting, model, &selected);
    team_delegate(model->team, scope, cut, &cutting);
    Patchwork patchwork = {model, .selected = selected,
                           .members = NEW(scope, Member, selected.count)};
    const Label *labels = share_cut(&patchwork, &cutting, selected.count);

    Index *keys = NEW(scratch, Index, selected.count);
    for (Index k = 0; k < selected.count; k++)
        keys[k] = labels[k].patch;
    const Buckets order = indices_by_key(scope, keys, selected.count, patchwork.count);
    patchwork.first = order.first;
    patchwork.selected.nodes = NEW(scope, Index, selected.count);
    for (Index m = 0; m < selected.count; m++) {
        const Index k = order.values[m], node = patchwork.selected.nodes[m] = selected.nodes[k];
        patchwork.members[m] = (Member){node, labels[k].patch, vertices[k].area, labels[k].bump};
    }
    measure_patches(scratch, &patchwork);
    scope_close(scratch);
    return patchwork;
}

void patch_means(const Patchwork *patchwork, const Vec3 *values, bool by_node, Vec3 *means) {
    for (Index p = 0; p < patchwork->count; p++) {
        Vec3 sum = vec3(0, 0, 0);
        EACH_MEMBER (member, patchwork, p)
            sum = add_scaled(sum, member->weight,
                             values[by_node ? member->node : member - patchwork->members]);
        means[p] = sum;
    }
    team_sum(patchwork->model->team, means->at, 3 * patchwork->count);
}
