// An obstacle's surface, as it moves linearly between the frames of a film. Every rank holds two
// at a time.
#pragma once

#include "io/film.h"

typedef struct Sequence Sequence;

// Both collective. The sequence follows `count` of the film's vertices, which rank 0 lists.
Sequence *sequence_create(Scope *scope, const Team *team, Film film, const GlobalId *vertices,
                          Index count);
// After `transform`, and before `motion`. They last until the next call.
const Vec3 *sequence_points(Sequence *sequence, double time);
