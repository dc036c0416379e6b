// The gradient and the Hessian of the touches. Both are collective.
#pragma once

#include "contact/private.h"

// Between steps, the gradient is that with which the last one ended, and there is no Hessian.
double contact_add_gradient(void *self, const Point *point, Vec3 *gradient);
void contact_add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix);
