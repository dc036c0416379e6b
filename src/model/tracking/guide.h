// The displacements that an animation gives some vertices of a body. All collective.
#pragma once

#include "model/selection.h"

typedef struct Guide Guide;

typedef enum {
    GUIDE_OF_SHAPE,    // the same thing as the body, or as the selected part of it
    GUIDE_OF_VERTICES, // anything that they lie on or near
} GuideKind;

// For the owned nodes of `selected`, which must last. A film that does not fit them is bad input.
Guide *guide_create(Model *model, const Body *body, const SceneGuide *given, const Patch *selected,
                    GuideKind kind);

// A film that ends before that time is bad input.
void guide_require_until(const Guide *guide, double time);

// One for each selected node. May complain.
void guide_sample(Guide *guide, double time, Vec3 *displacements);

// Of a film's frames, and 0 but on rank 0.
uint64_t guide_hash(const Guide *guide);
