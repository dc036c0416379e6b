// Makes the penalty springs of one vertex.
#pragma once

#include "contact/making.h"
#include "contact/penalty/facets.h"
#include "contact/penalty/springs.h"

// The first iterates of an implicit step may lie anywhere, and are not worth a deeper search. Later
// ones keep their triangles, or Newton's method would swing between the two sides of an edge.
enum { ROUGH_REVISIONS = 2, FREE_REVISIONS = 5 };

// A ball of displacements, within which a vertex is far from all walls that stand still.
typedef struct {
    Vec3 center;
    double radius;
} Leeway;

struct Penalty {
    const SpringBound *bounds;
    int revisions; // so far in this step
    // Of each of the surface's own vertices.
    Leeway *leeways;
    double *doubts; // what choose_footing() last gave
    double *gaps;   // followed_gap(), kept close together

    Outlook outlook;
    Scope *scope; // of its arrays
    Index capacity;
    int64_t searches; // as of which it holds
};

static inline bool is_start(const Contact *contact) {
    return contact->span.from == contact->span.to;
}

// For remake_touches(), with the Contact for its context.
void penalty_touch_vertex(const void *context, Index vertex, Basket *basket);
