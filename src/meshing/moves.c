#include "meshing/moves.h"

#include "base/buckets.h"
#include "base/loop.h"
#include "meshing/edits.h"

enum { BLOCK_SIZE = 256, COLOURS = 64, MOST_HALVINGS = 5 };

static const double OVERSHOOT = 1.4;   // of a step towards the least cost
static const double SLIDE_BELOW = 0.6; // roundness

typedef struct {
    Tets *tets;
    const Shape *shape;
    Goal goal;
    double enough;
    Buckets uses; // of each vertex: 4 t + its place in tet t
    const Index *blocks;
} Mover;

#define FOR_USES(use, mover, vertex)                                                               \
    for (const Index *(use) = (mover)->uses.values + (mover)->uses.first[vertex];                  \
         (use) < (mover)->uses.values + (mover)->uses.first[(vertex) + 1]; (use)++)

// The corners of a tet, with the vertex first and at `point`. Gives their mean size.
static inline double gather_use(const Tets *tets, Index use, Vec3 point, Vec3 at[4]) {
    const Index *corners = tets->cells.items[use / 4].corners;
    double size = tets->vertices.items[corners[use % 4]].size;
    at[0] = point;
    for (int k = 0; k < 3; k++) {
        const TetVertex *other = &tets->vertices.items[corners[FACE_CORNERS[use % 4][k]]];
        at[k + 1] = other->point;
        size += other->size;
    }
    return size / 4;
}

static double cost_at(const Mover *mover, Index vertex, Vec3 point) {
    double sum = 0;
    FOR_USES(use, mover, vertex) {
        Vec3 at[4];
        gather_use(mover->tets, *use, point, at);
        sum += tet_cost(mover->goal, at);
    }
    return sum;
}

// The energy does not mind a vertex that is pressed against the skin, but shapes do.
static bool has_room(const Mover *mover, Index v, Vec3 point) {
    const TetVertex *vertex = &mover->tets->vertices.items[v];
    FOR_USES(use, mover, v) {
        Vec3 at[4];
        gather_use(mover->tets, *use, point, at);
        if (!(roundness(at) > LEAST_ROUNDNESS))
            return false;
        if (mover->tets->cells.items[*use / 4].across[*use % 4] >= 0)
            continue;
        const Vec3 inward = normalized(cross(sub(at[3], at[1]), sub(at[2], at[1])));
        if (dot(inward, sub(point, at[1])) < LEAST_DEPTH * vertex->size &&
            dot(inward, sub(point, vertex->point)) < 0)
            return false;
    }
    return true;
}

// To the mean of its tets' circumcentres, weighted by volume / size⁴. With the size³ of Alliez et
// al. 2005, vertices drift from fine regions into coarse ones, where the skin does not follow.
static void lower_energy(const Mover *mover, Index v) {
    Vec3 *point = &mover->tets->vertices.items[v].point, pull = {0};
    double weights = 0;
    FOR_USES(use, mover, v) {
        Vec3 at[4];
        const double size = gather_use(mover->tets, *use, *point, at);
        const double density = 1 / (size * size * size * size);
        pull = add_scaled(pull, density, circumcenter_moment(at));
        weights += 2 * density * six_volumes(at);
    }
    double share = OVERSHOOT / weights;
    for (int halving = 0; halving < MOST_HALVINGS; halving++, share /= 2)
        if (has_room(mover, v, add_scaled(*point, share, pull))) {
            *point = add_scaled(*point, share, pull);
            return;
        }
}

typedef struct {
    double worst;
    Vec3 gradient;
    Mat3 hessian;
} Slope;

// With S the squared edges and V the volume, a tet costs c = (S^1.5 / V)^p. The Hessian leaves out
// the one term that is not convex. A tet that is flat already pulls as a nearly flat one would.
static Slope find_slope(const Mover *mover, Index v) {
    Slope slope = {1};
    const Vec3 point = tets_point(mover->tets, v);
    const double power = mover->goal;
    FOR_USES(use, mover, v) {
        Vec3 at[4];
        gather_use(mover->tets, *use, point, at);
        const double squares = squared_edges(at);
        const double volume = fmax(six_volumes(at), 1e-4 * squares * sqrt(squares));
        const double round = roundness_of(volume, squares), cost = shape_cost(mover->goal, round);
        const Vec3 lift = scale(1 / volume, cross(sub(at[3], at[1]), sub(at[2], at[1])));
        const Vec3 arms = add(add(sub(point, at[1]), sub(point, at[2])), sub(point, at[3]));
        const Vec3 rise = scale(power, sub(scale(3 / squares, arms), lift));
        slope.worst = fmin(slope.worst, round);
        slope.gradient = add_scaled(slope.gradient, cost, rise);
        slope.hessian = add_outer(slope.hessian, scale(cost, rise), rise);
        slope.hessian = add_outer(slope.hessian, scale(cost * power, lift), lift);
        slope.hessian = add_scaled_matrix(slope.hessian, 9 * cost * power / squares, diagonal(1));
    }
    return slope;
}

// Looks at the vertex's triangles on the skin, and gives its home.
static Home survey_skin(const Mover *mover, Index v, Vec3 to, Facing *facing) {
    Home home = {NONE, NONE};
    const Vec3 from = tets_point(mover->tets, v);
    FOR_USES(use, mover, v) {
        Vec3 at[4];
        gather_use(mover->tets, *use, from, at);
        for (int k = 0; k < 3; k++) {
            const Index across =
                mover->tets->cells.items[*use / 4].across[FACE_CORNERS[*use % 4][k]];
            if (across >= 0)
                continue;
            const Vec3 second = at[FACE_CORNERS[k + 1][1]], third = at[FACE_CORNERS[k + 1][2]];
            home.patch = ~across;
            home.normal = add(home.normal, cross(sub(second, from), sub(third, from)));
            if (facing)
                facing_add(facing, from, to, second, third);
        }
    }
    home.normal = normalized(home.normal);
    return home;
}

static bool slide(const Mover *mover, Index v, Home home, double reach, Vec3 *point) {
    if (!shape_project(mover->shape, home, reach / 2, point))
        return false;
    Facing facing = {home.normal, 1, 1};
    survey_skin(mover, v, *point, &facing);
    return facing_holds(&facing);
}

// One step of Newton's method. On the skin, a stiff spring along the normal keeps it tangent.
static void improve_shapes(const Mover *mover, Index v) {
    TetVertex *vertex = &mover->tets->vertices.items[v];
    const bool slides = vertex->standing == ON_PATCH;
    Slope slope = find_slope(mover, v);
    if (slope.worst >= (slides ? fmin(mover->enough, SLIDE_BELOW) : mover->enough))
        return;
    const Home home = slides ? survey_skin(mover, v, vertex->point, NULL) : (Home){0};
    const double trace = matrix_trace(slope.hessian);
    const Mat3 hessian = add_outer(add_scaled_matrix(diagonal(0), 1 / trace, slope.hessian),
                                   scale(1e4, home.normal), home.normal);
    Vec3 step = solve_symmetric(hessian, scale(-OVERSHOOT / trace, slope.gradient));
    const double cost = cost_at(mover, v, vertex->point);
    for (int halving = 0; halving < MOST_HALVINGS && norm(step) > 0; halving++) {
        Vec3 point = add(vertex->point, step);
        if ((!slides || slide(mover, v, home, norm(step), &point)) &&
            cost_at(mover, v, point) < cost) {
            vertex->point = point;
            return;
        }
        step = scale(0.5, step);
    }
}

static void move_block(const void *context, Index k) {
    const Mover *mover = context;
    const Index first = BLOCK_SIZE * mover->blocks[k];
    for (Index v = first; v < first + BLOCK_SIZE && v < mover->tets->vertices.count; v++) {
        const Standing standing = mover->tets->vertices.items[v].standing;
        if (mover->goal == DELAUNAY_ENERGY && standing == INSIDE)
            lower_energy(mover, v);
        else if (mover->goal != DELAUNAY_ENERGY && (standing == INSIDE || standing == ON_PATCH))
            improve_shapes(mover, v);
    }
}

// Blocks of one colour share no tet, but for the last colour, which takes those that are left.
static Buckets colour_blocks(Scope *scope, const Mover *mover) {
    const Tets *tets = mover->tets;
    const Index count = (tets->vertices.count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    Index *colour = NEW(scope, Index, count);
    for (Index b = 0; b < count; b++) {
        const Index end = b + 1 < count ? BLOCK_SIZE * (b + 1) : tets->vertices.count;
        uint64_t taken = 0;
        colour[b] = COLOURS - 1;
        for (Index u = mover->uses.first[BLOCK_SIZE * b]; u < mover->uses.first[end]; u++)
            for (int k = 0; k < 4; k++) {
                const Index other =
                    tets->cells.items[mover->uses.values[u] / 4].corners[k] / BLOCK_SIZE;
                taken |= (uint64_t)(other < b) << colour[other];
            }
        colour[b] = __builtin_ctzll(~taken | UINT64_C(1) << (COLOURS - 1));
    }
    return indices_by_key(scope, colour, count, COLOURS);
}

void move_vertices(Tets *tets, const Shape *shape, Goal goal, double enough, int threads) {
    Scope *scratch = scope_open(tets->scope);
    const Index unused = tets->vertices.count, count = 4 * tets->cells.count;
    Index *vertex_of = NEW_RAW(scratch, Index, count);
    for (Index use = 0; use < count; use++)
        vertex_of[use] =
            is_free(tets, use / 4) ? unused : tets->cells.items[use / 4].corners[use % 4];
    Mover mover = {tets, shape, goal, enough,
                   indices_by_key(scratch, vertex_of, count, unused + 1)};
    const Buckets colours = colour_blocks(scratch, &mover);
    for (int c = 0; c < COLOURS; c++) {
        mover.blocks = colours.values + colours.first[c];
        parallel_uneven_tasks(c < COLOURS - 1 ? threads : 1,
                              colours.first[c + 1] - colours.first[c], move_block, &mover);
    }
    scope_close(scratch);
}
