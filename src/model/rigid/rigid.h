// Rigid bodies. Each copy of one is a *part*, with four nodes that bear its mass
// (physics/rigid/quartet.h). One rank owns those; the vertices stay spread over the ranks, and only
// follow them. Every rank knows every part. A reduced body's parts have such frames too.
#pragma once

#include "model/model.h"
#include "physics/rigid/quartet.h"

struct RigidPart {
    RigidShape shape;
    double mass, stiffness; // the second is that of each of its nodes in contact
    Address home;           // of the first of its four nodes, which follow one another
    Index number;           // among the parts of all bodies
    Index first_mode;       // the first node of its q on the same rank, if it is reduced
};

// Its masses, and then the nodes of its q.
static inline Address part_node(const RigidPart *part, int k) {
    return (Address){part->home.rank,
                     k < MASSES ? part->home.node + k : part->first_mode + k - MASSES};
}

static inline bool is_rigid(const Body *body) {
    return body->scene->type == BODY_RIGID;
}

// Of a pack's id. The masses of all parts come first.
static inline Index part_of_pack(const Body *body, GlobalId id) {
    const GlobalId masses = MASSES * (GlobalId)body->piece.component_total;
    return (Index)(id < masses ? id / MASSES : (id - masses) / body_modal_nodes(body));
}

// A rigid body's vertex stands for this share of its part in contact, where a few bear it.
#define RIGID_VERTEX_SHARE 0.125

// All that follows is collective, unless it is inline, and does nothing without rigid bodies.

// Makes a body's parts its piece's components, weighs them, and lists their nodes as its packs.
void rigid_weigh(Scope *scope, const Team *team, Body *body);
// Once the nodes are numbered: gives them their places, masses and stiffnesses.
void rigids_place(Model *model);

// Moves the forces on the vertices to the masses.
void rigids_gather(const Model *model, Vec3 *forces);
// Gives the owned vertices their values of a field, from those of the masses.
void rigids_spread(const Model *model, Vec3 *field);

// Takes vectors at the owned vertices from the scene's axes to those of their parts at rest.
void rigids_turn_back(const Model *model, const Vec3 *u, Vec3 *vectors);

// For each point, the part of a rigid body that encloses it, or -1. `u` must hold the ghosts'
// values, or be NULL at rest. `exempt` is NULL, or has a part for each point that does not count.
const Index *rigid_enclosers(Scope *scope, const Model *model, const Body *body, const Vec3 *u,
                             const Vec3 *points, const Index *exempt, Index count);

// Those whose masses this rank owns, but for the held ones of reduced bodies.
#define EACH_OWN_PART(model, part)                                                                 \
    for (RigidPart *const *each = (model)->own_parts.items, *(part);                               \
         each != (model)->own_parts.items + (model)->own_parts.count && ((part) = *each); each++)

// Those of a body whose nodes this rank owns, held or not.
#define EACH_PART_HERE(model, body, p)                                                             \
    for (Index p = 0; (p) < (body)->piece.component_total; (p)++)                                  \
        if ((body)->parts[p].home.rank == (model)->team->rank)

static inline Quartet part_values(const RigidPart *part, const Vec3 *field) {
    const Vec3 *first = field + part->home.node;
    return (Quartet){{first[0], first[1], first[2], first[3]}};
}

static inline void part_set(const RigidPart *part, Vec3 *field, Quartet values) {
    for (int k = 0; k < MASSES; k++)
        field[part->home.node + k] = values.at[k];
}

// From its centre to its masses, at displacements u.
static inline Quartet part_arms(const RigidPart *part, const Vec3 *u) {
    const Quartet values = part_values(part, u);
    return rigid_arms(&part->shape, &values);
}

// Of one of a rigid body's nodes.
static inline const RigidPart *part_at(const Model *model, Index node) {
    return &model_body(model, node)->parts[model_component(model, node)];
}
