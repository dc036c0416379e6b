#include "meshing/fill.h"

#include "mesh/crossings.h"
#include "mesh/formats/writers.h"
#include "mesh/quality.h"
#include "mesh/surface.h"
#include "meshing/features.h"
#include "meshing/intake.h"
#include "meshing/optimise.h"

#include <string.h>

enum { MOST_SUGGESTED = 200 * 1000 };

static const double REFUSED_LOSS = 0.15, NOTED_LOSS = 0.01; // of the volume
static const double POOR_RATIO = 0.2;

typedef struct {
    Mesh *input;
    Skin skin;           // before its features are found
    CellClasses classes; // of the input's triangles, by their groups
    const FillWork *work;
} Job;

typedef struct {
    const char *fault; // NULL, or why the vertices do not suffice
    Filling filling;
    double volume, coarseness; // the share that the volume was off by before the skin was lifted
    Index least_skin;
} Attempt;

static Cells new_cells(Scope *scope, Index count, int dimension) {
    const Cells cells = {count, NEW(scope, Index, (dimension + 1) * count),
                         .input_id = NEW(scope, GlobalId, count)};
    for (Index cell = 0; cell < count; cell++)
        cells.input_id[cell] = cell + 1;
    return cells;
}

static void add_skin(Scope *scope, const Job *job, const Tets *tets, const Index *class_of_patch,
                     Mesh *mesh) {
    LIST(Index) faces = {0};
    for (Index face = 0; face < 4 * tets->cells.count; face++)
        if (tets->cells.items[face / 4].across[face % 4] < 0)
            *APPEND(scope, faces) = face;
    mesh->cells[TRIANGLES] = new_cells(scope, faces.count, TRIANGLES);
    const Buckets groups = job->classes.groups;
    Pairs members = {0};
    for (Index t = 0; t < faces.count; t++) {
        const Tet *tet = &tets->cells.items[faces.items[t] / 4];
        const int face = faces.items[t] % 4;
        for (int k = 0; k < 3; k++)
            cell_corners(mesh, TRIANGLES, t)[k] = tet->corners[FACE_CORNERS[face][k]];
        const Index class = class_of_patch[~tet->across[face]];
        for (Index k = groups.first[class]; k < groups.first[class + 1]; k++)
            *APPEND(scope, members) = (Pair){groups.values[k], t};
    }
    const Buckets of_group =
        sort_into_buckets(scope, members.items, members.count, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++) {
        mesh->groups[g].count[TRIANGLES] = of_group.first[g + 1] - of_group.first[g];
        mesh->groups[g].cells[TRIANGLES] = of_group.values + of_group.first[g];
    }
}

static Mesh as_mesh(Scope *scope, const Job *job, const Tets *tets, const Index *class_of_patch) {
    Mesh mesh = mesh_with_names(scope, job->input);
    mesh.vertex_count = tets->vertices.count;
    mesh.points = NEW(scope, Vec3, mesh.vertex_count);
    mesh.input_id = NEW(scope, GlobalId, mesh.vertex_count);
    for (Index v = 0; v < mesh.vertex_count; v++) {
        mesh.points[v] = tets_point(tets, v);
        mesh.input_id[v] = v + 1;
    }
    for (int d = POINTS; d < TRIANGLES; d++)
        mesh.cells[d] = new_cells(scope, 0, d);
    mesh.cells[TETS] = new_cells(scope, tets->cells.count, TETS);
    for (Index t = 0; t < tets->cells.count; t++)
        memcpy(cell_corners(&mesh, TETS, t), tets->cells.items[t].corners, sizeof(Index[4]));
    add_skin(scope, job, tets, class_of_patch, &mesh);
    return mesh;
}

static Vec3 tet_place(const Mesh *mesh, Index t) {
    return mesh->points[*cell_corners(mesh, TETS, t)];
}

static const char *find_fault(Scope *scope, Attempt *attempt, Index vertices) {
    const Mesh *mesh = &attempt->filling.mesh;
    if (mesh->vertex_count < vertices)
        return "no room was found for all of them";
    for (Index t = 0; t < mesh->cells[TETS].count; t++) {
        const Index *corners = cell_corners(mesh, TETS, t);
        const double volume = simplex_size(mesh->points, corners, TETS);
        const Vec3 at = tet_place(mesh, t);
        if (volume <= 0 || simplex_radius_ratio(mesh->points, corners, TETS) < 1e-6)
            return scope_format(scope, "a tet at (%g, %g, %g) stays flat", at.x, at.y, at.z);
        attempt->volume += volume;
    }
    if (attempt->coarseness > REFUSED_LOSS)
        return scope_format(scope, "the skin would miss %.0f %% of the volume",
                            100 * attempt->coarseness);
    const Triangles skin = mesh_triangles(mesh);
    return surface_crossings(scope, &skin, NULL) > 0 ? "the skin would cross itself" : NULL;
}

static Attempt attempt_fill(Scope *scope, const Job *job, const FillRequest *request,
                            const FillWork *work) {
    Scope *scratch = scope_open(scope);
    report_progress(work, "measuring the surface", 0);
    Shape shape = shape_create(scratch, skin_copy(scratch, &job->skin));
    const double size = uniform_size(&shape, request->vertices);
    find_features(&shape, request->crease_degrees * M_PI / 180, size);
    Index *class_of_patch = NEW(scratch, Index, shape.patch_count);
    for (Index s = 0; s < shape.skin.sides.count; s++)
        class_of_patch[shape.skin.sides.items[s].patch] = job->skin.sides.items[s].patch;
    const Sizing sizing = sizing_create(scratch, &shape, request->gradation, size, work->threads);
    report_progress(work, "measuring the surface", 1);

    Placing placing = place_vertices(scratch, &shape, sizing, request, work);
    Attempt attempt = {.filling.enclosed_volume = shape.volume, .least_skin = placing.least_skin};
    if (placing.scope) {
        attempt.coarseness = fabs(optimise(&placing, &shape, request->vertices, work));
        attempt.filling.mesh = as_mesh(scope, job, &placing.tets, class_of_patch);
        attempt.fault = find_fault(scope, &attempt, request->vertices);
    } else if (is_finite(placing.trouble)) {
        attempt.fault = scope_format(scope, "the skin at (%g, %g, %g) could not be matched by tets",
                                     placing.trouble.x, placing.trouble.y, placing.trouble.z);
    } else {
        attempt.fault = "its skin alone takes more, with its creases, groups and details";
    }
    scope_close(scratch);
    return attempt;
}

// Upwards, to two digits.
static Index rounded_count(double count) {
    const double unit = pow(10, fmax(0, floor(log10(count)) - 1));
    return (Index)(unit * ceil(count / unit));
}

// The number that it names is one that was tried, and worked.
static _Noreturn void refuse_too_few(Scope *scope, const Job *job, FillRequest request,
                                     Attempt attempt, Place place) {
    const char *cause = scope_format(scope, "%d vertices are too few for this shape: %s",
                                     request.vertices, attempt.fault);
    const FillWork quiet = {job->work->threads};
    for (int k = 0; request.vertices < MOST_SUGGESTED && attempt.least_skin < MOST_SUGGESTED; k++) {
        report_progress(job->work, "finding how many vertices it needs", 1 - pow(0.8, k));
        const double growth = fmax(1.5, attempt.coarseness / REFUSED_LOSS);
        request.vertices = rounded_count(fmax(growth * request.vertices, attempt.least_skin));
        Scope *scratch = scope_open(scope);
        attempt = attempt_fill(scratch, job, &request, &quiet);
        if (!attempt.fault)
            fail_input(scope, place, "%s. It needs about %d", cause, request.vertices);
        scope_close(scratch);
    }
    fail_input(scope, place,
               "%s. It needs more than %d; if the surface is only rough, raise the crease angle",
               cause,
               request.vertices > attempt.least_skin ? request.vertices : attempt.least_skin);
}

static void warn_of_flaws(Scope *scope, const Attempt *attempt, Place place) {
    const Mesh *mesh = &attempt->filling.mesh;
    const double error = attempt->volume / attempt->filling.enclosed_volume - 1;
    if (fabs(error) > NOTED_LOSS)
        warn(scope, "%s: the tets' volume is %.1f %% %s than the surface's; use more vertices",
             place_text(scope, place), 100 * fabs(error), error < 0 ? "less" : "more");
    Index poor = 0;
    double least = 1;
    Vec3 at = {0};
    for (Index t = 0; t < mesh->cells[TETS].count; t++) {
        const double ratio = simplex_radius_ratio(mesh->points, cell_corners(mesh, TETS, t), TETS);
        poor += ratio < POOR_RATIO;
        at = ratio < least ? tet_place(mesh, t) : at;
        least = fmin(least, ratio);
    }
    if (poor > 0)
        warn(
            scope,
            "%s: the radius ratio is under %g in %d of the tets, down to %.2g at (%g, %g, %g); the "
            "shape is too thin or too pointed there for so few vertices",
            place_text(scope, place), POOR_RATIO, poor, least, at.x, at.y, at.z);
}

Filling fill_surface(Scope *scope, Mesh *input, const FillRequest *request, const FillWork *work,
                     Place place) {
    Job job = {input, skin_of_input(scope, input, place), .work = work};
    job.classes = classify_cells(scope, input, TRIANGLES);
    for (Index s = 0; s < job.skin.sides.count; s++)
        job.skin.sides.items[s].patch = job.classes.of_cell[job.skin.sides.items[s].patch];
    const Attempt attempt = attempt_fill(scope, &job, request, work);
    if (attempt.fault)
        refuse_too_few(scope, &job, *request, attempt, place);
    warn_of_flaws(scope, &attempt, place);
    return attempt.filling;
}
