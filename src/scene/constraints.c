// `constraints`.
#include "scene/sections.h"
#include "scene/sources.h"

#include <string.h>

// Directions that span less than this area or volume count as dependent.
static const double LEAST_SPAN = 1e-6;

static void refuse_together(const Node *map, const char *first, const char *second) {
    const Node *a = node_find(map, first), *b = node_find(map, second);
    if (a && b)
        refuse(a->index > b->index ? a : b,
               "'%s' and '%s' contradict each other in one constraint; keep one", first, second);
}

static void hold_along_list(SceneConstraint *constraint, const Node *list) {
    Vec3 *directions = constraint->directions;
    const int count = constraint->direction_count = node_count(list);
    for (int i = 0; i < count; i++)
        directions[i] = read_direction(node_at(list, i));
    const Vec3 area = cross(directions[0], directions[1]);
    if ((count == 2 && norm(area) < LEAST_SPAN) ||
        (count == 3 && fabs(dot(area, directions[2])) < LEAST_SPAN))
        refuse(list, "the directions are not independent; remove one");
}

static void hold_along_axes(SceneConstraint *constraint) {
    for (int axis = 0; axis < 3; axis++)
        if (!constraint->has_displacement || constraint->displacement.at[axis])
            constraint->directions[constraint->direction_count++] = unit_axis(axis);
}

static void read_held_directions(SceneConstraint *constraint, const Node *map) {
    const Node *list = node_find(map, "directions"), *symmetry = node_find(map, "symmetry");
    hold_along_axes(constraint);
    if (constraint->direction_count == 0)
        refuse(node_find(map, "displacement"),
               "every entry is free, so nothing is held; give one a value");
    if (list && constraint->direction_count < 3)
        refuse(list, "'directions' and a 'free' displacement both say what is held; keep one");
    if (list)
        hold_along_list(constraint, list);
    if (symmetry) {
        constraint->direction_count = 1;
        constraint->directions[0] = read_direction(symmetry);
    }
}

// A model with hinges keeps them whatever its `k_bend`.
static bool is_stiff_on(const Material *material, StencilKind kind) {
    if (!material_energy(material, kind))
        return false;
    for (int p = 0; kind == ON_HINGES && material->model->parameters[p].name; p++)
        if (strcmp(material->model->parameters[p].name, "k_bend") == 0)
            return material->parameters[p] > 0;
    return true;
}

static bool has_energy(const SceneBody *body, StencilKind kind) {
    bool has = is_stiff_on(&body->material, kind);
    for (int region = 0; region < body->region_count; region++)
        has |= is_stiff_on(&body->regions[region].material, kind);
    return has;
}

static void check_slope(const SceneConstraint *constraint, const SceneBody *body, const Node *map) {
    const Node *clamp = node_find(map, "clamp"), *twist = node_find(map, "twist");
    if (twist && (body->type != BODY_ROD || !constraint->clamps))
        refuse(twist, "only a rod with `clamp: true` can be given a twist; use `motion` instead");
    if (constraint->clamps && constraint->follow.given)
        refuse(clamp, "a clamp does not turn with `follow`; let two rows of vertices follow");
    if (body->type == BODY_ROD || has_energy(body, ON_CELLS_AND_ANGLES) ||
        has_energy(body, ON_HINGES))
        return;
    if (constraint->clamps && body->type == BODY_RIGID)
        refuse(clamp, "a rigid body has no slope to clamp; to keep it from turning, hold all of it "
                      "by leaving out `where`");
    if (constraint->clamps && body->type == BODY_SOLID)
        refuse(clamp, "a solid has no slope to clamp, and a held face cannot turn; remove the key");
    if (has_energy(body, ON_SPANS) && (constraint->clamps || constraint->is_symmetry))
        refuse(constraint->clamps ? clamp : node_find(map, "symmetry"),
               "the bend springs of body '%s' end at its edge, and cannot hold a slope there; %s",
               body->name,
               constraint->clamps ? "hold two rows of vertices instead"
                                  : "model the whole cloth, or use 'directions'");
    if (constraint->clamps)
        refuse(clamp,
               "body '%s' does not resist bending, so it has no slope to clamp; remove the key",
               body->name);
}

static void read_attachment(const Scene *scene, SceneConstraint *constraint, const Node *map,
                            const Node *root) {
    const Node *name = node_find(map, "attach");
    constraint->target = name ? read_collider(name, root) : UNATTACHED;
    if (!name)
        return;
    refuse_together(map, "attach", "displacement");
    refuse_together(map, "attach", "motion");
    refuse_together(map, "attach", "follow");
    refuse_together(map, "attach", "symmetry");
    if (!ties_to_body(scene, constraint)) {
        const SceneObstacle *obstacle = &scene->obstacles[constraint->target - scene->body_count];
        if (obstacle->fps > 0)
            refuse(name,
                   "nothing can be attached to '%s', which is a sequence of meshes; let the "
                   "vertices `follow` the same files",
                   obstacle->name);
        constraint->motion = obstacle->motion;
        constraint->motion.is_relative = true;
        return;
    }
    if (constraint->target == constraint->body)
        refuse(name, "a body cannot be attached to itself; make two bodies of it, or join the "
                     "vertices in its mesh");
    if (node_find(map, "directions"))
        refuse(node_find(map, "directions"),
               "a tie to a body holds in all directions; remove this");
    if (constraint->clamps && scene->bodies[constraint->body].type != BODY_ROD)
        refuse(node_find(map, "clamp"), "%s",
               scene->bodies[constraint->target].type == BODY_ROD
                   ? "only a rod can be clamped to a body; make the rod this constraint's `body`, "
                     "and attach it to the other"
                   : "only a rod can be clamped to a body; attach two rows of vertices instead");
    constraint->direction_count = 0;
}

bool scene_ties(const Scene *scene, int body, double time) {
    for (const SceneConstraint *c = scene->constraints;
         c < scene->constraints + scene->constraint_count; c++)
        if (ties_to_body(scene, c) && (c->body == body || c->target == body) && c->until > time)
            return true;
    return false;
}

static SceneConstraint read_constraint(Scope *scope, const Scene *scene, Node *map,
                                       const Node *root) {
    const int body = read_body_index(map, node_find(root, "bodies"));
    refuse_together(map, "displacement", "motion");
    refuse_together(map, "symmetry", "displacement");
    refuse_together(map, "symmetry", "directions");
    refuse_together(map, "symmetry", "motion");
    refuse_together(map, "symmetry", "follow");
    refuse_together(map, "displacement", "follow");
    const Node *until = node_find(map, "until");
    const Node *displacement = node_find(map, "displacement");
    SceneConstraint constraint = {
        .place = map->place,
        .name = read_name(scope, map),
        .body = body,
        .where = read_selection(scope, map),
        .has_displacement = displacement != NULL,
        .displacement = read_vector_expression(scope, displacement),
        .follow = read_guide(scope, scene->path, node_find(map, "follow")),
        .motion = read_motion(scope, node_find(map, "motion")),
        .until = until ? until->number : INFINITY,
        .clamps = number_at(map, "clamp") != 0,
        .is_symmetry = node_find(map, "symmetry") != NULL,
        .twist = read_expression(scope, node_find(map, "twist")),
    };
    read_held_directions(&constraint, map);
    read_attachment(scene, &constraint, map, root);
    check_slope(&constraint, &scene->bodies[body], map);
    return constraint;
}

// A body whose mesh is a sequence follows it by a constraint of its own name.
static SceneConstraint drive_body(const Scene *scene, int b) {
    const SceneBody *body = &scene->bodies[b];
    SceneConstraint constraint = {body->mesh.place,
                                  body->name,
                                  b,
                                  {body->mesh.place, WHERE_ALL},
                                  .follow = body->sequence,
                                  .motion.axis = unit_axis(2),
                                  .until = INFINITY,
                                  .target = UNATTACHED};
    hold_along_axes(&constraint);
    return constraint;
}

void read_constraints(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "constraints");
    SceneConstraint *constraints =
        NEW(scope, SceneConstraint, node_count(entries) + scene->body_count);
    int count = 0;
    for (; count < node_count(entries); count++)
        constraints[count] = read_constraint(scope, scene, node_at(entries, count), root);
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].sequence.given)
            constraints[count++] = drive_body(scene, b);
    scene->constraints = constraints;
    scene->constraint_count = count;
}
