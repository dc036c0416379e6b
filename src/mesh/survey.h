// The size, quality and defects of a mesh as it was read. All is about the cells of the highest
// dimension.
#pragma once

#include "geometry/bounds.h"
#include "mesh/mesh.h"

typedef enum {
    UNUSED_NODES,
    DUPLICATE_VERTICES, // all but the first at a place
    DUPLICATE_CELLS,
    FLAT_CELLS,
    SLIVERS,
    INVERTED_CELLS, // tets of negative volume, and triangles that a body would turn round
    HOLES,          // connected sets of boundary edges
    BOUNDARY_EDGES,
    NON_MANIFOLD_VERTICES,
    NON_MANIFOLD_EDGES,
    NON_MANIFOLD_FACES,
    NON_ORIENTABLE_TRIANGLES,
    SELF_CROSSINGS, // pairs of triangles
    FREE_ENDS,
    DEFECTS
} Defect;

enum { QUALITY_BINS = 10 };

typedef struct {
    int dimension, order;
    Index vertices; // in use, mid-edge nodes included
    Index components;
    Bounds bounds;
    // A surface that is open has no volume, and one that is closed but has no inside has NaN.
    double volume, curved_volume, area, length;
    bool closed;
    double shortest_edge, longest_edge; // unless the cells are points

    // Of triangles or tets. The angles are between a triangle's sides or a tet's faces, in degrees.
    double least_radius_ratio, first_percentile, mean_radius_ratio;
    double least_angle, greatest_angle;
    Index histogram[QUALITY_BINS]; // of radius ratios, in even steps from 0 to 1
    double *radius_ratios;

    Index defects[DEFECTS];
    // Bit d is set on the vertices, or else on the cells, that have a part in defect d.
    uint16_t *vertex_marks, *cell_marks;
} Survey;

Survey mesh_survey(Scope *scope, const Mesh *mesh);

// The least and the greatest angle of a triangle or tet of the survey's mesh.
void survey_angles(const Survey *survey, const Mesh *mesh, Index cell, double *least,
                   double *greatest);
