#include "parallel/routes.h"

#include "mesh/quadratic.h"
#include "mesh/refine.h"
#include "meshing/cache.h"
#include "parallel/partition.h"

// In cells.
enum {
    LARGE = 50 * 1000,               // of all generators together, for ranks to make their own
    ENOUGH_TO_CUT = 1000,            // in a rank's share, for METIS to make the shares even
    ENOUGH_TO_BISECT = 250,          // the same for a box or grid
    ENOUGH_TO_SPREAD = 2000,         // of one body on each rank, to be worth its ghosts
    MOST_REFINED = 16 * 1000 * 1000, // on rank 0, past which it refines no further
};

typedef struct {
    Scope *scope;
    Plan *plan;
    int ranks, threads;
    double share;           // of the work, for each rank
    double cells, vertices; // that rank 0 holds
} Planner;

static double final_cells(const Plan *plan, int b) {
    const MeshRequest *request = &plan->requests[b];
    return ldexp(plan->routes[b].cells, request->dimension * request->source->refine);
}

static Mesh make_whole(const Planner *planner, const MeshRequest *request) {
    const MeshSource *source = request->source;
    if (request->fill.vertices == 0)
        return mesh_for_body(planner->scope, source, request->dimension, request->name);
    Scope *scratch = scope_open(planner->scope);
    const Mesh filled = fill_or_reuse(scratch, source->path, &request->fill, planner->threads,
                                      request->name, source->place);
    const Mesh mesh = mesh_place(planner->scope, &filled, source);
    scope_close(scratch);
    return mesh;
}

static void load_whole(Planner *planner, int b) {
    const MeshRequest *request = &planner->plan->requests[b];
    Mesh *mesh = &planner->plan->meshes[b];
    *mesh = make_whole(planner, request);
    planner->cells += mesh->cells[request->dimension].count;
    planner->vertices += mesh->vertex_count;
    if (fmax(planner->cells, planner->vertices) > LIMIT_CELLS)
        fail_input(planner->scope, request->source->place,
                   "with body '%s' the meshes that one rank must read pass the limit of %d cells "
                   "or vertices; use coarser ones with `refine`",
                   request->name, LIMIT_CELLS);
}

// Reads a file or maps a surface, but only counts the cells of a box or grid.
static double count_cells(Planner *planner, int b) {
    const MeshRequest *request = &planner->plan->requests[b];
    if (!source_is_lattice(request->source)) {
        load_whole(planner, b);
        return planner->plan->meshes[b].cells[request->dimension].count;
    }
    mesh_check_generator(planner->scope, request->source, request->dimension, request->name);
    const Lattice lattice = source_lattice(request->source);
    return lattice_cell_count(&lattice) * source_copy_count(request->source);
}

static void refuse_too_large(const Planner *planner) {
    const Plan *plan = planner->plan;
    double total = 0;
    int largest = 0;
    for (int b = 0; b < plan->count; b++) {
        total += final_cells(plan, b);
        largest = final_cells(plan, b) > final_cells(plan, largest) ? b : largest;
    }
    if (total <= (double)LIMIT_CELLS * planner->ranks)
        return;
    const MeshRequest *request = &plan->requests[largest];
    const MeshSource *source = request->source;
    fail_input(planner->scope, source->refine > 0 ? source->refine_place : source->place,
               "body '%s' would have %.4g %ss, which takes the scene past the limit of %d cells "
               "for each rank; run on at least %.7g ranks, or %s",
               request->name, final_cells(plan, largest), cell_name(request->dimension),
               LIMIT_CELLS, ceil(total / LIMIT_CELLS),
               source->refine > 0 ? "lower `refine`" : "use fewer cells");
}

// A quadratic tet costs about as much as the eight that have its nodes.
static int levels_of_work(const Plan *plan, int b) {
    return plan->routes[b].levels + (plan->routes[b].raises || mesh_is_quadratic(&plan->meshes[b]));
}

// Whether rank 0 should refine a mesh once more, for a rank's share to be `enough` such cells.
static bool is_too_coarse(const Planner *planner, int b, int enough) {
    const Plan *plan = planner->plan;
    const int dimension = plan->requests[b].dimension, levels = plan->routes[b].levels;
    const double next = ldexp(final_cells(plan, b), dimension * (1 - levels));
    return levels > 0 && enough * cell_work(dimension, levels_of_work(plan, b)) > planner->share &&
           planner->cells + next <= MOST_REFINED;
}

static RouteKind choose_route(const Planner *planner, int b, double generated_cells) {
    const Plan *plan = planner->plan;
    if (!source_is_lattice(plan->requests[b].source) || generated_cells < LARGE ||
        is_too_coarse(planner, b, ENOUGH_TO_BISECT))
        return SENT;
    const bool spreads = final_cells(plan, b) / planner->ranks >= ENOUGH_TO_SPREAD &&
                         plan->routes[b].cells / planner->ranks >= ENOUGH_TO_BISECT;
    return spreads ? SPREAD_OUT : LINED_UP;
}

static CoarseMesh prepare_to_send(Planner *planner, int b) {
    const MeshRequest *request = &planner->plan->requests[b];
    Mesh *mesh = &planner->plan->meshes[b];
    Route *route = &planner->plan->routes[b];
    if (source_is_lattice(request->source))
        load_whole(planner, b);
    if (route->levels > 0) {
        mesh_warn_of_loose_cells(planner->scope, mesh, request->name);
        mesh_choose_diagonals(mesh);
    }
    for (; is_too_coarse(planner, b, ENOUGH_TO_CUT); route->levels--) {
        *mesh = mesh_refine_whole(planner->scope, mesh);
        planner->cells += mesh->cells[request->dimension].count;
    }
    return (CoarseMesh){*mesh, levels_of_work(planner->plan, b)};
}

static void plan_alone(void *argument) {
    Planner *planner = argument;
    Plan *plan = planner->plan;
    plan->meshes = NEW(planner->scope, Mesh, plan->count);
    double generated_cells = 0, sent_work = 0;
    for (int b = 0; b < plan->count; b++) {
        const MeshRequest *request = &plan->requests[b];
        Route *route = &plan->routes[b];
        route->levels = request->source->refine;
        route->cells = count_cells(planner, b);
        route->raises = request->source->order == 2 && !mesh_is_quadratic(&plan->meshes[b]);
        route->work = route->cells * cell_work(request->dimension, levels_of_work(plan, b));
        planner->share += route->work / planner->ranks;
        generated_cells += source_is_lattice(request->source) ? route->cells : 0;
    }
    refuse_too_large(planner);

    LIST(CoarseMesh) sent = {0};
    for (int b = 0; b < plan->count; b++) {
        plan->routes[b].kind = choose_route(planner, b, generated_cells);
        if (plan->routes[b].kind != SENT)
            continue;
        *APPEND(planner->scope, sent) = prepare_to_send(planner, b);
        sent_work += plan->routes[b].work;
    }
    // They go to as few ranks as can hold them, and the generated ones fill up the rest.
    const int ranks = (int)fmin(ceil(sent_work / planner->share), planner->ranks);
    plan->owner = partition_meshes(planner->scope, sent.items, sent.count, ranks);
}

Plan plan_routes(Scope *scope, const Team *team, const MeshRequest *requests, int count) {
    Plan plan = {requests, count, NEW(scope, Route, count)};
    team_delegate(team, scope, plan_alone, &(Planner){scope, &plan, team->size, team->threads});
    MPI_Bcast(plan.routes, count * (int)sizeof(Route), MPI_BYTE, 0, team->comm);
    return plan;
}
