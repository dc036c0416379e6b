#include "contact/start/places.h"

#include "parallel/delivery.h"

#include <stdlib.h>
#include <string.h>

// Faults are first joined within the cells of a grid, so that few of them travel. Those of cells
// that touch are one region.
enum { KEY_KIND, KEY_FIRST, KEY_SECOND, KEY_CELL, KEY_SIZE = KEY_CELL + 3 };

typedef struct {
    double key[KEY_SIZE];
    Fault fault;
} Cell;

static double cell_size(const Model *model, const Fault *fault) {
    double size = INFINITY;
    for (int k = 0; k < 2; k++) {
        const int collider = k ? fault->other : fault->collider;
        if (collider < model->scene->body_count) {
            const Body *body = &model->bodies[collider];
            const double side =
                pow(body->size / body->piece.component_total, 1.0 / body_dimension(body));
            size = fmin(size, fmax(2 * body->edge_length, side / 16));
        }
    }
    return size;
}

static Cell cell_of(const Model *model, Fault fault) {
    if (fault.kind != FAULT_ENCLOSED && fault.other < fault.collider) {
        const int other = fault.other;
        fault.other = fault.collider;
        fault.collider = other;
    }
    const double size = cell_size(model, &fault);
    Cell cell = {{fault.kind, fault.collider, fault.other}, fault};
    for (int axis = 0; axis < 3; axis++)
        cell.key[KEY_CELL + axis] = floor(fault.position.at[axis] / size);
    return cell;
}

static int compare_cells(const void *a, const void *b) {
    const double *left = ((const Cell *)a)->key, *right = ((const Cell *)b)->key;
    for (int k = 0; k < KEY_SIZE; k++)
        if (left[k] != right[k])
            return left[k] < right[k] ? -1 : 1;
    return 0;
}

static bool comes_before(const Fault *a, const Fault *b) {
    for (int k = 0; k < 3; k++)
        if (a->ids[k] != b->ids[k])
            return a->ids[k] < b->ids[k];
    return false;
}

static void join(Fault *region, const Fault *more) {
    if (comes_before(more, region)) {
        memcpy(region->ids, more->ids, sizeof more->ids);
        region->position = more->position;
    }
    region->count += more->count;
    bounds_include(&region->bounds, more->bounds.min);
    bounds_include(&region->bounds, more->bounds.max);
}

// Sorts them, and gives the number that are left.
static Index join_within_cells(Cell *cells, Index count) {
    qsort(cells, (size_t)count, sizeof(Cell), compare_cells);
    Index kept = 0;
    for (Index k = 0; k < count; k++)
        if (kept > 0 && compare_cells(&cells[kept - 1], &cells[k]) == 0)
            join(&cells[kept - 1].fault, &cells[k].fault);
        else
            cells[kept++] = cells[k];
    return kept;
}

// Takes the faults out of all cells that a chain of neighbours links to the first.
static Fault drain_region(Cell *cells, Index count, Index first, Index *stack) {
    Fault region = cells[first].fault;
    cells[first].fault.count = 0;
    stack[0] = first;
    for (Index depth = 1; depth > 0;) {
        const Cell *center = &cells[stack[--depth]];
        for (int around = 0; around < 27; around++) {
            Cell wanted = *center;
            for (int axis = 0, digits = around; axis < 3; axis++, digits /= 3)
                wanted.key[KEY_CELL + axis] += digits % 3 - 1;
            Cell *found = bsearch(&wanted, cells, (size_t)count, sizeof(Cell), compare_cells);
            if (!found || found->fault.count == 0)
                continue;
            join(&region, &found->fault);
            found->fault.count = 0;
            stack[depth++] = (Index)(found - cells);
        }
    }
    return region;
}

void places_add(Scope *scope, const Model *model, const Fault *faults, Index count,
                Faults *places) {
    Scope *scratch = scope_open(scope);
    Cell *own = NEW(scratch, Cell, count);
    for (Index k = 0; k < count; k++)
        own[k] = cell_of(model, faults[k]);
    const Delivery all =
        team_gather(scratch, model->team, own, sizeof(Cell), join_within_cells(own, count));
    Cell *cells = all.items;
    count = join_within_cells(cells, all.count);
    Index *stack = NEW(scratch, Index, count);
    for (Index k = 0; k < count; k++)
        if (cells[k].fault.count > 0) {
            const Fault region = drain_region(cells, count, k, stack);
            *APPEND(scope, *places) = region;
        }
    scope_close(scratch);
}

static const char *title(Scope *scope, const Scene *scene, int collider) {
    return scope_format(scope, "%s '%.100s'", collider < scene->body_count ? "body" : "obstacle",
                        collider_name(scene, collider));
}

static const char *verb(const Scene *scene, const Fault *place) {
    const SceneObstacle *obstacle = fault_obstacle(scene, place);
    const bool is_container = obstacle && obstacle->inside && obstacle->kind != OBSTACLE_PLANE;
    if (place->kind == FAULT_CRAMPED)
        return "has no gap to";
    if (place->kind == FAULT_ENCLOSED)
        return is_container ? "lies outside" : "lies inside";
    if (obstacle && obstacle->kind != OBSTACLE_MESH)
        return is_container ? "reaches out of" : "reaches into";
    return is_between_sheets(scene, place) ? "crosses or lies in" : "crosses";
}

// The position is rounded to about a hundredth of an edge, which hides the nudges.
static const char *describe(Scope *scope, const Model *model, const Fault *place) {
    const Scene *scene = model->scene;
    const double grain = pow(10, floor(log10(cell_size(model, place) / 100)));
    Vec3 at;
    for (int axis = 0; axis < 3; axis++)
        at.at[axis] = round(place->position.at[axis] / grain) * grain + 0.0;
    const bool is_rod =
        place->collider < scene->body_count && model->bodies[place->collider].strands;
    const char *const counted[] = {is_rod ? "segment" : "triangle", "part", "pair"};
    return scope_format(
        scope, "%s %s %s near (%.12g, %.12g, %.12g), with %lld %s%s",
        title(scope, scene, place->collider), verb(scene, place),
        place->other == place->collider ? "itself" : title(scope, scene, place->other), at.x, at.y,
        at.z, (long long)place->count, counted[place->kind], place->count == 1 ? "" : "s");
}

// What a message can spare for the places, beside a path and a cure.
enum { LIST_LENGTH = 700 };

void places_refuse(const Model *model, Faults places, Place line, const char *opening,
                   const char *cure) {
    Scope *scope = model->scope;
    const Scene *scene = model->scene;
    const char *list = describe(scope, model, places.items);
    Index listed = 1;
    for (; listed < places.count && strlen(list) < LIST_LENGTH; listed++)
        list = scope_format(scope, "%s; %s", list, describe(scope, model, &places.items[listed]));
    if (listed < places.count) {
        list = scope_format(scope, "%s; and %d more, which the log lists unless it is quiet", list,
                            places.count - listed);
        for (Index k = 0; k < places.count; k++) {
            Scope *scratch = scope_open(scope);
            note(scope, "%s", describe(scratch, model, &places.items[k]));
            scope_close(scratch);
        }
    }
    const int first = places.items->collider;
    if (!line.file)
        line = first < scene->body_count ? scene->bodies[first].place
                                         : scene->obstacles[first - scene->body_count].place;
    fail_input(scope, line, "%s at %d place%s: %s. %s", opening, places.count,
               places.count == 1 ? "" : "s", list, cure);
}
