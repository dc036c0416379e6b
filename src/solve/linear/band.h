// The preconditioner for rods and bodies with frames: Cholesky's factor of each strand and each
// part, as far as one rank owns it, without what joins them to anything else.
//
// They are far too stiff for any smoother. But numbered along its length a strand is a narrow band,
// so its factor costs a few products with the matrix.
#pragma once

#include "model/model.h"

typedef struct Band Band;

static inline bool is_banded(const Body *body) {
    return body->scene->type == BODY_ROD || has_frames(body);
}

// Nothing here is collective.
Band *band_create(Scope *scope, const Model *model, const BlockMatrix *matrix);
// For the matrix as it is now. False if it is not positive definite.
bool band_update(Band *band);
// Sets the correction at those bodies' nodes. Fit for a callback.
void band_apply(Band *band, const Vec3 *residual, Vec3 *correction);
