#include "parallel/block_matrix.h"

#include "base/buckets.h"
#include "base/loop.h"
#include "parallel/petsc_calls.h"

#include <stdlib.h>
#include <string.h>

// Lists under each owned node every node of every clique that it is in, repeats and all. Without
// `values` it only counts, two places up, so that filling one place up leaves `first` right.
static void list_couplings(const Cliques *cliques, Index owned, Buckets *couplings) {
    const int size = cliques->size;
    for (Index k = 0; k < size * cliques->count; k++) {
        const Index row = cliques->nodes[k];
        if (row >= owned)
            continue;
        if (!couplings->values) {
            couplings->first[row + 2] += size;
            continue;
        }
        for (int n = 0; n < size; n++)
            couplings->values[couplings->first[row + 1]++] = cliques->nodes[k - k % size + n];
    }
}

static void require_room(Scope *scope, double entries, double limit) {
    if (entries > limit)
        fail_system(scope, "one rank's share of the matrix has too many blocks; use more ranks");
}

// Gives each row a diagonal block, even if no term acts on its node.
static Cliques lone_nodes(Scope *scope, Index owned) {
    Index *nodes = NEW(scope, Index, owned);
    for (Index node = 0; node < owned; node++)
        nodes[node] = node;
    return (Cliques){1, owned, nodes};
}

Buckets cliques_pattern(Scope *scope, const Layout *layout, const Cliques *cliques, int lists) {
    const Index owned = layout->owned;
    const Cliques diagonal = lone_nodes(scope, owned);
    double listed = owned;
    for (int list = 0; list < lists; list++)
        listed += (double)cliques[list].size * cliques[list].size * cliques[list].count;
    require_room(scope, listed, INT32_MAX);
    Buckets pattern = {NEW(scope, Index, owned + 2)};
    for (int list = 0; list <= lists; list++)
        list_couplings(list < lists ? &cliques[list] : &diagonal, owned, &pattern);
    for (Index row = 0; row < owned; row++)
        pattern.first[row + 2] += pattern.first[row + 1];
    pattern.values = NEW(scope, Index, pattern.first[owned + 1]);
    for (int list = 0; list <= lists; list++)
        list_couplings(list < lists ? &cliques[list] : &diagonal, owned, &pattern);

    Index *rows_seen = NEW(scope, Index, layout->count), kept = 0;
    for (Index row = 0; row < owned; row++) {
        const Index begin = pattern.first[row], end = pattern.first[row + 1];
        pattern.first[row] = kept;
        for (Index k = begin; k < end; k++) {
            const Index column = pattern.values[k];
            if (rows_seen[column] <= row)
                pattern.values[kept++] = column;
            rows_seen[column] = row + 1;
        }
        qsort(pattern.values + pattern.first[row], (size_t)(kept - pattern.first[row]),
              sizeof(Index), compare_indices);
    }
    pattern.first[owned] = kept;
    require_room(scope, 9.0 * kept, (double)PETSC_MAX_INT);
    return pattern;
}

static void split_pattern(BlockMatrix *matrix, Buckets pattern) {
    const Index owned = matrix->layout->owned;
    Index sizes[FIXED_PARTS] = {0};
    for (Index k = 0; k < pattern.first[owned]; k++)
        sizes[pattern.values[k] >= owned]++;
    for (int p = 0; p < FIXED_PARTS; p++) {
        MatrixPart *part = &matrix->parts[p];
        part->first = NEW(matrix->scope, Index, owned + 1);
        part->columns = NEW(matrix->scope, Index, sizes[p]);
        Index count = 0;
        for (Index row = 0; row < owned; row++) {
            for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++)
                if ((pattern.values[k] >= owned) == (p == GHOST_COLUMNS))
                    part->columns[count++] = pattern.values[k];
            part->first[row + 1] = count;
        }
    }
}

// PETSc sorts each part's rows by global column, and so does the layout's numbering.
static void create_mat(BlockMatrix *matrix, Scope *scratch, const Team *team, Buckets pattern) {
    Scope *scope = matrix->scope;
    const Index owned = matrix->layout->owned;
    PetscInt *first = NEW(scratch, PetscInt, owned + 1);
    PetscInt *columns = NEW(scratch, PetscInt, pattern.first[owned]);
    for (Index row = 0; row < owned; row++) {
        first[row + 1] = pattern.first[row + 1];
        for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++)
            columns[k] = matrix->layout->row[pattern.values[k]];
        PETSC(scope, PetscSortInt(first[row + 1] - first[row], columns + first[row]));
    }
    PETSC(scope, MatCreate(team->comm, &matrix->mat));
    petsc_own(scope, matrix->mat);
    PETSC(scope, MatSetSizes(matrix->mat, 3 * owned, 3 * owned, PETSC_DETERMINE, PETSC_DETERMINE));
    PETSC(scope, MatSetType(matrix->mat, MATBAIJ));
    PETSC(scope, MatSeqBAIJSetPreallocationCSR(matrix->mat, 3, first, columns, NULL));
    PETSC(scope, MatMPIBAIJSetPreallocationCSR(matrix->mat, 3, first, columns, NULL));
    PETSC(scope, MatSetOption(matrix->mat, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    matrix->parts[OWNED_COLUMNS].mat = matrix->mat;
    if (team->size > 1)
        PETSC(scope, MatMPIBAIJGetSeqBAIJ(matrix->mat, &matrix->parts[OWNED_COLUMNS].mat,
                                          &matrix->parts[GHOST_COLUMNS].mat, NULL));
}

BlockMatrix *matrix_create(Scope *scope, const Team *team, const Layout *layout,
                           const Cliques *cliques, int clique_lists) {
    if (layout->total > PETSC_MAX_INT / 3)
        fail_input(
            scope, (Place){0},
            "the scene has %lld unknowns, past the limit of %lld that this PETSc can number; "
            "take explicit steps, or use a PETSc configured --with-64-bit-indices",
            3 * (long long)layout->total, (long long)PETSC_MAX_INT);
    BlockMatrix *matrix = NEW(scope, BlockMatrix, 1);
    *matrix = (BlockMatrix){scope,
                            team,
                            layout,
                            team->threads,
                            .scalars = {scope, team, 3},
                            .part_count = FIXED_PARTS,
                            .halo = layout->halo,
                            .layout_spread = NEW(scope, Vec3, team->size > 1 ? layout->count : 0)};
    Scope *scratch = scope_open(scope);
    const Buckets pattern = cliques_pattern(scratch, layout, cliques, clique_lists);
    split_pattern(matrix, pattern);
    create_mat(matrix, scratch, team, pattern);
    scope_close(scratch);
    matrix->diagonal = NEW(scope, Index, layout->owned);
    for (Index row = 0; row < layout->owned; row++)
        matrix->diagonal[row] = matrix_slot(matrix, row, row);
    return matrix;
}

Index matrix_slot(const BlockMatrix *matrix, Index row, Index column) {
    const Index owned = matrix->layout->owned;
    if (row >= owned)
        return NO_SLOT;
    const MatrixPart *part = &matrix->parts[column >= owned];
    Index at = part->first[row];
    for (Index width = part->first[row + 1] - at; width > 1; width -= width / 2)
        at += part->columns[at + width / 2] <= column ? width / 2 : 0;
    return column < owned ? at : at + matrix->parts[OWNED_COLUMNS].first[owned];
}

static void zero_rows(const void *context, Index begin, Index end) {
    const BlockMatrix *matrix = context;
    for (const MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS; part++)
        if (part->first[end] > part->first[begin])
            memset(part->blocks + part->first[begin], 0,
                   (size_t)(part->first[end] - part->first[begin]) * sizeof(Block));
}

void matrix_begin(BlockMatrix *matrix) {
    if (matrix->link_scope)
        scope_close(matrix->link_scope);
    matrix->version++;
    matrix->link_scope = NULL;
    matrix->part_count = FIXED_PARTS;
    matrix->halo = matrix->layout->halo;
    matrix->spread = matrix->layout_spread;
    for (MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS && part->mat;
         part++) {
        PetscScalar *values;
        PETSC(matrix->scope, MatSeqBAIJGetArray(part->mat, &values));
        part->blocks = (Block *)values;
    }
    parallel_for(matrix->threads, matrix->layout->owned, zero_rows, matrix);
}

void matrix_end(BlockMatrix *matrix) {
    for (MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS && part->mat;
         part++) {
        PetscScalar *values = (PetscScalar *)part->blocks;
        PETSC(matrix->scope, MatSeqBAIJRestoreArray(part->mat, &values));
    }
    PETSC(matrix->scope, MatAssemblyBegin(matrix->mat, MAT_FINAL_ASSEMBLY));
    PETSC(matrix->scope, MatAssemblyEnd(matrix->mat, MAT_FINAL_ASSEMBLY));
}
