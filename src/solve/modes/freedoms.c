#include "solve/modes/freedoms.h"

#include "model/rigid/holds.h"

// Gram and Schmidt's method on the projector's rows, the longest first.
static void add_node(Scope *scope, Freedoms *freedoms, Index node, Mat3 projector) {
    for (;;) {
        int best = 0;
        for (int i = 1; i < 3; i++)
            best = projector.row[i].at[i] > projector.row[best].at[best] ? i : best;
        if (projector.row[best].at[best] < 0.1)
            return;
        const Vec3 direction = normalized(projector.row[best]);
        *APPEND(scope, freedoms->parts) = (FreePart){freedoms->count++, node, direction};
        projector = add_outer(projector, scale(-1, direction), direction);
    }
}

static void add_frame(Scope *scope, Freedoms *freedoms, const RigidPart *part, const Vec3 *u) {
    Quartet motions[RIGID_MODES];
    const int count = rigid_free_motions(freedoms->model->constraints, part, u, motions);
    for (int m = 0; m < count; m++, freedoms->count++)
        for (int k = 0; k < MASSES; k++)
            *APPEND(scope, freedoms->parts) =
                (FreePart){freedoms->count, part->home.node + k, motions[m].at[k]};
}

Freedoms freedoms_create(Scope *scope, const Model *model, const Vec3 *u, const bool *is_idle) {
    Freedoms freedoms = {model};
    for (Index node = 0; node < model->layout->owned; node++) {
        if (is_mass(model, node))
            continue;
        Mat3 projector = node_freedom(model, node);
        for (int i = 0; i < 3; i++)
            if (is_idle[3 * node + i])
                projector.row[i] = vec3(0, 0, 0);
        add_node(scope, &freedoms, node, projector);
    }
    EACH_OWN_PART (model, part)
        add_frame(scope, &freedoms, part, u);
    freedoms.total = (GlobalId)team_total(model->team, freedoms.count);
    return freedoms;
}

void freedoms_expand(const Freedoms *freedoms, const double *x, Vec3 *field) {
    model_clear_field(freedoms->model, field);
    for (Index k = 0; k < freedoms->parts.count; k++) {
        const FreePart *part = &freedoms->parts.items[k];
        field[part->node] = add_scaled(field[part->node], x[part->unknown], part->direction);
    }
}

void freedoms_compress(const Freedoms *freedoms, const Vec3 *field, double *x) {
    for (Index unknown = 0; unknown < freedoms->count; unknown++)
        x[unknown] = 0;
    for (Index k = 0; k < freedoms->parts.count; k++) {
        const FreePart *part = &freedoms->parts.items[k];
        x[part->unknown] += dot(field[part->node], part->direction);
    }
}
