#include "solve/leapfrog.h"

#include "base/loop.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"

static void drift(const void *context, Index begin, Index end) {
    const Leap leap = *(const Leap *)context;
    const double h = leap.h, early = (1 - leap.gamma) * h;
    double *restrict u = (double *)leap.state->u, *restrict v = (double *)leap.state->v;
    const double *restrict a = (const double *)leap.state->a;
    double *restrict end_velocity = (double *)leap.end_velocity;
    for (ptrdiff_t k = 3 * (ptrdiff_t)begin; k < 3 * (ptrdiff_t)end; k++) {
        u[k] += h * (v[k] + h / 2 * a[k]);
        if (end_velocity)
            end_velocity[k] = v[k] + h * a[k];
        v[k] += early * a[k];
    }
}

void leap_drift(const Leap *leap) {
    parallel_for(leap->model->team->threads, leap->model->layout->owned, drift, leap);
}

// The vectors of LANES nodes fill three Wides, as they lie in memory. This gives one of the three
// with each node's own number in its places.
ALWAYS_INLINE Wide spread(Wide of_nodes, int third) {
    return third == 0   ? SHUFFLE(of_nodes, of_nodes, 0, 0, 0, 1)
           : third == 1 ? SHUFFLE(of_nodes, of_nodes, 1, 1, 2, 2)
                        : SHUFFLE(of_nodes, of_nodes, 2, 3, 3, 3);
}

typedef struct {
    const double *mass, *limit, *load, *gradient;
    double *v, *a;
} Arrays;

typedef struct {
    Wide overlap, magnitude;
    WideMask is_tame; // all were, by so much that no closer look is needed
} Tally;

ALWAYS_INLINE void kick_lanes(const Arrays *arrays, ptrdiff_t node, Wide drag, WideMask is_free,
                              double share, Tally *tally) {
    const Wide mass = wide_load(arrays->mass + node), limit = wide_load(arrays->limit + node) / 2;
    const Wide brake = mass * drag, inverse = 1 / (mass + brake * share);
    const Wide free_mass = wide_select(is_free, mass, wide(0));
#pragma GCC unroll 3
    for (int third = 0; third < 3; third++) {
        const ptrdiff_t at = 3 * node + LANES * third;
        const Wide gradient = wide_load(arrays->gradient + at), v = wide_load(arrays->v + at);
        const Wide force = wide_load(arrays->load + at) - gradient, old = wide_load(arrays->a + at);
        const Wide a = spread(inverse, third) * (force - spread(brake, third) * v);
        const Wide momentum = spread(free_mass, third) * old;
        tally->is_tame &= wide_abs(gradient) <= spread(limit, third);
        tally->overlap += momentum * a;
        tally->magnitude += momentum * old;
        wide_store(arrays->a + at, a);
        wide_store(arrays->v + at, v + share * a);
    }
}

// The last nodes of a range go through copies, padded with nodes at rest.
static void kick_few(const Leap *leap, Index begin, Index end, Tally *tally) {
    const Model *model = leap->model;
    double mass[LANES] = {1, 1, 1, 1}, limit[LANES] = {0};
    Vec3 load[LANES] = {0}, gradient[LANES] = {0}, v[LANES] = {0}, a[LANES] = {0};
    Wide drag = {0};
    WideMask is_free = {0};
    for (Index k = 0, node = begin; node < end; k++, node++) {
        mass[k] = model->mass[node];
        limit[k] = model->force_limit[node];
        load[k] = model->loads->force[node];
        gradient[k] = leap->gradient[node];
        v[k] = leap->state->v[node];
        a[k] = leap->state->a[node];
        drag[k] = model_body(model, node)->scene->mass_damping;
        is_free[k] = -!model->constraints->freedom[node];
    }
    kick_lanes(&(Arrays){mass, limit, (double *)load, (double *)gradient, (double *)v, (double *)a},
               0, drag, is_free, leap->gamma * leap->h, tally);
    for (Index k = 0, node = begin; node < end; k++, node++) {
        leap->state->v[node] = v[k];
        leap->state->a[node] = a[k];
    }
}

static void kick(const void *context, Index begin, Index end, double *sums) {
    const Leap *leap = context;
    const Model *model = leap->model;
    const Arrays arrays = {model->mass,
                           model->force_limit,
                           (const double *)model->loads->force,
                           (const double *)leap->gradient,
                           (double *)leap->state->v,
                           (double *)leap->state->a};
    const Mat3 *const *freedom = model->constraints->freedom;
    const double share = leap->gamma * leap->h;
    Tally tally = {.is_tame = ~(WideMask){0}};
    for (Index node = begin; node < end;) {
        const Body *body = model_body(model, node);
        const Index stop = body->end_of_packs < end ? body->end_of_packs : end;
        const Wide drag = wide(body->scene->mass_damping);
        Tally own = tally;
        for (; node + LANES <= stop; node += LANES) {
            const WideMask holds = {(intptr_t)freedom[node], (intptr_t)freedom[node + 1],
                                    (intptr_t)freedom[node + 2], (intptr_t)freedom[node + 3]};
            kick_lanes(&arrays, node, drag, holds == 0, share, &own);
        }
        tally = own;
        if (node < stop)
            kick_few(leap, node, stop, &tally);
        node = stop;
    }
    for (Index node = begin; node < end && !wide_all(tally.is_tame); node++)
        sums[WILD_NODES] += !(norm(leap->gradient[node]) <= model->force_limit[node]);
    sums[OVERLAP] = wide_sum(tally.overlap);
    sums[MAGNITUDE] = wide_sum(tally.magnitude);
}

void leap_kick(const Leap *leap, double *sums) {
    parallel_sum(leap->model->team->threads, leap->model->layout->owned, kick, leap, KICK_SUMS,
                 sums);
}
