// A rigid body has no energy, and its triangles no mass: model/rigid/rigid.h weighs what they
// enclose.
#include "physics/rigid/rigid.h"

static const Parameter rigid_parameters[] = {
    [RIGID_DENSITY] = {"density", "mass/length³", "Of what the mesh encloses", ABOVE_ZERO},
    {0},
};

static Bulk rigid_bulk(const double *parameters, double edge_length) {
    (void)parameters, (void)edge_length;
    return (Bulk){0};
}

const MaterialModel rigid_model = {
    .name = "rigid",
    .summary = "Its `model` may be left out.",
    .type = BODY_RIGID,
    .parameters = rigid_parameters,
    .bulk = rigid_bulk,
};
