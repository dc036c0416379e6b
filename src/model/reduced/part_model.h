// One connected part of a reduced body as the solid that it is, alone and held as in the scene:
// what its basis is made from.
#pragma once

#include "model/model.h"

typedef struct {
    const Model *model;
    const Index *whole_node; // of each owned node
} PartModel;

// Collective.
PartModel part_model_create(Scope *scope, const Model *whole, const Body *body, Index part);
