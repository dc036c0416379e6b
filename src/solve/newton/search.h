// The iterate of Newton's method, and how far it moves along each direction. All collective.
#pragma once

#include "solve/newton/equations.h"
#include "solve/newton/spins.h"

typedef struct {
    const Equations *equations;
    Iterate now, trial;
    Vec3 *direction;
    Spins *spins; // of the direction
    bool arrived; // the held nodes are at their targets

    // A stiff body that turns leaves its straight path at once, and the merit rises steeply though
    // the next iteration would mend that. So a full step may go uphill on trust; if the debt is not
    // repaid within a few iterations, the search returns to where it was (the watchdog of
    // Chamberlain, Powell, Lemaréchal and Pedersen 1982).
    Vec3 *anchor, *anchor_direction;
    double debt;
    int trust_left;       // iterations, or 0 without a debt
    int distrust, ration; // iterations until the next such step, and after the next failed one
} Search;

Search search_create(Scope *scope, const Equations *equations);

// Starts from the state, moved on by `lookahead` times its velocity if that is the better guess.
// With `coasts` it is, whatever the merit: the stretch that a straight move gives a cloth is gone
// after one iteration, but its folds take many to follow.
void search_start(Search *search, double lookahead, bool coasts);

// Adds to the direction what the held nodes still have to go.
void search_aim_at_targets(const Search *search);

// Each gives the share of the direction that it took, or 0. The first takes all of it if the
// materials allow that.
double search_whole_way(Search *search, bool may_climb);
double search_line(Search *search, bool may_climb);
