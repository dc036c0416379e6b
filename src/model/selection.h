// What a `where` picks of a body. The two that select are collective, and refuse an empty
// selection; `owner` says whose it is, as in "constraint 'wall'".
#pragma once

#include "model/model.h"

// Simplices of one dimension, as nodes: all those selected that touch a node which the rank owns.
typedef struct {
    int dimension;
    Index count;
    Index *nodes;
    bool is_quadratic; // then each has the middles of its edges after its corners
} Patch;

static inline int patch_size(const Patch *patch) {
    return patch->is_quadratic ? curved_node_count(patch->dimension) : patch->dimension + 1;
}

typedef enum {
    ANY_SIMPLICES,  // of the highest dimension that has any
    SURFACE,        // triangles: a shell's, a solid's skin, or a group's even inside a solid
    FACING_SURFACE, // triangles of a shell or of a solid's skin, wound as the body is
} PatchKind;

// The selected vertices, as points.
Patch select_nodes(Scope *scope, const Model *model, const Body *body, const Selection *where,
                   const char *owner);

// A group gives its own cells; any other selection, the simplices whose corners it all picks.
Patch select_patch(Scope *scope, const Model *model, const Body *body, const Selection *where,
                   PatchKind kind, const char *owner);

// Collective. For each node, ghosts included, whether it is among those that the ranks selected.
const int *mark_selected(Scope *scope, const Model *model, const Patch *points);

// Not zero if a box or an expression picks a point of a mesh with these bounds. It may be NaN.
double where_value(const Selection *where, Bounds bounds, Vec3 point);
