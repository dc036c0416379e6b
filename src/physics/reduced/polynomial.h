// St Venant and Kirchhoff's solid in a basis of r displacements (Barbič and James 2005).
//
// With Hᵢ the gradient of the i-th, Green's strain is E = Σ qᵢ sym(Hᵢ) + ½ Σ qᵢ qⱼ sym(HᵢᵀHⱼ). The
// *products* are the integrals of A : C : B over all pairs of those tensors. From them the
// stiffness is a quadratic polynomial in q, the force a cubic one, and the energy a quartic one.
#pragma once

#include "base/scope.h"

#include <stdbool.h>

// Of i ≥ j or of j ≥ i, among the entries of a symmetric matrix.
static inline int pair_index(int i, int j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

// The tensors: the r linear ones, and then those of the pairs.
static inline int tensor_count(int size) {
    return size + pair_index(size, 0);
}

typedef struct Polynomial Polynomial;

// `products` is square, with a row for each tensor. Without the geometric part, the stiffness is
// that of the material alone: positive semi-definite, and what damps the rate of strain.
Polynomial *polynomial_create(Scope *scope, int size, const double *products, bool geometric);

// By pair_index(). It lasts until the next call, which is quick for the same q.
const double *polynomial_stiffness(Polynomial *self, const double *q);

// For one with the geometric part. Adds the gradient, and gives the energy.
double polynomial_add_gradient(Polynomial *self, const double *q, double *gradient);

// y += factor A x, for a symmetric matrix by pair_index().
void add_symmetric_product(int size, const double *matrix, double factor, const double *x,
                           double *y);
