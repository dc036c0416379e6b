#include "model/shell/weave.h"

#include "model/assembly/sites.h"
#include "physics/shell/membrane.h"

#include <stdio.h>

// A `uv_scale` that leaves the mesh so many times as large or as small is a mistake of units. So is
// one that stretches it so many times as much one way as the other.
static const double MOST_MISFIT = 2;

typedef struct {
    double most, least;
} Stretches;

// The principal ones, from the texture to the mesh.
static Stretches cell_misfit(const Body *body, Index cell) {
    const RestShape shape = cell_shape(body, cell);
    Vec3 axes[2];
    uv_axes(&shape, axes);
    const double squares = dot(axes[0], axes[0]) + dot(axes[1], axes[1]);
    const double area = norm(cross(axes[0], axes[1])), unit = body_bulk(body, cell).uv_scale;
    const double most = (sqrt(squares + 2 * area) + sqrt(fmax(squares - 2 * area, 0))) / 2;
    return (Stretches){most / unit, area / most / unit};
}

// Geometric means over the mesh's area.
static Stretches mean_misfit(const Team *team, const Body *body) {
    enum { AREA, MOST, LEAST, SUMS };
    double sums[SUMS] = {0};
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        if (piece_cell_owner(&body->piece, cell) != team->rank ||
            body_bulk(body, cell).uv_scale == 0)
            continue;
        const Stretches misfit = cell_misfit(body, cell);
        const double area =
            simplex_size(body->piece.mesh.points, piece_cell(&body->piece, cell), TRIANGLES);
        sums[AREA] += area;
        sums[MOST] += area * log(misfit.most);
        sums[LEAST] += area * log(misfit.least);
    }
    team_sum(team, sums, SUMS);
    if (sums[AREA] == 0)
        return (Stretches){1, 1};
    return (Stretches){exp(sums[MOST] / sums[AREA]), exp(sums[LEAST] / sums[AREA])};
}

static void warn_of_misfit(Scope *scope, const Team *team, const Body *body) {
    const Stretches misfit = mean_misfit(team, body);
    const double mean = sqrt(misfit.most * misfit.least);
    const char *place = place_text(scope, body->scene->place);
    if (mean > MOST_MISFIT || mean < 1 / MOST_MISFIT)
        warn(scope,
             "%s: body '%s' starts %.3g times as large as `uv_scale` makes its rest shape; "
             "multiply uv_scale by that, or leave it out",
             place, body->scene->name, mean);
    else if (misfit.most > MOST_MISFIT * misfit.least)
        warn(scope,
             "%s: body '%s' starts %.3g times as long as `uv_scale` makes its rest shape one way, "
             "and %.3g times the other; give its texture the mesh's proportions, or leave out "
             "uv_scale",
             place, body->scene->name, misfit.most, misfit.least);
}

void check_weave(Scope *scope, const Team *team, const Body *body) {
    const Piece *piece = &body->piece;
    char first[MESSAGE_SIZE / 2] = "";
    GlobalId first_id = INT64_MAX;
    double count = 0;
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        const RestShape shape = cell_shape(body, cell);
        if (piece_cell_owner(piece, cell) != team->rank || has_uv_axes(&shape))
            continue;
        if (count++ == 0) {
            first_id = piece->cell_id[cell];
            snprintf(first, sizeof first, "%s", describe_cell(scope, &piece->mesh, cell));
        }
        if (body_bulk(body, cell).uv_scale > 0)
            complain(
                scope, piece->cell_id[cell], body->scene->place,
                "%s, has no area in the texture, or lacks `vt`, so `uv_scale` gives it no rest "
                "shape; unwrap the mesh and save its `vt`, or leave out uv_scale",
                describe_cell(scope, &piece->mesh, cell));
    }
    team_agree(team, scope);
    count = team_total(team, count);
    MPI_Bcast(first, sizeof first, MPI_CHAR, team_least(team, 0, first_id), team->comm);
    const bool has_texture = team_any(team, piece_cell_count(piece) > 0 && piece->mesh.uv);
    if (count == (double)piece->cell_total)
        warn(scope,
             "%s has %s, so in body '%s' u runs along x as it projects on each triangle; unwrap "
             "the mesh and save its `vt` to choose the threads' directions",
             piece->mesh.source,
             has_texture ? "texture coordinates that give no triangle an area"
                         : "no texture coordinates",
             body->scene->name);
    else if (count > 0)
        warn(scope,
             "%.0f triangles of body '%s' have no area in the texture, or lack `vt`, so there u "
             "runs along x as it projects on them; the first is the %s",
             count, body->scene->name, first);
    warn_of_misfit(scope, team, body);
}
