// A connected part that crosses nothing is wholly on one side of each surface, so one point of it
// tells. All ranks know these samples. Each tries them against its own tets.
#include "contact/start/crossed.h"
#include "geometry/rays.h"
#include "model/rigid/rigid.h"

typedef struct {
    int collider;
    Index part;
    bool is_prescribed, is_attached; // the whole part's surface
    Vec3 position;
    Bounds bounds; // of the part
} Sample;

typedef LIST(Sample) Samples;

// What the ranks agree on by taking the largest of each.
typedef struct {
    double priority; // of the vertex to be the sample
    Vec3 high, negative_low;
} Extent;

enum { ATTACHED = 1, PRESCRIBED, FREE };

// The highest of those kinds comes first, and then a low id before a high one.
static double priority(const Model *model, const Trait *trait) {
    const int kind = trait->attachment_count > 0 ? ATTACHED
                     : trait->is_prescribed      ? PRESCRIBED
                                                 : FREE;
    return (double)(kind * model->layout->total - trait->id);
}

static void widen(Extent *extent, Vec3 position) {
    for (int axis = 0; axis < 3; axis++) {
        extent->high.at[axis] = fmax(extent->high.at[axis], position.at[axis]);
        extent->negative_low.at[axis] = fmax(extent->negative_low.at[axis], -position.at[axis]);
    }
}

static Samples sample_bodies(Scope *scope, const Survey *survey) {
    const Model *model = survey->model;
    const Points *points = survey->points;
    const Elements *vertices = &points->surface->own[POINTS];
    const int body_count = model->scene->body_count;
    Index *first = NEW(scope, Index, body_count + 1);
    for (int b = 0; b < body_count; b++)
        first[b + 1] = first[b] + model->bodies[b].piece.component_total;
    const Index count = first[body_count];
    const Samples samples = {NEW(scope, Sample, count), count, count};
    for (int b = 0; b < body_count; b++)
        for (Index s = first[b]; s < first[b + 1]; s++)
            samples.items[s] = (Sample){b, s - first[b]};
    Extent *extents = NEW(scope, Extent, samples.count);
    for (Index s = 0; s < samples.count; s++)
        extents[s].high = extents[s].negative_low = empty_bounds().max;
    for (const Index *node = vertices->corners; node < vertices->corners + vertices->count;
         node++) {
        const Trait *trait = &points->traits[*node];
        Extent *extent = &extents[first[trait->collider] + trait->part];
        extent->priority = fmax(extent->priority, priority(model, trait));
        widen(extent, point_position(points, points->end, *node));
    }
    team_max(model->team, (double *)extents,
             (int)(sizeof(Extent) / sizeof(double)) * samples.count);

    Vec3 *positions = NEW(scope, Vec3, samples.count);
    for (const Index *node = vertices->corners; node < vertices->corners + vertices->count;
         node++) {
        const Trait *trait = &points->traits[*node];
        const Index s = first[trait->collider] + trait->part;
        if (priority(model, trait) == extents[s].priority)
            positions[s] = point_position(points, points->end, *node);
    }
    team_sum(model->team, positions->at, 3 * samples.count);
    for (Index s = 0; s < samples.count; s++) {
        samples.items[s].is_prescribed =
            extents[s].priority <= (double)(PRESCRIBED * model->layout->total);
        samples.items[s].is_attached =
            extents[s].priority <= (double)(ATTACHED * model->layout->total);
        samples.items[s].position = positions[s];
        samples.items[s].bounds = (Bounds){scale(-1, extents[s].negative_low), extents[s].high};
    }
    return samples;
}

static Vec3 deepest_node(const DistanceGrid *grid) {
    Index deepest = 0, at[3];
    for (Index node = 1; node < grid_node_count(grid); node++)
        deepest = grid->values[node] < grid->values[deepest] ? node : deepest;
    grid_place(grid, deepest, at);
    return grid_point(grid, vec3(at[0], at[1], at[2]));
}

static Sample sample_grid(const Collider *collider, int number) {
    const Obstacle *obstacle = collider->obstacle;
    const Vec3 deepest = deepest_node(&obstacle->grid);
    Sample sample = {number,
                     0,
                     true,
                     false,
                     add(deepest, stance_displacement(&collider->stance, deepest)),
                     empty_bounds()};
    for (Index k = 0; k < obstacle->surface.point_count; k++) {
        const Vec3 point = obstacle->surface.points[k];
        bounds_include(&sample.bounds, add(point, stance_displacement(&collider->stance, point)));
    }
    return sample;
}

static Triangles obstacle_now(Scope *scope, const Survey *survey, const Obstacle *obstacle) {
    const Cells *cells = &obstacle->cells[TRIANGLES];
    const Triangles now = {obstacle->point_count, cells->count,
                           NEW(scope, Vec3, obstacle->point_count), cells->corners};
    obstacle_points(obstacle, survey->time, now.points);
    return now;
}

static void sample_obstacle(Scope *scope, const Survey *survey, int number, Samples *samples) {
    const Collider *collider = &survey->colliders[number];
    const Obstacle *obstacle = collider->obstacle;
    if (obstacle->scene->inside || obstacle->scene->kind == OBSTACLE_PLANE)
        return;
    if (obstacle->scene->kind == OBSTACLE_SDF) {
        *APPEND(scope, *samples) = sample_grid(collider, number);
        return;
    }
    const Triangles now = obstacle_now(scope, survey, obstacle);
    if (obstacle->radius > 0) {
        *APPEND(scope, *samples) =
            (Sample){number, 0, true, false, now.points[0], collider->bounds};
        return;
    }
    const Index *parts = collider->parts, first = samples->count;
    for (Index k = 0; k < now.point_count; k++) {
        if (first + parts[k] == samples->count)
            *APPEND(scope, *samples) =
                (Sample){number, parts[k], true, false, now.points[k], empty_bounds()};
        bounds_include(&samples->items[first + parts[k]].bounds, now.points[k]);
    }
}

// The samples, against one tet at a time.
typedef struct {
    const Scene *scene;
    Samples samples;
    double *holders;    // of each: 1 + the last body that it is in, or 0
    const Trait *trait; // of a corner
    bool is_prescribed;
    Vec3 corners[4];
} Trial;

// With a margin, so that round-off loses no point between two tets.
static bool tet_holds(const Vec3 *corners, Vec3 point) {
    double least = INFINITY, sum = 0;
    for (int k = 0; k < 4; k++) {
        const Vec3 a = sub(corners[(k + 1) % 4], point), b = sub(corners[(k + 2) % 4], point);
        const double volume = (k % 2 ? -1 : 1) * dot(cross(a, b), sub(corners[(k + 3) % 4], point));
        least = fmin(least, volume);
        sum += volume;
    }
    return sum > 0 && least >= -1e-12 * sum;
}

static void try_sample(void *context, Index s) {
    const Trial *trial = context;
    const Sample *sample = &trial->samples.items[s];
    const int body = trial->trait->collider;
    if (trial->holders[s] <= body &&
        !(sample->collider == body && sample->part == trial->trait->part) &&
        !(sample->is_prescribed && trial->is_prescribed) &&
        tet_holds(trial->corners, sample->position) &&
        scene_joins(trial->scene, sample->collider, body))
        trial->holders[s] = 1 + body;
}

static void try_rigid(Scope *scope, const Survey *survey, int b, Trial *trial) {
    const Samples samples = trial->samples;
    Vec3 *positions = NEW(scope, Vec3, samples.count);
    Index *own_parts = NEW(scope, Index, samples.count);
    for (Index s = 0; s < samples.count; s++) {
        positions[s] = samples.items[s].position;
        own_parts[s] = samples.items[s].collider == b ? samples.items[s].part : -1;
    }
    const Index *parts = rigid_enclosers(scope, survey->model, &survey->model->bodies[b],
                                         survey->points->end, positions, own_parts, samples.count);
    for (Index s = 0; s < samples.count; s++)
        if (parts[s] >= 0 && scene_joins(trial->scene, samples.items[s].collider, b))
            trial->holders[s] = fmax(trial->holders[s], 1 + b);
}

static const double *find_holders(Scope *scope, const Survey *survey, Samples samples) {
    const Model *model = survey->model;
    const Points *points = survey->points;
    MovingBox *spots = NEW(scope, MovingBox, samples.count);
    for (Index s = 0; s < samples.count; s++)
        spots[s].at[0] = spots[s].at[1] = bounds_of_points(&samples.items[s].position, 1);
    const BoxTree *tree = tree_create(scope, spots, samples.count);
    Trial trial = {model->scene, samples, NEW(scope, double, samples.count)};
    EACH_BODY (model, body)
        for (Index tet = 0, flats = piece_flats_per_cell(&body->piece);
             tet < flats * body->piece.mesh.cells[TETS].count; tet++) {
            Index corners[4] = {0};
            piece_flat(&body->piece, tet / flats, tet % flats, corners);
            trial.is_prescribed = true;
            for (int k = 0; k < 4; k++) {
                const Index node = body->node[corners[k]];
                trial.trait = &points->traits[node];
                trial.is_prescribed &= trial.trait->is_prescribed;
                trial.corners[k] = point_position(points, points->end, node);
            }
            const Bounds box = bounds_of_points(trial.corners, 4);
            tree_visit(tree, &(MovingBox){{box, box}}, 0, try_sample, &trial);
        }
    for (int b = 0; b < model->scene->body_count; b++)
        if (is_rigid(&model->bodies[b]))
            try_rigid(scope, survey, b, &trial);
    team_max(model->team, trial.holders, samples.count);
    return trial.holders;
}

// The samples that are enclosed, and the crossings that may excuse them.
typedef struct {
    Scope *scope;
    Faults crossings, faults;
} Verdicts;

static void convict(Verdicts *verdicts, const Sample *sample, int holder) {
    const Faults crossings = verdicts->crossings;
    for (Index k = 0; k < crossings.count; k++) {
        const Fault *place = &crossings.items[k];
        if (((place->collider == sample->collider && place->other == holder) ||
             (place->collider == holder && place->other == sample->collider)) &&
            bounds_meet(place->bounds, sample->bounds))
            return;
    }
    Fault *fault = APPEND(verdicts->scope, verdicts->faults);
    *fault = fault_at(FAULT_ENCLOSED, sample->collider, holder, sample->position);
    fault->ids[0] = sample->part;
}

// A closed obstacle faces its free side. So it winds 0 times about a free point, or as a container
// −1 times, and more about any other.
static void try_obstacle(const Survey *survey, int number, Samples samples, Verdicts *verdicts) {
    Scope *scratch = scope_open(verdicts->scope);
    const Obstacle *obstacle = survey->colliders[number].obstacle;
    const Triangles now = obstacle_now(scratch, survey, obstacle);
    const Rays *rays = rays_create(scratch, &now);
    const Team *team = survey->model->team;
    for (Index s = team->rank; s < samples.count; s += team->size) {
        const Sample *sample = &samples.items[s];
        if (sample->is_prescribed || !scene_joins(survey->model->scene, sample->collider, number))
            continue;
        if (rays_winding(rays, sample->position) > -obstacle->scene->inside)
            convict(verdicts, sample, number);
    }
    scope_close(scratch);
}

void find_enclosed(Scope *scope, const Survey *survey, Faults *places) {
    const Model *model = survey->model;
    const Scene *scene = model->scene;
    Scope *scratch = scope_open(scope);
    Verdicts verdicts = {scratch, *places};
    Samples samples = sample_bodies(scratch, survey);
    for (int c = scene->body_count; c < scene->body_count + scene->obstacle_count; c++) {
        if (survey->colliders[c].obstacle->is_closed)
            try_obstacle(survey, c, samples, &verdicts);
        sample_obstacle(scratch, survey, c, &samples);
    }
    const double *holders = find_holders(scratch, survey, samples);
    for (Index s = model->team->rank; s < samples.count; s += model->team->size)
        if (holders[s] > 0 && !samples.items[s].is_attached)
            convict(&verdicts, &samples.items[s], (int)holders[s] - 1);
    places_add(scope, model, verdicts.faults.items, verdicts.faults.count, places);
    scope_close(scratch);
}
