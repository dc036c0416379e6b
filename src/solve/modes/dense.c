#include "solve/modes/dense.h"

#include "base/loop.h"

#include <petscsys.h>
// which must come first
#include <petscblaslapack.h>

enum { PANEL = 128 };

typedef struct {
    int size, columns;
    const double *A;
    double *sum;
} Gram;

// So many columns of the sum, from their diagonal down.
static void add_panel(const void *context, Index panel) {
    const Gram *gram = context;
    const PetscBLASInt size = gram->size, inner = gram->columns, first = PANEL * panel;
    const PetscBLASInt rows = size - first, columns = rows < PANEL ? rows : PANEL;
    const double one = 1;
    BLASgemm_("N", "T", &rows, &columns, &inner, &one, gram->A + first, &size, gram->A + first,
              &size, &one, gram->sum + (size_t)(size + 1) * (size_t)first, &size);
}

void add_gram_of_rows(int threads, int size, int columns, const double *A, double *sum) {
    parallel_uneven_tasks(threads, (size + PANEL - 1) / PANEL, add_panel,
                          &(Gram){size, columns, A, sum});
}

// The weights span many powers of ten, and the eigenvalues of the weighted overlaps would span
// twice as many. So it takes the singular values of their root, times the weights.
int principal_components(Scope *scope, int count, double *overlaps, const double *weights,
                         double *mixtures) {
    Scope *scratch = scope_open(scope);
    PetscBLASInt size = count, room = 70 * count, failure;
    double *values = NEW(scratch, double, count), *work = NEW(scratch, double, room);
    double *root = NEW(scratch, double, count *count), *axes = NEW(scratch, double, count *count);
    LAPACKsyev_("V", "L", &size, overlaps, &size, values, work, &room, &failure);
    for (int k = 0; k < count; k++)
        for (int j = 0; j < count && values[k] > 1e-13 * values[count - 1]; j++)
            root[count * k + j] = sqrt(values[k]) * overlaps[count * k + j] * weights[j];
    if (!failure)
        LAPACKgesvd_("A", "N", &size, &size, root, &size, values, axes, &size, NULL, &size, work,
                     &room, &failure);
    if (failure)
        fail_system(scope, "LAPACK could not decompose a matrix of %d rows", count);
    int found = 0;
    for (; found < count && values[found] > 1e-12 * values[0]; found++)
        for (int j = 0; j < count; j++)
            mixtures[count * found + j] = weights[j] * axes[count * found + j] / values[found];
    scope_close(scratch);
    return found;
}
