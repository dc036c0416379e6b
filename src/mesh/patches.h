// Cutting a surface into connected patches that are round and about equally large.
#pragma once

#include "mesh/topology.h"

typedef struct {
    Index vertex_count;
    const Vec3 *points;
    const double *areas; // that each vertex stands for
    VertexGraph graph;
} AreaGraph;

typedef struct {
    Index *patch_of;
    // Of each vertex: 1 in the middle of its patch, and falling smoothly to little at the rim.
    double *bumps;
} PatchCut;

// There must be at least as many patches as connected parts, and no more than vertices.
PatchCut cut_patches(Scope *scope, const AreaGraph *sheet, Index count);
