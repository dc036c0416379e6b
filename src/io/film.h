// One mesh in many shapes: a sequence of files, or a body of an earlier run. One rank reads it.
#pragma once

#include "mesh/source.h"
#include "parallel/team.h"

typedef struct {
    const char *path;
    uint64_t hash; // of its positions
    double size;   // the sum of the lengths of its cells' edges
} FilmFrame;

typedef struct {
    FilmSource source; // a run's has its `body`
    Index count, vertex_count;
    FilmFrame *frames;
    double *times;
} Film;

// Not collective. Reads every frame, and refuses any whose vertices or cells are not those of the
// mesh at rest. That is a sequence's first file, and is left in `rest`, in the scope `scratch`,
// without the `transform`. Without `fps` the path is a run's, with `likely_body` as the default of
// its body, or if that is NULL a lone file.
Film film_survey(Scope *scope, Scope *scratch, FilmSource source, const char *likely_body,
                 Mesh *rest);

// Of the frames' positions.
uint64_t film_hash(const Film *film, uint64_t hash);

// Both collective. The first gives all ranks the counts and times of rank 0's film. The second
// gives them a frame's points, after the `transform`.
void film_share(Scope *scope, const Team *team, Film *film);
Vec3 *film_frame(Scope *scope, const Team *team, const Film *film, Index frame);

// A time lies `share` of the way from a frame to the next. Beyond the film, its end holds.
typedef struct {
    Index frame;
    double share;
} FilmMoment;

FilmMoment film_moment(const Film *film, double time);
