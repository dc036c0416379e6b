// The unknowns that can move, as an orthonormal basis Z of the fields that the constraints allow.
#pragma once

#include "model/model.h"

// One node's part in a column of Z. A rigid motion has four.
typedef struct {
    Index unknown, node;
    Vec3 direction;
} FreePart;

typedef struct {
    const Model *model;
    Index count; // on this rank
    GlobalId total;
    LIST(FreePart) parts;
} Freedoms;

// Collective. At displacement u, and without the components that `is_idle` marks, three for each
// owned node.
Freedoms freedoms_create(Scope *scope, const Model *model, const Vec3 *u, const bool *is_idle);

// Z x at the owned nodes, and Zᵀ field.
void freedoms_expand(const Freedoms *freedoms, const double *x, Vec3 *field);
void freedoms_compress(const Freedoms *freedoms, const Vec3 *field, double *x);
