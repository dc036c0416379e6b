// An isotropic solid in the principal axes of its stretch.
#pragma once

#include "physics/solid/tet.h"

// F = Σ σᵢ leftᵢ rightᵢᵀ with falling σ. Both frames are right-handed, so that the last σ is
// negative in an inverted tet.
typedef struct {
    WideMat left, right; // the axes are the rows
    Wide stretch[3];
    Wide strain[3]; // σ − 1, with the digits of a small one
} PrincipalAxes;

// For any F = I + H, even that of a tet which has shrunk to a point.
PrincipalAxes principal_axes(WideMat H);

// There ∂²ψ/∂F² falls apart (Teran et al. 2005) into a 3 × 3 block that couples the diagonal
// entries of δF, and a 2 × 2 block for each pair δF_ij, δF_ji.
typedef struct {
    WideMat scaling;
    Wide same[3][3], swapped[3][3]; // δF_ij with itself, and with δF_ji
} PrincipalTangent;

// A tet's Hessian. With `convex`, every negative eigenvalue of the tangent is raised to zero.
void principal_blocks(const Batch *batch, const PrincipalAxes *axes, PrincipalTangent tangent,
                      bool convex, Blocks *blocks);
