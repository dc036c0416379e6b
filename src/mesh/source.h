// From a scene's description of a mesh to the mesh of a body.
#pragma once

#include "mesh/generators.h"
#include "mesh/mapping.h"

typedef enum { MESH_FILE, MESH_BOX, MESH_GRID, MESH_SURFACE, MESH_CURVE } MeshKind;

typedef struct {
    Place place;
    MeshKind kind;
    const char *path, *group; // of a file; no group means all of it
    Vec3 min, max;            // of a generator
    int cells[3];
    Mapping mapping; // of a surface or curve
    bool is_hull;    // only the closed surface of its matter is wanted
    int order;       // 0 for the file's own
    Transform transform;
    int copy_count; // with copies, the body is these alone, each applied after `transform`
    const Transform *copies;
    int refine; // levels, which are left to the caller
    Place refine_place;
} MeshSource;

// One mesh in many shapes, each with a time: numbered files, or a body of an earlier run.
typedef struct {
    Place place;
    const char *path;  // a run's folder, or a file's name with a `*` for its number
    const char *body;  // of a run, or NULL for the obvious one
    double fps, start; // the first is 0 for a run, whose times the second is added to
    Transform transform;
} FilmSource;

// Whether it is a box or a grid, of which each rank can make its own part.
static inline bool source_is_lattice(const MeshSource *source) {
    return (source->kind == MESH_BOX || source->kind == MESH_GRID) && !source->is_hull;
}

// Both of a generator. The mesh is whole, and not yet placed.
Lattice source_lattice(const MeshSource *source);
Mesh source_generate(Scope *scope, const MeshSource *source);

// A body without `copies` is one copy that stays in place.
static inline int source_copy_count(const MeshSource *source) {
    return source->copy_count > 0 ? source->copy_count : 1;
}

static inline Transform source_copy(const MeshSource *source, int copy) {
    return source->copy_count > 0 ? source->copies[copy] : identity_transform();
}

// The mesh of a body made of cells of `dimension`. It has
// - cells of which none is flat or there twice: tets of positive volume, or triangles wound
//   consistently, closed surfaces outward and open ones like most of their triangles;
// - linear cells, but for the quadratic tets of a file. To raise the order is left to the caller;
// - the vertices of these cells alone, in the input's order, and the cells in the input's order,
//   except that segments are in strands (mesh/strands.h);
// - every group, with those cells of lower dimension whose corners all remain.
// Each repair gets a note that starts with the body's name; what cannot be repaired is bad input.
Mesh mesh_for_body(Scope *scope, const MeshSource *source, int dimension, const char *body_name);

// The last step of that, for a mesh that needs no repair: the source's `transform` and `copies`.
Mesh mesh_place(Scope *scope, const Mesh *original, const MeshSource *source);

// Refuses what mesh_for_body() would of a box or grid, short of its size and of flat cells, without
// making its mesh.
void mesh_check_generator(Scope *scope, const MeshSource *source, int dimension,
                          const char *body_name);
