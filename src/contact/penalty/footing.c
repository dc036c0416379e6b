// Nearness does not tell whether a vertex is behind a surface: a sheet has no inside, and the
// nearest face of a solid may be its far one, or the side that a corner lies in. So a vertex gets
// behind a triangle by passing through it, and from there walks from neighbour to nearer neighbour
// until it comes out again.
#include "contact/penalty/footing.h"

#include "model/loads/loads.h"

#include <float.h>

// Cosines: normals below the first meet at a sharp edge. A vertex of a solid faces a triangle if
// their normals are below the second.
static const double SHARP = 0.5, FACING = -0.1;
// The share of the way to the middle of its neighbours by which a vertex may overhang a rim.
static const double OVERHANG = 0.1;

typedef struct {
    View *view;
    const Points *points;
    const Trait *trait;
    Facet *first, *end;
    double blur; // the round-off of a height
    double needed_depth;
} Choice;

static bool are_neighbours(const Facet *one, const Facet *other) {
    return facet_shares(one, other->ids) > 0;
}

static Vec3 spoke(const Choice *choice, Index k) {
    return points_between(choice->points, choice->points->end, choice->view->node,
                          choice->points->surface->fans.values[k]);
}

static bool is_of_solid(const Choice *choice) {
    return body_has_inside(model_body(choice->points->surface->model, choice->view->node));
}

static Vec3 vertex_normal(const Choice *choice) {
    const Index *first = choice->points->surface->fans.first + choice->view->node;
    Vec3 normal = vec3(0, 0, 0);
    for (Index k = first[0]; k < first[1]; k += 2)
        normal = add(normal, normalized(cross(spoke(choice, k), spoke(choice, k + 1))));
    return normalized(normal);
}

static bool is_faced(const Choice *choice, const Facet *facet) {
    return !facet->has_outside || !is_of_solid(choice) ||
           dot(vertex_normal(choice), facet->up) < FACING;
}

// Whether a vertex that is `beyond` a rim still rests on it. It may if its body lies over the face,
// or else a block on one of the same size would have no corner to stand on.
static bool is_within_rim(const Choice *choice, Vec3 beyond, double slack) {
    const Model *model = choice->points->surface->model;
    const Index node = choice->view->node, *first = choice->points->surface->fans.first + node;
    const double length = norm(beyond);
    if (length <= slack + choice->blur)
        return true;
    double inward = 0;
    for (Index k = first[0]; k < first[1]; k++)
        inward -= dot(spoke(choice, k), beyond) / length / (first[1] - first[0]);
    return length <= slack + 1e-3 * model->spacing[node] + OVERHANG * inward;
}

static Vec3 beyond_rim(const Closest *closest, Vec3 up) {
    const Vec3 offset = scale(closest->distance, closest->normal);
    return add_scaled(offset, -dot(offset, up), up);
}

static bool is_valley(const Choice *choice, const Facet *facet, const Facet *neighbour) {
    double rise = 0;
    for (int k = 1; k < 4; k++)
        rise += dot(facet->up,
                    points_between(choice->points, choice->points->end, facet->candidate.corners[1],
                                   neighbour->candidate.corners[k]));
    return rise > 0;
}

// Under a valley the way out leads to its edge or corner, and lies between its faces' normals.
static bool is_under_valley(const Choice *choice, const Facet *facet) {
    const double cosine = -dot(facet->closest.normal, facet->up);
    for (const Facet *other = choice->first; other < choice->end; other++)
        if (other != facet && other->height < 0 && facet_has_closest_of(other, facet) &&
            dot(other->up, facet->up) <= cosine && is_valley(choice, facet, other))
            return true;
    return false;
}

// Gives the neighbours their side. The nearest of them, unless it lies round a sharp ridge, or else
// the triangle itself.
static Facet *step_from(const Choice *choice, Facet *facet) {
    Facet *nearest = facet;
    facet->is_sided = true;
    for (Facet *other = choice->first; other < choice->end; other++) {
        if (other == facet || !are_neighbours(other, facet))
            continue;
        if (!other->is_chosen)
            facet_align(other, facet);
        other->is_sided = true;
        if (other->rank < nearest->rank - choice->blur &&
            (dot(other->up, facet->up) > SHARP || is_valley(choice, facet, other)))
            nearest = other;
    }
    return nearest;
}

static void choose(Facet *facet, Vec3 normal, double distance) {
    facet->is_chosen = true;
    facet->is_behind = distance < 0;
    facet->closest.normal = normal;
    facet->closest.distance = distance;
}

// For a vertex that was behind this triangle, or has passed through it. It lets go of a rim once it
// is further beyond than below. Deeper than the view reaches, a rim may be only the end of what is
// seen.
static void follow(Choice *choice, Facet *facet, const Touch *past) {
    for (Facet *from = NULL; facet != from && !facet->is_chosen;) {
        from = facet;
        facet = step_from(choice, from);
    }
    if (facet->is_chosen || facet->height >= 0)
        return;
    facet->past = past;
    const Closest *closest = &facet->closest;
    const bool is_over_rim = !is_within_both(closest) && closest->distance > choice->blur;
    const double slack =
        fmin(-facet->height, choice->view->depth) + closest->distance - facet->rank;
    if (is_over_rim && is_under_valley(choice, facet)) {
        choose(facet, scale(-1, closest->normal), -closest->distance);
    } else if (!is_over_rim || is_within_rim(choice, beyond_rim(closest, facet->up), slack)) {
        choose(facet, facet->up, facet->height);
    } else if (-facet->height > choice->view->depth) {
        choice->needed_depth = fmax(choice->needed_depth, -1.5 * facet->height);
        choose(facet, facet->up, facet->height);
    }
}

// A touch has its corners in the order that faces the vertex.
static void follow_past(Choice *choice, const Touch *past) {
    for (Facet *facet = choice->first; facet < choice->end; facet++) {
        if (facet->is_chosen || !facet_is_of(facet, past))
            continue;
        if (facet->ids[1] != past->ids[2])
            facet_flip(facet);
        if (facet->start_height <= choice->blur &&
            (past->memory.sunk > 0 || facet->start_height >= -choice->blur))
            follow(choice, facet, past);
    }
}

// A vertex that lies right in a sheet is on the side of its solid. Or else it rests on the sheet,
// under its load or along the last axis that will do; of two sheets, the later lies on the earlier.
static Vec3 likely_side(const Choice *choice, const Facet *facet) {
    if (is_of_solid(choice))
        return scale(-1, vertex_normal(choice));
    const Vec3 load = choice->points->surface->model->loads->force[choice->view->node];
    return scale(facet->ids[0] < choice->trait->id ? -1 : 1,
                 norm(load) > 0 ? load : vec3(-1e-6, -1e-3, -1));
}

static void turn_to_vertex(const Choice *choice, Facet *facet, double height) {
    if (!facet->has_outside &&
        (fabs(height) > choice->blur ? height : dot(likely_side(choice, facet), facet->up)) < 0)
        facet_flip(facet);
}

// Where the height is zero if it changes evenly. The error of that is slack.
static bool has_passed_through(const Choice *choice, const Facet *facet) {
    if (facet->start_height < -choice->blur || facet->height >= 0)
        return false;
    const double above = fmax(facet->start_height, 0), time = above / (above - facet->height);
    Vec3 from[4], then[4];
    candidate_corners(choice->points, &facet->candidate, choice->points->start, from);
    candidate_corners(choice->points, &facet->candidate, choice->points->end, then);
    for (int k = 1; k < 4; k++)
        then[k] = add_scaled(from[k], time, sub(then[k], from[k]));
    const Closest closest = closest_points(facet->candidate.pairing, then);
    const Vec3 up = normalized(cross(sub(then[2], then[1]), sub(then[3], then[1])));
    return is_within_rim(choice, beyond_rim(&closest, up), 2 * fabs(dot(up, then[1])));
}

// A vertex may get under a solid's face from the side, or start there. It is outside if a nearer
// triangle has it in front. Its own solid's faces are never nearer than the vertex's own.
static bool is_found_inside(const Choice *choice, const Facet *facet) {
    if (!facet->has_outside || facet->height >= 0 || -facet->height > choice->view->depth ||
        (facet->collider == choice->trait->collider && facet->part == choice->trait->part) ||
        !is_within_rim(choice, beyond_rim(&facet->closest, facet->up), 0))
        return false;
    for (const Facet *other = choice->first; other < choice->end; other++)
        if (other->collider == facet->collider && other->part == facet->part &&
            (other->is_chosen || (other < facet && other->height > choice->blur)))
            return false;
    return true;
}

static bool is_hidden(const Choice *choice, const Facet *facet, Vec3 normal) {
    for (const Facet *other = choice->first; other < choice->end; other++) {
        if (other->collider != facet->collider || (other >= facet && !other->is_chosen) ||
            (other->closest.distance <= choice->blur && !other->is_chosen))
            continue;
        if (facet_has_closest_of(other, facet) ||
            ((other->is_chosen || are_neighbours(other, facet)) &&
             dot(other->closest.normal, normal) > ALIKE_COSINE))
            return true;
    }
    return false;
}

// A spring to each point that is nearer than those about it.
static void try_in_front(const Choice *choice, Facet *facet) {
    const double distance = facet->closest.distance;
    if (distance > range_extent(facet->candidate.range, 1) + followed_gap(choice->trait))
        return;
    if (!facet->is_sided)
        turn_to_vertex(choice, facet, facet->height);
    const bool lies_in = distance <= choice->blur;
    const Vec3 normal = lies_in ? facet->up : facet->closest.normal;
    if (facet->height >= -choice->blur && !is_hidden(choice, facet, normal) &&
        (!lies_in || is_faced(choice, facet)))
        choose(facet, normal, lies_in ? 0 : distance);
}

double choose_footing(View *view) {
    const Points *points = contact_points(view->contact);
    const Trait *trait = &points->traits[view->node];
    const double size = norm(trait->rest) + norm(points->end[view->node]);
    Choice choice = {view,
                     points,
                     trait,
                     view->facets,
                     view->facets + view->count,
                     1e-10 * trait->pad + 16 * DBL_EPSILON * size};
    const TouchRun past = touches_of(&view->contact->past, view->vertex);
    for (const Touch *touch = past.begin; touch != past.end; touch++)
        follow_past(&choice, touch);

    // The deepest first, so that a face is preferred to the side that the vertex only grazes.
    for (Facet *facet = choice.end; facet-- > choice.first;) {
        if (facet->is_sided)
            continue;
        turn_to_vertex(&choice, facet, facet->start_height);
        if (has_passed_through(&choice, facet) && is_faced(&choice, facet))
            follow(&choice, facet, NULL);
    }
    for (Facet *facet = choice.first; facet < choice.end; facet++)
        if (!facet->is_sided && is_found_inside(&choice, facet) && is_faced(&choice, facet))
            follow(&choice, facet, NULL);
    for (Facet *facet = choice.first; facet < choice.end; facet++)
        if (!facet->is_chosen)
            try_in_front(&choice, facet);
    return choice.needed_depth;
}
