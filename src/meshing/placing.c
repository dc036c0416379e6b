// The scale of the sizes is sought at which the skin and the inside together take the vertices.
#include "meshing/placing.h"

#include "meshing/conform.h"
#include "meshing/remesh.h"
#include "meshing/seeding.h"

enum { MOST_TRIALS = 10, MOST_STALLS = 3 };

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
static double try_scale(Placing *trial, const Shape *shape, const Spread *spread,
                        const FillRequest *request, int threads) {
    Skin *skin = &trial->skin;
    *skin = remesh(trial->scope, shape, &trial->sizing, request->seed, threads);
    const double excess = skin->vertices.count / (MOST_ON_SKIN * request->vertices);
    if (skin->vertices.count > request->vertices)
        return fmax(pow(excess, 0.6), 1 + 2.0 / request->vertices);
    const Conforming conforming = conform(trial->scope, skin, shape, spread, request->vertices);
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
    const Spread spread = spread_solids(scope, shape);
    Placing best = {.trouble.x = NAN};
    double least_error = INFINITY;
    Index least_skin = INT32_MAX;
    for (int k = 0, stalled = 0; k < MOST_TRIALS && least_error > CLOSE_ENOUGH * fmax(1, k - 2);
         k++) {
        report_progress(work, "placing vertices", 1 - pow(0.5, k));
        Placing trial = {scope_open(scope), sizing, .trouble = best.trouble};
        const double factor = try_scale(&trial, shape, &spread, request, work->threads);
        // Details hold the skin's count up until the sizes are several times theirs, or for good.
        const Index on_skin = trial.skin.vertices.count;
        const bool stalls = on_skin > 1.2 * request->vertices && on_skin > 0.9 * least_skin;
        sizing.scale *= stalls ? fmax(factor, 2.5) : factor;
        stalled = stalls ? stalled + 1 : 0;
        least_skin = on_skin < least_skin ? on_skin : least_skin;
        best.trouble = trial.trouble;
        Scope *discarded = trial.scope;
        if (trial.tets.cells.count > 0 && fabs(log(factor)) < least_error) {
            least_error = fabs(log(factor));
            discarded = best.scope;
            best = trial;
        }
        if (discarded)
            scope_close(discarded);
        if (stalled == MOST_STALLS)
            break;
    }
    report_progress(work, "placing vertices", 1);
    best.least_skin = least_skin;
    return best;
}
