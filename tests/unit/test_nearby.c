// The list of near pairs against all pairs, over several moves within each step. On any ranks.
#include "ranks_check.h"

#include "contact/search/nearby.h"
#include "parallel/delivery.h"

#include <string.h>

#define SHEET(name, z)                                                                             \
    "  " name ": {type: shell, mesh: {grid: {min: [0, 0], max: [1, 1], cells: [5, 5]}},\n"         \
    "    transform: {translate: [0, 0, " z "]}, material: {model: kirchhoff-love,\n"               \
    "    young: 1, poisson: 0.3, density: 1, thickness: 0.01}}\n"
#define ROD                                                                                        \
    "  rod: {type: rod, mesh: {curve: {points: [s, 0.5, 0.15], segments: 8}},\n"                   \
    "    material: {model: elastic-rod, young: 1, poisson: 0.3, density: 1, radius: 0.02}}\n"
#define SCENE(motion)                                                                              \
    "time: {step: 1, end: 9}\ncontact: {distance: 0.01}\n"                                         \
    "obstacles: {slab: {box: {min: [0.2, 0.2, 0.45], max: [0.8, 0.8, 0.46]}" motion "}}\n"         \
    "bodies:\n" SHEET("low", "0") SHEET("high", "0.3") ROD

enum { STEPS = 3, MOVES = 6, TIMES = 6 };

// The ids of the corners of a simplex or a pair, followed by NO_ID.
typedef struct {
    GlobalId ids[4];
} Key;

static const GlobalId NO_ID = INT64_MAX;

// Every rank has all points here, by their ids.
typedef struct {
    Scope *scope;
    const Team *team;
    Nearby *nearby;
    Index first, end; // of the ids
    Trait *traits;
    Vec3 *safe, *goal;
    Delivery elements[TETS]; // Keys
    int near_pairs, partial_searches;
} World;

static Key key_of(const Trait *traits, const Index *corners, int count) {
    Key key;
    for (int k = 0; k < 4; k++)
        key.ids[k] = k < count ? traits[corners[k]].id : NO_ID;
    return key;
}

static Key sorted(Key key) {
    qsort(key.ids, 4, sizeof(GlobalId), compare_ids);
    return key;
}

static Delivery gather_elements(const World *world, int dimension) {
    const Points *points = world->nearby->points;
    const Elements lists[] = {points->surface->own[dimension],
                              points->surface->of_obstacle[0][dimension]};
    LIST(Key) keys = {0};
    for (int l = 0; l < (world->team->rank == 0 ? 2 : 1); l++)
        for (Index e = 0; e < lists[l].count; e++)
            *APPEND(world->scope, keys) =
                key_of(points->traits, lists[l].corners + (dimension + 1) * e, dimension + 1);
    return team_gather(world->scope, world->team, keys.items, sizeof(Key), keys.count);
}

static World create_world(Scope *scope, const Team *team, const char *text) {
    const Scene *scene = scene_parse(scope, "scene.yaml", (Bytes){text, strlen(text)}, NULL, 0);
    const Model *model = model_create(scope, team, scene, phases_create(scope));
    const Surface *surface = surface_create(model, obstacles_create(scope, model));
    const Index count = (Index)model->vertex_total;
    World world = {scope,
                   team,
                   nearby_create(surface, true),
                   -surface->obstacle_points,
                   count,
                   surface_array(scope, surface, count, sizeof(Trait)),
                   surface_array(scope, surface, count, sizeof(Vec3)),
                   surface_array(scope, surface, count, sizeof(Vec3))};
    LIST(Trait) own = {0};
    for (Index point = world.first; point < 0; point++)
        world.traits[point] = surface->traits[point];
    for (Index v = 0; v < surface->own[POINTS].count; v++)
        *APPEND(scope, own) = surface->traits[surface->own[POINTS].corners[v]];
    const Delivery all = team_gather(scope, team, own.items, sizeof(Trait), own.count);
    for (const Trait *trait = all.items; trait < (Trait *)all.items + all.count; trait++)
        world.traits[trait->id] = *trait;
    for (int dimension = POINTS; dimension < TETS; dimension++)
        world.elements[dimension] = gather_elements(&world, dimension);
    return world;
}

static void copy_to_points(const World *world, const Vec3 *values, Vec3 *field) {
    const Points *points = world->nearby->points;
    const Elements vertices = points->surface->own[POINTS];
    for (Index point = world->first; point < 0; point++)
        field[point] = values[point];
    for (Index v = 0; v < vertices.count; v++)
        field[vertices.corners[v]] = values[points->traits[vertices.corners[v]].id];
    halo_share(&points->halo, sizeof(Vec3), field);
}

// Four corners make several pairs, so each side is sorted by itself, and the split is noted.
static Key pair_key(Key corners, Pairing pairing) {
    Key sides[2] = {{{NO_ID, NO_ID, NO_ID, NO_ID}}, {{NO_ID, NO_ID, NO_ID, NO_ID}}};
    for (int k = 0; k < pairing.count; k++)
        sides[k >= pairing.split].ids[k] = corners.ids[k];
    sides[0] = sorted(sides[0]);
    sides[1] = sorted(sides[1]);
    const int sizes[2] = {pairing.split, pairing.count - pairing.split};
    const int lower =
        sizes[0] != sizes[1] ? sizes[1] < sizes[0] : sides[1].ids[0] < sides[0].ids[0];
    Key key = {{NO_ID, NO_ID, NO_ID, NO_ID}};
    for (int k = 0; k < pairing.count; k++)
        key.ids[k] = k < sizes[lower] ? sides[lower].ids[k] : sides[!lower].ids[k - sizes[lower]];
    key.ids[0] += sizes[lower] * (GlobalId)INT32_MAX;
    return key;
}

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Key));
}

// Of all ranks, and each just once.
static Delivery listed_pairs(Scope *scope, const World *world) {
    const Nearby *nearby = world->nearby;
    Key *own = NEW(scope, Key, nearby->count);
    for (Index c = 0; c < nearby->count; c++) {
        const Candidate *pair = &nearby->candidates[c];
        own[c] = pair_key(key_of(nearby->points->traits, pair->corners, pair->pairing.count),
                          pair->pairing);
    }
    const Delivery all = team_gather(scope, world->team, own, sizeof(Key), nearby->count);
    qsort(all.items, (size_t)all.count, sizeof(Key), compare_keys);
    for (const Key *key = all.items; key + 1 < (Key *)all.items + all.count; key++)
        CHECK(compare_keys(key, key + 1) != 0);
    return all;
}

// Whether at one of a few times on the way the two are within their thickness and the distance.
static bool comes_near(const World *world, Key pair, Pairing pairing) {
    const Trait *first = &world->traits[pair.ids[0]], *last = &world->traits[pair.ids[3]];
    if (first->collider == last->collider && (first->is_of_rod || pair.ids[0] < 0))
        return false;
    for (int a = 0; a < pairing.split; a++)
        for (int b = pairing.split; b < 4; b++)
            if (pair.ids[a] == pair.ids[b])
                return false;
    for (int time = 0; time <= TIMES; time++) {
        Vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            const GlobalId id = pair.ids[k];
            corners[k] = add_scaled(add(world->traits[id].rest, world->safe[id]),
                                    (double)time / TIMES, sub(world->goal[id], world->safe[id]));
        }
        if (closest_points(pairing, corners).distance <
            first->reach + last->reach + FOLLOWED_WIDTHS * fmin(first->distance, last->distance))
            return true;
    }
    return false;
}

// The ranks share the work.
static void check_list(World *world) {
    Scope *scratch = scope_open(world->scope);
    const Delivery listed = listed_pairs(scratch, world);
    int missed = 0;
    for (int split = 1; split <= 2; split++) {
        const Delivery firsts = world->elements[split - 1], seconds = world->elements[3 - split];
        for (Index a = world->team->rank; a < firsts.count; a += world->team->size)
            for (Index b = split == 2 ? a + 1 : 0; b < seconds.count; b++) {
                Key pair = ((Key *)firsts.items)[a];
                for (int k = split; k < 4; k++)
                    pair.ids[k] = ((Key *)seconds.items)[b].ids[k - split];
                if (!comes_near(world, pair, (Pairing){split, 4}))
                    continue;
                world->near_pairs++;
                pair = pair_key(pair, (Pairing){split, 4});
                missed +=
                    !bsearch(&pair, listed.items, (size_t)listed.count, sizeof pair, compare_keys);
            }
    }
    CHECK_NEAR(missed, 0, 0);
    scope_close(scratch);
}

static Vec3 random_vector(double size) {
    const double x = random_between(-1, 1), y = random_between(-1, 1), z = random_between(-1, 1);
    return scale(size, vec3(x, y, z));
}

// All creep by a part of their pads, and a few leap.
static void move_goals(const World *world, double leaping_share) {
    for (Index id = 0; id < world->end; id++) {
        const bool leaps = random_between(0, 1) < leaping_share;
        world->goal[id] =
            add(world->goal[id], random_vector(leaps ? 0.3 : 0.25 * world->traits[id].pad));
    }
}

// As the barrier does: the list is brought up to date, and `safe` goes some of the way.
static void revise(World *world, int revision) {
    Nearby *nearby = world->nearby;
    copy_to_points(world, world->goal, nearby->points->end);
    nearby->keeps_guests = revision > 0;
    const int64_t searches = nearby->searches;
    CHECK(nearby_update(nearby));
    bool any_is_known = false;
    for (Index node = 0; node < nearby->points->halo.owned; node++)
        any_is_known |= !nearby->points->is_fresh[node];
    world->partial_searches += team_any(world->team, any_is_known) && nearby->searches > searches;
    check_list(world);
    const double share = fmin(random_between(0, 1.3), 1);
    for (Index id = world->first; id < world->end; id++)
        world->safe[id] = add_scaled(world->safe[id], share, sub(world->goal[id], world->safe[id]));
    copy_to_points(world, world->safe, nearby->points->safe);
}

// Each step starts from rest, as after one that was taken back. The bodies go along with the slab.
static void check_steps(Scope *scope, const Team *team, const char *text) {
    World world = create_world(scope, team, text);
    for (int step = 0; step < STEPS; step++) {
        surface_move_obstacles(world.nearby->points->surface, step + 1, world.goal);
        for (Index id = world.first; id < world.end; id++) {
            world.safe[id] = vec3(0, 0, 0);
            world.goal[id] = world.goal[world.first];
        }
        copy_to_points(&world, world.safe, world.nearby->points->safe);
        nearby_expect(world.nearby, world.nearby->points->safe);
        for (int move = 0; move < MOVES; move++) {
            move_goals(&world, move % 3 == 2 ? 0 : 0.15);
            revise(&world, move);
        }
    }
    CHECK(team_total(team, world.near_pairs) > 1000);
    CHECK(world.partial_searches >= STEPS * MOVES / 2);
}

static void all(void *scope) {
    Team team = team_create(scope, MPI_COMM_WORLD);
    team.threads = 1;
    check_steps(scope, &team, SCENE(""));
    check_steps(scope, &team, SCENE(", motion: {translate: [0, 0, t]}"));
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
