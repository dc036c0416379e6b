// The patches of a tracked shell, over all ranks. They do not depend on the partition.
#pragma once

#include "model/selection.h"

// An owned vertex that is tracked.
typedef struct {
    Index node, patch;
    double weight; // its share of the patch's rest area
    double bump;   // of mesh/patches.h, scaled so that its mean is 1
} Member;

typedef struct {
    double area, mass;
    double stiffness; // the mean of its nodes'
    Vec3 center;      // at rest
} PatchMeasures;

typedef struct {
    const Model *model;
    Index count;
    const PatchMeasures *measures;
    Patch selected;  // the tracked vertices, patch by patch,
    Member *members; // and in the same order
    Index *first;    // member of each patch, and past the last
    Index border_count;
    Pair *borders; // the patches that meet
} Patchwork;

// Both collective.
Patchwork patchwork_create(Model *model, const Body *body);
// Of the vectors at the owned nodes, or else at the members.
void patch_means(const Patchwork *patchwork, const Vec3 *values, bool by_node, Vec3 *means);

#define EACH_MEMBER(member, patchwork, p)                                                          \
    for (const Member *(member) = (patchwork)->members + (patchwork)->first[p];                    \
         (member) < (patchwork)->members + (patchwork)->first[(p) + 1]; (member)++)
