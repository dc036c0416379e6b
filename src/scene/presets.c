#include "scene/presets.h"

#include "scene/validate.h"

#include <string.h>

enum { SILK, COTTON, WOOL, DENIM, PAPER, STEEL, ALUMINIUM, PRESET_COUNT };

static const char *const names[PRESET_COUNT + 1] = {
    [SILK] = "silk",   [COTTON] = "cotton", [WOOL] = "wool",          [DENIM] = "denim",
    [PAPER] = "paper", [STEEL] = "steel",   [ALUMINIUM] = "aluminium"};

const Type preset_type = {.words = names};

typedef struct {
    double young, poisson, areal_density, thickness;
    double rigidity; // against bending; 0 for that of a solid plate
} Preset;

// docs/presets.md says where each figure is from.
static const Preset presets[PRESET_COUNT] = {
    [SILK] = {0.57e6, 0.3, 0.083, 0.18e-3, 1e-6},
    [COTTON] = {0.821e6, 0.243, 0.1503, 0.318e-3, 6e-6},
    [WOOL] = {0.17e6, 0.277, 0.2348, 0.568e-3, 1e-5},
    [DENIM] = {2.448e6, 0.3, 0.4, 0.66e-3, 6e-5},
    [PAPER] = {3e9, 0.3, 0.08, 0.1e-3, 0},
    [STEEL] = {210e9, 0.3, 7.85, 1e-3, 0},
    [ALUMINIUM] = {68.9e9, 0.33, 2.7, 1e-3, 0},
};

static double bending_scale_of(const Preset *preset) {
    const double h = preset->thickness, poisson = preset->poisson;
    const double solid_plate = preset->young * h * h * h / (12 * (1 - poisson * poisson));
    return preset->rigidity > 0 ? preset->rigidity / solid_plate : 1;
}

static bool is_given(const Node *value) {
    return value && value->kind != NODE_NULL;
}

// Adds a key beside `preset`, unless the scene gives it.
static void offer(const Node *name, const char *key, const char *text) {
    Node *old = node_find(name->parent, key);
    if (is_given(old))
        return;
    if (old)
        node_remove(old);
    node_add(name->parent, key, node_new(name->scope, NODE_SCALAR, name->place))->text = text;
}

static void offer_number(const Node *name, const char *key, double value) {
    offer(name, key, scope_format(name->scope, "%.6g", value));
}

static void refuse_other_model(const Node *name) {
    const Node *model = node_find(name->parent, "model");
    if (is_given(model) && strcmp(model_of(name->parent)->name, PRESET_MODEL) != 0)
        refuse(model, "the preset '%s' is of the model '%s', not '%s'; remove 'model' or 'preset'",
               name->text, PRESET_MODEL, model->text);
}

static void refuse_in_solid(const Node *name, const Node *body) {
    const Node *type = node_find(body, "type");
    if (type && type->kind == NODE_SCALAR && strcmp(type->text, "solid") == 0)
        refuse(name, "'%s' is a preset for a shell, not a solid; give a 'model' and its parameters",
               name->text);
}

// The name goes: in the scene as run it would have no effect, as every value stands beside it.
static void expand(Scope *scope, Node *material, const Node *body) {
    Node *name = node_find(material, "preset");
    if (!is_given(name))
        return;
    validate(scope, name, &preset_type);
    refuse_in_solid(name, body);
    refuse_other_model(name);
    const Preset *preset = &presets[(int)name->number];
    offer(name, "model", PRESET_MODEL);
    offer_number(name, "young", preset->young);
    offer_number(name, "poisson", preset->poisson);
    offer_number(name, "density", preset->areal_density / preset->thickness);
    offer_number(name, "thickness", preset->thickness);
    offer_number(name, "bending_scale", bending_scale_of(preset));
    node_remove(name);
}

void expand_presets(Scope *scope, Node *root) {
    const Node *bodies = node_find(root, "bodies");
    for (int b = 0; b < node_count(bodies); b++) {
        const Node *body = node_at(bodies, b), *regions = node_find(body, "regions");
        expand(scope, node_find(body, "material"), body);
        for (int r = 0; r < node_count(regions); r++)
            expand(scope, node_at(regions, r), body);
    }
}
