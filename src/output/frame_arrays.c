#include "output/arrays.h"

#include "model/constraints/fastenings.h"
#include "model/rod/tension.h"
#include "model/tracking/tracking.h"
#include "output/xdmf.h"

static const void *derived_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                  Field field) {
    const Model *model = snapshot->model;
    if (field == FIELD_VON_MISES) {
        double *values = NEW(scratch, double, rows->vertex_count);
        for (Index k = 0; k < rows->vertex_count; k++)
            values[k] = von_mises(snapshot->stress.of_node[rows->body->first_node + k]);
        return values;
    }
    int *ranks = NEW(scratch, int, rows->cell_count);
    for (Index k = 0; k < rows->cell_count; k++)
        ranks[k] = model->team->rank;
    return ranks;
}

static const void *segment_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                  Field field) {
    const Vec3 *u = snapshot->state->u;
    if (field == FIELD_MATERIAL_FRAME) {
        Mat3 *values = NEW(scratch, Mat3, rows->cell_count);
        for (Index k = 0; k < rows->cell_count; k++)
            values[k] = segment_frame(snapshot->model, rows->body, rows->cells[k], u);
        return values;
    }
    const Vec3 *gripped =
        field == FIELD_TWIST ? fastenings_gripped(scratch, snapshot->model->constraints, u) : NULL;
    double *values = NEW(scratch, double, rows->cell_count);
    for (Index k = 0; k < rows->cell_count; k++)
        values[k] = field == FIELD_TWIST
                        ? segment_twist(snapshot->model, rows->body, rows->cells[k], u, gripped)
                        : segment_tension(rows->body, rows->cells[k], u);
    return values;
}

// A vertex that is not tracked has the patch −1, and is its own guide.
static const void *tracking_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                   Field field) {
    const Model *model = snapshot->model;
    Tracker *tracker = tracker_of(model, rows->body);
    const Index first = rows->body->first_node;
    int *patches = NEW(scratch, int, rows->vertex_count);
    Vec3 *guide = NEW(scratch, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++) {
        patches[k] = -1;
        guide[k] = add(model->placed[first + k], snapshot->state->u[first + k]);
    }
    if (field == FIELD_GUIDE)
        guide_sample(tracker->guide, fmin(snapshot->state->time, rows->body->scene->track.until),
                     tracker->samples);
    for (Index m = 0; m < tracker->patchwork.selected.count; m++) {
        const Member *member = &tracker->patchwork.members[m];
        patches[member->node - first] = member->patch;
        guide[member->node - first] = add(model->placed[member->node], tracker->samples[m]);
    }
    return field == FIELD_GUIDE ? (const void *)guide : patches;
}

static const Mat3 *tensor_at_nodes(Showing *showing, Tensor tensor) {
    const Snapshot *snapshot = showing->snapshot;
    if (!showing->tensors[tensor])
        showing->tensors[tensor] =
            model_tensor(showing->scope, snapshot->model, (Point){snapshot->state->u}, tensor)
                .of_node;
    return showing->tensors[tensor];
}

static const void *field_values(Showing *showing, const Rows *rows, Field field) {
    Scope *scratch = showing->scope;
    const Snapshot *snapshot = showing->snapshot;
    const Index first = rows->body->first_node;
    switch (field) {
    case FIELD_DISPLACEMENT:
        return snapshot->state->u + first;
    case FIELD_VELOCITY:
        return snapshot->state->v + first;
    case FIELD_CONTACT_FORCE:
        return snapshot->contact.force + first;
    case FIELD_STRESS:
        return snapshot->stress.of_node + first;
    case FIELD_CELL_STRESS:
        return snapshot->stress.of_cell[rows->body - snapshot->model->bodies];
    case FIELD_STRAIN:
        return tensor_at_nodes(showing, TENSOR_STRAIN) + first;
    case FIELD_BENDING_MOMENT:
        return tensor_at_nodes(showing, TENSOR_MOMENT) + first;
    case FIELD_MATERIAL_FRAME:
    case FIELD_TWIST:
    case FIELD_TENSION:
        return segment_values(scratch, snapshot, rows, field);
    case FIELD_PATCH:
    case FIELD_GUIDE:
        return tracking_values(scratch, snapshot, rows, field);
    default:
        return derived_values(scratch, snapshot, rows, field);
    }
}

static const Vec3 *drawing_displacements(Scope *scratch, const Rows *rows, double time) {
    const Pose pose = obstacle_pose(rows->obstacle, time);
    const Vec3 *rest = rows->drawing.points;
    const Vec3 *shape =
        rows->obstacle->sequence ? sequence_points(rows->obstacle->sequence, time) : rest;
    Vec3 *u = NEW(scratch, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        u[k] = add(sub(shape[k], rest[k]), pose_displacement(&pose, shape[k]));
    return u;
}

Array field_array(Showing *showing, const Rows *rows, Field field) {
    const FieldFormat *format = field_format(field);
    return (Array){format->name,
                   field == FIELD_CELL_STRESS ? &rows->piece_slab
                   : format->on_cells         ? &rows->cell_slab
                                              : &rows->vertex_slab,
                   format->shape,
                   rows->body
                       ? field_values(showing, rows, field)
                       : drawing_displacements(showing->scope, rows, showing->obstacles_time)};
}

Array position_array(Showing *showing, const Rows *rows) {
    const Vec3 *rest = rows->body ? showing->snapshot->model->placed + rows->body->first_node
                                  : rows->drawing.points;
    const Vec3 *u = field_array(showing, rows, FIELD_DISPLACEMENT).values;
    Vec3 *positions = NEW(showing->scope, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        positions[k] = add(rest[k], u[k]);
    return (Array){"position", &rows->vertex_slab, VECTOR_ROW, positions};
}
