// The triangles about one vertex, as the vertex sees them. Safe on any thread.
#pragma once

#include "contact/private.h"

// A triangle wound to face one side: a solid's outside, or the side of a sheet that is in question.
typedef struct {
    Candidate candidate;
    GlobalId ids[3];
    int collider;
    Index part;
    bool has_outside, is_flipped;
    Closest closest; // at the points' `end`, as are the next two
    Vec3 up;
    double height, start_height; // of the vertex over its plane
    double rank;                 // the distance, less a head start for one that is favoured

    // For contact/penalty/footing.h.
    bool is_sided;     // by the vertex's memory
    bool is_chosen;    // for a spring, which then follows `closest`
    bool is_behind;    // and then the distance is negative
    const Touch *past; // from which it took over, or NULL
} Facet;

// The triangles that come within `depth` of their range in the step, nearest first. They do not
// depend on the search's list, which holds more.
typedef struct {
    const Contact *contact;
    Index vertex, node;
    double depth;
    TouchRun favoured; // whose triangles are kept unless others are much nearer
    Facet *facets;
    Index count;
} View;

// Touches that do not push yet are followed up to this gap, with their side and their friction.
static inline double followed_gap(const Trait *trait) {
    return trait->pad / 5;
}

// Room for view_gather(), with a place for each of the search's candidates.
typedef struct {
    Facet *facets;
    // No two points have come nearer by more than `approach` since it was last 0. Each candidate's
    // `clearance` is its last known gap plus the approach by then, and so shows if it is still far.
    double approach, *clearances;
} Outlook;

// Fills in the last two members.
void view_gather(View *view, const Outlook *outlook);

void facet_flip(Facet *facet);

// How many corners it has among these three.
int facet_shares(const Facet *facet, const GlobalId *ids);
// Whether these are its corners, on its collider.
bool facet_is_of(const Facet *facet, const Touch *touch);
// Whether the other has the edge or corner that is the one's closest point.
bool facet_has_closest_of(const Facet *other, const Facet *one);
// Winds a neighbour of `guide` to face the same side.
void facet_align(Facet *facet, const Facet *guide);
