#include "parallel/aij.h"

#include "parallel/petsc_calls.h"

#include <string.h>

static bool patterns_differ(Pattern a, Pattern b) {
    return memcmp(a.first, b.first, (size_t)(a.rows + 1) * sizeof(Index)) != 0 ||
           memcmp(a.columns, b.columns, (size_t)a.first[a.rows] * sizeof(PetscInt)) != 0;
}

static void create_mat(Aij *aij) {
    Scope *scope = aij->scope;
    const Pattern pattern = aij->pattern;
    const int64_t begin = team_sum_lower(aij->team, pattern.rows), end = begin + pattern.rows;
    PetscInt *own = NEW(scope, PetscInt, pattern.rows);
    PetscInt *foreign = NEW(scope, PetscInt, pattern.rows);
    for (Index row = 0; row < pattern.rows; row++)
        for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++) {
            const PetscInt column = pattern.columns[k];
            (column >= begin && column < end ? own : foreign)[row]++;
        }
    const PetscInt size = aij->block_size * pattern.rows;
    PETSC(scope, MatCreate(aij->team->comm, &aij->mat));
    petsc_own(scope, aij->mat);
    PETSC(scope, MatSetSizes(aij->mat, size, size, PETSC_DETERMINE, PETSC_DETERMINE));
    PETSC(scope, MatSetType(aij->mat, MATAIJ));
    PETSC(scope, MatXAIJSetPreallocation(aij->mat, aij->block_size, own, foreign, NULL, NULL));
    PETSC(scope, MatSetOption(aij->mat, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
}

void aij_set_pattern(Aij *aij, Pattern pattern) {
    if (aij->scope && !team_any(aij->team, patterns_differ(aij->pattern, pattern)))
        return;
    if (aij->scope)
        scope_close(aij->scope);
    aij->scope = scope_open(aij->parent);
    aij->pattern = (Pattern){pattern.rows, COPY(aij->scope, pattern.first, pattern.rows + 1),
                             COPY(aij->scope, pattern.columns, pattern.first[pattern.rows])};
    create_mat(aij);
}
