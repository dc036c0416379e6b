#include "mesh/classes.h"

// Each group in turn splits the classes that it has part of. Those left empty then go.
CellClasses classify_cells(Scope *scope, const Mesh *mesh, int dimension) {
    typedef struct {
        Index child;
        int splitter; // the group that made the child, plus one
    } Class;
    const Index count = mesh->cells[dimension].count;
    CellClasses classes = {.of_cell = NEW(scope, Index, count)};
    LIST(Class) all = {0};
    (void)APPEND(scope, all);
    for (int g = 0; g < mesh->group_count; g++)
        for (Index k = 0; k < mesh->groups[g].count[dimension]; k++) {
            Index *own = &classes.of_cell[mesh->groups[g].cells[dimension][k]];
            if (all.items[*own].splitter != g + 1) {
                all.items[*own] = (Class){all.count, g + 1};
                (void)APPEND(scope, all);
            }
            *own = all.items[*own].child;
        }
    Index *numbers = NEW(scope, Index, all.count); // plus one
    for (Index cell = 0; cell < count; cell++) {
        Index *number = &numbers[classes.of_cell[cell]];
        *number = *number > 0 ? *number : ++classes.count;
        classes.of_cell[cell] = *number - 1;
    }
    classes.cells = indices_by_key(scope, classes.of_cell, count, classes.count);
    Pairs pairs = {0};
    for (int g = 0; g < mesh->group_count; g++)
        for (Index k = 0; k < mesh->groups[g].count[dimension]; k++) {
            const Index cell = mesh->groups[g].cells[dimension][k], own = classes.of_cell[cell];
            if (classes.cells.values[classes.cells.first[own]] == cell)
                *APPEND(scope, pairs) = (Pair){own, g};
        }
    classes.groups = sort_into_buckets(scope, pairs.items, pairs.count, classes.count);
    return classes;
}
