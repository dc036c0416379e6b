#include "physics/reduced/polynomial.h"

#include "base/wide.h"

// Entry (i, j) is constant + Σ qₖ linear[k] + Σ qₖ qₗ quadratic[(k, l)]. The last is symmetric in
// its two pairs, and so is kept once.
struct Polynomial {
    int size, pairs;
    double *constant, *linear, *quadratic;
    // As last evaluated.
    double *q, *monomials, *first, *second, *stiffness;
};

typedef struct {
    int size;
    const double *all;
} Products;

static double product(Products products, int a, int b) {
    return products.all[(size_t)tensor_count(products.size) * (size_t)a + (size_t)b];
}

// Of a linear tensor with a pair's, and of two pairs'.
static double mixed(Products products, int i, int k, int l) {
    return product(products, i, products.size + pair_index(k, l));
}

static double paired(Products products, int i, int j, int k, int l) {
    return product(products, products.size + pair_index(i, j), products.size + pair_index(k, l));
}

// The material's part is ∂E/∂qᵢ : C : ∂E/∂qⱼ, and the geometric one E : C : sym(HᵢᵀHⱼ).
static void fill_entry(const Polynomial *self, Products products, int i, int j, bool geometric) {
    const int own = pair_index(i, j);
    self->constant[own] = product(products, i, j);
    double *row = self->quadratic + pair_index(own, 0);
    for (int k = 0; k < self->size; k++) {
        self->linear[self->pairs * k + own] = mixed(products, i, j, k) + mixed(products, j, i, k) +
                                              geometric * mixed(products, k, i, j);
        for (int l = 0; l <= k && pair_index(k, l) <= own; l++)
            row[pair_index(k, l)] = (paired(products, i, k, j, l) + paired(products, i, l, j, k) +
                                     geometric * paired(products, i, j, k, l)) /
                                    2;
    }
}

Polynomial *polynomial_create(Scope *scope, int size, const double *products, bool geometric) {
    const int pairs = pair_index(size, 0);
    Polynomial *self = NEW(scope, Polynomial, 1);
    *self = (Polynomial){size,
                         pairs,
                         NEW(scope, double, pairs),
                         NEW(scope, double, size *pairs),
                         NEW(scope, double, pair_index(pairs, 0)),
                         NEW(scope, double, size),
                         NEW(scope, double, pairs),
                         NEW(scope, double, pairs),
                         NEW(scope, double, pairs),
                         NEW(scope, double, pairs)};
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++)
            fill_entry(self, (Products){size, products}, i, j, geometric);
    self->q[0] = NAN;
    return self;
}

// Each row of the lower triangle is read once, and serves as a column too.
void add_symmetric_product(int size, const double *matrix, double factor, const double *x,
                           double *y) {
    for (int i = 0; i < size; matrix += ++i) {
        const double own = factor * x[i];
        Wide sums[2] = {0};
        int j = 0;
        for (; j + 2 * LANES <= i; j += 2 * LANES)
            for (int k = 0, at = j; k < 2; k++, at += LANES) {
                const Wide entries = wide_load(matrix + at);
                sums[k] += entries * wide_load(x + at);
                wide_store(y + at, wide_load(y + at) + own * entries);
            }
        double sum = wide_sum(sums[0] + sums[1]) + matrix[i] * x[i];
        for (; j < i; j++) {
            sum += matrix[j] * x[j];
            y[j] += own * matrix[j];
        }
        y[i] += factor * sum;
    }
}

const double *polynomial_stiffness(Polynomial *self, const double *q) {
    bool is_known = true;
    for (int k = 0; k < self->size; k++)
        is_known &= q[k] == self->q[k];
    if (is_known)
        return self->stiffness;
    for (int p = 0; p < self->pairs; p++)
        self->first[p] = self->second[p] = 0;
    for (int k = 0; k < self->size; k++) {
        self->q[k] = q[k];
        for (int l = 0; l <= k; l++)
            self->monomials[pair_index(k, l)] = (l < k ? 2 : 1) * q[k] * q[l];
        for (int p = 0; p < self->pairs; p++)
            self->first[p] += q[k] * self->linear[self->pairs * k + p];
    }
    add_symmetric_product(self->pairs, self->quadratic, 1, self->monomials, self->second);
    for (int p = 0; p < self->pairs; p++)
        self->stiffness[p] = self->constant[p] + self->first[p] + self->second[p];
    return self->stiffness;
}

// A part K of degree n in the stiffness comes from the force K q/(n + 1), and that from the energy
// qᵀK q/((n + 1)(n + 2)).
double polynomial_add_gradient(Polynomial *self, const double *q, double *gradient) {
    polynomial_stiffness(self, q);
    const double *parts[] = {self->constant, self->first, self->second};
    double energy = 0;
    for (int n = 0; n < 3; n++) {
        add_symmetric_product(self->size, parts[n], 1.0 / (n + 1), q, gradient);
        double sum = 0;
        for (int p = 0; p < self->pairs; p++)
            sum += parts[n][p] * self->monomials[p];
        energy += sum / ((n + 1) * (n + 2));
    }
    return energy;
}
