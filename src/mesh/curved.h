// Quadratic simplices, which may be curved. One has its corners and then a node on each edge, in
// VTK's order. At barycentric coordinates l it is at x = Σ lᵢ (2 lᵢ − 1) xᵢ + Σ 4 lᵢ lⱼ xᵢⱼ.
#pragma once

#include "geometry/nearest.h"
#include "mesh/mesh.h"

enum { CURVED_FACE_NODES = 6, CURVED_TET_NODES = 10, TET_EDGES = 6 };

// A segment has the first, and a triangle the first three.
static const int EDGE_ENDS[TET_EDGES][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};

// The node of a tet between two corners, or the corner itself.
static const int NODE_BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

// The flat simplices through its nodes, wound as it is. They stand in for it in contact.
static const int FLAT_FACES[4][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {4, 5, 3}};
// These are cut along the line from node 6 to node 8 by Bey's rule (Computing 55, 1995), under
// which all the descendants of a tet have at most three shapes. Corners 0 and 2 are swapped where
// one would be inverted, which changes no later diagonal.
static const int FLAT_TETS[8][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3},
                                    {4, 6, 7, 8}, {5, 6, 4, 8}, {6, 7, 8, 9}, {8, 5, 6, 9}};

static inline int curved_node_count(int dimension) {
    return dimension + 1 + mid_edge_count(dimension);
}

typedef struct {
    double weight, at[4]; // the weights add up to 1
} RulePoint;

typedef struct {
    int count;
    const RulePoint *points;
} Rule;

// For a segment, triangle or tet. It is symmetric, and exact up to the fifth degree.
Rule quintic_rule(int dimension);

// The value of each node's shape function.
void curved_weights(int dimension, const double *l, double *weights);
// ∂x/∂lᵢ. These are the corners of the straight simplex that is tangent at l, but for a shift.
void curved_slopes(int dimension, const double *l, const Vec3 *nodes, Vec3 *slopes);

// The length, area or volume.
double curved_size(int dimension, const Vec3 *nodes);
// The integral of each shape function, and of each product of two of a tet's.
void curved_shares(int dimension, const Vec3 *nodes, double *shares);
void curved_overlaps(const Vec3 *nodes, double overlaps[CURVED_TET_NODES][CURVED_TET_NODES]);
// A tet's volume, shared as the squares' integrals are (Hinton, Rock and Zienkiewicz 1976). Unlike
// the true shares, which are negative at the corners, these can be masses.
void curved_lumps(const Vec3 *nodes, double *shares);

// Whether a tet's Jacobian is negative anywhere; then `spot` is about where it is least.
bool curved_tet_folds(const Vec3 *nodes, Vec3 *spot);

// Its `weights` are barycentric coordinates.
Nearest nearest_in_curved_tet(const Vec3 *nodes, Vec3 point);
