// Adds links to a block matrix. Each goes to the owners of its nodes, and each row then gathers its
// share: first from the rank's own links and then from the others', in the order given.
#include "parallel/block_matrix.h"

#include "base/loop.h"
#include "parallel/delivery.h"
#include "parallel/petsc_calls.h"

#include <string.h>

// A corner is a node's place in a link: the i-th of link k is number `width` × k + i.
enum { NO_COLUMN = -1, CORNERS_WORTH_A_THREAD = 4096 };

// Gives other ranks' nodes their columns, as it meets them.
typedef struct {
    Scope *scratch;
    const BlockMatrix *matrix;
    const PetscInt *starts; // of each rank's unknowns
    Index **columns_of;     // for each rank that has been met, one more than its nodes' columns
    LIST(Address) homes;
} Numbering;

// What a thread knows of a column: its block in the row that has the mark.
typedef struct {
    Index mark;
    Block *block;
} Visit;

typedef struct {
    BlockMatrix *matrix;
    const Link *own, *received;
    Index own_count, count;
    int shift, width; // 2 to the first is the second, which no link's size exceeds
    Index *columns;   // of each corner
    Buckets corners;  // of each row
    Index *cuts;      // task t has the rows from cuts[t] up to cuts[t + 1]
    Visit **visits;   // for each task
} Gathering;

static const Link *link_at(const Gathering *gathering, Index k) {
    return k < gathering->own_count ? &gathering->own[k]
                                    : &gathering->received[k - gathering->own_count];
}

static Delivery send_to_owners(Scope *scratch, const Team *team, const Link *links, Index count) {
    if (team->size == 1)
        return (Delivery){0};
    Pairs routes = {0};
    for (Index k = 0; k < count; k++)
        for (int i = 0; i < links[k].size; i++) {
            const int rank = links[k].nodes[i].rank;
            bool is_new = rank != team->rank;
            for (int j = 0; j < i; j++)
                is_new &= links[k].nodes[j].rank != rank;
            if (is_new)
                *APPEND(scratch, routes) = (Pair){rank, k};
        }
    return team_deliver_chosen(scratch, team, links, sizeof(Link),
                               sort_into_buckets(scratch, routes.items, routes.count, team->size));
}

static Index foreign_column(Numbering *numbering, Address home) {
    Index **columns = &numbering->columns_of[home.rank];
    if (!*columns)
        *columns = NEW(numbering->scratch, Index,
                       (numbering->starts[home.rank + 1] - numbering->starts[home.rank]) / 3);
    if ((*columns)[home.node] == 0) {
        *APPEND(numbering->scratch, numbering->homes) = home;
        (*columns)[home.node] = numbering->matrix->layout->owned + numbering->homes.count;
    }
    return (*columns)[home.node] - 1;
}

static void number_own_corners(const void *context, Index begin, Index end) {
    const Gathering *gathering = context;
    const int rank = gathering->matrix->team->rank;
    for (Index k = begin; k < end; k++) {
        const Link *link = link_at(gathering, k);
        for (int i = 0; i < gathering->width; i++) {
            // A spare corner repeats the first, which adds nothing to the pattern.
            const Address home = link->nodes[i < link->size ? i : 0];
            gathering->columns[gathering->width * k + i] =
                home.rank == rank ? home.node : NO_COLUMN;
        }
    }
}

// Also gives the matrix a halo that reaches them, if the layout's does not.
static void number_foreign_corners(Scope *scratch, const Gathering *gathering) {
    BlockMatrix *matrix = gathering->matrix;
    const Layout *layout = matrix->layout;
    Numbering numbering = {scratch, matrix,
                           .columns_of = NEW(scratch, Index *, matrix->team->size)};
    PETSC(scratch, MatGetOwnershipRanges(matrix->mat, &numbering.starts));
    for (Index ghost = 0; ghost < layout->halo.count; ghost++)
        foreign_column(&numbering, layout->halo.homes[ghost]);
    for (Index corner = 0; corner < gathering->width * gathering->count; corner++)
        if (gathering->columns[corner] == NO_COLUMN) {
            const Link *link = link_at(gathering, corner >> gathering->shift);
            const int i = corner & (gathering->width - 1);
            gathering->columns[corner] =
                foreign_column(&numbering, link->nodes[i < link->size ? i : 0]);
        }
    const Index count = numbering.homes.count;
    if (!team_any(matrix->team, count > layout->halo.count))
        return;
    matrix->halo = halo_create(matrix->link_scope, matrix->team, layout->owned,
                               COPY(matrix->link_scope, numbering.homes.items, count), count);
}

// Rows do not share a sum, so it changes no bit how they are shared out.
static int plan_tasks(Scope *scratch, Gathering *gathering) {
    const BlockMatrix *matrix = gathering->matrix;
    const Index owned = matrix->layout->owned, *first = gathering->corners.first;
    const int tasks = (int)fmin(matrix->threads, 1 + (double)first[owned] / CORNERS_WORTH_A_THREAD);
    gathering->cuts = NEW(scratch, Index, tasks + 1);
    gathering->visits = NEW(scratch, Visit *, tasks);
    for (Index task = 0, row = 0; task < tasks; task++) {
        while (first[row] < (int64_t)first[owned] * (task + 1) / tasks)
            row++;
        gathering->cuts[task + 1] = row;
        gathering->visits[task] = NEW(scratch, Visit, matrix_column_count(matrix));
    }
    return tasks;
}

static void visit_fixed_blocks(const BlockMatrix *matrix, Index row, Index mark, Visit *visits) {
    for (const MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS; part++)
        for (Index k = part->first[row]; k < part->first[row + 1]; k++)
            visits[part->columns[k]] = (Visit){mark, &part->blocks[k]};
}

// Leaves the number of each row's new blocks one place up in `first`.
static void count_blocks(const void *context, Index task) {
    const Gathering *gathering = context;
    const Buckets corners = gathering->corners;
    Visit *visits = gathering->visits[task];
    for (Index row = gathering->cuts[task]; row < gathering->cuts[task + 1]; row++) {
        if (corners.first[row] == corners.first[row + 1])
            continue;
        const Index mark = -1 - row;
        visit_fixed_blocks(gathering->matrix, row, mark, visits);
        Index count = 0;
        for (Index k = corners.first[row]; k < corners.first[row + 1]; k++) {
            const Index *columns = gathering->columns + (corners.values[k] & -gathering->width);
            for (int j = 0; j < gathering->width; j++) {
                count += visits[columns[j]].mark != mark;
                visits[columns[j]].mark = mark;
            }
        }
        gathering->matrix->parts[LINKED_COLUMNS].first[row + 1] = count;
    }
}

static void prefetch_link(const Gathering *gathering, Index corner) {
    const char *link = (const char *)link_at(gathering, corner >> gathering->shift);
    __builtin_prefetch(link);
    __builtin_prefetch(link + sizeof(Link) / 2);
    __builtin_prefetch(link + sizeof(Link) - 1);
    __builtin_prefetch(&gathering->columns[corner]);
}

static void fill_row(const Gathering *gathering, Index row, Visit *visits) {
    enum { AHEAD = 8 };
    const MatrixPart *part = &gathering->matrix->parts[LINKED_COLUMNS];
    const Buckets corners = gathering->corners;
    const Index mark = 1 + row;
    visit_fixed_blocks(gathering->matrix, row, mark, visits);
    Index next = part->first[row];
    for (Index k = corners.first[row]; k < corners.first[row + 1]; k++) {
        if (k + AHEAD < gathering->width * gathering->count)
            prefetch_link(gathering, corners.values[k + AHEAD]);
        const Index corner = corners.values[k], i = corner & (gathering->width - 1);
        const Link *link = link_at(gathering, corner >> gathering->shift);
        if (i >= link->size)
            continue;
        const Mat3 stiffness = link->stiffness;
        for (int j = 0; j < link->size; j++) {
            const Index column = gathering->columns[corner - i + j];
            if (visits[column].mark != mark) {
                visits[column] = (Visit){mark, &part->blocks[next]};
                part->blocks[next] = (Block){0};
                part->columns[next++] = column;
            }
            if (!link->is_mutual)
                block_add(visits[column].block, link->weights[i] * link->weights[j], stiffness);
            else if (i != j)
                block_add(visits[column].block, 1, i > j ? stiffness : transposed(stiffness));
        }
    }
}

static void fill_blocks(const void *context, Index task) {
    const Gathering *gathering = context;
    for (Index row = gathering->cuts[task]; row < gathering->cuts[task + 1]; row++)
        if (gathering->corners.first[row] < gathering->corners.first[row + 1])
            fill_row(gathering, row, gathering->visits[task]);
}

// The blocks' memory is used again, since fresh pages cost more than filling them does.
static void make_room(BlockMatrix *matrix) {
    MatrixPart *part = &matrix->parts[LINKED_COLUMNS];
    const Index owned = matrix->layout->owned;
    for (Index row = 0; row < owned; row++)
        part->first[row + 1] += part->first[row];
    if (matrix->room_scope && part->first[owned] <= matrix->room)
        return;
    if (matrix->room_scope)
        scope_close(matrix->room_scope);
    matrix->room_scope = scope_open(matrix->scope);
    matrix->room = part->first[owned] + part->first[owned] / 4;
    part->columns = NEW(matrix->room_scope, Index, matrix->room);
    part->blocks = NEW(matrix->room_scope, Block, matrix->room);
}

void matrix_offer_links(BlockMatrix *matrix, const Link *links, Index count) {
    if (!matrix->offer_scope)
        matrix->offer_scope = scope_open(matrix->scope);
    if (matrix->offered.count == 0 && count > 1) {
        matrix->offered.items = COPY(matrix->offer_scope, links, count);
        matrix->offered.count = matrix->offered.capacity = count;
        return;
    }
    for (Index k = 0; k < count; k++)
        *APPEND(matrix->offer_scope, matrix->offered) = links[k];
}

void matrix_offer_block(BlockMatrix *matrix, Address row, Address column, bool is_diagonal,
                        Mat3 block) {
    matrix_offer_links(matrix,
                       &(Link){is_diagonal ? 1 : 2, !is_diagonal, {row, column}, {1}, block}, 1);
}

static void fit_width(Gathering *gathering) {
    for (Index k = 0; k < gathering->count; k++)
        while (link_at(gathering, k)->size > 1 << gathering->shift)
            gathering->shift++;
    gathering->width = 1 << gathering->shift;
}

void matrix_add_links(BlockMatrix *matrix) {
    if (!matrix->offer_scope)
        return;
    const Link *links = matrix->offered.items;
    const Index count = matrix->offered.count;
    Scope *scratch = matrix->offer_scope;
    matrix->offer_scope = NULL;
    memset(&matrix->offered, 0, sizeof matrix->offered);
    matrix->link_scope = scope_open(matrix->scope);
    const Delivery received = send_to_owners(scratch, matrix->team, links, count);
    if ((int64_t)count + received.count > LIMIT_CELLS)
        fail_system(scratch, "one rank has more than %d contacts; use more ranks", LIMIT_CELLS);
    Gathering gathering = {matrix, links, received.items, count, count + received.count};
    fit_width(&gathering);
    gathering.columns = NEW(scratch, Index, gathering.width * gathering.count);
    parallel_for(matrix->threads, gathering.count, number_own_corners, &gathering);
    if (matrix->team->size > 1)
        number_foreign_corners(scratch, &gathering);
    gathering.corners = indices_by_key(
        scratch, gathering.columns, gathering.width * gathering.count, matrix_column_count(matrix));

    const int tasks = plan_tasks(scratch, &gathering);
    matrix->parts[LINKED_COLUMNS].first = NEW(matrix->link_scope, Index, matrix->layout->owned + 1);
    parallel_tasks(matrix->threads, tasks, count_blocks, &gathering);
    make_room(matrix);
    parallel_tasks(matrix->threads, tasks, fill_blocks, &gathering);
    matrix->part_count = MATRIX_PARTS;
    matrix->pattern_varies = true;
    if (matrix_outreaches_layout(matrix))
        matrix->spread = NEW(matrix->link_scope, Vec3, matrix_column_count(matrix));
    scope_close(scratch);
}
