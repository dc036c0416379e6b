#include "contact/search/guests.h"

#include "base/noise.h"
#include "parallel/delivery.h"

// The other ranks' surfaces, each as a few boxes.
typedef struct {
    int *ranks;
    BoxTree *tree;
} Outlines;

typedef struct {
    MovingBox box;
    int rank;
} Outline;

// Every rank gets them all, so they are coarser on many ranks.
static Outlines exchange_outlines(Scope *scratch, const Team *team, BoxTree *const *trees,
                                  int lowest) {
    const int levels = team->size <= 16 ? 4 : team->size <= 256 ? 3 : 2;
    MovingBox *boxes = NEW(scratch, MovingBox, 2 << 2 * levels);
    int count = tree_outline(trees[POINTS], levels, boxes);
    if (lowest == SEGMENTS)
        count += tree_outline(trees[SEGMENTS], levels, boxes + count);
    Outline *own = NEW(scratch, Outline, count);
    for (int k = 0; k < count; k++)
        own[k] = (Outline){boxes[k], team->rank};
    const Delivery all = team_gather(scratch, team, own, sizeof(Outline), count);

    Outlines outlines = {NEW(scratch, int, all.count)};
    boxes = NEW(scratch, MovingBox, all.count);
    Index kept = 0;
    for (const Outline *outline = all.items; outline < (Outline *)all.items + all.count; outline++)
        if (outline->rank != team->rank) {
            boxes[kept] = outline->box;
            outlines.ranks[kept++] = outline->rank;
        }
    outlines.tree = tree_create(scratch, boxes, kept);
    return outlines;
}

typedef struct {
    int count;
    Address corners[3];
} Letter;

typedef struct {
    int64_t group;
    unsigned lanes;
} Sent;

typedef struct {
    Scope *scope;
    Outlines outlines;
    const Points *points;
    const Index *corners; // of the group of elements at hand
    int size;
    int64_t group;   // its number
    Sent *last_sent; // to each rank
    LIST(Letter) letters;
    LIST(int) ranks;
} Post;

static void address_letters(void *context, unsigned lanes, Index outline) {
    Post *post = context;
    const int rank = post->outlines.ranks[outline];
    Sent *sent = &post->last_sent[rank];
    if (sent->group != post->group)
        *sent = (Sent){post->group};
    for (unsigned unsent = lanes & ~sent->lanes; unsent; unsent &= unsent - 1) {
        Letter *letter = APPEND(post->scope, post->letters);
        letter->count = post->size;
        for (int k = 0; k < post->size; k++)
            letter->corners[k] =
                post->points->traits[post->corners[post->size * __builtin_ctz(unsent) + k]].home;
        *APPEND(post->scope, post->ranks) = rank;
    }
    sent->lanes |= lanes;
}

static Delivery send_elements(Scope *scratch, const Points *points, const Elements *elements,
                              MovingBox *const *boxes, BoxTree *const *trees, int lowest) {
    const Team *team = points->surface->model->team;
    Post post = {scratch, exchange_outlines(scratch, team, trees, lowest), points,
                 .last_sent = NEW(scratch, Sent, team->size)};
    for (int dimension = lowest; dimension < TETS; dimension++) {
        const Elements *own = &elements[dimension];
        post.size = dimension + 1;
        for (Index e = 0; e < own->count; e += LANES) {
            BoxGroup group = {.from = -LANES};
            for (; group.count < LANES && e + group.count < own->count; group.count++)
                group.boxes[group.count] = &boxes[dimension][e + group.count];
            post.group++;
            post.corners = own->corners + post.size * e;
            tree_visit_group(post.outlines.tree, &group, address_letters, &post);
        }
    }
    return team_deliver(scratch, team, post.letters.items, sizeof(Letter), post.ranks.items,
                        post.letters.count);
}

// Numbers the guests as they are first named, through a table with open addressing.
typedef struct {
    const Model *model;
    Index *places; // 1 + the guest's number, or 0
    size_t mask;
    Address *homes;
    Index count;
} GuestBook;

static Index point_at(GuestBook *book, Address home) {
    if (home.rank == book->model->team->rank)
        return home.node;
    size_t slot = scramble((uint64_t)home.rank << 32 | (uint64_t)home.node) & book->mask;
    while (book->places[slot] &&
           compare_addresses(&book->homes[book->places[slot] - 1], &home) != 0)
        slot = (slot + 1) & book->mask;
    if (!book->places[slot]) {
        book->homes[book->count] = home;
        book->places[slot] = ++book->count;
    }
    return book->model->layout->count + book->places[slot] - 1;
}

Points *invite_guests(Scope *scope, Points *points, const Elements *own, MovingBox *const *boxes,
                      BoxTree *const *trees, int lowest, bool keep, Elements *guests) {
    const Model *model = points->surface->model;
    Scope *scratch = scope_open(scope);
    const Delivery delivery = send_elements(scratch, points, own, boxes, trees, lowest);
    const Index kept = keep ? points->count - model->layout->count : 0;
    const size_t most = (size_t)kept + 3 * (size_t)delivery.count;
    GuestBook book = {model, .mask = 3, .homes = NEW(scratch, Address, most)};
    while (book.mask < most + most / 3)
        book.mask = 2 * book.mask + 1;
    book.places = NEW(scratch, Index, book.mask + 1);
    for (Index k = 0; k < kept; k++)
        point_at(&book, points->traits[model->layout->count + k].home);
    for (int dimension = SEGMENTS; dimension < TETS; dimension++)
        guests[dimension] =
            (Elements){0, NEW(scope, Index, (dimension + 1) * (size_t)delivery.count)};
    for (const Letter *letter = delivery.items; letter < (Letter *)delivery.items + delivery.count;
         letter++) {
        Elements *list = &guests[letter->count - 1];
        for (int k = 0; k < letter->count; k++)
            list->corners[letter->count * list->count + k] = point_at(&book, letter->corners[k]);
        list->count++;
    }
    points = points_replace(points, book.homes, book.count);
    scope_close(scratch);
    return points;
}
