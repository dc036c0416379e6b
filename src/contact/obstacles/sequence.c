#include "contact/obstacles/sequence.h"

struct Sequence {
    Scope *scope;
    const Team *team;
    Film film;
    GlobalId *vertices;
    Index count;
    Index held[2]; // frame n is kept in place n % 2
    Vec3 *frames[2], *between;
};

Sequence *sequence_create(Scope *scope, const Team *team, Film film, const GlobalId *vertices,
                          Index count) {
    Sequence *sequence = NEW(scope, Sequence, 1);
    *sequence = (Sequence){scope, team, film, .count = count, .held = {-1, -1}};
    sequence->vertices =
        team->rank == 0 ? COPY(scope, vertices, count) : NEW(scope, GlobalId, count);
    MPI_Bcast(sequence->vertices, count, MPI_INT64_T, 0, team->comm);
    for (int k = 0; k < 2; k++)
        sequence->frames[k] = NEW(scope, Vec3, count);
    sequence->between = NEW(scope, Vec3, count);
    return sequence;
}

static const Vec3 *frame_of(Sequence *sequence, Index frame) {
    Vec3 *points = sequence->frames[frame % 2];
    if (sequence->held[frame % 2] != frame) {
        Scope *scratch = scope_open(sequence->scope);
        const Vec3 *all = film_frame(scratch, sequence->team, &sequence->film, frame);
        for (Index k = 0; k < sequence->count; k++)
            points[k] = all[sequence->vertices[k]];
        scope_close(scratch);
        sequence->held[frame % 2] = frame;
    }
    return points;
}

const Vec3 *sequence_points(Sequence *sequence, double time) {
    const FilmMoment moment = film_moment(&sequence->film, time);
    const Vec3 *from = frame_of(sequence, moment.frame);
    if (moment.share == 0)
        return from;
    const Vec3 *to = frame_of(sequence, moment.frame + 1);
    for (Index k = 0; k < sequence->count; k++)
        sequence->between[k] = add_scaled(from[k], moment.share, sub(to[k], from[k]));
    return sequence->between;
}
