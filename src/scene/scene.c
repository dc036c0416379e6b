// From text to a scene: read, override, validate, complete, then build each part.
#include "scene/complete.h"
#include "scene/override.h"
#include "scene/presets.h"
#include "scene/sections.h"
#include "scene/validate.h"
#include "scene/yaml.h"

#include <ctype.h>
#include <string.h>

static const char *in_lower_case(Scope *scope, const char *name) {
    char *lower = scope_format(scope, "%s", name);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

static _Noreturn void refuse_clash(const Node *first, const Node *second, bool as_files) {
    const bool blame_first = is_from_override(first);
    refuse(blame_first ? first : second, "the name %s %s; rename one",
           as_files ? "would share a file, as it differs only by case from" : "is also that of",
           node_path(first->scope, blame_first ? second : first));
}

// A name that becomes a file's must differ in more than case, which some file systems ignore.
static void claim_names(Dictionary *taken, const Node *entries, bool as_files) {
    for (int i = 0; i < node_count(entries); i++) {
        Node *entry = node_at(entries, i);
        const char *name = as_files ? in_lower_case(entry->scope, entry->key) : entry->key;
        if (strcmp(name, "results") == 0)
            refuse(entry, "the name 'results' is reserved for the file of all bodies; rename it");
        const Node *owner = dictionary_get(taken, name);
        if (owner)
            refuse_clash(owner, entry, as_files);
        dictionary_set(taken, name, entry);
    }
}

static void check_names(const Node *root) {
    Dictionary *names = dictionary_new(root->scope), *files = dictionary_new(root->scope);
    claim_names(names, node_find(root, "bodies"), false);
    claim_names(names, node_find(root, "obstacles"), false);
    claim_names(names, node_find(root, "constraints"), false);
    claim_names(files, node_find(root, "bodies"), true);
    claim_names(files, node_find(root, "obstacles"), true);
}

static SceneSolver read_solver(Scope *scope, const Node *map) {
    const Node *petsc = node_find(map, "petsc");
    return (SceneSolver){
        .place = petsc->place,
        .tolerance = number_or_word(map, "tolerance", 1e-6),
        .tolerance_is_auto = node_find(map, "tolerance")->is_word,
        .newton_steps = (int)number_at(map, "newton_steps"),
        .petsc = read_text(scope, petsc),
    };
}

static void warn_of_idle_solver(const Scene *scene, const Node *map) {
    static const char message[] = "has no effect, because every stage is explicit";
    for (int s = 0; s < scene->stage_count; s++)
        if (!stage_is_explicit(&scene->stages[s]))
            return;
    if (!scene->solver.tolerance_is_auto)
        warn_about(node_find(map, "tolerance"), message);
    if (scene->solver.newton_steps > 0)
        warn_about(node_find(map, "newton_steps"), message);
}

static SceneCheckpoint read_checkpoint(const Node *map) {
    return (SceneCheckpoint){number_at(map, "every"), number_at(map, "wall_minutes"),
                             (int)number_at(map, "keep")};
}

static Scene *build_scene(Scope *scope, const char *path, Node *root) {
    Scene *scene = NEW(scope, Scene, 1);
    scene->path = path;
    const Node *gravity = node_find(root, "gravity");
    scene->gravity_place = gravity ? gravity->place : root->place;
    scene->gravity = read_vector_expression(scope, gravity);
    scene->solver = read_solver(scope, node_find(root, "solver"));
    scene->checkpoint = read_checkpoint(node_find(root, "checkpoint"));
    read_stages(scope, scene, root);
    read_bodies(scope, scene, root);
    read_obstacles(scope, scene, root);
    read_constraints(scope, scene, root);
    read_loads(scope, scene, root);
    read_contact(scope, scene, root);
    read_output(scope, scene, root);
    warn_of_idle_solver(scene, node_find(root, "solver"));
    return scene;
}

static Node *read_root(Scope *scope, const char *path, Bytes text) {
    Node *root = yaml_read(scope, text, (Place){path, 1});
    if (root->kind == NODE_BLANK)
        refuse(root, "the scene is empty; it needs at least 'bodies' and 'time'");
    if (root->kind == NODE_SCALAR && yaml_lacks_space(root->text))
        refuse(root, CURE_LACKING_SPACE);
    if (root->kind != NODE_MAP)
        refuse(root, "this is not a scene; give a YAML map with at least 'bodies' and 'time'");
    return root;
}

// The results of modes have the fields that a small motion gives a meaning.
static void show_modes(Scene *scene) {
    for (Field field = 0; field < FIELD_COUNT; field++)
        scene->output.fields[field] &=
            field == FIELD_DISPLACEMENT || field == FIELD_STRESS || field == FIELD_VON_MISES;
}

const Scene *scene_parse_for(Scope *scope, const char *path, Bytes text,
                             const char *const *overrides, int override_count, Purpose purpose) {
    path = scope_format(scope, "%s", path);
    Node *root = read_root(scope, path, text);
    for (int i = 0; i < override_count; i++)
        apply_override(scope, root, overrides[i]);
    if (purpose == FOR_MODES && !node_find(root, "time") && !node_find(root, "stages"))
        apply_override(scope, root, "time={step: 1, end: 1}");
    expand_presets(scope, root);
    validate(scope, root, &scene_type);
    share_time_with_stages(root);
    complete(scope, root);
    check_names(root);
    Scene *scene = build_scene(scope, path, root);
    if (purpose == FOR_MODES)
        show_modes(scene);
    scene->as_run = yaml_write(scope, root);
    scene->tree = root;
    return scene;
}
