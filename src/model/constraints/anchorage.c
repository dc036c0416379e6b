#include "model/constraints/anchorage.h"

#include "geometry/nearest.h"
#include "geometry/triangles.h"
#include "model/rigid/rigid.h"
#include "parallel/delivery.h"

#include <stdlib.h>

Roll roll_call(Scope *scope, const Model *model, const Patch *selected) {
    Listed *own = NEW(scope, Listed, selected->count);
    for (Index k = 0; k < selected->count; k++) {
        const Index node = selected->nodes[k];
        own[k] = (Listed){model_node_id(model, node), model->rest[node], -1};
    }
    const Delivery all = team_gather(scope, model->team, own, sizeof(Listed), selected->count);
    qsort(all.items, (size_t)all.count, sizeof(Listed), compare_ids);
    const Roll roll = {all.items, all.count};
    for (Index k = 0; k < selected->count; k++)
        ((Listed *)all.items)[roll_place(roll, model, selected->nodes[k])].node =
            selected->nodes[k];
    return roll;
}

Index roll_place(Roll roll, const Model *model, Index node) {
    const GlobalId id = model_node_id(model, node);
    const Listed *found = bsearch(&id, roll.items, (size_t)roll.count, sizeof(Listed), compare_ids);
    return (Index)(found - roll.items);
}

const BoxTree *roll_tree(Scope *scratch, Roll roll, double margin) {
    MovingBox *boxes = NEW(scratch, MovingBox, roll.count);
    for (Index k = 0; k < roll.count; k++)
        boxes[k] = box_about(roll.items[k].position, margin);
    return tree_create(scratch, boxes, roll.count);
}

// The edges of a rigid body may be as long as it is.
double attachment_leeway(const Body *body) {
    const double most =
        is_rigid(body) ? 0.4 * cbrt(body->size / body->piece.component_total) : INFINITY;
    return body->reach + fmin(body->edge_length, most) / 2;
}

void complain_of_distance(const Model *model, const SceneConstraint *given, Index node,
                          double leeway) {
    complain(
        model->scope, model_node_id(model, node), given->place,
        "constraint '%s' attaches %s to '%s', of which nothing is within %.3g; move one to the "
        "other, or narrow `where`",
        given->name, model_spot(model, node).text, collider_name(model->scene, given->target),
        leeway);
}

// A rank's best for one vertex.
typedef struct {
    Index place;
    double distance;
    GlobalId cell_id;
    Anchor anchor;
} Offer;

typedef struct {
    const Model *model;
    const Body *body;
    Roll roll;
    double leeway;
    Offer *offers; // for each vertex; without a mount if there is none
    Index cell, vertices[4];
    Vec3 corners[4];
} Search;

static void try_vertex(void *context, Index place) {
    const Search *search = context;
    const Piece *piece = &search->body->piece;
    const Vec3 point = search->roll.items[place].position;
    const Nearest nearest = nearest_in_simplex(search->corners, piece->dimension + 1, point);
    Offer *offer = &search->offers[place];
    if (nearest.distance > search->leeway ||
        (offer->anchor.mount.count > 0 && nearest.distance >= offer->distance))
        return;
    *offer = (Offer){place, nearest.distance, piece->cell_id[search->cell]};
    if (is_rigid(search->body)) {
        const Index part = piece->component[piece_cell(piece, search->cell)[0]];
        offer->anchor.mount = mount_on_part(&search->body->parts[part], point);
        return;
    }
    offer->anchor.mount =
        mount_on_cell(search->model, search->body, search->cell, search->vertices, nearest.weights);
    for (int k = 0; k <= piece->dimension && nearest.distance > 1e-9 * search->leeway; k++)
        offer->anchor.offset =
            add_scaled(offer->anchor.offset, nearest.weights[k], sub(point, search->corners[k]));
}

static void search_cells(Scope *scratch, Search *search) {
    const Piece *piece = &search->body->piece;
    const BoxTree *tree = roll_tree(scratch, search->roll, search->leeway);
    for (search->cell = 0; search->cell < piece_cell_count(piece); search->cell++) {
        if (piece_cell_owner(piece, search->cell) != search->model->team->rank)
            continue;
        for (int flat = 0; flat < piece_flats_per_cell(piece); flat++) {
            piece_flat(piece, search->cell, flat, search->vertices);
            for (int k = 0; k <= piece->dimension; k++)
                search->corners[k] = piece->mesh.points[search->vertices[k]];
            const Bounds box = bounds_of_points(search->corners, piece->dimension + 1);
            tree_visit(tree, &(MovingBox){{box, box}}, 0, try_vertex, search);
        }
    }
}

static void keep_best_offers(Scope *scratch, const Search *search) {
    LIST(Offer) own = {0};
    for (Index k = 0; k < search->roll.count; k++)
        if (search->offers[k].anchor.mount.count > 0)
            *APPEND(scratch, own) = search->offers[k];
    const Delivery all =
        team_gather(scratch, search->model->team, own.items, sizeof(Offer), own.count);
    for (const Offer *offer = all.items; offer < (Offer *)all.items + all.count; offer++) {
        Offer *best = &search->offers[offer->place];
        if (best->anchor.mount.count == 0 || offer->distance < best->distance ||
            (offer->distance == best->distance && offer->cell_id < best->cell_id))
            *best = *offer;
    }
}

static void look_inside(Scope *scratch, const Search *search) {
    LIST(Vec3) points = {0};
    for (Index k = 0; k < search->roll.count; k++)
        if (search->offers[k].anchor.mount.count == 0)
            *APPEND(scratch, points) = search->roll.items[k].position;
    const Index *part = rigid_enclosers(scratch, search->model, search->body, NULL, points.items,
                                        NULL, points.count);
    for (Index k = 0; k < search->roll.count; k++)
        if (search->offers[k].anchor.mount.count == 0 && *part++ >= 0)
            search->offers[k].anchor.mount =
                mount_on_part(&search->body->parts[part[-1]], search->roll.items[k].position);
}

const Anchor *find_anchors(Scope *scope, const Model *model, const SceneConstraint *given,
                           Roll roll) {
    Anchor *anchors = NEW(scope, Anchor, roll.count);
    Scope *scratch = scope_open(scope);
    const Body *target = &model->bodies[given->target];
    Search search = {model, target, roll,
                     attachment_leeway(&model->bodies[given->body]) + attachment_leeway(target),
                     NEW(scratch, Offer, roll.count)};
    search_cells(scratch, &search);
    keep_best_offers(scratch, &search);
    if (is_rigid(target))
        look_inside(scratch, &search);
    for (Index k = 0; k < roll.count; k++) {
        anchors[k] = search.offers[k].anchor;
        if (anchors[k].mount.count == 0 && roll.items[k].node >= 0)
            complain_of_distance(model, given, roll.items[k].node, search.leeway);
    }
    scope_close(scratch);
    team_agree(model->team, scope);
    return anchors;
}
