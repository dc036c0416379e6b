#include "model/stress.h"

#include "base/loop.h"
#include "model/assembly/window.h"
#include "model/reduced/reduced.h"
#include "model/solid/viscosity.h"
#include "physics/solid/quadratic_tet.h"

typedef struct {
    const CellSet *set;
    const Assembly *assembly;
    Point point;
    Tensor tensor;
    Mat3 *values;   // at each point of each cell
    double *strain; // the largest in each run
} Pass;

static int points_per_cell(const Body *body) {
    return piece_is_quadratic(&body->piece) ? TET_POINTS : 1;
}

static void tensor_run(const void *context, Index run) {
    const Pass *pass = context;
    const Stencils *stencils = pass->assembly->stencils;
    const int points = points_per_cell(pass->set->body);
    Window window;
    window_open(&window, pass->assembly, &pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++) {
        WideMat values[TET_POINTS];
        if (points > 1)
            quadratic_stresses(window_batch(&window, batch), values);
        else
            values[0] = pass->assembly->kernel->tensors[pass->tensor](window_batch(&window, batch));
        for (int k = 0; k < points * batch_lanes(stencils, batch); k++) {
            const int lane = k / points, point = k % points;
            const Index cell = pass->set->cells[stencils->origin[LANES * batch + lane]];
            Mat3 *sum = &pass->values[(size_t)points * (size_t)cell + (size_t)point];
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    sum->row[i].at[j] += values[point].row[i].at[j][lane];
        }
    }
}

static void add_tensor(Mat3 *sum, double factor, const Mat3 *value) {
    for (int i = 0; i < 3; i++)
        sum->row[i] = add_scaled(sum->row[i], factor, value->row[i]);
}

static void average_at_nodes(const Body *body, const Mat3 *values, double *volume, Mat3 *of_node) {
    const Piece *piece = &body->piece;
    const int points = points_per_cell(body);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++, values += points) {
        const double size = points > 1
                                ? simplex_size(piece->mesh.points, piece_cell(piece, cell), TETS)
                                : body_cell_size(body, cell);
        Index nodes[CURVED_TET_NODES];
        const int count = body_cell_nodes(body, cell, nodes);
        for (int n = 0; n < count; n++) {
            volume[nodes[n]] += size;
            for (int q = 0; q < points; q++)
                add_tensor(&of_node[nodes[n]], points > 1 ? size * weight_at_node(q, n) : size,
                           &values[q]);
        }
    }
    for (Index node = body->first_node; node < body->end_node; node++)
        for (int i = 0; i < 3; i++)
            of_node[node].row[i] = scale(1 / volume[node], of_node[node].row[i]);
}

// In place.
static void average_in_cells(const Body *body, Mat3 *values) {
    const size_t points = (size_t)points_per_cell(body);
    for (size_t cell = 0; points > 1 && cell < (size_t)piece_cell_count(&body->piece); cell++) {
        Mat3 mean = {0};
        for (size_t q = 0; q < points; q++)
            add_tensor(&mean, 1.0 / TET_POINTS, &values[points * cell + q]);
        values[cell] = mean;
    }
}

static void add_values(const Model *model, Pass pass) {
    if (pass.values && pass.assembly && pass.assembly->kernel->tensors[pass.tensor])
        parallel_tasks(model->team->threads, pass.assembly->stencils->run_count, tensor_run, &pass);
}

// A reduced body of a linear material has its small strain in its frames.
static void find_in_frames(const Model *model, const Body *body, const Vec3 *u, Tensor tensor,
                           Mat3 *values) {
    Scope *scratch = scope_open(model->scope);
    Vec3 *own = COPY(scratch, u, model->layout->count);
    const Mat3 *rotations = reduced_take_out_frames(scratch, model, body, own);
    layout_share(model->layout, own);
    for (Index s = 0; s < model->cell_sets.count; s++) {
        const CellSet *set = &model->cell_sets.items[s];
        if (set->body == body)
            add_values(model, (Pass){set, set->assembly, {own}, tensor, values});
    }
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Mat3 R = rotations[body->piece.component[piece_cell(&body->piece, cell)[0]]];
        for (int point = 0; point < points_per_cell(body); point++, values++) {
            const Mat3 unturned = *values;
            for (int i = 0; i < 3; i++)
                values->row[i] = apply(R, apply(unturned, R.row[i]));
        }
    }
    scope_close(scratch);
}

static bool is_linear_in_frames(const Body *body) {
    return body->reduction && body_turns_little(body);
}

TensorField model_tensor(Scope *scope, const Model *model, Point point, Tensor tensor) {
    const int body_count = model->scene->body_count;
    const TensorField field = {NEW(scope, Mat3 *, body_count),
                               NEW(scope, Mat3, model->layout->count)};
    for (int b = 0; b < body_count; b++)
        if (body_has_tensor(&model->bodies[b], tensor))
            field.of_cell[b] = NEW(scope, Mat3,
                                   (size_t)points_per_cell(&model->bodies[b]) *
                                       (size_t)piece_cell_count(&model->bodies[b].piece));
    const Point viscous = viscous_point(model, point.u, point.v);
    for (Index s = 0; s < model->cell_sets.count; s++) {
        const CellSet *set = &model->cell_sets.items[s];
        Mat3 *values =
            is_linear_in_frames(set->body) ? NULL : field.of_cell[set->body - model->bodies];
        add_values(model, (Pass){set, set->assembly, {point.u}, tensor, values});
        add_values(model, (Pass){set, set->viscous, viscous, tensor, values});
    }
    double *volume = NEW(scope, double, model->layout->count);
    for (int b = 0; b < body_count; b++)
        if (field.of_cell[b]) {
            if (is_linear_in_frames(&model->bodies[b]))
                find_in_frames(model, &model->bodies[b], point.u, tensor, field.of_cell[b]);
            average_at_nodes(&model->bodies[b], field.of_cell[b], volume, field.of_node);
            average_in_cells(&model->bodies[b], field.of_cell[b]);
        }
    return field;
}

// √(3/2 s : s) for the deviator s.
double von_mises(Mat3 stress) {
    const double mean = (stress.row[0].x + stress.row[1].y + stress.row[2].z) / 3;
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        stress.row[i].at[i] -= mean;
        sum += dot(stress.row[i], stress.row[i]);
    }
    return sqrt(1.5 * sum);
}

static void strain_run(const void *context, Index run) {
    const Pass *pass = context;
    const Assembly *assembly = pass->assembly;
    Wide largest = wide(-1);
    Window window;
    window_open(&window, assembly, &pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++)
        largest = wide_max(largest, assembly->kernel->stretch(window_batch(&window, batch)));
    pass->strain[run] = -1;
    for (int lane = 0; lane < LANES; lane++)
        pass->strain[run] = fmax(pass->strain[run], largest[lane]);
}

double model_max_strain(const Model *model, const Vec3 *u) {
    Scope *scratch = scope_open(model->scope);
    double largest = model->part_total > 0 ? 0 : -1;
    for (Index s = 0; s < model->cell_sets.count; s++) {
        const CellSet *set = &model->cell_sets.items[s];
        const Index runs = set->assembly->kernel->stretch ? set->assembly->stencils->run_count : 0;
        const Pass pass = {set, set->assembly, {u}, .strain = NEW(scratch, double, runs)};
        parallel_tasks(model->team->threads, runs, strain_run, &pass);
        for (Index run = 0; run < runs; run++)
            largest = fmax(largest, pass.strain[run]);
    }
    scope_close(scratch);
    return largest;
}

// A quadratic tet is judged at its centre.
static bool is_inverted(const Model *model, const Body *body, Index cell, const Vec3 *u) {
    Index nodes[CURVED_TET_NODES];
    Vec3 now[CURVED_TET_NODES], tangent[4];
    const int count = body_cell_nodes(body, cell, nodes);
    for (int n = 0; n < count; n++)
        now[n] = add(model->rest[nodes[n]], u[nodes[n]]);
    if (count == CURVED_TET_NODES)
        curved_slopes(TETS, (double[]){0.25, 0.25, 0.25, 0.25}, now, tangent);
    return simplex_size(count == CURVED_TET_NODES ? tangent : now, (Index[]){0, 1, 2, 3}, TETS) < 0;
}

static Index first_inverted_node(const Model *model, const Body *body, const Vec3 *u) {
    for (Index cell = 0; body->piece.dimension == TETS && cell < piece_cell_count(&body->piece);
         cell++)
        if (!body_material(body, body->region[cell])->model->may_invert &&
            is_inverted(model, body, cell, u))
            return body->node[piece_cell(&body->piece, cell)[0]];
    return -1;
}

bool warn_of_inversion(const Model *model, const Vec3 *u, double time) {
    Index node = -1;
    for (int b = 0; b < model->scene->body_count && node < 0; b++)
        node = first_inverted_node(model, &model->bodies[b], u);
    if (!team_any(model->team, node >= 0))
        return false;
    warn(model->scope,
         "at t = %g a tet has turned inside out in %s, where its material means nothing; "
         "`neo-hookean` never lets one, and `stable-neo-hookean` recovers",
         time, model_agree_on_spot(model, node, 0).text);
    return true;
}
