#include "model/rod/joints.h"

#include "base/loop.h"
#include "physics/rod/joint.h"

#include <string.h>

// A static step may turn a segment by any angle, so its frame moves on when it has turned by 60°.
static const double LEAST_COSINE = 0.5;

struct Joints {
    Assembly assembly; // first, so that its methods take this too
    const Model *model;
    const Body *body;
    Reference *settled; // of the owned segments
    bool is_static;
};

static void set_vector(Stencils *stencils, Index k, int first, Vec3 vector) {
    stencils_set_constants(stencils, k, first, 3, vector.at);
}

static void load_references(const void *context, Index begin, Index end) {
    const Joints *joints = context;
    Stencils *stencils = joints->assembly.stencils;
    for (Index k = begin; k < end; k++) {
        const Reference *reference = NULL;
        for (int side = 0; side < 2; side++) {
            reference = &joints->model->references[stencils->nodes[JOINT_NODES * k + 3 + side]];
            set_vector(stencils, k, JOINT_TANGENTS + 3 * side, reference->tangent);
            set_vector(stencils, k, JOINT_DIRECTORS + 3 * side, reference->director);
        }
        stencils_set_constant(stencils, k, JOINT_ANGLE, reference->angle);
        stencils_set_constant(stencils, k, JOINT_TWIST, reference->twist);
    }
}

static void share_references(const Joints *joints) {
    const Model *model = joints->model;
    halo_share(&model->layout->halo, sizeof(Reference), model->references);
    parallel_for(model->team->threads, joints->assembly.stencils->count, load_references, joints);
}

typedef struct {
    const Joints *joints;
    const Vec3 *u;
} Pass;

static void note_twists(const void *context, Index begin, Index end) {
    const Joints *joints = context;
    const Stencils *stencils = joints->assembly.stencils;
    for (Index k = begin; k < end; k++) {
        Reference *reference = &joints->model->references[stencils->nodes[JOINT_NODES * k + 4]];
        reference->angle = stencils_constant(stencils, k, JOINT_ANGLE);
        reference->twist = stencils_constant(stencils, k, JOINT_TWIST);
    }
}

static void carry_frames(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    const Model *model = pass->joints->model;
    const Body *body = pass->joints->body;
    for (Index node = body->end_node + begin; node < body->end_node + end; node++) {
        Reference *reference = &model->references[node];
        const Vec3 tangent = segment_tangent(body, model->pack_of[node], pass->u);
        reference->director = carried_to(reference->director, reference->tangent, tangent);
        reference->tangent = tangent;
    }
}

// This changes no material frame at u.
static void move_references(void *self, const Vec3 *u) {
    Joints *joints = self;
    const int threads = joints->model->team->threads;
    assembly_remember(&joints->assembly, u);
    parallel_for(threads, joints->assembly.stencils->count, note_twists, joints);
    parallel_for(threads, joints->body->end_of_packs - joints->body->end_node, carry_frames,
                 &(Pass){joints, u});
    share_references(joints);
}

static size_t owned_size(const Body *body) {
    return (size_t)(body->end_of_packs - body->end_node) * sizeof(Reference);
}

static void settle(void *self) {
    const Joints *joints = self;
    memcpy(joints->settled, joints->model->references + joints->body->end_node,
           owned_size(joints->body));
}

static void rewind_to_settled(void *self) {
    const Joints *joints = self;
    memcpy(joints->model->references + joints->body->end_node, joints->settled,
           owned_size(joints->body));
    share_references(joints);
}

void joints_start(Joints *joints) {
    share_references(joints);
}

void joints_follow(Joints *joints, const Vec3 *u) {
    move_references(joints, u);
    settle(joints);
}

static void begin(void *self, const Point *start, Span span) {
    (void)span;
    ((Joints *)self)->is_static = !start->v;
}

static Verdict revise(void *self, const Vec3 *u, double share) {
    (void)share;
    const Joints *joints = self;
    const Model *model = joints->model;
    const Body *body = joints->body;
    bool has_turned = false;
    for (Index node = body->end_node; joints->is_static && node < body->end_of_packs; node++)
        has_turned |= dot(model->references[node].tangent,
                          segment_tangent(body, model->pack_of[node], u)) < LEAST_COSINE;
    has_turned = joints->is_static && team_any(model->team, has_turned);
    if (has_turned)
        move_references(self, u);
    return (Verdict){has_turned, .share = 1};
}

static const Stepping stepping = {.begin = begin,
                                  .revise = revise,
                                  .commit = move_references,
                                  .settle = settle,
                                  .rewind = rewind_to_settled};
static const TermType joints_term = {assembly_gradient, assembly_hessian, assembly_cliques,
                                     .stepping = &stepping};

void joints_yield_to_clamps(const Joints *joints, const int *is_clamped) {
    Stencils *stencils = joints->assembly.stencils;
    for (Index k = 0; k < stencils->count; k++)
        stencils_set_constant(stencils, k, JOINT_WEIGHT,
                              !is_clamped[stencils->nodes[JOINT_NODES * k + 1]]);
}

// The two half segments are springs in a row. Each frame's bends have half of the bending.
static void prepare_joint(const Body *body, Index second, Stencils *stencils, Index k) {
    const Index cells[] = {body->strands->before[second], second};
    double compliances[3] = {0};
    Vec3 tangents[2];
    for (int side = 0; side < 2; side++) {
        const Vec3 rest = segment_side(body, cells[side]);
        const Section section = segment_section(body, cells[side]);
        for (int i = 0; i < 3; i++)
            compliances[i] += norm(rest) / (i < 2 ? section.bending[i] : 2 * section.twisting);
        tangents[side] = normalized(rest);
        set_vector(stencils, k, JOINT_SIDES + 3 * side, rest);
        set_vector(stencils, k, JOINT_TANGENTS + 3 * side, tangents[side]);
        set_vector(stencils, k, JOINT_DIRECTORS + 3 * side, body->strands->directors[cells[side]]);
        stencils_set_constant(stencils, k, JOINT_PER_LENGTHS + side, 1 / norm(rest));
    }
    for (int i = 0; i < 3; i++)
        stencils_set_constant(stencils, k, JOINT_BENDING + i, 1 / compliances[i]);
    stencils_set_constant(stencils, k, JOINT_WEIGHT, 1);
    const Vec3 *directors = body->strands->directors;
    stencils_set_constant(stencils, k, JOINT_ANGLE,
                          angle_about(tangents[1],
                                      carried_to(directors[cells[0]], tangents[0], tangents[1]),
                                      directors[cells[1]]));
    if (rod_habit(body_material(body, body->region[second])->parameters).rests_straight)
        return;
    const Vec3 binormal =
        scale(2 / (1 + dot(tangents[0], tangents[1])), cross(tangents[0], tangents[1]));
    for (int bend = 0; bend < BENDS; bend++) {
        const Vec3 first = directors[cells[bend / 2]];
        stencils_set_constant(stencils, k, JOINT_REST_BENDS + bend,
                              dot(binormal, bend % 2 ? cross(tangents[bend / 2], first) : first));
    }
}

static Stencils *arrange(const Model *model, const Body *body) {
    Scope *scratch = scope_open(model->scope);
    LIST(Index) nodes = {0}, seconds = {0};
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index before = body->strands->before[cell], *ends = piece_cell(&body->piece, cell);
        if (before == NO_SEGMENT)
            continue;
        const Index own[JOINT_NODES] = {body->node[piece_cell(&body->piece, before)[0]],
                                        body->node[ends[0]], body->node[ends[1]],
                                        body->pack_node[before], body->pack_node[cell]};
        for (int n = 0; n < JOINT_NODES; n++)
            *APPEND(scratch, nodes) = own[n];
        *APPEND(scratch, seconds) = cell;
    }
    Stencils *stencils = stencils_create(model->scope, &joint_kernel, nodes.items, seconds.count,
                                         model->layout->owned, model->team->threads);
    for (Index k = 0; k < stencils->count && seconds.items; k++)
        prepare_joint(body, seconds.items[stencils->origin[k]], stencils, k);
    scope_close(scratch);
    return stencils;
}

void add_joints(Model *model, Body *body, const Point *at_rest) {
    Scope *scope = model->scope;
    Stencils *stencils = arrange(model, body);
    Joints *joints = body->joints = NEW(scope, Joints, 1);
    *joints = (Joints){*assembly_create(scope, &joint_kernel, stencils, NULL, 0), model, body,
                       NEW(scope, Reference, body->end_of_packs - body->end_node)};
    assembly_add_stiffness(&joints->assembly, at_rest, model->stiffness);
    keep_rows(model->registry, scope_format(scope, "bodies/%s/references", body->scene->name),
              &model->pack_slabs[body - model->bodies],
              (RowShape){NUMBER_DOUBLE, {sizeof(Reference) / sizeof(double)}}, joints->settled);
    model_add_elastic_term(model, &joints_term, joints, body);
    if (body->scene->stiffness_damping > 0)
        model_add_damping_term(model,
                               assembly_create(scope, &joint_damping_kernel, stencils, NULL,
                                               body->scene->stiffness_damping),
                               body);
}
