// A kernel placed on the cells of a body, or on listed vertices.
#pragma once

#include "model/model.h"

// A kernel's stencils on all the cells of a body, each with its cell for its origin.
Stencils *cell_stencils(const Model *model, const Body *body, const Kernel *kernel);

// A kernel on `count` stencils of vertices, prepared for their shape at rest.
Assembly *assembly_on_nodes(const Model *model, const Kernel *kernel, const Index *nodes,
                            Index count, const double *parameters);
