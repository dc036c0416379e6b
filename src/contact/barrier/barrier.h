// Barrier contact, in which nothing crosses. docs/barrier.md explains the method.
#pragma once

#include "contact/private.h"

// Collective. Sweeps the points from `safe` to `end`, moves `safe` on as far as no pair comes too
// close, and makes the touches for Newton's next iteration.
Verdict barrier_revise(Contact *contact);

static inline Range range_at_walls(const Trait *trait) {
    return (Range){0, trait->reach, trait->distance};
}

// How many of an obstacle's walls keep a vertex off.
static inline int walls_against(const Surface *surface, const Trait *trait, int o) {
    const Scene *scene = surface->model->scene;
    const bool meets = !trait->is_exempt && is_walled(&surface->obstacles[o]) &&
                       !is_attached_to(trait, obstacle_collider(scene, o)) &&
                       scene_joins(scene, trait->collider, obstacle_collider(scene, o));
    return meets ? surface->obstacles[o].wall_count : 0;
}
