#include "model/shell/springs.h"

// Past so many edges at a vertex no two of them are a thread, and pairing them would cost too much.
enum { MOST_THREADS = 32 };
// The cosine of the sharpest corner that a bend spring of a file's mesh spans: 130°.
static const double STRAIGHT_ENOUGH = -0.643;

typedef enum { ALONG_U, ALONG_V, ASLANT } Heading;

static bool is_grid(const Body *body) {
    return body->scene->mesh.kind != MESH_FILE;
}

// A grid's texture coordinates are equal to the bit along its lines, refined or not.
static Heading heading_in(const Body *body, Index cell, const Index *edge) {
    const int side = side_at(&body->piece, cell, edge);
    const TriangleUv *uv = &body->piece.mesh.uv[cell];
    if (uv->v[side_start(side)] == uv->v[side_end(side)])
        return ALONG_U;
    return uv->u[side_start(side)] == uv->u[side_end(side)] ? ALONG_V : ASLANT;
}

// Of the edge that a site starts with. At a pole, one cell's diagonal is the next one's side.
static Heading heading_of(const Body *body, const Site *site) {
    const Heading first = heading_in(body, site->cells[0], site->corners);
    return first != ASLANT ? first : heading_in(body, site->cells[1], site->corners);
}

// The last spoke of a pole that is not closed is aslant there, and yet a thread.
static bool is_on_rim(const Site *edge) {
    return edge->cells[0] == edge->cells[1];
}

Sites stretch_springs(Scope *scope, const Body *body, Sites edges) {
    Sites springs = {0};
    for (const Site *edge = edges.items; edge < edges.items + edges.count; edge++)
        if (!is_grid(body) || is_on_rim(edge) || heading_of(body, edge) != ASLANT)
            *APPEND(scope, springs) = *edge;
    return springs;
}

// Two panels may lie in one another, and a spring of no length has no direction.
static void add_spring(Scope *scope, const Body *body, Site spring, Sites *springs) {
    const Vec3 *points = body->piece.mesh.points;
    if (norm(sub(points[spring.corners[1]], points[spring.corners[0]])) >
        1e-9 * body_longest_edge(body, spring.cells[0]))
        *APPEND(scope, *springs) = spring;
}

Sites shear_springs(Scope *scope, const Body *body, Sites hinges) {
    Sites springs = {0};
    for (const Site *hinge = hinges.items; hinge < hinges.items + hinges.count; hinge++) {
        if (is_grid(body) && heading_of(body, hinge) != ASLANT)
            continue;
        if (is_grid(body))
            *APPEND(scope, springs) = *hinge;
        add_spring(
            scope, body,
            (Site){{hinge->corners[2], hinge->corners[3]}, {hinge->cells[0], hinge->cells[1]}},
            &springs);
    }
    return springs;
}

// The threads at one vertex.
typedef struct {
    int count;
    const Site *threads[MOST_THREADS];
    Index ends[MOST_THREADS];
    Vec3 directions[MOST_THREADS];
} Star;

static bool are_in_one_line(const Body *body, const Site *a, const Site *b) {
    const Heading first = heading_of(body, a), second = heading_of(body, b);
    return first == ASLANT || second == ASLANT ? is_on_rim(a) && is_on_rim(b) : first == second;
}

// No line of a grid runs on through a pole.
static bool is_pole(const Body *body, const Star *star) {
    bool has[ASLANT + 1] = {false};
    for (int i = 0; i < star->count; i++)
        has[heading_of(body, star->threads[i])] = true;
    return !has[ALONG_U] || !has[ALONG_V];
}

// The thread that carries on from thread i, or -1.
static int sequel_of(const Body *body, const Star *star, int i) {
    int best = -1;
    double least = is_grid(body) ? INFINITY : STRAIGHT_ENOUGH;
    for (int j = 0; j < star->count; j++) {
        const double cosine = dot(star->directions[i], star->directions[j]);
        if (j != i && cosine < least &&
            (!is_grid(body) || are_in_one_line(body, star->threads[i], star->threads[j]))) {
            best = j;
            least = cosine;
        }
    }
    return best;
}

static Site span_of(const Body *body, const Star *star, int i, int j) {
    const Index *a = star->threads[i]->cells, *b = star->threads[j]->cells;
    return site_among(body, star->ends[i], star->ends[j], (Index[]){a[0], a[1], b[0], b[1]}, 4);
}

Sites bend_springs(Scope *scope, const Body *body, Sites threads) {
    const Mesh *mesh = &body->piece.mesh;
    Pair *pairs = NEW(scope, Pair, 2 * threads.count);
    for (Index k = 0; k < 2 * threads.count; k++)
        pairs[k] = (Pair){threads.items[k / 2].corners[k % 2], k / 2};
    const Buckets at = sort_into_buckets(scope, pairs, 2 * threads.count, mesh->vertex_count);
    Sites springs = {0};
    for (Index v = 0; v < mesh->vertex_count; v++) {
        Star star = {at.first[v + 1] - at.first[v]};
        if (star.count > MOST_THREADS)
            continue;
        for (int i = 0; i < star.count; i++) {
            star.threads[i] = &threads.items[at.values[at.first[v] + i]];
            star.ends[i] = star.threads[i]->corners[0] + star.threads[i]->corners[1] - v;
            star.directions[i] = normalized(sub(mesh->points[star.ends[i]], mesh->points[v]));
        }
        if (is_grid(body) && is_pole(body, &star))
            continue;
        for (int i = 0; i < star.count; i++) {
            const int j = sequel_of(body, &star, i);
            if (j > i && sequel_of(body, &star, j) == i)
                add_spring(scope, body, span_of(body, &star, i, j), &springs);
        }
    }
    return springs;
}
