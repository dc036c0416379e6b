// `bodies`.
#include "physics/rod/elastic_rod.h"
#include "scene/sections.h"
#include "scene/sources.h"

static MeshSource read_mesh(Scope *scope, const char *scene_path, const Node *body) {
    MeshSource source = read_source(scope, scene_path, node_find(body, "mesh"));
    source.is_hull = number_at(body, "type") == BODY_RIGID;
    source.order = (int)number_at(body, "order");
    if (source.order == 2 && number_at(body, "type") != BODY_SOLID)
        refuse(node_find(body, "order"), "only a solid can have quadratic elements; remove it");
    const Node *refine = node_find(body, "refine");
    source.refine = (int)number_at(body, "refine");
    source.refine_place = refine ? refine->place : source.place;
    source.transform = read_transform(node_find(body, "transform"));
    const Node *list = node_find(body, "copies");
    source.copy_count = node_count(list);
    Transform *copies = NEW(scope, Transform, source.copy_count);
    for (int i = 0; i < source.copy_count; i++)
        copies[i] = read_transform(node_at(list, i));
    source.copies = copies;
    return source;
}

static FillRequest read_fill(const Node *body) {
    const Node *mesh = node_find(body, "mesh"), *fill = node_find(mesh, "fill");
    if (!fill)
        return (FillRequest){0};
    if (number_at(body, "type") != BODY_SOLID)
        refuse(fill,
               "only a solid is filled with tets; give this %s body the surface as its `file`",
               node_find(body, "type")->text);
    return (FillRequest){(Index)number_at(mesh, "vertices"), number_at(mesh, "gradation"),
                         number_at(mesh, "crease"), (int)number_at(mesh, "seed")};
}

static void check_rod_material(const Scene *scene, const SceneBody *body, const Material *material,
                               const Node *map) {
    const RodHabit habit = rod_habit(material->parameters);
    const RodHabit first = rod_habit(first_material(body)->parameters);
    if (habit.twist != first.twist || habit.rest_twist != first.rest_twist)
        refuse(map, "`twist` and `rest_twist` are totals along a whole strand; give all the "
                    "regions of a rod the same");
    const Node *section = node_find(map, "section"),
               *up = section ? node_find(section, "up") : NULL;
    if (up && norm(habit.up) == 0)
        refuse(up, "a direction cannot be zero; give one across the rod");
    if (habit.is_inextensible && first_explicit_stage(scene))
        refuse(node_find(map, "inextensible"),
               "an inextensible rod cannot take explicit steps; use an implicit integrator, or let "
               "it stretch by its Young's modulus");
}

static void check_rod(const Scene *scene, const SceneBody *body, const Node *map) {
    if (body->material.model)
        check_rod_material(scene, body, &body->material, node_find(map, "material"));
    for (int i = 0; i < body->region_count; i++)
        check_rod_material(scene, body, &body->regions[i].material,
                           node_at(node_find(map, "regions"), i));
}

static void check_rigid(const SceneBody *body, const Node *map) {
    if (body->initial.jitter > 0)
        refuse(node_find(node_find(map, "initial"), "jitter"),
               "jitter would deform a rigid body; remove it");
    if (body->stiffness_damping > 0)
        refuse(node_find(node_find(map, "damping"), "stiffness"),
               "a rigid body has no strain to damp; remove it, or use `mass`");
}

static SceneInitial read_initial(Scope *scope, const Node *body) {
    const Node *map = node_find(body, "initial");
    return (SceneInitial){
        .place = map ? map->place : body->place,
        .displacement = read_vector_expression(scope, node_find(map, "displacement")),
        .velocity = read_vector_expression(scope, node_find(map, "velocity")),
        .angular_velocity = read_vector(node_find(map, "angular_velocity")),
        .jitter = number_at(map, "jitter"),
        .seed = (int)number_at(map, "seed"),
    };
}

static void check_starts_still(const SceneInitial *initial, const Node *map) {
    const bool moves = (vector_variables(&initial->velocity) & USES_POSITION) ||
                       norm(vector_value(&initial->velocity, vec3(0, 0, 0), 0)) != 0;
    if (moves || norm(initial->angular_velocity) != 0)
        refuse(node_find(map, moves ? "velocity" : "angular_velocity"),
               "the first stage is static, so this velocity would be lost; remove it, or start "
               "with another integrator");
}

static void read_strain_limit(SceneBody *body, const Node *limit) {
    if (!limit)
        return;
    if (body->type != BODY_SHELL)
        refuse(limit, "only a shell can have a strain limit; remove it");
    body->strain_limit = limit->number;
    body->limit_place = limit->place;
}

// Only an energy of the second degree in Green's strain, or in the small one, is a polynomial.
static void check_reducible(const Material *material, const Material *first, const Node *map) {
    static const char *const beyond[] = {"viscosity", "prony", "surface_tension"};
    const bool has[] = {material->viscosity > 0, material->prony, material->surface_tension > 0};
    if (!material->model->is_polynomial)
        refuse(node_find(map, "model"),
               "`reduce` cannot represent `%s`, whose forces are no polynomial; use `stvk`, or "
               "remove `reduce`",
               material->model->name);
    if (material->model != first->model)
        refuse(node_find(map, "model"),
               "`reduce` cannot join `%s` to `%s`; give all regions one model",
               material->model->name, first->model->name);
    for (int k = 0; k < COUNT_OF(beyond); k++)
        if (has[k])
            refuse(node_find(map, beyond[k]),
                   "`reduce` cannot represent `%s`; remove one of them%s", beyond[k],
                   k < 2 ? ", and damp the body by `damping`" : "");
}

static void read_reduce(Scope *scope, const Scene *scene, SceneBody *body, const Node *map) {
    const Node *reduce = node_find(map, "reduce");
    if (!reduce)
        return;
    if (body->type != BODY_SOLID)
        refuse(reduce, "only a solid can be reduced; remove it");
    if (body->initial.jitter > 0)
        refuse(node_find(node_find(map, "initial"), "jitter"),
               "a body with `reduce` cannot move its vertices one by one; remove it");
    if (body->material.model)
        check_reducible(&body->material, first_material(body), node_find(map, "material"));
    for (int i = 0; i < body->region_count; i++)
        check_reducible(&body->regions[i].material, first_material(body),
                        node_at(node_find(map, "regions"), i));
    Node *cache = node_find(reduce, "cache");
    body->reduce =
        (SceneReduce){reduce->place, (int)number_at(reduce, "modes"),
                      number_at(reduce, "derivatives") != 0, !cache->is_word || cache->number == 0,
                      cache->is_word ? NULL : read_path(scope, scene->path, cache)};
}

static void read_sequence(SceneBody *body, const Node *map) {
    const Node *mesh = node_find(map, "mesh"), *fps = node_find(mesh, "fps");
    check_sequence(mesh, body->fill.vertices > 0 ? NULL : body->mesh.path, fps);
    if (!fps)
        return;
    static const char *const rivals[] = {"copies", "initial", "reduce", "track"};
    for (int k = 0; k < COUNT_OF(rivals); k++)
        if (node_find(map, rivals[k]))
            refuse(node_find(map, rivals[k]),
                   "a body whose mesh is a sequence moves as that does, and cannot have `%s`; "
                   "remove it, or give one file as the mesh",
                   rivals[k]);
    if (body->type == BODY_RIGID)
        refuse(fps, "a rigid body cannot change its shape; make the sequence an obstacle");
    body->sequence = (SceneGuide){true,
                                  {body->mesh.place, body->mesh.path, NULL, fps->number,
                                   number_at(mesh, "start"), body->mesh.transform}};
}

static void read_track(Scope *scope, const Scene *scene, SceneBody *body, const Node *map) {
    if (!map)
        return;
    if (body->type != BODY_SHELL)
        refuse(map, "only a shell can track a guide; remove it, or let a constraint `follow` it");
    const Node *until = node_find(map, "until");
    body->track = (SceneTrack){map->place,
                               node_find(map, "patches")->place,
                               read_guide(scope, scene->path, map),
                               read_selection(scope, map),
                               (int)number_or_word(map, "patches", 0),
                               number_or_word(map, "max_traction", 0),
                               until ? until->number : INFINITY};
}

void read_bodies(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "bodies");
    scene->body_count = node_count(entries);
    if (scene->body_count == 0)
        refuse(entries, "there is no body; add one, indented under 'bodies'");
    SceneBody *bodies = NEW(scope, SceneBody, scene->body_count);
    scene->bodies = bodies;
    for (int i = 0; i < scene->body_count; i++) {
        const Node *map = node_at(entries, i), *damping = node_find(map, "damping");
        bodies[i] = (SceneBody){
            .place = map->place,
            .name = read_name(scope, map),
            .type = (BodyType)number_at(map, "type"),
            .mesh = read_mesh(scope, scene->path, map),
            .fill = read_fill(map),
            .initial = read_initial(scope, map),
            .mass_damping = number_at(damping, "mass"),
            .stiffness_damping = number_at(damping, "stiffness"),
            .friction = read_friction(map),
        };
        read_materials(scope, &bodies[i], map);
        read_strain_limit(&bodies[i], node_find(map, "strain_limit"));
        read_reduce(scope, scene, &bodies[i], map);
        read_sequence(&bodies[i], map);
        read_track(scope, scene, &bodies[i], node_find(map, "track"));
        if (bodies[i].type == BODY_ROD)
            check_rod(scene, &bodies[i], map);
        if (bodies[i].type == BODY_RIGID)
            check_rigid(&bodies[i], map);
        if (scene->stages[0].integrator == STATIC)
            check_starts_still(&bodies[i].initial, node_find(map, "initial"));
    }
}
