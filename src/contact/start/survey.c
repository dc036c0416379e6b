#include "contact/start/survey.h"

#include "contact/search/attachments.h"
#include "contact/search/guests.h"
#include "mesh/topology.h"

// It is small beside the node's cells too, so that its neighbours in the mesh do not touch it.
static double *measure_slack(Scope *scope, const Points *points) {
    double *slack = surface_array(scope, points->surface, points->count, sizeof(double));
    for (Index node = 0; node < points->halo.owned; node++)
        slack[node] = SLACK_PER_DISTANCE *
                      fmin(points->traits[node].distance, points->surface->model->spacing[node]);
    halo_share(&points->halo, sizeof(double), slack);
    return slack;
}

static MovingBox triangle_box(const Survey *survey, const Index *corners) {
    Bounds box = empty_bounds();
    for (int k = 0; k < 3; k++) {
        const Vec3 position = point_position(survey->points, survey->points->end, corners[k]);
        const double margin =
            survey->points->traits[corners[k]].radius + SURVEY_LEEWAY * survey->slack[corners[k]];
        bounds_include(&box, add_scaled(position, margin, vec3(1, 1, 1)));
        bounds_include(&box, add_scaled(position, -margin, vec3(1, 1, 1)));
    }
    return (MovingBox){{box, box}};
}

static MovingBox *triangle_boxes(Scope *scope, const Survey *survey, Elements triangles) {
    MovingBox *boxes = NEW(scope, MovingBox, triangles.count);
    for (Index t = 0; t < triangles.count; t++)
        boxes[t] = triangle_box(survey, triangles.corners + 3 * t);
    return boxes;
}

static Elements invite_triangles(Scope *scope, Survey *survey) {
    const Surface *surface = survey->points->surface;
    Elements guests[TETS] = {0};
    if (survey->model->team->size == 1 || !surface->bodies_meet)
        return guests[TRIANGLES];
    MovingBox *boxes[TETS] = {[TRIANGLES] = triangle_boxes(scope, survey, surface->tiles)};
    BoxTree *outlined = tree_create(scope, boxes[TRIANGLES], surface->tiles.count);
    survey->points =
        invite_guests(scope, survey->points, (Elements[TETS]){[TRIANGLES] = surface->tiles}, boxes,
                      &outlined, TRIANGLES, false, guests);
    return guests[TRIANGLES];
}

static void sort_by_body(Scope *scope, Survey *survey, const Elements lists[2]) {
    for (int placing = 0; placing < 2; placing++) {
        for (const Elements *list = lists; list < lists + 2; list++)
            for (Index t = 0; t < list->count; t++) {
                const Index *corners = list->corners + 3 * t;
                Elements *triangles =
                    &survey->colliders[survey->points->traits[*corners].collider].triangles;
                for (int k = 0; k < 3 && placing; k++)
                    triangles->corners[3 * triangles->count + k] = corners[k];
                triangles->count++;
            }
        for (int b = 0; b < survey->model->scene->body_count && !placing; b++) {
            Elements *triangles = &survey->colliders[b].triangles;
            *triangles = (Elements){0, NEW(scope, Index, 3 * triangles->count)};
        }
    }
}

static Collider obstacle_as_collider(Scope *scope, const Survey *survey, int o) {
    const Surface *surface = survey->points->surface;
    const Obstacle *obstacle = &surface->obstacles[o];
    Collider collider = {surface->of_obstacle[o][TRIANGLES], .obstacle = obstacle,
                         .stance = obstacle_stance(obstacle, survey->time), .distance = INFINITY};
    if (obstacle->radius > 0) {
        const Index first = surface->first_point[o];
        const Index corners[] = {first, first, first + obstacle->point_count - 1};
        collider.triangles = (Elements){1, COPY(scope, corners, 3)};
    } else if (obstacle->point_count > 0) {
        const Mesh mesh = {.vertex_count = obstacle->point_count,
                           .cells[TRIANGLES] = obstacle->cells[TRIANGLES]};
        collider.parts = NEW(scope, Index, obstacle->point_count);
        mesh_components(scope, &mesh, collider.parts);
    }
    return collider;
}

static void plant_tree(Scope *scope, const Survey *survey, Collider *collider) {
    Scope *scratch = scope_open(scope);
    const MovingBox *boxes = triangle_boxes(scratch, survey, collider->triangles);
    collider->tree = tree_create(scope, boxes, collider->triangles.count);
    MovingBox whole = {{empty_bounds()}};
    tree_outline(collider->tree, 0, &whole);
    collider->bounds = whole.at[0];
    scope_close(scratch);
}

static Buckets list_others(Scope *scope, const Survey *survey) {
    const Scene *scene = survey->model->scene;
    const Collider *colliders = survey->colliders;
    Pairs pairs = {0};
    for (int b = 0; b < scene->body_count; b++)
        for (int c = scene->body_count + scene->obstacle_count - 1; c >= 0; c--)
            if ((colliders[c].obstacle || bounds_meet(colliders[b].bounds, colliders[c].bounds)) &&
                scene_joins(scene, b, c))
                *APPEND(scope, pairs) = (Pair){b, c};
    return sort_into_buckets(scope, pairs.items, pairs.count, scene->body_count);
}

Survey survey_open(const Surface *surface, const Vec3 *u, double time) {
    const Model *model = surface->model;
    Scope *scope = scope_open(model->scope);
    const Scene *scene = model->scene;
    const int count = scene->body_count + scene->obstacle_count;
    Survey survey = {scope, model, time, points_create(surface),
                     .colliders = NEW(scope, Collider, count)};
    points_set(survey.points, u, survey.points->end);
    surface_move_obstacles(surface, time, survey.points->end);
    Scope *scratch = scope_open(scope);
    survey.slack = measure_slack(scratch, survey.points);
    const Elements guests = invite_triangles(scratch, &survey);
    survey.slack = measure_slack(scope, survey.points);

    for (int b = 0; b < scene->body_count; b++)
        survey.colliders[b] = (Collider){.is_solid = body_has_inside(&model->bodies[b]),
                                         .distance = contact_distance(scene, &model->bodies[b])};
    sort_by_body(scope, &survey, (Elements[]){surface->tiles, guests});
    scope_close(scratch);
    for (int o = 0; o < scene->obstacle_count; o++)
        survey.colliders[obstacle_collider(scene, o)] = obstacle_as_collider(scope, &survey, o);
    for (int c = 0; c < count; c++)
        plant_tree(scope, &survey, &survey.colliders[c]);
    survey.others = list_others(scope, &survey);
    return survey;
}

void survey_close(const Survey *survey) {
    scope_close(survey->points->scope);
    scope_close(survey->scope);
}

Tile survey_tile(const Survey *survey, Index triangle) {
    const Points *points = survey->points;
    const Index *corners = points->surface->tiles.corners + 3 * triangle;
    Tile tile = {survey,
                 corners,
                 point_position(points, points->end, corners[0]),
                 .box = triangle_box(survey, corners),
                 .slack = INFINITY,
                 .collider = points->traits[corners[0]].collider,
                 .is_prescribed = triangle_is_prescribed(points->traits, corners)};
    for (int k = 0; k < 3; k++) {
        tile.at[k] = points_between(points, points->end, corners[0], corners[k]);
        tile.slack = fmin(tile.slack, survey->slack[corners[k]]);
    }
    return tile;
}

typedef struct {
    const Tile *tile;
    const Index *triangles;
    double slack;
    bool (*visit)(void *context, const Encounter *encounter);
    void *context;
    bool is_over;
} Visit;

static bool have_common_corner(const Trait *traits, const Index *one, const Index *other) {
    for (int k = 0; k < 9; k++)
        if (traits[one[k / 3]].id == traits[other[k % 3]].id)
            return true;
    return false;
}

static bool may_meet(const Tile *tile, const Index *corners) {
    const Trait *traits = tile->survey->points->traits, *own = &traits[*tile->corners];
    if (tile->is_prescribed && triangle_is_prescribed(traits, corners))
        return false;
    if (own->collider != traits[*corners].collider || own->part != traits[*corners].part)
        return !are_attached(traits, tile->corners, 3, corners, 3);
    return !own->is_rigid &&
           !(own->is_of_rod && have_common_corner(traits, tile->corners, corners));
}

static void consider(void *context, Index triangle) {
    Visit *visit = context;
    const Tile *tile = visit->tile;
    const Points *points = tile->survey->points;
    const Index *corners = visit->triangles + 3 * triangle;
    if (!may_meet(tile, corners))
        return;
    Encounter encounter = {
        .triangle = triangle, .radius = points->traits[corners[0]].radius, .slack = visit->slack};
    TrianglePair *pair = &encounter.pair;
    for (int k = 0; k < 3; k++) {
        pair->at[k] = tile->at[k];
        pair->at[3 + k] = points_between(points, points->end, tile->corners[0], corners[k]);
        for (int other = 0; other < 3; other++)
            if (points->traits[tile->corners[k]].id == points->traits[corners[other]].id)
                pair->twin[k] = 3 + other;
    }
    if (!triangles_are_clear(pair, encounter.radius + encounter.slack))
        visit->is_over = !visit->visit(visit->context, &encounter);
}

void tile_visit(const Tile *tile, int other, double slack,
                bool (*visit)(void *context, const Encounter *encounter), void *context) {
    const Collider *collider = &tile->survey->colliders[other];
    Visit state = {tile, collider->triangles.corners, slack, visit, context};
    tree_visit_until(collider->tree, &tile->box, consider, &state, &state.is_over);
}

int tile_wall_count(const Tile *tile, int other) {
    const Obstacle *obstacle = tile->survey->colliders[other].obstacle;
    return obstacle && is_walled(obstacle) && !tile->is_prescribed ? obstacle->wall_count : 0;
}
