// The local feature size is the distance to the medial axis, which for triangles reaches every
// edge. So it is estimated for the surface that they stand for: the least of the radius of mean
// curvature, half the wall's thickness and half the gap in front. Creases do not count.
#include "meshing/sizing.h"

#include "base/loop.h"
#include "meshing/features.h"

#include <string.h>

enum { SMOOTHING_PASSES = 3 };

// Feature sizes are held within these multiples of the typical thickness, so that
// neither noise nor the edge of a wedge takes all the vertices.
static const double SMALLEST = 1.0 / 6, LARGEST = 4;
// Lengths that grow faster with distance leave no room for well-shaped tets.
static const double STEEPEST = 0.4;

typedef struct {
    double bend, area; // Σ angle × length over edges is ∫ (κ₁ + κ₂) over the area
} Bending;

static double *curvature_radii(Scope *scope, const Skin *skin) {
    const Index count = skin->sides.count / 3;
    Bending *own = NEW(scope, Bending, count), *near = NEW(scope, Bending, count);
    for (Index s = 0; s < skin->sides.count; s++) {
        own[s / 3].area = norm(side_area(skin, s)) / 2;
        if (!is_on_curve(skin, s))
            own[s / 3].bend += side_bend(skin, s) * norm(side_vector(skin, s)) / 2;
    }
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memcpy(near, own, (size_t)count * sizeof *near);
        for (Index s = 0; s < skin->sides.count; s++) {
            const Bending beside = near[(is_on_curve(skin, s) ? s : side_twin(skin, s)) / 3];
            own[s / 3].bend += beside.bend;
            own[s / 3].area += beside.area;
        }
    }
    double *radii = NEW(scope, double, count);
    for (Index t = 0; t < count; t++)
        radii[t] = own[t].bend > 0 ? 2 * own[t].area / own[t].bend : INFINITY;
    return radii;
}

typedef struct {
    const Shape *shape;
    double typical;
    const double *radii;
    LIST(Cone) cones;
    LIST(Index) triangles;
} Samples;

// One for each square of `spacing`, by the sequence of the plastic number (Roberts 2018).
static void scatter(Scope *scope, Samples *samples, double spacing) {
    const Skin *skin = &samples->shape->skin;
    double owed = 1;
    for (Index k = 0; k < samples->shape->box_count; k++) {
        const Index box = tree_order(samples->shape->tree)[k], t = samples->shape->triangle_of[box];
        if (box > 0 && samples->shape->triangle_of[box - 1] == t)
            continue;
        owed += norm(side_area(skin, 3 * t)) / (2 * spacing * spacing);
        const Index count = (Index)owed;
        owed -= count;
        for (Index n = 0; n < count; n++) {
            const double u = fmod(0.4 + n * 0.7548776662466927, 1);
            const double v = fmod(0.3 + n * 0.5698402909980532, 1);
            Vec3 point = skin_point(skin, side_from(skin, 3 * t));
            point = add_scaled(point, u + v > 1 ? 1 - u : u, side_vector(skin, 3 * t));
            point = add_scaled(point, u + v > 1 ? v - 1 : -v, side_vector(skin, 3 * t + 2));
            APPEND(scope, samples->cones)->tip = point;
            *APPEND(scope, samples->triangles) = t;
        }
    }
}

static void measure(const void *context, Index begin, Index end) {
    const Samples *samples = context;
    for (Index k = begin; k < end; k++) {
        Cone *cone = &samples->cones.items[k];
        const Index t = samples->triangles.items[k];
        const Vec3 normal = normalized(side_area(&samples->shape->skin, 3 * t));
        double width = 2 * fmin(samples->radii[t], LARGEST * samples->typical);
        for (int way = -1; way <= 1 && is_finite(normal); way += 2)
            width = shape_clearance(samples->shape, t, cone->tip, scale(way, normal), width);
        cone->height = fmax(width / 2, SMALLEST * samples->typical);
    }
}

// Regular tets have √2 / h³ vertices in a unit of volume, and the skin adds half its 2 / √3 h².
double uniform_size(const Shape *shape, Index vertices) {
    const double if_solid = cbrt(M_SQRT2 * shape->volume / vertices);
    const double if_thin = sqrt(2 / sqrt(3) * shape->area / vertices);
    return fmax(if_thin, cbrt(pow(if_solid, 3) + if_thin * if_thin * if_solid / 2));
}

Sizing sizing_create(Scope *scope, const Shape *shape, double gradation, double size, int threads) {
    Scope *scratch = scope_open(scope);
    Samples samples = {shape, typical_thickness(shape), curvature_radii(scratch, &shape->skin)};
    const double spacing = fmax(samples.typical / 16, size / 3);
    scatter(scratch, &samples, spacing);
    const Index count = samples.cones.count;
    parallel_for(threads, count, measure, &samples);
    Sizing sizing = {cones_create(scope, samples.cones.items, count, spacing), gradation,
                     .bounds = shape->bounds};
    double density = 0; // at a depth that is typical of the vertices
    for (Index k = 0; k < count; k++) {
        const double height =
            cones_height(sizing.feature_size, gradation, samples.cones.items[k].tip, INFINITY);
        density += pow(height + fmin(gradation, 1) * height / 4, -2) / count;
    }
    sizing.scale = 1.2 * size * sqrt(density);
    scope_close(scratch);
    return sizing;
}

double size_at(const Sizing *sizing, Vec3 point) {
    const double slope = fmin(sizing->gradation, STEEPEST / sizing->scale);
    const double size = sizing->scale * cones_height(sizing->feature_size, slope, point, INFINITY);
    return sizing->details ? cones_height(sizing->details, STEEPEST, point, size) : size;
}
