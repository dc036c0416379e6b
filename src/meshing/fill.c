#include "meshing/fill.h"

#include "base/wording.h"
#include "meshing/features.h"
#include "meshing/inspect.h"
#include "meshing/intake.h"
#include "meshing/lift.h"
#include "meshing/optimise.h"

enum { MOST_SUGGESTED = 200 * 1000, MOST_SEEDS = 3 };

static const double REFUSED_LOSS = 0.15; // of the volume, before the skin is lifted

typedef struct {
    const Mesh *input;
    Skin skin;           // its patches are still the classes
    CellClasses classes; // of the input's triangles, by their groups
} Job;

typedef struct {
    Shape shape;
    const Index *class_of_patch;
    Sizing sizing;

    const char *fault; // NULL, or why the vertices do not suffice
    double needed;     // then a guess of how many would, or 0 if it may be bad luck
    Result result;
} Attempt;

static Attempt measure(Scope *scope, const Job *job, const FillRequest *request, int threads) {
    Shape shape = shape_create(scope, skin_copy(scope, &job->skin));
    const double size = uniform_size(&shape, request->vertices);
    find_features(&shape, request->crease_degrees * M_PI / 180, size);
    Index *class_of_patch = NEW(scope, Index, shape.patch_count);
    for (Index s = 0; s < shape.skin.sides.count; s++)
        class_of_patch[shape.skin.sides.items[s].patch] = job->skin.sides.items[s].patch;
    return (Attempt){shape, class_of_patch,
                     sizing_create(scope, &shape, request->gradation, size, threads)};
}

// Where lifting would close a gap, the skin stays on the surface.
static const char *finish(Scope *scope, const Job *job, Attempt *attempt, Tets *tets) {
    attempt->result =
        result_of_tets(scope, tets, job->input, &job->classes, attempt->class_of_patch);
    Mesh *mesh = &attempt->result.mesh, lifted = *mesh;
    const double loss = fabs(lift_skin(tets, &attempt->shape));
    if (loss > REFUSED_LOSS) {
        attempt->needed = mesh->vertex_count * loss / REFUSED_LOSS;
        return scope_format(scope, "the skin would miss %.0f %% of the volume", 100 * loss);
    }
    lifted.points = NEW(scope, Vec3, mesh->vertex_count);
    for (Index v = 0; v < mesh->vertex_count; v++)
        lifted.points[v] = tets_point(tets, v);
    const char *overlap = describe_overlap(scope, &lifted);
    if (overlap)
        overlap = describe_overlap(scope, mesh);
    else
        *mesh = lifted;
    attempt->needed = overlap ? mesh->vertex_count : 0;
    return overlap ? overlap : describe_flat_tet(scope, mesh);
}

static const char *try_seed(Scope *scope, const Job *job, Attempt *attempt,
                            const FillRequest *request, const FillWork *work) {
    Placing placing = place_vertices(scope, &attempt->shape, attempt->sizing, request, work);
    if (!placing.scope && placing.least_skin > request->vertices) {
        attempt->sizing.ignores_gaps = true;
        placing = place_vertices(scope, &attempt->shape, attempt->sizing, request, work);
    }
    if (!placing.scope) {
        attempt->needed = placing.least_skin > request->vertices / 4 ? placing.least_skin : 0;
        const Vec3 at = placing.trouble;
        return is_finite(at)
                   ? scope_format(scope, "the walls or gaps at %s are too thin for tets so large",
                                  point_text(scope, at))
                   : "its skin alone takes more, with its creases, groups and details";
    }
    optimise(&placing, &attempt->shape, request->vertices, work);
    const char *fault = placing.tets.vertices.count < request->vertices
                            ? "no room was found for all of them"
                            : finish(scope, job, attempt, &placing.tets);
    scope_close(placing.scope);
    return fault;
}

static Attempt attempt_fill(Scope *scope, const Job *job, FillRequest request,
                            const FillWork *work) {
    report_progress(work, "measuring the surface", 0);
    Attempt attempt = measure(scope, job, &request, work->threads);
    for (int k = 0; k == 0 || (k < MOST_SEEDS && attempt.fault && attempt.needed == 0); k++) {
        attempt.fault = try_seed(scope, job, &attempt, &request, work);
        request.seed ^= (k + 1) << 24;
    }
    return attempt;
}

// Upwards, to two digits.
static Index rounded_count(double count) {
    const double unit = pow(10, fmax(0, floor(log10(count)) - 1));
    return (Index)(unit * ceil(count / unit));
}

// The number that it names is one that was tried, and worked.
static _Noreturn void refuse_too_few(Scope *scope, const Job *job, FillRequest request,
                                     Attempt attempt, const FillWork *work, Place place) {
    const char *cause = scope_format(scope, "%d vertices are too few for this shape: %s",
                                     request.vertices, attempt.fault);
    const char *hint =
        request.crease_degrees < DEFAULT_CREASE_DEGREES ? ", or a larger crease angle" : "";
    for (int k = 0;; k++) {
        const Index more = rounded_count(fmax(1.5 * request.vertices, attempt.needed));
        if (more > MOST_SUGGESTED)
            fail_input(scope, place,
                       "%s. It needs more than %d; if it is thin use a shell, and if it is rough "
                       "a larger crease angle",
                       cause,
                       request.vertices > attempt.needed ? request.vertices
                                                         : (Index)attempt.needed);
        report_progress(work, "finding how many vertices it needs", 1 - pow(0.8, k));
        request.vertices = more;
        Scope *scratch = scope_open(scope);
        attempt = attempt_fill(scratch, job, request, &(FillWork){work->threads});
        if (!attempt.fault)
            fail_input(scope, place, "%s. It needs about %d%s", cause, more, hint);
        scope_close(scratch);
    }
}

Filling fill_surface(Scope *scope, Mesh *input, const FillRequest *request, const FillWork *work,
                     Place place) {
    Job job = {input, skin_of_input(scope, input, place)};
    job.classes = classify_cells(scope, input, TRIANGLES);
    for (Index s = 0; s < job.skin.sides.count; s++)
        job.skin.sides.items[s].patch = job.classes.of_cell[job.skin.sides.items[s].patch];
    const Attempt attempt = attempt_fill(scope, &job, *request, work);
    if (attempt.fault)
        refuse_too_few(scope, &job, *request, attempt, work, place);
    const Deviation deviation = find_deviation(scope, &attempt.result.mesh, &attempt.shape);
    warn_of_flaws(scope, &attempt.result, &attempt.shape, deviation, place);
    return (Filling){attempt.result.mesh, attempt.shape.volume, deviation.distance, deviation.at};
}
