#include "model/constraints/mounts.h"

#include "model/rigid/rigid.h"
#include "model/rod/strands.h"

static Address home_of(const Model *model, Index node) {
    const Layout *layout = model->layout;
    return node < layout->owned ? (Address){model->team->rank, node}
                                : layout->halo.homes[node - layout->owned];
}

Mount mount_on_cell(const Model *model, const Body *body, Index cell, const Index *corners,
                    const double *weights) {
    const Piece *piece = &body->piece;
    const Index first = body->node[corners[0]];
    Mount mount = {piece->dimension + 1, .is_segment = piece->dimension == SEGMENTS,
                   .stiffness = model->stiffness[first], .mass = model->mass[first]};
    for (int k = 0; k < mount.count; k++) {
        mount.homes[k] = home_of(model, body->node[corners[k]]);
        mount.weights[k] = weights[k];
        if (k == 1 || k == 2)
            mount.sides[k - 1] =
                sub(piece->mesh.points[corners[k]], piece->mesh.points[corners[0]]);
    }
    if (mount.is_segment)
        mount.homes[mount.count++] = home_of(model, body->pack_node[cell]);
    return mount;
}

Mount mount_on_part(const RigidPart *part, Vec3 point) {
    const Vec3 *arms = part->shape.arms.at;
    Mount mount = {MASSES, .sides = {sub(arms[1], arms[0]), sub(arms[2], arms[0])},
                   .stiffness = part->stiffness, .mass = part->mass / MASSES};
    for (int k = 0; k < MASSES; k++) {
        mount.homes[k] = (Address){part->home.rank, part->home.node + k};
        mount.weights[k] = rigid_weight(&part->shape, k, point);
    }
    return mount;
}

Mount mount_on_vertex(const Model *model, Index node) {
    if (is_rigid(model_body(model, node)))
        return mount_on_part(part_at(model, node), model->rest[node]);
    return (Mount){1,
                   {home_of(model, node)},
                   {1},
                   .stiffness = model->stiffness[node],
                   .mass = model->mass[node]};
}

SegmentEnds segment_ends_at(Scope *scope, const Model *model, const Body *body, const Index *nodes,
                            Index count) {
    Scope *scratch = scope_open(scope);
    bool *is_listed = NEW(scratch, bool, body->piece.mesh.vertex_count);
    for (Index k = 0; k < count; k++)
        is_listed[model->vertex_of[nodes[k]]] = true;
    SegmentEnds ends = {0};
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        for (int end = 0; end < 2; end++)
            if (is_listed[piece_cell(&body->piece, cell)[end]])
                *APPEND(scope, ends) = (SegmentEnd){cell, end};
    scope_close(scratch);
    return ends;
}

void mounts_add(Mounts *mounts, Mount *mount) {
    const Model *model = mounts->model;
    for (int k = 0; k < mount->count; k++) {
        const bool is_own = mount->homes[k].rank == model->team->rank;
        mount->points[k] =
            is_own ? mount->homes[k].node : model->layout->owned + mounts->homes.count;
        if (is_own)
            *APPEND(model->scope, mounts->lent) = mount->points[k];
        else
            *APPEND(model->scope, mounts->homes) = mount->homes[k];
    }
}

void mounts_open(Mounts *mounts) {
    const Model *model = mounts->model;
    Scope *scope = model->scope, *scratch = scope_open(scope);
    const Index owned = model->layout->owned, count = owned + mounts->homes.count;
    mounts->halo = halo_create(scope, model->team, owned, mounts->homes.items, mounts->homes.count);
    double *uses = NEW(scratch, double, count);
    for (Index k = 0; k < mounts->lent.count; k++)
        uses[mounts->lent.items[k]] = 1;
    for (Index point = owned; point < count; point++)
        uses[point] = 1;
    halo_collect(&mounts->halo, 1, MPI_SUM, uses);
    mounts->lent.count = 0;
    for (Index node = 0; node < owned; node++)
        if (uses[node] > 0)
            *APPEND(scope, mounts->lent) = node;
    scope_close(scratch);
    mounts->u = NEW(scope, Vec3, count);
    mounts->v = NEW(scope, Vec3, count);
    mounts->gradient = NEW(scope, Vec3, count);
    mounts->references = model->references ? NEW(scope, Reference, count) : NULL;
}

void mounts_fetch(const Mounts *mounts, const Point *point) {
    for (Index k = 0; k < mounts->lent.count; k++) {
        const Index node = mounts->lent.items[k];
        mounts->u[node] = point->u[node];
        mounts->gradient[node] = vec3(0, 0, 0);
        if (point->v)
            mounts->v[node] = point->v[node];
        if (mounts->references)
            mounts->references[node] = mounts->model->references[node];
    }
    for (Index k = 0; k < mounts->halo.count; k++)
        mounts->gradient[mounts->halo.owned + k] = vec3(0, 0, 0);
    halo_share(&mounts->halo, sizeof(Vec3), mounts->u);
    if (point->v)
        halo_share(&mounts->halo, sizeof(Vec3), mounts->v);
    if (mounts->references)
        halo_share(&mounts->halo, sizeof(Reference), mounts->references);
}

void mounts_return(const Mounts *mounts, Vec3 *gradient) {
    halo_collect(&mounts->halo, 3, MPI_SUM, mounts->gradient->at);
    for (Index k = 0; k < mounts->lent.count; k++) {
        const Index node = mounts->lent.items[k];
        gradient[node] = add(gradient[node], mounts->gradient[node]);
    }
}

Vec3 mount_value(const Mount *mount, const Vec3 *field) {
    Vec3 sum = vec3(0, 0, 0);
    for (int k = 0; k < mount->count; k++)
        sum = add_scaled(sum, mount->weights[k], field[mount->points[k]]);
    return sum;
}

static Vec3 variable_of(const Mount *mount, int by, const Vec3 *field) {
    const Vec3 value = field[mount->points[1 + by]];
    return by == BY_THIRD && mount->is_segment ? value : sub(value, field[mount->points[0]]);
}

Turning mount_turning(const Mounts *mounts, const Mount *mount) {
    const WideVec side = to_lanes(add(mount->sides[0], variable_of(mount, BY_SIDE, mounts->u)));
    const Vec3 third = variable_of(mount, BY_THIRD, mounts->u);
    if (!mount->is_segment)
        return corner_turning(side, to_lanes(add(mount->sides[1], third)));
    const Reference *reference = &mounts->references[mount->points[2]];
    return segment_turning(side, to_lanes(reference->tangent), to_lanes(reference->director),
                           wide(third.x), wide(1 / norm(mount->sides[0])));
}

WideVec mount_spin(const Mounts *mounts, const Mount *mount, const Turning *turning) {
    return turning_rate(turning, to_lanes(variable_of(mount, BY_SIDE, mounts->v)),
                        to_lanes(variable_of(mount, BY_THIRD, mounts->v)));
}

Mat3 turning_frame(const Turning *turning) {
    const Vec3 t = first_lane(turning->tangent);
    const Vec3 first = turned_about(t, turning->angle[0], first_lane(turning->director));
    return (Mat3){{first, cross(t, first), t}};
}

void mount_add_moment(const Mounts *mounts, const Mount *mount, const Turning *turning,
                      WideVec moment) {
    WideVec by_variables[2];
    turning_gradient(turning, moment, by_variables);
    Vec3 *first = &mounts->gradient[mount->points[0]];
    for (int by = 0; by < 2; by++) {
        Vec3 *own = &mounts->gradient[mount->points[1 + by]];
        *own = add(*own, first_lane(by_variables[by]));
        if (by == BY_SIDE || !mount->is_segment)
            *first = sub(*first, first_lane(by_variables[by]));
    }
}

void mounts_link(BlockMatrix *matrix, const Mount *first, const Mount *second,
                 const Blocks *blocks) {
    const Mount *pair[] = {first, second};
    Chain chain = {second ? 4 : 2};
    Address homes[MAX_NODES];
    for (int side = 0; side < 2; side++) {
        if (!pair[side])
            continue;
        signed char(*of)[MAX_NODES] = chain.of + 2 * side;
        of[BY_SIDE][chain.nodes] = -1;
        of[BY_THIRD][chain.nodes] = pair[side]->is_segment ? 0 : -1;
        of[BY_SIDE][chain.nodes + 1] = of[BY_THIRD][chain.nodes + 2] = 1;
        for (int k = 0; k < 3; k++)
            homes[chain.nodes++] = pair[side]->homes[k];
    }
    Blocks by_nodes;
    chain_blocks(&chain, blocks, &by_nodes);
    for (int m = 0; m < chain.nodes; m++)
        for (int n = m; n < chain.nodes; n++)
            matrix_offer_block(matrix, homes[m], homes[n], m == n, first_lanes(by_nodes.at[m][n]));
}
