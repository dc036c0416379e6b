// Reduced solids. Each connected part of one is a rigid frame (model/rigid/rigid.h) with r
// displacements Φ that ride on it: a vertex at X goes where the frame takes the point X + Φ q. A
// part that is held keeps its frame at rest.
//
// The q are packed three to a node, on the rank that has the frame's masses. ΦᵀM Φ is the part's
// mass times I, so each is a length, and has that mass. The vertices only follow.
//
// Functions that take a Model are collective, and do nothing without reduced bodies.
#pragma once

#include "model/constraints/constraints.h"
#include "model/rigid/rigid.h"
#include "model/state.h"
#include "physics/reduced/polynomial.h"

// Of a part whose nodes this rank owns.
typedef struct {
    Polynomial *elastic, *material;
} PartForces;

struct Reduction {
    int size;        // r
    Vec3 *basis;     // r for each owned vertex
    double *weights; // of those: the row sums of their mass matrix
    bool *is_held;   // each part
    // The owned vertices that the shapes keep together: those that constraints hold, and those by
    // which a free part is attached to a rigid body, if that leaves it no motion of its own.
    LIST(Hold) roots;
    bool *is_rooted; // each part
    Scope *forces_scope;
    PartForces *forces;  // of each part
    uint64_t basis_hash; // of the basis that those are for
    struct ReducedLoads *loads;
};

static inline const Vec3 *vertex_basis(const Body *body, Index node) {
    return body->reduction->basis +
           (size_t)body->reduction->size * (size_t)(node - body->first_node);
}

static inline bool has_held_part(const Body *body) {
    for (Index p = 0; body->reduction && p < body->piece.component_total; p++)
        if (body->reduction->is_held[p])
            return true;
    return false;
}

static inline bool is_held_mass(const Model *model, Index node) {
    const Reduction *reduction = model_body(model, node)->reduction;
    return reduction && is_mass(model, node) && reduction->is_held[model_component(model, node)];
}

// A part's values of a field: at its masses, and then its q.
typedef struct {
    Quartet masses;
    double q[LIMIT_REDUCED_MODES + 2];
} PartValues;

// Of every part of a body, on every rank.
const PartValues *reduced_values(Scope *scope, const Model *model, const Body *body,
                                 const Vec3 *field);

// Before the rigid bodies are placed: keeps what the vertices weigh.
void reduced_create(Model *model);

// Gives the owned vertices the displacements that their parts have in u.
void reduced_place(const Model *model, Vec3 *u);
// The same for a rate or a small change at u, and its transpose, which moves forces to the parts.
void reduced_spread(const Model *model, const Vec3 *u, Vec3 *field);
void reduced_gather(const Model *model, const Vec3 *u, Vec3 *forces);

// The first two for all vertices that follow a frame, be it a reduced or a rigid body's.
static inline void followers_place(const Model *model, Vec3 *u) {
    rigids_spread(model, u);
    reduced_place(model, u);
}

static inline void followers_spread(const Model *model, const Vec3 *u, Vec3 *field) {
    rigids_spread(model, field);
    reduced_spread(model, u, field);
}

// Gives the body's owned vertices their Φ q alone in u, and returns each part's rotation.
const Mat3 *reduced_take_out_frames(Scope *scope, const Model *model, const Body *body, Vec3 *u);

// How an owned vertex moves with its part's nodes: three rows of `width` each.
void reduced_jacobian(const Model *model, Index node, const PartValues *u, int width, double *rows);

// The mass that a push on an owned vertex meets, about. Not collective.
double reduced_vertex_mass(const Model *model, Index node);

// Replaces `field`, which is u itself or a velocity, by the nearest that the parts can have.
void reduced_fit(const Model *model, Vec3 *u, Vec3 *field);

#define EACH_REDUCED(model, body)                                                                  \
    EACH_BODY (model, body)                                                                        \
        if ((body)->reduction)
