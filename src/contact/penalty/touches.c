#include "contact/penalty/touches.h"

#include "contact/penalty/edges.h"
#include "contact/penalty/footing.h"
#include "contact/penalty/sliding.h"

// Of a vertex's touches with the same collider, the one that points most nearly the same way.
static const Touch *most_alike(TouchRun run, const Touch *touch) {
    const Touch *best = NULL;
    double least = ALIKE_COSINE;
    for (const Touch *other = run.begin; other != run.end; other++) {
        const double cosine = dot(other->memory.normal, touch->memory.normal);
        if (touch_other(other) == touch_other(touch) && cosine > least) {
            best = other;
            least = cosine;
        }
    }
    return best;
}

// A spring that closed during a solve is far deeper than the push that it gave would make it.
static double push_given(const Contact *contact, const Touch *foreseen, const Touch *past,
                         double push) {
    if (contact->revisions > 0)
        return foreseen ? foreseen->memory.push : 0;
    return is_start(contact) ? push : past ? fmin(past->memory.mean_push, push) : 0;
}

static void add_spring(const Contact *contact, Index vertex, Draft *draft, const Touch *past,
                       double stiffness, double rest_gap, Basket *basket) {
    const double depth = rest_gap > draft->touch.gap ? rest_gap - draft->touch.gap : 0;
    draft->touch.memory.push = stiffness * depth;
    draft->touch.energy = stiffness * depth * depth / 2;
    const Touch *foreseen = most_alike(touches_of(&contact->now, vertex), &draft->touch);
    if (foreseen)
        draft->touch.memory.drag = foreseen->memory.drag;
    Memory *memory = &draft->touch.memory;
    if (!contact->is_explicit || is_start(contact))
        memory->mean_push = push_given(contact, foreseen, past, memory->push);
    if (has_lone_solve(contact) && contact->revisions == 0)
        memory->push = memory->mean_push;
    Touch *touch = basket_add(basket);
    draft_succeed(contact, vertex, draft, past, stiffness, rest_gap);
    *touch = draft->touch;
    if (!contact->is_explicit)
        return;
    const Points *points = contact_points(contact);
    const Trait *trait = &points->traits[touch->nodes[0]];
    const double softer = stiffness < trait->stiffness ? stiffness : trait->stiffness;
    sliding_remember(touch, past, points->end,
                     (contact->span.to - contact->span.from) * sqrt(softer / trait->mass));
}

// A spring that came into being compressed would bring energy with it. So the depth that a vertex
// had before it was touched is excused, until it rises.
static double excused_depth(const Contact *contact, const Facet *facet, const Touch *past) {
    if (past || is_start(contact))
        return past ? past->memory.excused : 0;
    const Points *points = contact_points(contact);
    const double before =
        facet->is_behind ? facet->start_height
                         : candidate_closest(points, &facet->candidate, points->start).distance;
    return range_extent(facet->candidate.range, 1) - before;
}

static void touch_facet(const Contact *contact, Index vertex, const Facet *facet, Basket *basket) {
    const Range range = facet->candidate.range;
    const double distance = facet->closest.distance, gap = distance - range.thickness;
    Draft draft = draft_of_pair(contact, &facet->candidate, &facet->closest, gap);
    const Touch *past =
        facet->past ? facet->past : most_alike(touches_of(&contact->past, vertex), &draft.touch);
    Memory *memory = &draft.touch.memory;
    memory->sunk = facet->is_behind ? -distance : 0;
    memory->excused = fmax(fmin(excused_depth(contact, facet, past), range.width - gap), 0);
    memory->stiffness = spring_on_triangle(contact_points(contact), facet->candidate.corners,
                                           facet->closest.weights);
    if (past && past->memory.push > 0 && past->memory.stiffness > 0) // stiffening would add energy
        memory->stiffness = fmin(memory->stiffness, past->memory.stiffness);
    add_spring(contact, vertex, &draft, past, memory->stiffness, range.width - memory->excused,
               basket);
}

static void touch_edge(const Contact *contact, Index vertex, const Candidate *candidate,
                       Basket *basket) {
    const Points *points = contact_points(contact);
    const Range range = candidate->range;
    GlobalId ids[RECORD_IDS] = {
        [LABEL] = touch_label(points->traits[candidate->corners[2]].collider, 2, 2)};
    for (int k = 0; k < 4; k++)
        ids[k] = points->traits[candidate->corners[k]].id;
    const Touch *past = touches_find(&contact->past, vertex, ids);
    const Closest closest = closest_from_own_side(
        points, candidate, past && past->memory.sunk > 0 ? &past->memory.normal : NULL);
    const double extent = range_extent(range, 1);
    if (closest.distance > extent + followed_gap(&points->traits[*candidate->corners]))
        return;
    Draft draft = draft_of_pair(contact, candidate, &closest, closest.distance - range.thickness);
    Memory *memory = &draft.touch.memory;
    const double excused = excused_depth(contact, &(Facet){*candidate}, past);
    memory->sunk = fmax(-closest.distance, 0);
    memory->excused = fmax(fmin(excused, range.width - draft.touch.gap), 0);
    add_spring(contact, vertex, &draft, past, spring_on_edge(points, candidate),
               range.width - memory->excused, basket);
}

// A solid box has triangles too, which know better by which face a vertex came in. Its wall is for
// the vertices that they leave out: the prescribed ones, and those that are in it already.
static bool is_for_wall(const Contact *contact, Index vertex, Index node, int o) {
    const Obstacle *obstacle = &contact->surface->obstacles[o];
    const Points *points = contact_points(contact);
    if (obstacle->cells[TRIANGLES].count == 0 || points->traits[node].is_prescribed)
        return true;
    const TouchRun past = touches_of(&contact->past, vertex);
    for (const Touch *touch = past.begin; touch != past.end; touch++)
        if (touch->ids[LABEL] == touch_label(obstacle_collider(contact->model->scene, o), 1, 3))
            return false;
    return wall_clearance(obstacle, 0, &contact->from[o],
                          point_position(points, points->start, node))
               .distance < -1e-6 * points->traits[node].pad;
}

// Gives how far the vertex is from being touched. The results show the gap from a cell away.
static double touch_wall(const Contact *contact, Index vertex, int o, int wall, Basket *basket) {
    const Points *points = contact_points(contact);
    const Index node = contact->surface->own[POINTS].corners[vertex];
    const Trait *trait = &points->traits[node];
    const Clearance clearance = wall_swept_clearance(
        &contact->surface->obstacles[o], wall, &contact->from[o], &contact->to[o],
        point_position(points, points->start, node), point_position(points, points->end, node));
    const double gap = clearance.distance - trait->reach;
    const double room = gap - trait->distance - contact->model->spacing[node];
    if (room <= 0 && is_for_wall(contact, vertex, node, o)) {
        Draft draft = draft_of_wall(contact, node, o, wall, clearance.normal, gap);
        add_spring(contact, vertex, &draft, touches_find(&contact->past, vertex, draft.touch.ids),
                   spring_on_obstacle(points, node), trait->distance, basket);
    }
    return room;
}

static bool is_within(const Leeway *leeway, Vec3 u) {
    const Vec3 way = sub(u, leeway->center);
    return dot(way, way) < leeway->radius * leeway->radius;
}

static void touch_walls(const Contact *contact, Index vertex, Index node, Basket *basket) {
    const Scene *scene = contact->model->scene;
    const Points *points = contact_points(contact);
    Leeway *leeway = &contact->penalty->leeways[vertex];
    const bool is_far =
        is_within(leeway, points->end[node]) && is_within(leeway, points->start[node]);
    if (!is_far)
        *leeway = (Leeway){points->end[node], INFINITY};
    for (int o = 0; o < scene->obstacle_count; o++) {
        const Obstacle *obstacle = &contact->surface->obstacles[o];
        if ((is_far && !obstacle->moves) ||
            is_attached_to(&points->traits[node], obstacle_collider(scene, o)) ||
            !scene_joins(scene, contact->model->body_of[node], obstacle_collider(scene, o)))
            continue;
        for (int wall = 0; wall < obstacle->wall_count; wall++) {
            const double room = touch_wall(contact, vertex, o, wall, basket);
            if (!obstacle->moves && 0.99 * room < obstacle->slope * leeway->radius)
                leeway->radius = room > 0 ? 0.99 * room / obstacle->slope : 0;
        }
    }
}

static bool has_wall_touch(const Basket *basket, Index from, int collider) {
    for (Index k = from; k < basket_count(basket); k++)
        if (((const Touch *)basket_item(basket, k))->ids[LABEL] == touch_label(collider, 1, 0))
            return true;
    return false;
}

void penalty_touch_vertex(const void *context, Index vertex, Basket *basket) {
    const Contact *contact = context;
    const Penalty *penalty = contact->penalty;
    const Index node = contact->surface->own[POINTS].corners[vertex];
    const Index first = basket_count(basket);
    touch_walls(contact, vertex, node, basket);
    penalty->doubts[vertex] = 0;
    if (contact->nearby->first[node] == contact->nearby->first[node + 1])
        return;
    for (Index c = contact->nearby->first[node];
         contact->surface->has_rods && c < contact->nearby->first[node + 1]; c++)
        if (contact->nearby->candidates[c].pairing.split == 2)
            touch_edge(contact, vertex, &contact->nearby->candidates[c], basket);
    View view = {contact, vertex, node, contact->surface->depths[node]};
    if (penalty->revisions >= FREE_REVISIONS)
        view.favoured = touches_of(&contact->now, vertex);
    view_gather(&view, &penalty->outlook);
    if (view.count > 0)
        penalty->doubts[vertex] = choose_footing(&view);
    for (const Facet *facet = view.facets; facet < view.facets + view.count; facet++)
        if (facet->is_chosen && !has_wall_touch(basket, first, facet->collider))
            touch_facet(contact, vertex, facet, basket);
}
