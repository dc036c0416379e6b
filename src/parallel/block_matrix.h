// PETSc's distributed matrix of 3 × 3 blocks, with its storage laid open so that threads can write
// blocks in place. A rank writes the rows of the nodes that it owns, and no others.
//
// Its pattern is fixed, except for links, which may couple any nodes and are new in each matrix.
#pragma once

#include "parallel/aij.h"
#include "parallel/layout.h"

// As in PETSc's BAIJ format.
typedef struct {
    Vec3 column[3];
} Block;

// PETSc keeps the blocks in the owned nodes' columns apart from those in the ghosts'. The blocks
// that only links have are a third part, which PETSc's Mat lacks.
enum { OWNED_COLUMNS, GHOST_COLUMNS, LINKED_COLUMNS, MATRIX_PARTS, FIXED_PARTS = LINKED_COLUMNS };

// Row r has blocks[first[r]] to blocks[first[r + 1] - 1]. Their `columns` are places in the
// matrix's halo, and rise in the fixed parts.
typedef struct {
    Index *first, *columns;
    Block *blocks;
    Mat mat;
} MatrixPart;

typedef struct {
    Scope *scope;
    const Team *team;
    const Layout *layout;
    int threads;
    Mat mat, shell; // the fixed parts; all parts
    Aij scalars;
    MatrixPart parts[MATRIX_PARTS];
    int part_count;
    int64_t version; // counts the calls of matrix_begin()
    Index *diagonal; // the slot of each row's own block
    Halo halo;       // the layout's ghosts, and after them any other nodes that links reach

    bool pattern_varies;            // there have been links
    Scope *link_scope, *room_scope; // for this matrix's links; for `room` linked blocks
    Index room;
    Scope *offer_scope; // NULL until links are offered
    LIST(struct Link) offered;
    Vec3 *spread, *layout_spread; // a vector over the halo, and one over the layout
} BlockMatrix;

static inline bool matrix_has_links(const BlockMatrix *matrix) {
    return matrix->part_count == MATRIX_PARTS;
}

// Whether on any rank the halo has more than the layout's ghosts.
static inline bool matrix_outreaches_layout(const BlockMatrix *matrix) {
    return matrix->halo.links != matrix->layout->halo.links;
}

static inline Index matrix_column_count(const BlockMatrix *matrix) {
    return matrix->halo.owned + matrix->halo.count;
}

// Sets of `size` nodes, each of which couples its nodes to one another.
typedef struct {
    int size;
    Index count;
    const Index *nodes;
} Cliques;

// The rising columns of each owned node's row, its own among them. `scope` gets much scratch too.
Buckets cliques_pattern(Scope *scope, const Layout *layout, const Cliques *cliques, int lists);

// Collective.
BlockMatrix *matrix_create(Scope *scope, const Team *team, const Layout *layout,
                           const Cliques *cliques, int clique_lists);

// A slot names a block for good. It is NO_SLOT in a ghost's row.
enum { NO_SLOT = -1 };
Index matrix_slot(const BlockMatrix *matrix, Index row, Index column);

// Where the slots are, between matrix_begin() and matrix_end().
typedef struct {
    Block *of_owned, *of_ghosts;
    Index split;
} Storage;

static inline Storage matrix_storage(const BlockMatrix *matrix) {
    const MatrixPart *parts = matrix->parts;
    return (Storage){parts[OWNED_COLUMNS].blocks, parts[GHOST_COLUMNS].blocks,
                     parts[OWNED_COLUMNS].first[matrix->layout->owned]};
}

static inline Block *storage_block(const Storage *storage, Index slot) {
    return slot < storage->split ? storage->of_owned + slot
                                 : storage->of_ghosts + (slot - storage->split);
}

static inline Block *matrix_block(const BlockMatrix *matrix, Index slot) {
    const Storage storage = matrix_storage(matrix);
    return storage_block(&storage, slot);
}

static inline Block *matrix_diagonal(const BlockMatrix *matrix, Index row) {
    return matrix->parts[OWNED_COLUMNS].blocks + matrix->diagonal[row];
}

// For a pass over rows out of their order, with `count` of them left: asks for one that comes soon.
static inline void matrix_prefetch_row(const BlockMatrix *matrix, const Index *rows, Index count) {
    enum { ROWS_AHEAD = 2, CACHE_LINE = 64 };
    const MatrixPart *part = &matrix->parts[OWNED_COLUMNS];
    const Index row = rows[count > ROWS_AHEAD ? ROWS_AHEAD : 0];
    for (const char *line = (const char *)&part->blocks[part->first[row]];
         line < (const char *)&part->blocks[part->first[row + 1]]; line += CACHE_LINE)
        __builtin_prefetch(line);
}

static inline Vec3 block_apply(const Block *block, Vec3 x) {
    return add_scaled(add_scaled(scale(x.x, block->column[0]), x.y, block->column[1]), x.z,
                      block->column[2]);
}

static inline double block_trace(const Block *block) {
    return block->column[0].x + block->column[1].y + block->column[2].z;
}

// block += s mᵀ
static inline void block_add(Block *block, double s, Mat3 m) {
    for (int j = 0; j < 3; j++)
        block->column[j] = add_scaled(block->column[j], s, m.row[j]);
}

// Blocks are written between these two. The first zeroes them and drops the links. Both are
// collective.
void matrix_begin(BlockMatrix *matrix);
void matrix_end(BlockMatrix *matrix);

enum { LINK_NODES = 8 };

// Adds weights[i] × weights[j] × stiffness to block (i, j). Its nodes may be any ranks'.
typedef struct Link {
    int size; // at least 1
    // Then it has two nodes and any `stiffness`, which it adds to block (0, 1) and, transposed, to
    // block (1, 0).
    bool is_mutual;
    Address nodes[LINK_NODES];
    double weights[LINK_NODES];
    Mat3 stiffness; // symmetric
} Link;

// One rank gives each link. If any offers some, all must call one of these, if only with none.
void matrix_offer_links(BlockMatrix *matrix, const Link *links, Index count);
// A block of a symmetric matrix over some nodes: one on its diagonal, or one above it.
void matrix_offer_block(BlockMatrix *matrix, Address row, Address column, bool is_diagonal,
                        Mat3 block);
// Collective, at most once after matrix_begin() and before matrix_hold(). Adds what was offered.
void matrix_add_links(BlockMatrix *matrix);

// Collective, after matrix_end(). The whole matrix, for PETSc to multiply by, on threads.
Mat matrix_operator(BlockMatrix *matrix);

// Collective. A copy in PETSc's AIJ format, which most of its preconditioners need. While the
// pattern stays, each call brings the same Mat up to date; otherwise it replaces the Mat.
Mat matrix_as_scalars(BlockMatrix *matrix);

// Collective. y += factor A x in the owned rows, from x at all of the layout's nodes.
void matrix_add_product(const BlockMatrix *matrix, double factor, const Vec3 *x, Vec3 *y);

// Uncouples the held directions: A becomes P A P + k (I − P), with k of the size of A's diagonal.
// `freedom` has each node's projector P onto its free directions, or NULL if all are. Collective.
void matrix_hold(const BlockMatrix *matrix, const Mat3 *const *freedom);
