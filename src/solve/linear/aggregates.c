#include "solve/linear/aggregates.h"

#include "mesh/clumps.h"

#include <stdlib.h>

// Of the owned vertices, which `vertex_of` numbers; it is -1 at the other nodes.
static VertexGraph owned_graph(Scope *scope, const BlockMatrix *matrix, const Index *vertex_of) {
    const MatrixPart *part = &matrix->parts[OWNED_COLUMNS];
    const Index owned = matrix->layout->owned;
    const VertexGraph graph = {NEW(scope, Index, owned + 1), NEW(scope, Index, part->first[owned])};
    Index count = 0;
    for (Index row = 0; row < owned; row++) {
        if (vertex_of[row] < 0)
            continue;
        for (Index k = part->first[row]; k < part->first[row + 1]; k++)
            if (part->columns[k] != row && vertex_of[part->columns[k]] >= 0)
                graph.neighbours[count++] = vertex_of[part->columns[k]];
        graph.first[vertex_of[row] + 1] = count;
    }
    return graph;
}

// The banded nodes make a last aggregate.
static void cluster(Scope *scope, Scope *scratch, const BlockMatrix *matrix,
                    const Placement *placement, int size, Aggregates *aggregates) {
    const Index owned = matrix->layout->owned, *anchor = placement->anchor;
    const bool *is_banded = placement->is_banded;
    Index vertices = 0, *vertex_of = NEW(scratch, Index, owned),
          *of_vertex = NEW(scratch, Index, owned);
    for (Index node = 0; node < owned; node++)
        vertex_of[node] = anchor[node] == node && !(is_banded && is_banded[node]) ? vertices++ : -1;
    Vec3 *points = NEW(scratch, Vec3, vertices);
    for (Index node = 0; node < owned; node++)
        if (vertex_of[node] >= 0)
            points[vertex_of[node]] = placement->positions[node];
    const Index count = aggregates->count = graph_clumps(
        scratch, owned_graph(scratch, matrix, vertex_of), points, vertices, size, of_vertex);
    aggregates->of_node = NEW(scope, Index, owned);
    for (Index node = 0; node < owned; node++) {
        const Index vertex = vertex_of[anchor[node]];
        aggregates->of_node[node] = vertex < 0 ? count : of_vertex[vertex];
        aggregates->count = vertex < 0 ? count + 1 : aggregates->count;
    }
    aggregates->members = indices_by_key(scope, aggregates->of_node, owned, aggregates->count);
}

Aggregates aggregates_create(Scope *scope, const Team *team, const BlockMatrix *matrix,
                             const Placement *placement, int size) {
    Aggregates aggregates = {0};
    Scope *scratch = scope_open(scope);
    cluster(scope, scratch, matrix, placement, size, &aggregates);
    aggregates.first_id = (PetscInt)team_sum_lower(team, aggregates.count);
    aggregates.total = (PetscInt)team_total(team, aggregates.count);
    scope_close(scratch);
    return aggregates;
}

// The aggregates that the matrix's columns are in, numbered by rising id.
typedef struct {
    Index count;
    GlobalId *ids;
    Index *of_column;
} Known;

static Index known_number(const Known *known, GlobalId id) {
    const GlobalId *found = bsearch(&id, known->ids, (size_t)known->count, sizeof id, compare_ids);
    return (Index)(found - known->ids);
}

static Known find_known(Scope *scope, const BlockMatrix *matrix, const Aggregates *aggregates) {
    const Index owned = matrix->halo.owned, columns = matrix_column_count(matrix);
    GlobalId *id_of = NEW(scope, GlobalId, columns);
    for (Index node = 0; node < owned; node++)
        id_of[node] = aggregates->first_id + aggregates->of_node[node];
    halo_share(&matrix->halo, sizeof(GlobalId), id_of);

    const Index listed = aggregates->count + matrix->halo.count;
    Known known = {0, NEW(scope, GlobalId, listed), NEW(scope, Index, columns)};
    for (Index k = 0; k < listed; k++)
        known.ids[k] =
            k < aggregates->count ? aggregates->first_id + k : id_of[owned + k - aggregates->count];
    qsort(known.ids, (size_t)listed, sizeof(GlobalId), compare_ids);
    for (Index k = 0; k < listed; k++)
        if (k == 0 || known.ids[k] != known.ids[known.count - 1])
            known.ids[known.count++] = known.ids[k];
    const Index first_own = owned > 0 ? known_number(&known, aggregates->first_id) : 0;
    for (Index column = 0; column < columns; column++)
        known.of_column[column] = column < owned ? first_own + aggregates->of_node[column]
                                                 : known_number(&known, id_of[column]);
    return known;
}

// Lists the known aggregates that aggregate a is coupled to, rising, and gives their number. Those
// in the list get the mark a + 1.
static Index list_coupled(const BlockMatrix *matrix, const Buckets *members, Index a,
                          const Known *known, Index *marks, Index *list) {
    Index count = 0;
    for (Index m = members->first[a]; m < members->first[a + 1]; m++)
        for (const MatrixPart *part = matrix->parts; part < matrix->parts + matrix->part_count;
             part++) {
            const Index row = members->values[m];
            for (Index k = part->first[row]; k < part->first[row + 1]; k++) {
                const Index other = known->of_column[part->columns[k]];
                if (marks[other] != a + 1) {
                    marks[other] = a + 1;
                    list[count++] = other;
                }
            }
        }
    qsort(list, (size_t)count, sizeof(Index), compare_indices);
    return count;
}

Couplings find_couplings(Scope *scope, const BlockMatrix *matrix, const Aggregates *aggregates) {
    Scope *scratch = scope_open(scope);
    const Known known = find_known(scratch, matrix, aggregates);
    const Buckets *members = &aggregates->members;
    Couplings couplings = {{aggregates->count, NEW(scope, Index, aggregates->count + 1)},
                           NEW(scope, Index, aggregates->count)};
    for (int p = 0; p < matrix->part_count; p++)
        couplings.place_of[p] = NEW(scope, Index, matrix->parts[p].first[matrix->layout->owned]);
    Index *marks = NEW(scratch, Index, known.count), *list = NEW(scratch, Index, known.count);
    Index *places = NEW(scratch, Index, known.count);
    LIST(PetscInt) ids = {0};
    for (Index a = 0; a < aggregates->count; a++) {
        const Index count = list_coupled(matrix, members, a, &known, marks, list);
        for (Index place = 0; place < count; place++) {
            places[list[place]] = place;
            *APPEND(scratch, ids) = (PetscInt)known.ids[list[place]];
        }
        couplings.pattern.first[a + 1] = ids.count;
        couplings.own_place[a] = places[known.of_column[members->values[members->first[a]]]];
        for (Index m = members->first[a]; m < members->first[a + 1]; m++)
            for (int p = 0; p < matrix->part_count; p++) {
                const MatrixPart *part = &matrix->parts[p];
                const Index row = members->values[m];
                for (Index k = part->first[row]; k < part->first[row + 1]; k++)
                    couplings.place_of[p][k] = places[known.of_column[part->columns[k]]];
            }
    }
    couplings.pattern.columns = COPY(scope, ids.items, ids.count);
    scope_close(scratch);
    return couplings;
}
