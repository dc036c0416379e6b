// pliant sdf
#include "cli/arguments.h"
#include "geometry/distance_fill.h"
#include "io/directory.h"
#include "io/grid_file.h"
#include "mesh/enclosure.h"
#include "mesh/formats/formats.h"
#include "mesh/surface.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MARGIN = 4 }; // in cells

typedef struct {
    Scope *scope;
    const Arguments *arguments;
    int threads;
    GridFile content;
} Request;

static double read_cells(Scope *scope, const char *text) {
    if (!text)
        fail_input(scope, (Place){0},
                   "`pliant sdf` needs --cells N, the number of cells along the longest side");
    return whole_number(scope, "--cells", text, 2, LIMIT_GRID_NODES);
}

static void check_output(Scope *scope, const char *path) {
    if (!path)
        fail_input(scope, (Place){0}, "`pliant sdf` needs -o OUT.h5, the file to write");
    if (fnmatch("*.@(h5|hdf5)", path, FNM_EXTMATCH | FNM_CASEFOLD) != 0 || is_folder(path))
        fail_input(scope, (Place){0}, "-o %s: name a file that ends in .h5", path);
    require_writable(scope, path);
}

static Triangles read_closed_surface(Scope *scope, const char *path) {
    Mesh mesh = mesh_read(scope, path, (Place){0});
    mesh_reduce_to_surface(scope, &mesh, NULL, (Place){0});
    surface_close_seams(scope, &mesh);
    const Triangles surface = mesh_triangles(&mesh);
    if (!surface_orient(scope, &surface))
        fail_input(scope, (Place){path},
                   "the surface is open, and so has no inside. It has %s. Close it, or use it as "
                   "an obstacle's `mesh`",
                   surface_describe_holes(scope, &surface));
    return surface;
}

static DistanceGrid plan_grid(Scope *scope, const Triangles *surface, double cells, Place place) {
    const Bounds bounds = bounds_of_points(surface->points, surface->point_count);
    const Vec3 size = sub(bounds.max, bounds.min);
    const double longest = fmax(size.x, fmax(size.y, size.z)), spacing = longest / cells;
    if (longest < 1 / LIMIT_COORDINATE * LIMIT_GRID_NODES)
        fail_input(scope, place, "the surface is only %g long; scale it up", longest);
    Vec3 counts;
    for (int axis = 0; axis < 3; axis++)
        counts.at[axis] = ceil(size.at[axis] / longest * cells) + 2 * MARGIN;
    const double nodes = (counts.x + 1) * (counts.y + 1) * (counts.z + 1);
    if (!(nodes <= LIMIT_GRID_NODES))
        fail_input(scope, place, "--cells %g makes %.3g nodes, past the limit of %d; use fewer",
                   cells, nodes, LIMIT_GRID_NODES);
    return (DistanceGrid){{(Index)counts.x + 1, (Index)counts.y + 1, (Index)counts.z + 1},
                          add_scaled(add_scaled(bounds.min, 0.5, size), -spacing / 2, counts),
                          vec3(spacing, spacing, spacing),
                          diagonal(1)};
}

// A node on the surface may have either sign.
static bool has_inside(const DistanceGrid *grid) {
    for (Index node = 0; node < grid_node_count(grid); node++)
        if (grid->values[node] < -1e-6 * grid->spacing.x)
            return true;
    return false;
}

static void make_grid(void *argument) {
    Request *request = argument;
    Scope *scope = request->scope;
    const Place place = {request->arguments->file};
    const double cells = read_cells(scope, request->arguments->cells);
    check_output(scope, request->arguments->output);
    GridFile *content = &request->content;
    const Triangles surface = content->surface = read_closed_surface(scope, place.file);
    content->grid = plan_grid(scope, &surface, cells, place);
    grid_fill(scope, &content->grid, &surface, request->threads);
    if (!has_inside(&content->grid))
        fail_input(scope, place,
                   "the shape is so thin that no node lies inside it, with cells of %g; raise "
                   "--cells, or use it as an obstacle's `mesh`",
                   content->grid.spacing.x);
}

static void sdf(Scope *scope, const Arguments *arguments) {
    const Team team = team_create(scope, MPI_COMM_WORLD);
    Request request = {scope, arguments, team.threads};
    team_delegate(&team, scope, make_grid, &request);
    grid_file_write(scope, &team, &request.content, arguments->output);
    const DistanceGrid *grid = &request.content.grid;
    if (team.rank == 0)
        printf("wrote %s: %d x %d x %d nodes, %g apart\n", arguments->output, grid->nodes[0],
               grid->nodes[1], grid->nodes[2], grid->spacing.x);
}

const Command sdf_command = {
    "sdf",
    "SURFACE",
    OPTION_CELLS | OPTION_OUTPUT_FILE,
    "--cells N -o OUT.h5",
    "Make a grid of signed distances, for an obstacle, from a closed surface.",
    sdf};
