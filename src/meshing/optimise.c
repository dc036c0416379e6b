#include "meshing/optimise.h"

#include "base/loop.h"
#include "meshing/flips.h"
#include "meshing/moves.h"
#include "meshing/splits.h"

enum { TURNS_BETWEEN_SORTS = 10 };

static const double FLAT = 0.05; // roundness

// The energy spreads the vertices and leaves few slivers, but hardly sees those. Shapes come next.
static const struct {
    const char *name;
    Goal goal;
    int turns;
    double move_below, flip_below; // roundness
} STAGES[] = {
    {"minimising the energy", DELAUNAY_ENERGY, 30},
    {"improving shapes", MEAN_SHAPE, 6, 1, 0.7},
    {"removing slivers", WORST_SHAPE, 12, 0.65, 0.6},
};

static void find_sizes(const void *context, Index begin, Index end) {
    const Placing *placing = context;
    for (TetVertex *vertex = placing->tets.vertices.items + begin; begin < end; begin++, vertex++)
        vertex->size = size_at(&placing->sizing, vertex->point);
}

static void sort(Placing *placing) {
    Scope *old = placing->tets.scope;
    placing->tets = tets_sorted(scope_open(placing->scope), &placing->tets, NULL);
    scope_close(old);
}

void optimise(Placing *placing, const Shape *shape, Index vertices, const FillWork *work) {
    Tets *tets = &placing->tets;
    flip_tets(tets, &placing->skin, MEAN_SHAPE, FLAT, work->threads);
    split_longest_edges(tets, &placing->skin, shape, vertices);
    for (int s = 0; s < COUNT_OF(STAGES); s++) {
        const Goal goal = STAGES[s].goal;
        for (int turn = 0; turn < STAGES[s].turns; turn++) {
            report_progress(work, STAGES[s].name, (double)turn / STAGES[s].turns);
            if (goal == DELAUNAY_ENERGY && turn % TURNS_BETWEEN_SORTS == 0) {
                sort(placing);
                parallel_for(work->threads, tets->vertices.count, find_sizes, placing);
            }
            flip_tets(tets, &placing->skin, goal, STAGES[s].flip_below, work->threads);
            move_vertices(tets, shape, goal, STAGES[s].move_below, work->threads);
        }
        report_progress(work, STAGES[s].name, 1);
    }
    sort(placing);
}
