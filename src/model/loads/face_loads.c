#include "model/loads/face_loads.h"

#include "mesh/topology.h"
#include "model/assembly/placing.h"
#include "physics/pressure.h"
#include "physics/wind.h"

Vec3 load_value(const Load *load, Index node, double time) {
    const Model *model = load->model;
    const SceneLoad *given = load->scene;
    const Vec3 value = given->kind == LOAD_PRESSURE
                           ? vec3(expression_value(given->pressure, model->rest[node], time), 0, 0)
                           : vector_value(&given->vector, model->rest[node], time);
    if (!is_finite(value))
        complain(model->scope, model_node_id(model, node), given->place,
                 "load '%s' is not a finite number at t = %g on %s", given->name, time,
                 model_spot(model, node).text);
    return scale(load->factor, value);
}

// ∫ f Nₙ dA / A on a triangle, for a load f that is linear between its corners.
static void triangle_shares(const Load *load, const Index *nodes, double time, Vec3 *shares) {
    Vec3 sum = vec3(0, 0, 0);
    for (int n = 0; n < 3; n++) {
        shares[n] = load_value(load, nodes[n], time);
        sum = add(sum, shares[n]);
    }
    for (int n = 0; n < 3; n++)
        shares[n] = scale(1.0 / 12, add(sum, shares[n]));
}

// On a flat triangle, given its area's vector and the load's value.
static Vec3 force_on(const SceneLoad *load, Vec3 area, Vec3 value) {
    if (load->kind == LOAD_PRESSURE)
        return scale(-value.x, area);
    if (load->kind != LOAD_WIND)
        return scale(norm(area), value);
    const double speed = dot(value, normalized(area));
    return scale(load->drag * fabs(speed) * speed, area);
}

static Vec3 area_vector(Vec3 a, Vec3 b, Vec3 c) {
    return scale(0.5, cross(sub(b, a), sub(c, a)));
}

static void add_flat_face(const Load *load, const Index *nodes, double time, Vec3 *force) {
    const Vec3 *rest = load->model->rest;
    const Vec3 area = area_vector(rest[nodes[0]], rest[nodes[1]], rest[nodes[2]]);
    Vec3 shares[3];
    triangle_shares(load, nodes, time, shares);
    for (int n = 0; n < 3; n++)
        force[nodes[n]] = add(force[nodes[n]], load->scene->kind == LOAD_WIND
                                                   ? force_on(load->scene, scale(1.0 / 3, area),
                                                              load_value(load, nodes[n], time))
                                                   : force_on(load->scene, area, shares[n]));
}

static void add_curved_face(const Load *load, const Index *nodes, double time, Vec3 *force) {
    Vec3 points[CURVED_FACE_NODES], values[CURVED_FACE_NODES];
    for (int n = 0; n < CURVED_FACE_NODES; n++) {
        points[n] = load->model->rest[nodes[n]];
        values[n] = load_value(load, nodes[n], time);
    }
    const Rule rule = quintic_rule(TRIANGLES);
    for (const RulePoint *point = rule.points; point < rule.points + rule.count; point++) {
        double weights[CURVED_FACE_NODES];
        Vec3 tangent[3], value = vec3(0, 0, 0);
        curved_weights(TRIANGLES, point->at, weights);
        curved_slopes(TRIANGLES, point->at, points, tangent);
        for (int n = 0; n < CURVED_FACE_NODES; n++)
            value = add_scaled(value, weights[n], values[n]);
        const Vec3 whole =
            force_on(load->scene, area_vector(tangent[0], tangent[1], tangent[2]), value);
        for (int n = 0; n < CURVED_FACE_NODES; n++)
            force[nodes[n]] = add_scaled(force[nodes[n]], point->weight * weights[n], whole);
    }
}

void add_face_load(const Load *load, double time, Vec3 *force) {
    const Patch *patch = &load->patch;
    for (Index k = 0; k < patch->count; k++)
        (patch->is_quadratic ? add_curved_face : add_flat_face)(
            load, patch->nodes + patch_size(patch) * k, time, force);
}

Assembly *follower_create(Model *model, const Load *load) {
    static const Kernel *const kernels[2][2] = {{&pressure_kernel, &curved_pressure_kernel},
                                                {&wind_kernel, &curved_wind_kernel}};
    const Kernel *kernel = kernels[load->scene->kind == LOAD_WIND][load->patch.is_quadratic];
    Assembly *follower =
        assembly_on_nodes(model, kernel, load->patch.nodes, load->patch.count, &load->scene->drag);
    model_add_term(model, &assembly_term, follower, kernel->reads_velocity ? ROLE_DRAG : ROLE_LOAD);
    model->damped |= kernel->reads_velocity;
    return follower;
}

static void set_flat_pressure(const Load *load, double time) {
    Stencils *stencils = load->follower->stencils;
    for (Index k = 0; k < stencils->count; k++) {
        Vec3 shares[3];
        triangle_shares(load, stencils->nodes + 3 * k, time, shares);
        for (int n = 0; n < 3; n++)
            stencils_set_constant(stencils, k, PRESSURE_SHARES + n, shares[n].x);
    }
}

// The last constants are the values at the nodes, of so many components each.
static void set_nodal_values(const Load *load, double time, int components) {
    Stencils *stencils = load->follower->stencils;
    const int size = stencils->size, first = stencils->constant_count - components * size;
    Scope *scratch = scope_open(load->model->scope);
    Vec3 *values = model_field(scratch, load->model);
    bool *is_known = NEW(scratch, bool, load->model->layout->count);
    for (Index k = 0; k < size * stencils->count; k++) {
        const Index node = stencils->nodes[k];
        if (!is_known[node])
            values[node] = load_value(load, node, time);
        is_known[node] = true;
        stencils_set_constants(stencils, k / size, first + components * (k % size), components,
                               values[node].at);
    }
    scope_close(scratch);
}

void follower_set_time(const Load *load, double time) {
    if (load->scene->kind == LOAD_PRESSURE && !load->patch.is_quadratic)
        set_flat_pressure(load, time);
    else
        set_nodal_values(load, time, load->scene->kind == LOAD_WIND ? 3 : 1);
}

static bool runs_along(const Index *triangle, const Index *edge) {
    const int start = triangle[0] == edge[0] ? 0 : triangle[1] == edge[0] ? 1 : 2;
    return triangle[(start + 1) % 3] == edge[1];
}

// Two triangles that face alike run opposite ways along the edge that they share.
void warn_of_opposed_faces(const Load *load) {
    const Model *model = load->model;
    Scope *scratch = scope_open(model->scope);
    Mesh patch = {.vertex_count = model->layout->count};
    patch.cells[TRIANGLES] =
        (Cells){load->patch.count, COPY(scratch, load->patch.nodes, 3 * load->patch.count)};
    const Simplices edges = mesh_simplices(scratch, &patch, TRIANGLES, SEGMENTS);
    bool is_opposed = false;
    for (Index e = 0; e < edges.count; e++) {
        const Index *ends = edges.corners + 2 * e, last = edges.cells[edges.first_cell[e + 1] - 1];
        is_opposed |= simplex_cell_count(&edges, e) == 2 && ends[0] < model->layout->owned &&
                      runs_along(cell_corners(&patch, TRIANGLES, last), ends);
    }
    scope_close(scratch);
    if (team_any(model->team, is_opposed))
        warn(model->scope,
             "%s: load '%s' presses on opposite sides of triangles that meet, as it must somewhere "
             "on a one-sided surface; narrow its `where`, or use a `traction`",
             place_text(model->scope, load->scene->place), load->scene->name);
}
