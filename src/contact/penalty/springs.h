// How stiff the penalty springs are, each and all together.
#pragma once

#include "contact/search/pair.h"

// Of a vertex against an obstacle.
double spring_on_obstacle(const Points *points, Index node);
// Of a vertex against a triangle, of an obstacle or a body. `weights` are those of a Closest.
double spring_on_triangle(const Points *points, const Index *corners, const double *weights);

// Of a rod's segment against another edge.
double spring_on_edge(const Points *points, const Candidate *candidate);

// Collective. For each body, the most that springs may add to the stiffness of one of its vertices.
typedef struct SpringBound SpringBound;
const SpringBound *spring_bounds(const Surface *surface);

// Adds K x for a K at least as stiff as that.
void springs_add_stiffest(const Surface *surface, const SpringBound *bounds, const Vec3 *x,
                          Vec3 *product);
