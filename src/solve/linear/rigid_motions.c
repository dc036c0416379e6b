#include "solve/linear/rigid_motions.h"

#include "model/shell/angles.h"
#include "parallel/petsc_calls.h"
#include "solve/linear/band.h"

Placement placement_create(Scope *scope, const Model *model) {
    const bool has_angles = model->layout->total > model->vertex_total;
    Placement placement = {model->layout->owned, model->anchor, model_field(scope, model),
                           has_angles ? NEW(scope, Mat3, model->layout->owned) : NULL};
    EACH_BODY (model, body) {
        if (is_banded(body) && !placement.is_banded)
            placement.is_banded = NEW(scope, bool, model->layout->owned);
        for (Index node = body->first_node; is_banded(body) && node < body->end_of_packs; node++)
            placement.is_banded[node] = true;
    }
    model_copy_field(model, model->rest, placement.positions);
    return placement;
}

void placement_update(const Placement *placement, const Model *model, const Vec3 *u) {
    for (Index node = 0; node < model->layout->owned; node++) {
        placement->positions[node] = add(model->rest[node], u[model->anchor[node]]);
        if (!is_point(model, node))
            placement->axes[node] = angle_axes(model, u, node);
    }
}

void write_node_motion(const void *context, int mode, Vec3 *rows) {
    const Placement *placement = context;
    const Vec3 axis = unit_axis(mode % 3);
    for (Index node = 0; node < placement->owned; node++)
        if (placement->anchor[node] == node)
            rows[node] = mode < 3 ? axis : cross(axis, placement->positions[node]);
        else
            rows[node] = mode < 3 ? vec3(0, 0, 0) : apply(placement->axes[node], axis);
}

// PETSc wants them orthonormal.
void attach_rigid_motions(Scope *scope, Mat matrix, MotionWriter write, const void *context) {
    Scope *scratch = scope_open(scope);
    Vec motions[RIGID_MODES];
    for (int m = 0; m < RIGID_MODES; m++) {
        PETSC(scratch, MatCreateVecs(matrix, &motions[m], NULL));
        petsc_own(scratch, motions[m]);
        PetscScalar *values, overlap;
        PETSC(scratch, VecGetArrayWrite(motions[m], &values));
        write(context, m, (Vec3 *)values);
        PETSC(scratch, VecRestoreArrayWrite(motions[m], &values));
        for (int k = 0; k < m; k++) {
            PETSC(scratch, VecDot(motions[m], motions[k], &overlap));
            PETSC(scratch, VecAXPY(motions[m], -overlap, motions[k]));
        }
        PETSC(scratch, VecNormalize(motions[m], NULL));
    }
    MatNullSpace space;
    PETSC(scratch, MatNullSpaceCreate(PetscObjectComm((PetscObject)matrix), PETSC_FALSE,
                                      RIGID_MODES, motions, &space));
    petsc_own(scratch, space);
    PETSC(scratch, MatSetNearNullSpace(matrix, space));
    scope_close(scratch);
}
