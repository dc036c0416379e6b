#include "model/tracking/guide.h"

#include "geometry/triangles.h"
#include "io/film.h"
#include "mesh/riders.h"
#include "model/clock.h"

enum { KEPT_FRAMES = 4 };

// The ratios of sizes that pass for one scale: to the body, and from frame to frame. An inch has
// 2.54 centimetres.
static const double MOST_MISFIT = 1.5, MOST_GROWTH = 2.5;
// How far a vertex may be from its guide at rest, in sizes of its body.
static const double MOST_DISTANCE = 0.2;

struct Guide {
    const Model *model;
    const Body *body;
    const SceneGuide *given;
    const Patch *selected;
    Film film;
    const Rider *riders;
    Index held[KEPT_FRAMES]; // frame n is kept in place n % KEPT_FRAMES
    Vec3 *frames[KEPT_FRAMES];
};

typedef struct {
    Guide *guide;
    Scope *scratch;
    Mesh rest;
} Survey;

static void survey_film(void *argument) {
    Survey *survey = argument;
    Guide *guide = survey->guide;
    const FilmSource *source = &guide->given->film;
    guide->film = film_survey(guide->model->scope, survey->scratch, *source,
                              guide->body->scene->name, &survey->rest);
    for (const FilmFrame *frame = guide->film.frames + 1;
         source->fps > 0 && frame < guide->film.frames + guide->film.count; frame++) {
        const double ratio = frame->size / frame[-1].size;
        if (fmax(ratio, 1 / ratio) > MOST_GROWTH)
            fail_input(survey->scratch, source->place,
                       "%s has another scale: it is %.3g times the size of %s; export every frame "
                       "in the same unit",
                       frame->path, ratio, frame[-1].path);
    }
    for (Index v = 0; v < survey->rest.vertex_count; v++)
        survey->rest.points[v] = transform_point(&source->transform, survey->rest.points[v]);
}

// Its points and the corners of its highest cells.
static Mesh share_mesh(Scope *scope, const Team *team, const Mesh *whole) {
    const int own_dimension = team->rank == 0 ? mesh_dimension(whole) : 0;
    Index sizes[] = {own_dimension, whole->cells[own_dimension].count, whole->vertex_count};
    MPI_Bcast(sizes, COUNT_OF(sizes), MPI_INT32_T, 0, team->comm);
    const Index dimension = sizes[0], corners = (dimension + 1) * sizes[1];
    Mesh mesh = *whole;
    if (team->rank > 0) {
        mesh = (Mesh){.vertex_count = sizes[2], .points = NEW(scope, Vec3, sizes[2])};
        mesh.cells[dimension] = (Cells){sizes[1], NEW(scope, Index, corners)};
    }
    MPI_Bcast(mesh.points, 3 * mesh.vertex_count, MPI_DOUBLE, 0, team->comm);
    MPI_Bcast(mesh.cells[dimension].corners, corners, MPI_INT32_T, 0, team->comm);
    return mesh;
}

static double selected_size(const Guide *guide) {
    Bounds bounds = empty_bounds();
    for (Index k = 0; k < guide->selected->count; k++)
        bounds_include(&bounds, guide->model->rest[guide->selected->nodes[k]]);
    join_bounds(guide->model->team, &bounds, 1);
    return bounds_diagonal(bounds);
}

static void check_scale(const Guide *guide, Bounds bounds) {
    const double size = bounds_diagonal(bounds), whole = bounds_diagonal(guide->body->bounds);
    if (MOST_MISFIT * size < selected_size(guide) || size > MOST_MISFIT * whole)
        fail_input(guide->model->scope, guide->given->film.place,
                   "the guide %s has another scale: at rest it is %.4g across, and body '%s' is "
                   "%.4g; use the same unit, or give it `transform: {scale: %.4g}`",
                   guide->given->film.path, size, guide->body->scene->name, whole, whole / size);
}

static void mount_vertices(Guide *guide, Scope *scratch, const Mesh *rest, Bounds bounds) {
    const Model *model = guide->model;
    const Patch *selected = guide->selected;
    Passenger *passengers = NEW(scratch, Passenger, selected->count);
    for (Index k = 0; k < selected->count; k++) {
        const Index node = selected->nodes[k];
        passengers[k] =
            (Passenger){model->rest[node], model_node_id(model, node) - guide->body->first_id,
                        model_component(model, node)};
    }
    const double reach = MOST_DISTANCE * bounds_diagonal(guide->body->bounds);
    guide->riders = riders_create(model->scope, model->team->threads, rest, passengers,
                                  selected->count, guide->body->piece.component_total, reach);
    const Vec3 low = bounds.min, high = bounds.max;
    for (Index k = 0; k < selected->count; k++)
        if (guide->riders[k].count == 0)
            complain(
                model->scope, passengers[k].vertex, guide->given->film.place,
                "the guide %s has another place or scale: at rest it reaches from (%g, %g, %g) "
                "to (%g, %g, %g), and is more than %.3g from %s; place it by `transform`, or "
                "narrow `where`",
                guide->given->film.path, low.x, low.y, low.z, high.x, high.y, high.z, reach,
                model_spot(model, selected->nodes[k]).text);
    team_agree(model->team, model->scope);
}

Guide *guide_create(Model *model, const Body *body, const SceneGuide *given, const Patch *selected,
                    GuideKind kind) {
    Scope *scope = model->scope;
    Guide *guide = NEW(scope, Guide, 1);
    *guide = (Guide){model, body, given, selected};
    if (!given->film.path)
        return guide;
    Survey survey = {guide, scope_open(scope)};
    team_delegate(model->team, scope, survey_film, &survey);
    film_share(scope, model->team, &guide->film);
    const Mesh rest = share_mesh(survey.scratch, model->team, &survey.rest);
    const Bounds bounds = bounds_of_points(rest.points, rest.vertex_count);
    if (kind == GUIDE_OF_SHAPE)
        check_scale(guide, bounds);
    mount_vertices(guide, survey.scratch, &rest, bounds);
    scope_close(survey.scratch);
    for (int k = 0; k < KEPT_FRAMES; k++) {
        guide->held[k] = -1;
        guide->frames[k] = NEW(scope, Vec3, selected->count);
    }
    return guide;
}

void guide_require_until(const Guide *guide, double time) {
    const Film *film = &guide->film;
    if (film->count == 0 || !is_later(guide->model->scene, time, film->times[film->count - 1]))
        return;
    const double end = film->times[film->count - 1];
    if (guide->model->team->rank == 0)
        complain(
            guide->model->scope, 0, guide->given->film.place,
            "the guide ends early: its last frame, %s, is at t = %.7g, but body '%s' tracks it "
            "until %.7g; add frames, or end the tracking by `until: %.7g`",
            film->frames[film->count - 1].path, end, guide->body->scene->name, time, end);
    team_agree(guide->model->team, guide->model->scope);
}

static const Vec3 *frame_of(Guide *guide, Index frame) {
    const Model *model = guide->model;
    Vec3 *displacements = guide->frames[frame % KEPT_FRAMES];
    if (guide->held[frame % KEPT_FRAMES] == frame)
        return displacements;
    Scope *scratch = scope_open(model->scope);
    const Vec3 *vertices = film_frame(scratch, model->team, &guide->film, frame);
    for (Index k = 0; k < guide->selected->count; k++)
        displacements[k] = sub(rider_position(&guide->riders[k], vertices),
                               model->rest[guide->selected->nodes[k]]);
    scope_close(scratch);
    guide->held[frame % KEPT_FRAMES] = frame;
    return displacements;
}

static void evaluate(const Guide *guide, double time, Vec3 *displacements) {
    const Model *model = guide->model;
    for (Index k = 0; k < guide->selected->count; k++) {
        const Index node = guide->selected->nodes[k];
        displacements[k] = vector_value(&guide->given->displacement, model->rest[node], time);
        if (!is_finite(displacements[k]))
            complain(model->scope, model_node_id(model, node), guide->given->film.place,
                     "the guide is not a finite number at t = %g for %s", time,
                     model_spot(model, node).text);
    }
}

void guide_sample(Guide *guide, double time, Vec3 *displacements) {
    if (guide->film.count == 0) {
        evaluate(guide, time, displacements);
        return;
    }
    const FilmMoment moment = film_moment(&guide->film, time);
    const Vec3 *from = frame_of(guide, moment.frame);
    const Vec3 *to = moment.share > 0 ? frame_of(guide, moment.frame + 1) : from;
    for (Index k = 0; k < guide->selected->count; k++)
        displacements[k] = add_scaled(from[k], moment.share, sub(to[k], from[k]));
}

uint64_t guide_hash(const Guide *guide) {
    return guide->film.frames ? film_hash(&guide->film, 0) : 0;
}
