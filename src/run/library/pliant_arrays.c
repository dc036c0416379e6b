// The public interface: arrays out of the bodies, and into them.
#include "model/inertia.h"
#include "model/reduced/reduced.h"
#include "model/rigid/fit.h"
#include "output/arrays.h"
#include "run/interventions.h"
#include "run/library/handle.h"

#include <stdlib.h>
#include <string.h>

static const double *vertex_masses(Scope *scope, const Model *model, const Body *body) {
    return body->reduction  ? body->reduction->weights
           : is_rigid(body) ? rigid_vertex_masses(scope, model, body)
                            : inertia_weights(scope, model) + body->first_node;
}

// All that does not change with the steps. The first of a name counts.
static Arrays fixed_arrays(Scope *scope, const Model *model, const Rows *rows) {
    Arrays arrays = mesh_arrays(scope, model, rows);
    const Body *body = rows->body;
    if (!body)
        return arrays;
    const Slab *slab = &rows->vertex_slab;
    *APPEND(scope, arrays) =
        (Array){"mass", slab, {NUMBER_DOUBLE}, vertex_masses(scope, model, body)};
    *APPEND(scope, arrays) =
        (Array){"force", slab, VECTOR_ROW, model->loads->outside + body->first_node};
    if (!body->strands)
        *APPEND(scope, arrays) =
            (Array){"radius", slab, {NUMBER_DOUBLE}, model->reach + body->first_node};
    return arrays;
}

// Only the motion is known without the forces, which in turn need contact to have started.
static Showing show_state(Scope *scope, Simulation *simulation, bool is_motion) {
    Snapshot *snapshot = NEW(scope, Snapshot, 1);
    if (is_motion) {
        simulation_show(simulation);
        *snapshot = (Snapshot){simulation->model, simulation->state};
    } else {
        simulation_start(simulation);
        *snapshot = simulation_snapshot(scope, simulation);
    }
    return (Showing){scope, snapshot, simulation->state->time};
}

static Array find_array(Scope *scope, Simulation *simulation, const Rows *rows, const char *name) {
    if (!strcmp(name, "position")) {
        Showing showing = show_state(scope, simulation, true);
        return position_array(&showing, rows);
    }
    Names known = {0};
    *APPEND(scope, known) = "position";
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!rows_have_field(rows, field))
            continue;
        if (!strcmp(name, *APPEND(scope, known) = field_names[field])) {
            Showing showing = show_state(scope, simulation,
                                         field == FIELD_DISPLACEMENT || field == FIELD_VELOCITY);
            return field_array(&showing, rows, field);
        }
    }
    const Arrays fixed = fixed_arrays(scope, simulation->model, rows);
    const Index before = known.count;
    for (Index k = 0; k < fixed.count; k++)
        *APPEND(scope, known) = fixed.items[k].name;
    return fixed.items[find_name(scope, name, known.items, known.count,
                                 scope_format(scope, "'%s' has no array", rows->name)) -
                       before];
}

static double number_in(const void *numbers, NumberType type, size_t k) {
    return type == NUMBER_DOUBLE  ? ((const double *)numbers)[k]
           : type == NUMBER_INT64 ? (double)((const int64_t *)numbers)[k]
                                  : ((const int32_t *)numbers)[k];
}

// Each rank's share is in its place in `whole` already.
static void join_shares(Scope *scope, const Slab *slab, int width, double *whole) {
    const Team *team = &slab->team;
    int *counts = NEW(scope, int, 2 * team->size), *firsts = counts + team->size;
    MPI_Allgather(&(int){slab->count}, 1, MPI_INT, counts, 1, MPI_INT, team->comm);
    MPI_Allgather(&(int){(int)slab->first}, 1, MPI_INT, firsts, 1, MPI_INT, team->comm);
    MPI_Datatype row;
    MPI_Type_contiguous(width, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);
    MPI_Allgatherv(MPI_IN_PLACE, 0, row, whole, counts, firsts, row, team->comm);
    MPI_Type_free(&row);
}

static PliantArray hand_over(Scope *scope, Array array, bool is_whole) {
    const Slab *slab = array.slab;
    if (is_whole && slab->total > INT32_MAX)
        fail_input(scope, (Place){0}, "'%s' has too many rows for one rank; ask for PLIANT_SHARE",
                   array.name);
    const size_t size = row_size(array.shape);
    const size_t width = size / row_size((RowShape){array.shape.type});
    void *share = scope_allocate(scope, (size_t)slab->count, size);
    slab_collect(slab, size, array.values, share);
    PliantArray out = {NULL, is_whole ? 0 : slab->first, is_whole ? slab->total : slab->count,
                       slab->total, (int)width};
    out.values = calloc((size_t)out.rows + 1, width * sizeof(double));
    if (!out.values)
        fail_system(scope, "out of memory for '%s'", array.name);
    double *own = out.values + width * (size_t)(slab->first - out.first);
    for (size_t k = 0; k < width * (size_t)slab->count; k++)
        own[k] = number_in(share, array.shape.type, k);
    if (is_whole)
        join_shares(scope, slab, out.width, out.values);
    return out;
}

typedef struct {
    const char *body, *name;
    PliantExtent extent;
    PliantArray *array;
    const PliantArray *given;
} Request;

static void get(Pliant *pliant, Scope *scope, const void *arguments) {
    const Request *request = arguments;
    Simulation *simulation = loaded_simulation(pliant);
    require_argument(scope, request->name, "name");
    require_argument(scope, request->array, "array");
    require_agreement(scope, &simulation->team, request->extent, "extent");
    if (request->extent != PLIANT_WHOLE && request->extent != PLIANT_SHARE)
        fail_input(scope, (Place){0},
                   "the argument `extent` is neither PLIANT_WHOLE nor PLIANT_SHARE");
    const int index = find_body(scope, simulation->scene, request->body, true);
    const Array array =
        find_array(scope, simulation, &simulation_rows(simulation)[index], request->name);
    *request->array = hand_over(scope, array, request->extent == PLIANT_WHOLE);
}

PliantStatus pliant_get(Pliant *pliant, const char *body, const char *name, PliantExtent extent,
                        PliantArray *array) {
    if (array)
        *array = (PliantArray){0};
    return make_call(pliant, get, &(Request){body, name, extent, array});
}

void pliant_free_array(PliantArray *array) {
    if (!array)
        return;
    free(array->values);
    *array = (PliantArray){0};
}

// At the body's owned vertices, in their order.
static Vec3 *take_over(Scope *scope, const Request *request, const Slab *slab) {
    const PliantArray *array = request->given;
    const bool has_share =
        slab->count == 0 || (array->values && array->first <= slab->first &&
                             slab->first + slab->count - array->rows <= array->first);
    if (array->width != 3 || array->total != slab->total)
        complain(scope, 0, (Place){0},
                 "the %s of body '%s' has %lld rows of 3 numbers, and not %lld of %d",
                 request->name, request->body, (long long)slab->total, array->total, array->width);
    else if (!has_share)
        complain(scope, slab->first, (Place){0},
                 "the array for body '%s' on rank %d must hold the rows from %lld to %lld",
                 request->body, slab->team.rank, (long long)slab->first,
                 (long long)(slab->first + slab->count - 1));
    team_agree(&slab->team, scope);
    Vec3 *share = NEW(scope, Vec3, slab->count), *own = NEW(scope, Vec3, slab->own_count);
    for (Index k = 0; has_share && k < slab->count; k++) {
        const long long vertex = slab->first + k;
        memcpy(&share[k], array->values + 3 * (vertex - array->first), sizeof(Vec3));
        if (!is_finite(share[k]))
            complain(scope, vertex, (Place){0},
                     "the %s of vertex %lld of body '%s' is not a finite number", request->name,
                     vertex, request->body);
    }
    team_agree(&slab->team, scope);
    slab_fetch(slab, sizeof(Vec3), share, own);
    return own;
}

static void set(Pliant *pliant, Scope *scope, const void *arguments) {
    static const char *const names[] = {"position", "displacement", "velocity", "force"};
    static void (*const setters[])(Scope *, Simulation *, const Body *, const Vec3 *) = {
        set_position, set_displacement, set_velocity, set_outside_force};
    const Request *request = arguments;
    Simulation *simulation = changing_simulation(pliant);
    require_argument(scope, request->given, "array");
    const Model *model = simulation->model;
    const int b = find_body(scope, model->scene, request->body, false);
    const int which =
        find_name(scope, request->name, names, COUNT_OF(names), "nothing sets a body's");
    setters[which](scope, simulation, &model->bodies[b],
                   take_over(scope, request, &model->vertex_slabs[b]));
}

PliantStatus pliant_set(Pliant *pliant, const char *body, const char *name,
                        const PliantArray *array) {
    return make_call(pliant, set, &(Request){body, name, .given = array});
}
