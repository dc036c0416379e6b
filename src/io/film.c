#include "io/film.h"

#include "base/noise.h"
#include "base/rising.h"
#include "io/file_sequence.h"
#include "io/stored_run.h"
#include "mesh/formats/formats.h"

// The cells from `begin` on that were one element of the file: a polygon may be cut into triangles
// another way in each.
typedef struct {
    const Index *corners;
    Index corner_count, end;
} Element;

static Element element_at(const Mesh *mesh, int dimension, Index begin) {
    const Cells *cells = &mesh->cells[dimension];
    Index end = begin + 1;
    while (end < cells->count && cells->input_id[end] == cells->input_id[begin])
        end++;
    return (Element){cell_corners(mesh, dimension, begin), (dimension + 1) * (end - begin), end};
}

static bool covers(Element whole, Element part) {
    for (Index k = 0; k < part.corner_count; k++) {
        Index j = 0;
        while (j < whole.corner_count && whole.corners[j] != part.corners[k])
            j++;
        if (j == whole.corner_count)
            return false;
    }
    return true;
}

// A polygon loses a corner that coincides with the next, so one may have fewer.
static bool has_same_elements(const Mesh *first, const Mesh *other, int dimension) {
    Element a = {0}, b = {0};
    while (a.end < first->cells[dimension].count && b.end < other->cells[dimension].count) {
        a = element_at(first, dimension, a.end);
        b = element_at(other, dimension, b.end);
        if (!covers(a, b) && !covers(b, a))
            return false;
    }
    return a.end == first->cells[dimension].count && b.end == other->cells[dimension].count;
}

static void require_alike(Scope *scope, const Mesh *first, const Mesh *other, Place mention) {
    const char *cure = "export every frame with the same vertices and faces, in the same order";
    if (other->vertex_count != first->vertex_count)
        fail_input(scope, mention, "%s has %d vertices, but %s has %d; %s", other->source,
                   other->vertex_count, first->source, first->vertex_count, cure);
    for (int d = TRIANGLES; d <= TETS; d++)
        if (!has_same_elements(first, other, d))
            fail_input(scope, mention, "%s has other %ss than %s; %s", other->source, cell_name(d),
                       first->source, cure);
}

static uint64_t hash_points(const Vec3 *points, Index count) {
    return hash_bytes(0, points, (size_t)count * sizeof(Vec3));
}

static FilmFrame note_frame(Scope *scope, const Film *film, const char *path, const Mesh *rest,
                            const Vec3 *points) {
    for (Index v = 0; v < rest->vertex_count; v++)
        if (!(norm(transform_point(&film->source.transform, points[v])) <= LIMIT_COORDINATE))
            fail_input(scope, film->source.place,
                       "%s reaches past the limit of %g on coordinates; check its size and its "
                       "transform",
                       path, LIMIT_COORDINATE);
    FilmFrame frame = {path, hash_points(points, rest->vertex_count)};
    const int dimension = mesh_dimension(rest);
    for (Index cell = 0; cell < rest->cells[dimension].count; cell++) {
        const Index *corners = cell_corners(rest, dimension, cell);
        for (int k = 0; k <= dimension; k++)
            frame.size += norm(sub(points[corners[k]], points[corners[(k + 1) % (dimension + 1)]]));
    }
    return frame;
}

static Film empty_film(Scope *scope, FilmSource source, Index count, const Mesh *rest) {
    return (Film){source, count, rest->vertex_count, NEW(scope, FilmFrame, count),
                  NEW(scope, double, count)};
}

static Film survey_files(Scope *scope, Scope *scratch, FilmSource source, Mesh *first) {
    const Names paths = source.fps > 0 ? list_sequence(scope, &source) : (Names){&source.path, 1};
    *first = mesh_read(scratch, paths.items[0], source.place);
    const Film film = empty_film(scope, source, paths.count, first);
    for (Index n = 0; n < paths.count; n++) {
        Scope *reading = scope_open(scope);
        const Mesh mesh = n > 0 ? mesh_read(reading, paths.items[n], source.place) : *first;
        require_alike(scope, first, &mesh, source.place);
        film.frames[n] = note_frame(scope, &film, paths.items[n], first, mesh.points);
        film.times[n] = source.start + (n > 0 ? n / source.fps : 0);
        scope_close(reading);
    }
    return film;
}

static Film survey_run(Scope *scope, Scope *scratch, FilmSource source, const char *likely_body,
                       Mesh *rest) {
    const StoredRun run = run_open(scope, source.path, source.place);
    source.body = run_choose_body(scope, &run, source.body, likely_body, source.place);
    *rest = run_mesh(scratch, &run, source.body);
    const Film film = empty_film(scope, source, run.frames.count, rest);
    for (Index n = 0; n < film.count; n++) {
        Scope *reading = scope_open(scope);
        const char *path = run.frames.items[n];
        const StoredFile *file = stored_open(reading, path);
        film.frames[n] = note_frame(scope, &film, path, rest,
                                    run_positions(reading, file, source.body, rest->vertex_count));
        film.times[n] = source.start + stored_attribute(file, "time");
        if (!(film.times[n] > (n > 0 ? film.times[n - 1] : -INFINITY)))
            fail_input(scope, (Place){path},
                       "its time does not come after that of the frame before; is it of another "
                       "run?");
        scope_close(reading);
    }
    return film;
}

Film film_survey(Scope *scope, Scope *scratch, FilmSource source, const char *likely_body,
                 Mesh *rest) {
    return likely_body && source.fps == 0 ? survey_run(scope, scratch, source, likely_body, rest)
                                          : survey_files(scope, scratch, source, rest);
}

uint64_t film_hash(const Film *film, uint64_t hash) {
    for (Index n = 0; n < film->count; n++)
        hash = scramble(hash + film->frames[n].hash);
    return hash;
}

void film_share(Scope *scope, const Team *team, Film *film) {
    MPI_Bcast(&film->count, 1, MPI_INT32_T, 0, team->comm);
    MPI_Bcast(&film->vertex_count, 1, MPI_INT32_T, 0, team->comm);
    if (team->rank > 0)
        film->times = NEW(scope, double, film->count);
    MPI_Bcast(film->times, film->count, MPI_DOUBLE, 0, team->comm);
}

typedef struct {
    Scope *scope;
    const Film *film;
    const FilmFrame *frame;
    Vec3 *points;
} Loading;

static void load_frame(void *argument) {
    const Loading *loading = argument;
    const FilmSource *source = &loading->film->source;
    const char *path = loading->frame->path;
    Scope *scratch = scope_open(loading->scope);
    Mesh mesh = {.vertex_count = loading->film->vertex_count};
    if (source->body)
        mesh.points =
            run_positions(scratch, stored_open(scratch, path), source->body, mesh.vertex_count);
    else
        mesh = mesh_read(scratch, path, source->place);
    if (mesh.vertex_count != loading->film->vertex_count ||
        hash_points(mesh.points, mesh.vertex_count) != loading->frame->hash)
        fail_input(scratch, source->place, "%s has changed since the run began; put it back", path);
    for (Index v = 0; v < mesh.vertex_count; v++)
        loading->points[v] = transform_point(&source->transform, mesh.points[v]);
    scope_close(scratch);
}

Vec3 *film_frame(Scope *scope, const Team *team, const Film *film, Index frame) {
    Loading loading = {scope, film, team->rank == 0 ? &film->frames[frame] : NULL,
                       NEW_RAW(scope, Vec3, film->vertex_count)};
    team_delegate(team, scope, load_frame, &loading);
    MPI_Bcast(loading.points, 3 * film->vertex_count, MPI_DOUBLE, 0, team->comm);
    return loading.points;
}

FilmMoment film_moment(const Film *film, double time) {
    const double *times = film->times;
    const Index before = last_at_most(times, film->count, time);
    if (time <= times[0] || before == film->count - 1)
        return (FilmMoment){before};
    return (FilmMoment){before, (time - times[before]) / (times[before + 1] - times[before])};
}
