// Makes touches, for either method. All but the last function are safe on any thread.
#pragma once

#include "base/harvest.h"
#include "contact/private.h"

// A touch before its spring is known.
typedef struct {
    Touch touch;
    Vec3 carried; // how far an obstacle's side of it moves in the step
} Draft;

// `closest` gives the weights and the normal; the gap is that at the points' `end`.
Draft draft_of_pair(const Contact *contact, const Candidate *candidate, const Closest *closest,
                    double gap);
Draft draft_of_wall(const Contact *contact, Index node, int obstacle, int wall, Vec3 normal,
                    double gap);

// How its two sides have moved against each other since the step's start.
Vec3 draft_way(const Contact *contact, const Draft *draft);

// Gives it a spring that pushes below `rest_gap`, and friction. Its memory must have the push and
// the drag that are expected. `vertex` is the place of its first node among the surface's own.
Touch draft_finish(const Contact *contact, Index vertex, Draft draft, double stiffness,
                   double rest_gap);

// The same in place, for one that takes over from a touch of the last step, or from NULL.
void draft_succeed(const Contact *contact, Index vertex, Draft *draft, const Touch *past,
                   double stiffness, double rest_gap);

// Replaces `now` by what gather(context, vertex, basket) makes for each of the own vertices.
// False, and none, if this rank has too many.
bool remake_touches(Contact *contact, void (*gather)(const void *, Index, Basket *),
                    const void *context);

// Takes over `count` touches in `scope`, which rise by their ids.
Touches touches_adopt(Scope *scope, const Surface *surface, Touch *items, Index count);
void touches_drop(Touches *touches);
