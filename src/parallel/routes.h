// How each mesh of a scene is to reach the ranks.
//
// Rank 0 reads the files and makes the small boxes and grids, and METIS cuts them. Large ones are
// left for each rank to make its own share. Refinement follows the cut, except for the levels that
// a mesh needs to be fine enough to cut. A mesh and its numbers are the same by any route.
#pragma once

#include "mesh/source.h"
#include "meshing/fill.h"
#include "parallel/team.h"

// The arguments of mesh_for_body().
typedef struct {
    const MeshSource *source;
    int dimension;
    const char *name;
    FillRequest fill; // if it asks for vertices, the source's file is a surface to fill
} MeshRequest;

typedef enum {
    SENT,      // by rank 0
    LINED_UP,  // generated, each part on as few ranks as may be
    SPREAD_OUT // generated, and large enough for all ranks to take a part
} RouteKind;

typedef struct {
    RouteKind kind;
    int levels;   // of refinement after the cut
    bool raises;  // the order, after those
    double cells; // before any refinement
    double work;  // after all of it, in tets
} Route;

typedef struct {
    const MeshRequest *requests;
    int count;
    Route *routes;
    // On rank 0 alone: the meshes that it sends, and the owners of their vertices, end to end.
    Mesh *meshes;
    int *owner;
} Plan;

// Collective. More than LIMIT_CELLS for each rank is bad input.
Plan plan_routes(Scope *scope, const Team *team, const MeshRequest *requests, int count);
