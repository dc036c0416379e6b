// The one step of a vertex that best takes it as far along each of several directions.
#pragma once

#include "base/vec3.h"
#include "parallel/halo.h"

// The normal equations of n · step = 1, over the directions n.
typedef struct {
    Mat3 spread;   // Σ n nᵀ
    Vec3 sum;      // Σ n
    double length; // the most that any asked for
} Wishes;

// To so few bits that sums of them and of their products are exact in any order.
Vec3 wish_rounded(Vec3 direction);

void wishes_add(Wishes *wishes, Vec3 direction, double length);
void wishes_join(Wishes *wishes, const Wishes *more);

// The wishes of the nodes of a halo.
typedef struct {
    const Halo *halo;
    const double *slack; // no longer a wish is heeded
    Wishes *wishes;
    double *lengths;
    Vec3 *steps;
} Ballot;

Ballot ballot_create(Scope *scope, const Halo *halo, const double *slack);
// Collective. Brings the wishes to the nodes' owners, and the steps to all. More may follow.
void ballot_count(Ballot *ballot);
