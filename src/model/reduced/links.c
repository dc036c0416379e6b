// A link couples *sides*: a part, through any of its vertices, or a node of another kind. Its
// stiffness S gives each two the dense block Gₐᵀ S G_b, where G is how the link's point on a side
// moves with that side's nodes. These are summed for each two sides before the matrix gets them.
#include "model/reduced/links.h"

#include "model/reduced/reduced.h"
#include "parallel/delivery.h"

#include <stdlib.h>
#include <string.h>

// A vertex of a reduced body. Its Jacobian follows it in memory.
typedef struct {
    Address address;
    int body, part;
} Follower;

typedef struct {
    Scope *scope;
    const Model *model;
    int width;       // of each row of a Jacobian
    size_t size;     // of a Follower with its Jacobian
    char *followers; // sorted
    Index count;
    const Link *links;
} Translation;

static const Follower *find_follower(const Translation *translation, Address address) {
    return bsearch(&address, translation->followers, (size_t)translation->count, translation->size,
                   compare_addresses);
}

typedef struct {
    Address address;
    int asker;
} Question;

// To each node's owner, once.
static Delivery ask_owners(const Translation *translation, Index link_count) {
    const Team *team = translation->model->team;
    Question *questions = NEW(translation->scope, Question, LINK_NODES * link_count);
    Index count = 0;
    for (const Link *link = translation->links; link < translation->links + link_count; link++)
        for (int k = 0; k < link->size; k++)
            if (link->nodes[k].rank != team->rank ||
                model_body(translation->model, link->nodes[k].node)->reduction)
                questions[count++] = (Question){link->nodes[k], team->rank};
    qsort(questions, (size_t)count, sizeof *questions, compare_addresses);
    Pairs routes = {0};
    for (Index k = 0; k < count; k++)
        if (k == 0 || compare_addresses(&questions[k], &questions[k - 1]) != 0)
            *APPEND(translation->scope, routes) = (Pair){questions[k].address.rank, k};
    return team_deliver_chosen(
        translation->scope, team, questions, sizeof *questions,
        sort_into_buckets(translation->scope, routes.items, routes.count, team->size));
}

static void fetch_followers(Translation *translation, const Vec3 *u, Index link_count) {
    const Model *model = translation->model;
    Scope *scope = translation->scope;
    const PartValues **values = NEW(scope, const PartValues *, model->scene->body_count);
    EACH_REDUCED (model, body) {
        values[body - model->bodies] = reduced_values(scope, model, body, u);
        translation->width = (int)fmax(translation->width, 3 * (MASSES + body_modal_nodes(body)));
    }
    translation->size = sizeof(Follower) + 3 * (size_t)translation->width * sizeof(double);
    const Delivery asked = ask_owners(translation, link_count);
    char *answers = scope_allocate(scope, (size_t)asked.count, translation->size);
    Pairs routes = {0};
    for (Index k = 0; k < asked.count; k++) {
        const Question *question = (const Question *)asked.items + k;
        const Index node = question->address.node;
        if (!model_body(model, node)->reduction)
            continue;
        Follower *answer = (Follower *)(answers + translation->size * (size_t)k);
        *answer = (Follower){question->address, model->body_of[node], model_component(model, node)};
        reduced_jacobian(model, node, &values[answer->body][answer->part], translation->width,
                         (double *)(answer + 1));
        *APPEND(scope, routes) = (Pair){question->asker, k};
    }
    const Delivery told = team_deliver_chosen(
        scope, model->team, answers, translation->size,
        sort_into_buckets(scope, routes.items, routes.count, model->team->size));
    translation->followers = told.items;
    translation->count = told.count;
    qsort(translation->followers, (size_t)told.count, translation->size, compare_addresses);
}

typedef struct {
    Address first;         // of its nodes
    const RigidPart *part; // or NULL
    int nodes;
} Side;

static Side side_of(const Translation *translation, Address address) {
    const Follower *follower = find_follower(translation, address);
    if (!follower)
        return (Side){address, NULL, 1};
    const Body *body = &translation->model->bodies[follower->body];
    const RigidPart *part = &body->parts[follower->part];
    return (Side){part->home, part, MASSES + body_modal_nodes(body)};
}

// Two sides of a link, with the corners that each has there.
typedef struct {
    Side sides[2];
    unsigned corners[2];
    Index link, order;
} Coupling;

typedef LIST(Coupling) Couplings;

static int compare_sides(const Coupling *a, const Coupling *b) {
    const int first = compare_addresses(&a->sides[0].first, &b->sides[0].first);
    return first ? first : compare_addresses(&a->sides[1].first, &b->sides[1].first);
}

static int compare_couplings(const void *a, const void *b) {
    const Coupling *left = a, *right = b;
    const int sides = compare_sides(left, right);
    return sides ? sides : compare_indices(&left->order, &right->order);
}

// Lists those with a part on either side, and gives what is left of the link.
static Link split_link(const Translation *translation, Index index, Couplings *couplings) {
    const Link *link = &translation->links[index];
    Side sides[LINK_NODES];
    unsigned corners[LINK_NODES] = {0};
    Link rest = {.is_mutual = link->is_mutual, .stiffness = link->stiffness};
    for (int k = 0; k < link->size; k++) {
        sides[k] = side_of(translation, link->nodes[k]);
        int first = link->is_mutual ? k : 0;
        while (compare_addresses(&sides[first].first, &sides[k].first) != 0)
            first++;
        corners[first] |= 1u << k;
        rest.nodes[rest.size] = link->nodes[k];
        rest.weights[rest.size] = link->weights[k];
        rest.size += !sides[k].part;
    }
    for (int a = 0; a < link->size; a++)
        for (int b = 0; b < link->size; b++)
            if (corners[a] && corners[b] && (sides[a].part || sides[b].part) &&
                !(link->is_mutual && a == b) &&
                compare_addresses(&sides[a].first, &sides[b].first) <= 0) {
                const Coupling coupling = {
                    {sides[a], sides[b]}, {corners[a], corners[b]}, index, couplings->count};
                *APPEND(translation->scope, *couplings) = coupling;
            }
    rest.size *= !link->is_mutual || rest.size == 2;
    return rest;
}

// Adds G, in three rows.
static void find_motion(const Translation *translation, const Link *link, unsigned corners,
                        double *rows) {
    const int width = translation->width;
    for (int k = 0; k < link->size; k++) {
        const Follower *follower =
            corners & 1u << k ? find_follower(translation, link->nodes[k]) : NULL;
        const double weight = link->is_mutual ? 1 : link->weights[k];
        for (int at = 0; follower && at < 3 * width; at++)
            rows[at] += weight * ((const double *)(follower + 1))[at];
        for (int i = 0; !follower && corners & 1u << k && i < 3; i++)
            rows[width * i + i] += weight;
    }
}

enum { MOST_WIDTH = 3 * MASSES + LIMIT_REDUCED_MODES + 2 };

static void add_coupling(const Translation *translation, const Coupling *coupling,
                         double *restrict block) {
    const Link *link = &translation->links[coupling->link];
    const int width = translation->width, columns = 3 * coupling->sides[1].nodes;
    double left[3 * MOST_WIDTH] = {0}, right[3 * MOST_WIDTH] = {0}, pulls[3][MOST_WIDTH];
    find_motion(translation, link, coupling->corners[0], left);
    find_motion(translation, link, coupling->corners[1], right);
    const Mat3 S = link->is_mutual && coupling->corners[0] != 1 ? transposed(link->stiffness)
                                                                : link->stiffness;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < columns; j++)
            pulls[i][j] = S.row[i].x * right[j] + S.row[i].y * right[width + j] +
                          S.row[i].z * right[2 * width + j];
    for (int i = 0; i < 3 * coupling->sides[0].nodes; i++)
        for (int j = 0; j < columns; j++)
            block[columns * i + j] += left[i] * pulls[0][j] + left[width + i] * pulls[1][j] +
                                      left[2 * width + i] * pulls[2][j];
}

static void offer_blocks(BlockMatrix *matrix, const Side *sides, const double *block) {
    const bool is_own = compare_addresses(&sides[0].first, &sides[1].first) == 0;
    for (int m = 0; m < sides[0].nodes; m++)
        for (int n = is_own ? m : 0; n < sides[1].nodes; n++) {
            Mat3 entries;
            for (int k = 0; k < 9; k++)
                entries.row[k / 3].at[k % 3] =
                    block[3 * sides[1].nodes * (3 * m + k / 3) + 3 * n + k % 3];
            matrix_offer_block(matrix, sides[0].part ? part_node(sides[0].part, m) : sides[0].first,
                               sides[1].part ? part_node(sides[1].part, n) : sides[1].first,
                               is_own && m == n, entries);
        }
}

void reduced_map_links(const Model *model, const Vec3 *u, BlockMatrix *matrix) {
    if (!matrix->offer_scope || !scene_reduces(model->scene))
        return;
    Scope *scratch = scope_open(model->scope);
    const Index count = matrix->offered.count;
    Translation translation = {scratch, model,
                               .links = COPY(scratch, matrix->offered.items, count)};
    fetch_followers(&translation, u, count);
    matrix->offered.count = 0;
    Couplings couplings = {NEW(scratch, Coupling, 1), .capacity = 1};
    for (Index k = 0; k < count; k++) {
        const Link rest = split_link(&translation, k, &couplings);
        matrix_offer_links(matrix, &rest, rest.size > 0);
    }
    qsort(couplings.items, (size_t)couplings.count, sizeof(Coupling), compare_couplings);
    double *block = NEW(scratch, double, translation.width *translation.width);
    for (const Coupling *first = couplings.items, *end = first, *last = first + couplings.count;
         first < last; first = end) {
        memset(block, 0,
               9 * (size_t)(first->sides[0].nodes * first->sides[1].nodes) * sizeof(double));
        for (; end < last && compare_sides(first, end) == 0; end++)
            add_coupling(&translation, end, block);
        offer_blocks(matrix, first->sides, block);
    }
    scope_close(scratch);
}
