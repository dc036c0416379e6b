// A body: this rank's piece of its mesh, its materials, and its measures.
#pragma once

#include "geometry/bounds.h"
#include "parallel/packs.h"
#include "scene/scene.h"

// What cells remember from step to step, as last settled (model/assembly/memory.h).
typedef struct {
    int count;           // in a row
    const Index *row_of; // each cell at an owned vertex
    double *rows;
} CellRows;

static inline double *cell_row(const CellRows *table, Index cell) {
    return table->rows + (size_t)table->count * (size_t)table->row_of[cell];
}

typedef struct Strands Strands;     // model/rod/strands.h
typedef struct Joints Joints;       // model/rod/joints.c
typedef struct Tensions Tensions;   // model/rod/tension.c
typedef struct RigidPart RigidPart; // model/rigid/rigid.h
typedef struct Reduction Reduction; // model/reduced/reduced.h

typedef struct {
    const SceneBody *scene;
    Piece piece;
    Packs packs; // of its angles, if any; with frames, the set of their masses and q
    GlobalId first_id, first_pack_id; // see model_node_id()
    const Index *node, *pack_node;    // of each vertex of the piece, and of each pack
    // The nodes that this rank owns: vertices up to `end_node`, and then the packs'. Those up to
    // `end_of_points` move in space.
    Index first_node, end_node, end_of_points, end_of_packs;
    int *region; // of each cell: 0 for the body's own material, else 1 + the entry
    CellRows memory;
    // Of a rod.
    Strands *strands;
    Joints *joints;
    Tensions *tension;
    bool moves_straight; // in Newton's line search: it is a rod, or rigid, or tied
    RigidPart *parts;    // of a rigid or reduced body: one for each component of the piece
    Reduction *reduction;
    // Of the whole body, at rest.
    Bounds bounds;
    double size;        // volume, area or length
    double edge_length; // the mean
    double mass, wave_speed;
    double reach;        // the most of its cells
    double grain;        // its forces have the round-off of displacements this long, even at rest
    double energy_scale; // Σ stiffness × spacing²: about that of a strain of 1
} Body;

#define EACH_BODY(model, body)                                                                     \
    for (const Body *(body) = (model)->bodies;                                                     \
         (body) < (model)->bodies + (model)->scene->body_count; (body)++)

// Collective. Widens each of so many bounds to hold those of all ranks.
void join_bounds(const Team *team, Bounds *bounds, Index count);

// Collective. Reads or generates the meshes and shares them out. The nodes are left to the model.
Body *bodies_create(Scope *scope, const Team *team, const Scene *scene);

static inline const Material *body_material(const Body *body, int region) {
    return region == 0 ? &body->scene->material : &body->scene->regions[region - 1].material;
}

// Its corners, and then any mid-edge nodes. Gives their number.
static inline int body_cell_nodes(const Body *body, Index cell, Index *nodes) {
    const int count = piece_cell_nodes(&body->piece, cell, nodes);
    for (int n = 0; n < count; n++)
        nodes[n] = body->node[nodes[n]];
    return count;
}

Vec3 body_cell_center(const Body *body, Index cell);

static inline Material body_cell_material(const Body *body, Index cell) {
    return material_at(body_material(body, body->region[cell]), body_cell_center(body, cell));
}

static inline Bulk body_bulk(const Body *body, Index cell) {
    const Material *material = body_material(body, body->region[cell]);
    return material->model->bulk(material->field ? body_cell_material(body, cell).parameters
                                                 : material->parameters,
                                 body->edge_length);
}

static inline bool is_reduced(const Body *body) {
    return body->scene->reduce.modes > 0;
}

// Whether its vertices only follow the rigid frames of its parts, and any q.
static inline bool has_frames(const Body *body) {
    return body->scene->type == BODY_RIGID || is_reduced(body);
}

// That hold the q of each part.
static inline int body_modal_nodes(const Body *body) {
    return (body->scene->reduce.modes + 2) / 3;
}

// Whether its surface has matter on one side.
static inline bool body_has_inside(const Body *body) {
    return body->scene->type == BODY_SOLID || body->scene->type == BODY_RIGID;
}

// Of its matter, and so of its `size`.
static inline int body_dimension(const Body *body) {
    return body_has_inside(body) ? TETS : body->piece.dimension;
}

static inline void *body_memory(const Body *body, Index cell) {
    return cell_row(&body->memory, cell);
}

// That of the first of its materials that has one there, or NULL.
const Energy *body_energy(const Body *body, StencilKind kind);

// The volume, area or length without stress.
double body_cell_size(const Body *body, Index cell);
// The row sums of its consistent mass.
void body_cell_weights(const Body *body, Index cell, double *weights);
double body_longest_edge(const Body *body, Index cell);

// Whether all its materials are linear, so that a turn strains it.
bool body_turns_little(const Body *body);
