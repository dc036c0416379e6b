#include "contact/search/points.h"

#include <string.h>

// A new array with the values that `old`, if any, has for the obstacles and the owned nodes.
static void *carry_over(const Points *points, const void *old, size_t size) {
    char *values = surface_array(points->scope, points->surface, points->count, size);
    if (!old)
        return values;
    const size_t before = size * (size_t)points->surface->obstacle_points;
    memcpy(values - before, (const char *)old - before, before + size * (size_t)points->halo.owned);
    halo_share(&points->halo, size, values);
    return values;
}

static Points *with_guests(const Points *old, const Address *guests, Index count) {
    const Surface *surface = old->surface;
    const Layout *layout = surface->model->layout;
    Scope *scope = scope_open(surface->model->scope);
    const Index ghosts = layout->count - layout->owned;
    Address *homes = NEW(scope, Address, ghosts + count);
    for (Index k = 0; k < ghosts + count; k++)
        homes[k] = k < ghosts ? layout->halo.homes[k] : guests[k - ghosts];
    Points *points = NEW(scope, Points, 1);
    *points =
        (Points){scope, surface,
                 halo_create(scope, surface->model->team, layout->owned, homes, ghosts + count),
                 layout->count + count};
    points->traits = carry_over(points, surface->traits, sizeof(Trait));
    points->fit = carry_over(points, old->fit, sizeof(double));
    points->start = carry_over(points, old->start, sizeof(Vec3));
    points->safe = carry_over(points, old->safe, sizeof(Vec3));
    points->end = carry_over(points, old->end, sizeof(Vec3));
    points->aim = carry_over(points, old->aim, sizeof(Vec3));
    points->is_fresh = carry_over(points, old->is_fresh, sizeof(int));
    points->coast = carry_over(points, old->coast, sizeof(Vec3));
    points->trial = NEW(scope, Vec3, points->count);
    points->gradient = NEW(scope, Vec3, points->count);
    return points;
}

Points *points_create(const Surface *surface) {
    Points *points = with_guests(&(Points){.surface = surface}, NULL, 0);
    for (Index point = -surface->obstacle_points; point < points->count; point++)
        points->fit[point] = 1;
    return points;
}

Points *points_replace(Points *old, const Address *guests, Index count) {
    if (old->surface->model->team->size == 1)
        return old;
    Points *points = with_guests(old, guests, count);
    scope_close(old->scope);
    return points;
}

void points_set(const Points *points, const Vec3 *values, Vec3 *field) {
    model_copy_field(points->surface->model, values, field);
    halo_share(&points->halo, sizeof(Vec3), field);
}

void points_return_to_start(const Points *points) {
    const Index before = points->surface->obstacle_points;
    memcpy(points->safe - before, points->start - before,
           (size_t)(before + points->count) * sizeof(Vec3));
}
