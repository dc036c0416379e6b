#include "contact/search/nearby.h"

#include "contact/search/guests.h"
#include "contact/search/meetings.h"

#include <string.h>

// Past so many pairs for each of its elements, and some more, a rank gives up.
enum { PAIRS_PER_ELEMENT = 50, SPARE_PAIRS = 2000000 };
enum { REFITS_PER_TREE = 12 }; // searches that start anew

// The share of its pad beyond which a point is searched for again, along with those that must be.
static const double SOON_ASTRAY = 0.5;

static void update_tree(Scope *scope, BoxTree **tree, const MovingBox *boxes, Index count) {
    if (*tree)
        tree_refit(*tree, boxes);
    else
        *tree = tree_create(scope, boxes, count);
}

// An obstacle's points are never fresh, since their `aim` changes only when all the bodies' do. But
// their `safe` moves on within a step, and boxes must start at the same time to be compared.
static void update_obstacle_trees(const Nearby *nearby, const Tracks *tracks) {
    const Surface *surface = nearby->points->surface;
    for (int o = 0; o < surface->model->scene->obstacle_count; o++)
        for (int dimension = nearby->with_edges ? POINTS : TRIANGLES; dimension < TETS;
             dimension++) {
            BoxTree **tree = &nearby->obstacle_trees[o][dimension];
            if (*tree && !surface->obstacles[o].moves)
                continue;
            Scope *scratch = scope_open(surface->model->scope);
            const Elements elements = surface->of_obstacle[o][dimension];
            update_tree(surface->model->scope, tree,
                        tracks_boxes(scratch, tracks, elements, dimension), elements.count);
            scope_close(scratch);
        }
}

Nearby *nearby_create(const Surface *surface, bool with_edges) {
    Scope *scope = surface->model->scope;
    Nearby *nearby = NEW(scope, Nearby, 1);
    *nearby = (Nearby){points_create(surface), with_edges,
                       .listed_depths = NEW(scope, double, surface->model->layout->owned),
                       .obstacle_trees =
                           scope_allocate(scope, (size_t)surface->model->scene->obstacle_count,
                                          sizeof(BoxTree *[TETS]))};
    return nearby;
}

typedef struct {
    Scope *scope;
    Tracks tracks;
    Party own[TETS];
    LIST(Harvest) harvests;
    Index count, limit;
    bool overflowed;
} Findings;

static void keep_harvest(Findings *findings, Harvest harvest) {
    *APPEND(findings->scope, findings->harvests) = harvest;
    findings->count += harvest.count;
    findings->overflowed = harvest.overflowed;
}

static void meet(Findings *findings, Party askers, Party others, int kind, int choice) {
    if (!findings->overflowed)
        keep_harvest(findings,
                     hold_meeting(findings->scope,
                                  &(Meeting){&findings->tracks, askers, others, kind, choice},
                                  findings->limit - findings->count));
}

static void plant_tree(Nearby *nearby, const Tracks *tracks, int dimension) {
    const Elements own = nearby->points->surface->own[dimension];
    const int size = dimension + 1;
    Scope *scratch = scope_open(nearby->tree_scope);
    BoxTree *tree = nearby->trees[dimension] =
        tree_create(nearby->tree_scope, tracks_boxes(scratch, tracks, own, dimension), own.count);
    scope_close(scratch);
    Index *corners = NEW(nearby->tree_scope, Index, size * own.count);
    for (Index k = 0; k < size * own.count; k++)
        corners[k] = own.corners[size * tree_order(tree)[k / size] + k % size];
    nearby->sorted[dimension] = (Elements){own.count, corners};
    tree_renumber(tree);
}

// Edges and triangles are left out where only vertices ask. The triangles' tree is just for its
// order.
static void form_parties(Nearby *nearby, Findings *findings) {
    const Surface *surface = nearby->points->surface;
    if (!nearby->list_scope && nearby->refits_left-- == 0) {
        if (nearby->tree_scope)
            scope_close(nearby->tree_scope);
        nearby->tree_scope = scope_open(surface->model->scope);
        memset(nearby->trees, 0, sizeof nearby->trees);
        nearby->refits_left = REFITS_PER_TREE;
    }
    const bool needs[TETS] = {true,
                              nearby->with_edges || (surface->bodies_meet && surface->has_rods),
                              nearby->with_edges || surface->bodies_meet};
    for (int dimension = POINTS; dimension < TETS; dimension++) {
        if (!needs[dimension])
            continue;
        if (!nearby->trees[dimension])
            plant_tree(nearby, &findings->tracks, dimension);
        const Elements elements = nearby->sorted[dimension];
        MovingBox *boxes = tracks_boxes(findings->scope, &findings->tracks, elements, dimension);
        if (surface->bodies_meet && dimension < TRIANGLES)
            tree_refit(nearby->trees[dimension], boxes);
        findings->own[dimension] =
            (Party){elements, dimension + 1, boxes, nearby->trees[dimension]};
    }
}

static void welcome_guests(Nearby *nearby, Findings *findings, int lowest, Party *guests) {
    const Surface *surface = nearby->points->surface;
    if (surface->model->team->size == 1)
        return;
    const Party *own = findings->own;
    Elements elements[TETS] = {0};
    nearby->points = invite_guests(findings->scope, nearby->points, nearby->sorted,
                                   (MovingBox *[]){own[0].boxes, own[1].boxes, own[2].boxes},
                                   nearby->trees, lowest, nearby->keeps_guests, elements);
    findings->tracks = tracks_create(findings->scope, nearby->points, nearby->points->aim);
    for (int dimension = lowest; dimension < TETS; dimension++)
        guests[dimension] = (Party){
            elements[dimension], dimension + 1,
            tracks_boxes(findings->scope, &findings->tracks, elements[dimension], dimension)};
}

static void meet_bodies(Nearby *nearby, Findings *findings) {
    const bool has_rods = nearby->points->surface->has_rods;
    const bool with_edges = nearby->with_edges || has_rods;
    const Party *own = findings->own;
    Party guests[TETS] = {0};
    welcome_guests(nearby, findings, with_edges ? SEGMENTS : TRIANGLES, guests);
    meet(findings, own[TRIANGLES], own[POINTS], OWN_ASKERS, ANY_PAIR);
    meet(findings, guests[TRIANGLES], own[POINTS], GUEST_ASKERS, ANY_PAIR);
    if (!with_edges)
        return;
    const int choice = nearby->with_edges ? ANY_PAIR : EITHER_A_ROD;
    meet(findings, own[SEGMENTS], own[SEGMENTS], SAME_ELEMENTS, choice);
    meet(findings, guests[SEGMENTS], own[SEGMENTS], GUEST_ASKERS, choice);
    if (!nearby->with_edges || !has_rods)
        return;
    meet(findings, own[SEGMENTS], own[POINTS], OWN_ASKERS, ROD_ASKERS);
    meet(findings, guests[SEGMENTS], own[POINTS], GUEST_ASKERS, ROD_ASKERS);
}

// A vertex meets the obstacle's highest elements, an edge its edges, and a triangle or a rod's
// segment its points.
static void meet_obstacle(const Nearby *nearby, int o, Findings *findings) {
    const Surface *surface = nearby->points->surface;
    Party theirs[TETS];
    for (int dimension = POINTS; dimension < TETS; dimension++)
        theirs[dimension] = (Party){surface->of_obstacle[o][dimension], dimension + 1,
                                    .tree = nearby->obstacle_trees[o][dimension]};
    int highest = TRIANGLES;
    while (nearby->with_edges && highest > POINTS && theirs[highest].elements.count == 0)
        highest--;
    for (int own = POINTS; own <= (nearby->with_edges ? TRIANGLES : POINTS); own++)
        meet(findings, findings->own[own], theirs[own == POINTS ? highest : TRIANGLES - own],
             OBSTACLE_OTHERS, ANY_PAIR);
    if (nearby->with_edges && surface->has_rods)
        meet(findings, findings->own[SEGMENTS], theirs[POINTS], OBSTACLE_OTHERS, ROD_ASKERS);
}

// Moves the candidates without a fresh corner to the front of the list.
static Harvest known_candidates(const Nearby *nearby) {
    const int *is_fresh = nearby->points->is_fresh;
    Index kept = 0;
    for (Index c = 0; c < nearby->count; c++) {
        const Candidate candidate = nearby->candidates[c];
        int has_fresh = 0;
        for (int k = 0; k < candidate.pairing.count; k++)
            has_fresh |= is_fresh[candidate.corners[k]];
        nearby->candidates[kept] = candidate;
        kept += !has_fresh;
    }
    return (Harvest){nearby->candidates, kept};
}

static void sort_by_first_corner(Nearby *nearby, const Findings *findings) {
    const Index owned = nearby->points->halo.owned;
    Index *first = NEW(nearby->list_scope, Index, owned + 2);
    nearby->candidates = NEW_RAW(nearby->list_scope, Candidate, findings->count);
    for (int placing = 0; placing < 2; placing++) {
        for (Index h = 0; h < findings->harvests.count; h++) {
            const Harvest harvest = findings->harvests.items[h];
            for (const Candidate *found = harvest.items;
                 found < (Candidate *)harvest.items + harvest.count; found++)
                if (placing)
                    nearby->candidates[first[found->corners[0] + 1]++] = *found;
                else
                    first[found->corners[0] + 2]++;
        }
        for (Index node = 0; !placing && node < owned; node++)
            first[node + 2] += first[node + 1];
    }
    nearby->first = first;
    nearby->count = findings->count;
}

static bool has_strayed(const Nearby *nearby, const Vec3 *u, Index point, double pads) {
    const Vec3 way = sub(u[point], nearby->points->aim[point]);
    const double pad = pads * nearby->points->traits[point].pad;
    return dot(way, way) > pad * pad;
}

// Without a list, all the bodies' points are fresh.
static void take_aim(const Nearby *nearby) {
    const Points *points = nearby->points;
    const Surface *surface = points->surface;
    for (Index point = -surface->obstacle_points; point < 0 && !nearby->list_scope; point++)
        points->aim[point] = points->end[point];
    for (Index node = 0; node < points->halo.owned; node++) {
        points->is_fresh[node] =
            !nearby->list_scope || has_strayed(nearby, points->end, node, SOON_ASTRAY);
        if (!points->is_fresh[node])
            continue;
        points->aim[node] = points->end[node];
        nearby->listed_depths[node] = depth_to_list(points, node);
    }
    halo_share(&points->halo, sizeof(Vec3), points->aim);
    halo_share(&points->halo, sizeof(int), points->is_fresh);
}

static bool search(Nearby *nearby) {
    const Surface *surface = nearby->points->surface;
    const Model *model = surface->model;
    const double elements = (double)surface->own[POINTS].count + surface->own[SEGMENTS].count;
    Findings findings = {scope_open(model->scope),
                         .limit = (Index)fmin(PAIRS_PER_ELEMENT * elements + SPARE_PAIRS, 1e9)};
    take_aim(nearby);
    keep_harvest(&findings, known_candidates(nearby));
    if (surface_has_pairs(surface)) {
        findings.tracks = tracks_create(findings.scope, nearby->points, nearby->points->aim);
        form_parties(nearby, &findings);
        if (surface->bodies_meet)
            meet_bodies(nearby, &findings);
        update_obstacle_trees(nearby, &findings.tracks);
        for (int o = 0; o < model->scene->obstacle_count; o++)
            meet_obstacle(nearby, o, &findings);
    }
    const bool fits = !team_any(model->team, findings.overflowed);
    if (fits) {
        Scope *old = nearby->list_scope;
        nearby->searches++;
        nearby->list_scope = scope_open(model->scope);
        sort_by_first_corner(nearby, &findings);
        if (old)
            scope_close(old);
    } else {
        nearby_forget(nearby);
    }
    scope_close(findings.scope);
    return fits;
}

// A list that goes far deeper than needed is slow to work through.
static bool has_left_depth(const Nearby *nearby, Index node) {
    const double needed = nearby->points->surface->depths[node];
    return needed > nearby->listed_depths[node] || 16 * needed < nearby->listed_depths[node];
}

void nearby_forget(Nearby *nearby) {
    if (nearby->list_scope)
        scope_close(nearby->list_scope);
    nearby->list_scope = NULL;
    nearby->count = 0;
}

typedef enum { LIST_HOLDS, SOME_STRAYED, LIST_IS_VOID } Staleness;

// The same on all ranks.
static Staleness staleness_at(const Nearby *nearby, const Vec3 *u) {
    const Surface *surface = nearby->points->surface;
    if (!nearby->list_scope || !surface_has_pairs(surface))
        return nearby->list_scope ? LIST_HOLDS : LIST_IS_VOID;
    bool strayed = false, is_void = false;
    for (Index point = -surface->obstacle_points; point < 0 && !is_void; point++)
        is_void = has_strayed(nearby, u, point, 1);
    for (Index v = 0; v < surface->own[POINTS].count && !is_void; v++) {
        strayed |= has_strayed(nearby, u, surface->own[POINTS].corners[v], 1);
        is_void = has_left_depth(nearby, surface->own[POINTS].corners[v]);
    }
    double staleness = is_void ? LIST_IS_VOID : strayed ? SOME_STRAYED : LIST_HOLDS;
    team_max(surface->model->team, &staleness, 1);
    return (Staleness)staleness;
}

void nearby_expect(Nearby *nearby, const Vec3 *u) {
    if (staleness_at(nearby, u) != LIST_HOLDS)
        nearby_forget(nearby);
}

bool nearby_update(Nearby *nearby) {
    const Staleness staleness = staleness_at(nearby, nearby->points->end);
    if (staleness == LIST_HOLDS)
        return true;
    if (staleness == LIST_IS_VOID || !nearby->keeps_guests)
        nearby_forget(nearby);
    return search(nearby);
}
