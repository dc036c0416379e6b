// The scale of the sizes is sought at which the skin and the inside together take the vertices.
#include "meshing/placing.h"

#include "meshing/conform.h"
#include "meshing/remesh.h"
#include "meshing/seeding.h"

enum { MOST_TRIALS = 8 };

static const double CLOSE_ENOUGH = 0.025; // in the scale
static const double MOST_ON_SKIN = 0.985; // the share aimed at, for a shape with no room inside

// The factor f on the scale with on_skin / f² + inside / f³ = wanted.
static double rescaling(double on_skin, double inside, double wanted) {
    double factor = 1;
    for (int step = 0; step < 20; step++)
        factor *= cbrt((on_skin + inside / factor) / (factor * factor * wanted));
    return factor;
}

// Gives the factor that the scale should change by. The trial's tets are empty if it failed.
static double try_scale(Placing *trial, const Shape *shape, const FillRequest *request,
                        int threads) {
    Skin *skin = &trial->skin;
    *skin = remesh(trial->scope, shape, &trial->sizing, request->seed, threads);
    const double excess = skin->vertices.count / (MOST_ON_SKIN * request->vertices);
    if (skin->vertices.count > request->vertices)
        return fmax(pow(excess, 0.6), 1 + 2.0 / request->vertices);
    const Conforming conforming = conform(trial->scope, skin, shape, request->vertices);
    if (!conforming.is_done) {
        trial->trouble = conforming.trouble;
        return skin->vertices.count > request->vertices ? 1.1 : 0.97;
    }
    Tets *tets = &trial->tets;
    *tets = conforming.tets;
    const double inside = seed_inside(tets, conforming.step, &trial->sizing, request->vertices);
    for (Index v = 0; v < skin->vertices.count; v++)
        tets->vertices.items[v].point = skin_point(skin, tets->vertices.items[v].origin);
    return fmax(sqrt(excess), rescaling(skin->vertices.count, inside, request->vertices));
}

Placing place_vertices(Scope *scope, const Shape *shape, Sizing sizing, const FillRequest *request,
                       const FillWork *work) {
    Placing best = {.least_skin = INT32_MAX, .trouble.x = NAN};
    double least_error = INFINITY;
    for (int k = 0; k < MOST_TRIALS && least_error > CLOSE_ENOUGH * fmax(1, k - 2); k++) {
        report_progress(work, "placing vertices", 1 - pow(0.5, k));
        Placing trial = {scope_open(scope), sizing, .trouble = best.trouble};
        const double factor = try_scale(&trial, shape, request, work->threads);
        sizing.scale *= factor;
        best.trouble = trial.trouble;
        trial.least_skin = best.least_skin = trial.skin.vertices.count < best.least_skin
                                                 ? trial.skin.vertices.count
                                                 : best.least_skin;
        Scope *discarded = trial.scope;
        if (trial.tets.cells.count > 0 && fabs(log(factor)) < least_error) {
            least_error = fabs(log(factor));
            discarded = best.scope;
            best = trial;
        }
        if (discarded)
            scope_close(discarded);
    }
    report_progress(work, "placing vertices", 1);
    return best;
}
