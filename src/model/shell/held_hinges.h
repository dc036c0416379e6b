// How a constraint holds the slope of a shell that bends by hinges. Each triangle at a held edge
// gets half of the hinge that it would make with its mirror image.
#pragma once

#include "model/model.h"

typedef struct HeldHinges HeldHinges;

// A side of a triangle in the body's piece.
typedef struct {
    Index cell;
    int side;
} HeldSide;

// Adds a term.
HeldHinges *held_hinges_create(Model *model, const SceneConstraint *given, const HeldSide *sides,
                               Index count);

// Turns the hinges with the constraint's motion, or lets them go.
void held_hinges_set(HeldHinges *hinges, double time, bool is_held);

// This rank's share of the moment that they exert. `u` must hold the ghosts' values.
Vec3 held_hinges_couple(const HeldHinges *hinges, const Vec3 *u);
