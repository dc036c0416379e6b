// The quadratic tetrahedron, whatever its material.
//
// It is integrated at four points. At each, the slopes ∂u/∂lᵢ of its displacement are those of the
// corners of a linear tet, the one that is tangent there. So any linear tet's kernel serves.
//
// Four points that all keep their volume would lock it. So they bear a bulk modulus of at most
// 20 μ, that of ν = 0.475, and any more acts on the mean of their dilatations.
#pragma once

#include "physics/kernel.h"

enum { TET_POINTS = 4 };

// The barycentric coordinates of one, and the part of a bulk modulus that they bear.
void tet_point(int point, double l[4]);
double bulk_at_points(Moduli moduli);

// Wraps an elastic or a damping kernel, which must stay where it is.
Kernel quadratic_kernel(const Kernel *linear);

// For a batch of such a kernel: Cauchy's stress at each point.
void quadratic_stresses(const Batch *batch, WideMat stresses[TET_POINTS]);

// The weight of a point's value at a node, for a field that is linear.
double weight_at_node(int point, int node);
