#include "solve/modes/modes.h"

#include "base/noise.h"

#include <float.h>

// Of the residuals. An eigenvalue's error is about the square.
static const double INVERSE_TOLERANCE = 1e-9, DAVIDSON_TOLERANCE = 1e-3;
// Eigenvalues this close are one.
static const double SAME = 1e-7;
// Beyond those asked for, to complete a multiple eigenvalue.
enum { MOST_EXTRA = 8 };

static void round_to_zero(const Vibration *vibration, Mode *mode) {
    const Model *model = vibration->model;
    double stiffness = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        stiffness += vibration->diagonal[node] * dot(mode->shape[node], mode->shape[node]);
    const double noise =
        4 * DBL_EPSILON * (team_total(model->team, stiffness) + fabs(vibration->shift)) +
        1e-9 * fabs(vibration->shift) + RIGID_SHARE * vibration->slow_rate;
    if (mode->eigenvalue < noise && mode->eigenvalue > -100 * noise)
        mode->eigenvalue = 0;
}

// By insertion, as they come nearly sorted. Without a target they rise.
static void sort_modes(Modes modes, double target) {
    for (Index k = 1; k < modes.count; k++)
        for (Mode *mode = modes.items + k;
             mode > modes.items &&
             distance_from(target, mode[0].eigenvalue) < distance_from(target, mode[-1].eigenvalue);
             mode--) {
            const Mode earlier = mode[-1];
            mode[-1] = mode[0];
            mode[0] = earlier;
        }
}

static bool are_same(double a, double b) {
    return fabs(a - b) <= SAME * fmax(fabs(a), fabs(b));
}

// Krylov's method starts from one vector, which has but one shape of a multiple eigenvalue in it.
// So it looks again until it finds nothing better than the last that is wanted. Davidson's has a
// start for every mode.
static Modes gather_modes(Scope *scope, const Vibration *vibration, int count) {
    const double target = vibration->target;
    Modes modes = {0};
    while (modes.count < vibration->freedoms.total) {
        const Index known = modes.count;
        const double last = known > 0 && known >= count ? modes.items[count - 1].eigenvalue : NAN;
        find_more_modes(scope, vibration, known < count ? count - known : 1,
                        vibration->linear ? DAVIDSON_TOLERANCE : INVERSE_TOLERANCE, &modes);
        for (Index k = known; k < modes.count; k++)
            round_to_zero(vibration, &modes.items[k]);
        const double best = modes.items[known].eigenvalue;
        sort_modes(modes, target);
        if (modes.count >= count && vibration->linear)
            break;
        if (known >= count &&
            (are_same(best, last) ? modes.count >= count + MOST_EXTRA
                                  : distance_from(target, best) > distance_from(target, last)))
            break;
    }
    return modes;
}

// Turns orthonormal shapes into those that Gram and Schmidt's method makes of the parts that random
// fields have in them, by one plane rotation after another.
static void choose_shapes(const Model *model, Mode *modes, int count) {
    Scope *scratch = scope_open(model->scope);
    Vec3 *random = model_field(scratch, model);
    for (int first = 0; first < count; first++) {
        for (Index node = 0; node < model->layout->owned; node++)
            for (int i = 0; i < 3; i++)
                random[node].at[i] =
                    model->mass[node] * noise(first, 1, model_node_id(model, node), i);
        Vec3 *chosen = modes[first].shape;
        double overlap = field_dot(model, random, chosen);
        for (Index node = 0; overlap < 0 && node < model->layout->owned; node++)
            chosen[node] = scale(-1, chosen[node]);
        overlap = fabs(overlap);
        for (int k = first + 1; k < count; k++) {
            Vec3 *other = modes[k].shape;
            const double more = field_dot(model, random, other), length = hypot(overlap, more);
            for (Index node = 0; length > 0 && node < model->layout->owned; node++) {
                const Vec3 a = chosen[node], b = other[node];
                chosen[node] = add_scaled(scale(overlap / length, a), more / length, b);
                other[node] = add_scaled(scale(overlap / length, b), -more / length, a);
            }
            overlap = length;
        }
    }
    scope_close(scratch);
}

Modes find_modes(Scope *scope, const Vibration *vibration, int count) {
    Modes modes = gather_modes(scope, vibration, count);
    for (Index first = 0, end = 0; first < count; first = end) {
        while (end < modes.count &&
               are_same(modes.items[first].eigenvalue, modes.items[end].eigenvalue))
            end++;
        choose_shapes(vibration->model, modes.items + first, end - first);
    }
    modes.count = count;
    sort_modes(modes, 0);
    return modes;
}
