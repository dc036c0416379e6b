// The scene made discrete: this rank's nodes, and all that acts on them.
#pragma once

#include "io/registry.h"
#include "model/assembly/assembly.h"
#include "model/body.h"
#include "parallel/phases.h"

typedef struct Constraints Constraints; // model/constraints/constraints.h
typedef struct Creep Creep;             // model/solid/viscosity.c
typedef struct Inertia Inertia;         // model/inertia.c
typedef struct Loads Loads;             // model/loads/loads.h
typedef struct Provot Provot;           // model/shell/provot.h
typedef struct Reference Reference;     // model/rod/strands.h
typedef struct Tethers Tethers;         // model/loads/tethers.c
typedef struct Tracker Tracker;         // model/tracking/tracker.h

// An elastic kernel on the cells of one region of a body, which may know their stress and strain.
typedef struct {
    const Body *body;
    const Assembly *assembly;
    const Index *cells;      // in the piece, by Stencils.origin
    const Assembly *viscous; // NULL, or adds to their stress
} CellSet;

typedef struct Model {
    Scope *scope;
    const Team *team;
    const Scene *scene;
    Phases *phases;
    const Layout *layout;
    Body *bodies;
    struct Model *whole;             // if this one is lean (model/reduced/lean.h)
    Slab *vertex_slabs, *pack_slabs; // of each body, for its owned nodes in their order
    GlobalId vertex_total;
    Registry *registry;

    // Of each node. From `mass` on they hold for the owned nodes only.
    Vec3 *rest;
    Vec3 *placed; // as contact and the results see `rest`: nudged off whatever it touched at first
    int *body_of;
    Index *vertex_of;  // in its body's piece; of a node of angles, their vertex; of a mass or q, -1
    Index *anchor;     // the node of that vertex, or the mass itself, or the first of its part
    Index *pack_of;    // of a node that is no vertex
    double *mass;      // lumped
    double *stiffness; // a third of the trace of its block of the Hessian, at rest
    double *spacing;   // about the least height of its cells
    double *reach;     // of the surface beyond it
    double *force_limit; // past which the run has blown up
    double energy_scale; // the sum of the bodies'

    Inertia *inertia; // NULL if all mass is lumped
    Creep *creep;     // NULL if no solid is viscous

    Reference *references;       // of each node of a rod's angles; NULL without rods
    Index part_total;            // of the bodies with frames
    LIST(RigidPart *) own_parts; // whose masses this rank owns

    double *pushes;   // of each body, for the terms' verdict
    bool *is_touched; // each body, by contact as last revised
    LIST(Term) terms;
    LIST(CellSet) cell_sets;
    bool damped;      // by a term, which then needs the ghosts' velocities
    bool is_explicit; // the stage that has begun
    Constraints *constraints;
    Loads *loads;
    Tethers *tethers;
    Tracker *trackers; // the first, or NULL
    Provot *provot;    // NULL unless an explicit stage has a strain limit to keep
} Model;

#define EACH_TERM(model, term)                                                                     \
    for (const Term *(term) = (model)->terms.items;                                                \
         (term) < (model)->terms.items + (model)->terms.count; (term)++)

typedef struct {
    double energy[ROLE_COUNT]; // this rank's share
    // The gradients of the terms with and without a potential. The two may be one array.
    Vec3 *conservative, *other;
    double *of_body;       // NULL, or gets each body's elastic energy added
    Vec3 *contact;         // NULL to count it among the conservative
    bool contact_alone;    // leaves the other two arrays as they are
    bool stay_on_vertices; // that only follow a frame
} Forces;

// A force, and its moment about the origin.
typedef struct {
    Vec3 force, moment;
} Wrench;

static inline void wrench_add(Wrench *wrench, Vec3 position, Vec3 force) {
    wrench->force = add(wrench->force, force);
    wrench->moment = add(wrench->moment, cross(position, force));
}

// Collective.
Model *model_create(Scope *scope, const Team *team, const Scene *scene, Phases *phases);
// The same for one that has its first four members and its bodies.
void model_set_up(Model *model);
void model_add_term(Model *model, const TermType *type, void *self, Role role);
void model_add_elastic_term(Model *model, const TermType *type, void *self, const Body *body);
void model_add_damping_term(Model *model, Assembly *assembly, const Body *body);

// A zero vector at each node, ghosts included.
Vec3 *model_field(Scope *scope, const Model *model);
// Both leave the ghosts alone.
void model_copy_field(const Model *model, const Vec3 *from, Vec3 *to);
void model_clear_field(const Model *model, Vec3 *field);

// Puts a field's owned nodes into checkpoints, as /bodies/BODY/name and /bodies/BODY/angles/name,
// or of a rigid body masses/name.
void model_keep_field(const Model *model, const char *name, Vec3 *field);

// Collective. A new slab of all owned nodes, by model_node_id().
const Slab *model_node_slab(const Model *model);

// Brings loads, obstacles and the constraints' targets to the end of a step of `duration`, which
// is negative to look ahead from the start of one, and 0 in statics. May complain.
void model_set_time(Model *model, double time, double duration);

// Collective. Updates the ghosts of u and v, where v may be NULL, and sums the terms' gradients.
// What acts on followers goes to the nodes that they follow, as the second does for any forces.
void model_forces(const Model *model, Vec3 *u, Vec3 *v, Forces *forces);
void model_gather(const Model *model, const Vec3 *u, Vec3 *forces);

// Collective. A matrix with the pattern of all the terms; and their Hessians, added to it.
BlockMatrix *model_matrix(Scope *scope, const Model *model);
void model_add_hessian(const Model *model, const Point *point, double convexity,
                       BlockMatrix *matrix);

// Collective. Adds the links that the terms have offered at u, which the one before does itself.
void model_add_links(const Model *model, const Vec3 *u, BlockMatrix *matrix);

static inline const Body *model_body(const Model *model, Index node) {
    return &model->bodies[model->body_of[node]];
}

// Whether it moves in space, as a vertex or a rigid body's mass does, and holds no angles.
static inline bool is_point(const Model *model, Index node) {
    return model->anchor[node] == node;
}

static inline bool is_mass(const Model *model, Index node) {
    return is_point(model, node) && model->vertex_of[node] < 0;
}

static inline bool is_follower(const Model *model, Index node) {
    return has_frames(model_body(model, node)) && model->vertex_of[node] >= 0;
}

// A node's number: the vertices of all bodies come first, and then their packs.
static inline GlobalId model_node_id(const Model *model, Index node) {
    const Body *body = model_body(model, node);
    return is_point(model, node) && model->vertex_of[node] >= 0
               ? body->first_id + body->piece.vertex_id[model->vertex_of[node]]
               : body->first_pack_id + body->packs.set.id[model->pack_of[node]];
}

// No sound state has a force that would push one node a hundred times across its body.
static inline double wild_distance(const Body *body) {
    return 100 * bounds_diagonal(body->bounds);
}

// The connected part of its body that a node is in.
Index model_component(const Model *model, Index node);

// The owned node where a force is largest against its limit, or -1. NaN is worst of all.
typedef struct {
    Index node;
    double ratio;
} WorstForce;

WorstForce model_worst_force(const Model *model, const Vec3 *forces);

Spot model_spot(const Model *model, Index node);
// Collective. Of the nodes that the ranks put forward, the one with the least score. A rank with
// none gives the node -1.
Spot model_agree_on_spot(const Model *model, Index node, double score);
// Collective. Where a force is largest against its limit.
Spot model_worst_spot(const Model *model, const Vec3 *forces);
