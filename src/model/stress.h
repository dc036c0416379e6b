// Stress and strain, for the results. `u` must hold the ghosts' values. model_tensor() and
// warn_of_inversion() are collective.
#pragma once

#include "model/model.h"

typedef struct {
    Mat3 **of_cell; // for each body that has the tensor and each cell of its piece
    Mat3 *of_node;  // at each owned vertex, the mean of its cells weighted by their rest sizes.
                    // A quadratic tet gives there the linear field through its four points.
} TensorField;

// Strain and moment are only for a shell with a stress.
static inline bool body_has_tensor(const Body *body, Tensor tensor) {
    return scene_body_has_field(body->scene, tensor == TENSOR_STRESS ? FIELD_STRESS : FIELD_STRAIN);
}

// The velocities are for viscosity, and NULL in statics.
TensorField model_tensor(Scope *scope, const Model *model, Point point, Tensor tensor);
double von_mises(Mat3 stress);

// The largest principal stretch of this rank's cells, less 1.
double model_max_strain(const Model *model, const Vec3 *u);

// Some materials let a tet turn inside out, and mean nothing there. Says whether it warned.
bool warn_of_inversion(const Model *model, const Vec3 *u, double time);
