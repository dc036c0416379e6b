#include "model/shell/held_hinges.h"

#include "model/assembly/window.h"
#include "model/motion.h"
#include "physics/shell/held_hinge.h"

typedef struct {
    double weight;
    Vec3 rest, change; // the held direction, and its change at the start
} Wing;

struct HeldHinges {
    const SceneConstraint *given;
    Assembly *assembly;
    Wing *wings; // of each stencil
};

// The mirror image's hinge would have twice the angle, and half of its energy is this side's.
static Wing prepare_wing(const Body *body, const SceneConstraint *given, HeldSide held,
                         double *constants) {
    const Index *corners = piece_cell(&body->piece, held.cell);
    const Vec3 *points = body->piece.mesh.points;
    RestShape shape = {{points[corners[side_start(held.side)]],
                        points[corners[side_end(held.side)]], points[corners[held.side]]}};
    const Vec3 edge = sub(shape.at[1], shape.at[0]), along = normalized(edge);
    const Vec3 outward = cross(along, cross(along, sub(shape.at[2], shape.at[0])));
    const Vec3 way = given->clamps ? outward : scale(norm(outward), given->directions[0]);
    shape.at[3] = add(shape.at[0], way);
    const Material *material = body_material(body, body->region[held.cell]);
    material_energy(material, ON_HINGES)->elastic->prepare(material->parameters, &shape, constants);

    const double step = 1e-5;
    const VectorExpression *start = &body->scene->initial.displacement;
    const Vec3 middle = add_scaled(shape.at[0], 0.5, edge);
    const Vec3 change =
        sub(vector_value(start, middle, 0), vector_value(start, add_scaled(middle, -step, way), 0));
    return (Wing){2 * constants[STRAIN_WEIGHT], way,
                  given->clamps ? scale(1 / step, change) : vec3(0, 0, 0)};
}

HeldHinges *held_hinges_create(Model *model, const SceneConstraint *given, const HeldSide *sides,
                               Index count) {
    Scope *scope = model->scope;
    const Body *body = &model->bodies[given->body];
    Index *nodes = NEW(scope, Index, 4 * count);
    for (Index k = 0; k < 4 * count; k++)
        nodes[k] = body->node[piece_cell(&body->piece,
                                         sides[k / 4].cell)[(sides[k / 4].side + 1 + k % 4) % 3]];
    Stencils *stencils = stencils_create(scope, &held_hinge_kernel, nodes, count,
                                         model->layout->owned, model->team->threads);
    HeldHinges *hinges = NEW(scope, HeldHinges, 1);
    *hinges = (HeldHinges){given, assembly_create(scope, &held_hinge_kernel, stencils, NULL, 0),
                           NEW(scope, Wing, stencils->count)};
    for (Index k = 0; k < stencils->count; k++) {
        double constants[MAX_CONSTANTS] = {0};
        hinges->wings[k] = prepare_wing(body, given, sides[stencils->origin[k]], constants);
        stencils_set_constants(stencils, k, 0, HELD_CHANGE, constants);
    }
    model_add_elastic_term(model, &assembly_term, hinges->assembly, body);
    return hinges;
}

void held_hinges_set(HeldHinges *hinges, double time, bool is_held) {
    Stencils *stencils = hinges->assembly->stencils;
    const Pose pose = motion_pose(&hinges->given->motion, time);
    for (Index k = 0; k < stencils->count; k++) {
        const Wing *wing = &hinges->wings[k];
        const Vec3 change = add(wing->change, turn_displacement(pose.axis, pose.radians,
                                                                add(wing->rest, wing->change)));
        stencils_set_constant(stencils, k, STRAIN_WEIGHT, is_held ? wing->weight : 0);
        stencils_set_constants(stencils, k, HELD_CHANGE, 3, change.at);
    }
}

Vec3 held_hinges_couple(const HeldHinges *hinges, const Vec3 *u) {
    const Stencils *stencils = hinges->assembly->stencils;
    Vec3 sum = vec3(0, 0, 0);
    for (Index run = 0; run < stencils->run_count; run++) {
        Window window;
        window_open(&window, hinges->assembly, &(Point){u}, run);
        for (Index batch = window.first; batch < window.end; batch++) {
            const WideVec couple = held_hinge_couple(window_batch(&window, batch));
            for (int lane = 0; lane < batch_lanes(stencils, batch); lane++)
                if (stencils->nodes[4 * (LANES * batch + lane)] < stencils->owned)
                    sum =
                        add(sum, vec3(couple.at[0][lane], couple.at[1][lane], couple.at[2][lane]));
        }
    }
    return sum;
}
