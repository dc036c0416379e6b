// A keyword such as `minimum` or `properties` binds only values of its own JSON type, so one flat
// schema holds all the forms of a Type. An editor then reports one fault, not one for each form.
#include "scene/schema.h"

#include "base/json.h"
#include "scene/presets.h"
#include "scene/yaml.h"

#include <stdlib.h>
#include <string.h>

// A map with a title gets its definition when it is first mentioned.
typedef struct {
    Scope *scope;
    Json *json;
    LIST(const Type *) maps;
} Schema;

// Opens a chain of objects, such as "then.properties.time".
static void enter(Json *json, const char *path) {
    char name[PHRASE_SIZE];
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        snprintf(name, sizeof name, "%.*s", (int)length, path);
        json_open(json, name, '{');
    }
}

static void leave(Json *json, int depth) {
    while (json->depth > depth)
        json_close(json, '}');
}

// Gives the depth at which the new item of a list ends.
static int enter_item(Json *json) {
    json_open(json, NULL, '{');
    return json->depth - 1;
}

static void print_words(Json *json, const char *keyword, const char *const *words) {
    json_open(json, keyword, '[');
    while (*words)
        json_text(json, NULL, *words++);
    json_close(json, ']');
}

// A key that is null counts as left out.
static void print_given(Schema *schema, const char *keyword, const char *key, const char *word) {
    Json *json = schema->json;
    const int depth = json->depth;
    json_open(json, keyword, '{');
    print_words(json, "required", (const char *[]){key, NULL});
    enter(json, "properties");
    enter(json, key);
    enter(json, word ? "" : "not");
    json_text(json, word ? "const" : "type", word ? word : "null");
    leave(json, depth);
}

static void print_reference(Schema *schema, const char *keyword, const char *name) {
    json_open(schema->json, keyword, '{');
    json_text(schema->json, "$ref", scope_format(schema->scope, "#/definitions/%s", name));
    json_close(schema->json, '}');
}

static const char *definition_name(Scope *scope, const Type *map) {
    char *name = scope_format(scope, "%s", map->title);
    for (char *space; (space = strchr(name, ' '));)
        *space = '-';
    return name;
}

static void mention(Schema *schema, const Type *map) {
    json_open(schema->json, "allOf", '[');
    print_reference(schema, NULL, definition_name(schema->scope, map));
    json_close(schema->json, ']');
    for (int m = 0; m < schema->maps.count; m++)
        if (schema->maps.items[m]->keys == map->keys)
            return;
    *APPEND(schema->scope, schema->maps) = map;
}

// Values

static bool is_arithmetic(const Type *type) {
    return type->scalar == SCALAR_NUMBER || type->scalar == SCALAR_INTEGER;
}

static void print_json_types(Json *json, const Type *type, bool may_be_null) {
    const bool is_text = type->scalar == SCALAR_TEXT || type->scalar == SCALAR_PATH;
    const struct {
        const char *name;
        bool is_allowed;
    } forms[] = {{"number", type->scalar == SCALAR_NUMBER || type->scalar == SCALAR_TEXT},
                 {"integer", type->scalar == SCALAR_INTEGER},
                 {"boolean", type->scalar == SCALAR_FLAG},
                 {"string", is_arithmetic(type) || is_text || type->words},
                 {"array", type->item},
                 {"object", type->keys || type->entry},
                 {"null", may_be_null}};
    json_open(json, "type", '[');
    for (int f = 0; f < COUNT_OF(forms); f++)
        if (forms[f].is_allowed)
            json_text(json, NULL, forms[f].name);
    json_close(json, ']');
}

// One of the type's words, or arithmetic whose letters are exponents, calls and its own variables.
static void print_pattern(Schema *schema, const Type *type) {
    Scope *scope = schema->scope;
    const unsigned used = type->variables;
    const char *names = scope_format(scope, "pi%s%s%s%s", used & USES_POSITION ? "|x|y|z" : "",
                                     used & USES_TIME ? "|t" : "", used & USES_UV ? "|u|v" : "",
                                     used & USES_S ? "|s" : "");
    const char *forms = "", *cure = "";
    if (is_arithmetic(type)) {
        forms = scope_format(
            scope, "([-+*/^<>=!&|(),.0-9\\s]|[0-9.][eE][-+0-9]|[a-z][a-z0-9]+\\s*\\(|(%s)\\b)+",
            names);
        cure = scope_format(scope, "a number, or arithmetic with no names but %s", names);
    }
    for (const char *const *word = type->words; word && *word; word++) {
        forms = scope_format(scope, "%s%s%s", forms, *forms ? "|" : "", *word);
        cure = scope_format(scope, "%s%s'%s'", cure, *cure ? ", or " : "", *word);
    }
    json_text(schema->json, "pattern", scope_format(scope, "^(%s)$", forms));
    json_text(schema->json, "patternErrorMessage", scope_format(scope, "Give %s.", cure));
}

static void print_range(Json *json, const Range *range) {
    if (isfinite(range->low))
        json_number(json, range->low_included ? "minimum" : "exclusiveMinimum", range->low);
    if (isfinite(range->high))
        json_number(json, range->high_included ? "maximum" : "exclusiveMaximum", range->high);
}

static void print_scalar(Schema *schema, const Type *type, bool may_be_null) {
    Json *json = schema->json;
    if (type->words && !type->scalar && !type->item) {
        json_open(json, "enum", '[');
        for (const char *const *word = type->words; *word; word++)
            json_text(json, NULL, *word);
        if (may_be_null)
            json_number(json, NULL, NAN);
        json_close(json, ']');
        return;
    }
    if (is_arithmetic(type) || (type->words && !type->scalar))
        print_pattern(schema, type);
    if (type->words)
        print_words(json, "examples", type->words);
    if (type->range)
        print_range(json, type->range);
}

static void print_type(Schema *schema, const Type *type, bool may_be_null);
static void print_map(Schema *schema, const Type *map);

static void print_subschema(Schema *schema, const char *keyword, const Type *type,
                            bool may_be_null) {
    json_open(schema->json, keyword, '{');
    print_type(schema, type, may_be_null);
    json_close(schema->json, '}');
}

static void print_list(Schema *schema, const Type *type) {
    Json *json = schema->json;
    if (type->least_items > 0)
        json_number(json, "minItems", type->least_items);
    if (type->most_items > 0)
        json_number(json, "maxItems", type->most_items);
    if (type->first_item) {
        json_open(json, "items", '[');
        print_subschema(schema, NULL, type->first_item, false);
        json_close(json, ']');
    }
    print_subschema(schema, type->first_item ? "additionalItems" : "items", type->item, false);
}

static void print_entries(Schema *schema, const Type *type) {
    if (!type->any_names) {
        json_open(schema->json, "propertyNames", '{');
        json_text(schema->json, "pattern", "^[A-Za-z_][A-Za-z0-9_-]*$");
        json_close(schema->json, '}');
    }
    print_subschema(schema, "additionalProperties", type->entry, true);
}

static void print_type(Schema *schema, const Type *type, bool may_be_null) {
    print_json_types(schema->json, type, may_be_null);
    print_scalar(schema, type, may_be_null);
    if (type->item)
        print_list(schema, type);
    if (type->entry)
        print_entries(schema, type);
    if (type->keys && type->title)
        mention(schema, type);
    else if (type->keys)
        print_map(schema, type);
}

static void print_default(Json *json, const char *keyword, const Node *node) {
    if (node->kind != NODE_SCALAR) {
        json_open(json, keyword, node->kind == NODE_MAP ? '{' : '[');
        for (int i = 0; i < node_count(node); i++)
            print_default(json, node_at(node, i)->key, node_at(node, i));
        json_close(json, node->kind == NODE_MAP ? '}' : ']');
        return;
    }
    char *end;
    const double number = strtod(node->text, &end);
    if (end > node->text && !*end)
        json_number(json, keyword, number);
    else if (!strcmp(node->text, "true") || !strcmp(node->text, "false"))
        json_bool(json, keyword, *node->text == 't');
    else
        json_text(json, keyword, node->text);
}

// Maps

static void print_properties(Schema *schema, const Key *keys, bool checks_required) {
    Json *json = schema->json;
    json_open(json, "properties", '{');
    for (const Key *key = keys; key->name; key++) {
        json_open(json, key->name, '{');
        json_text(json, "description", key->meaning);
        if (key->fallback)
            print_default(json, "default",
                          yaml_read_string(schema->scope, key->fallback, (Place){0}));
        print_type(schema, key->type, !(checks_required && key->required && !key->only_with.key));
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void print_required(Json *json, const Key *keys) {
    json_open(json, "required", '[');
    for (const Key *key = keys; key->name; key++)
        if (key->required && !key->only_with.key)
            json_text(json, NULL, key->name);
    json_close(json, ']');
}

// These print items of an `allOf`.

static void print_only_with(Schema *schema, const Type *map, const Key *key) {
    Json *json = schema->json;
    const char *other = key->only_with.key, *word = key->only_with.word;
    int depth = enter_item(json);
    print_given(schema, "if", key->name, NULL);
    if (word && !strcmp(word, find_key(map, other)->fallback)) {
        enter(json, "then.properties");
        enter(json, other);
        print_scalar(schema, &(Type){.words = (const char *[]){word, NULL}}, true);
    } else {
        print_given(schema, "then", other, word);
    }
    leave(json, depth);
    if (!key->required)
        return;
    depth = enter_item(json);
    print_given(schema, "if", other, word);
    print_given(schema, "then", key->name, NULL);
    leave(json, depth);
}

static void print_alternatives(Schema *schema, const Key *keys) {
    Json *json = schema->json;
    const int depth = enter_item(json);
    json_open(json, "oneOf", '[');
    for (const Key *key = keys; key->name; key++)
        if (key->alternative)
            print_given(schema, NULL, key->name, NULL);
    json_close(json, ']');
    leave(json, depth);
}

static const char *materials_name(Scope *scope, BodyType type) {
    return scope_format(scope, "%s-material", body_type_names[type]);
}

static void print_materials_by_type(Schema *schema, const Key *key) {
    Json *json = schema->json;
    for (BodyType type = 0; type < BODY_TYPES; type++) {
        const int depth = enter_item(json);
        print_given(schema, "if", "type", body_type_names[type]);
        enter(json, "then.properties");
        enter(json, key->type->entry ? key->name : "");
        print_reference(schema, key->type->entry ? "additionalProperties" : key->name,
                        materials_name(schema->scope, type));
        leave(json, depth);
    }
}

static void print_rules(Schema *schema, const Type *map);

// `time` must be whole only if there are no stages, whether in it or beside it.
static void print_lender(Schema *schema, const Key *key) {
    Json *json = schema->json;
    const int depth = enter_item(json);
    print_given(schema, "if", key->type->lends_to, NULL);
    enter(json, "else.properties");
    enter(json, key->name);
    print_given(schema, "if", key->type->lends_to, NULL);
    enter(json, "else");
    print_rules(schema, key->type);
    leave(json, depth);
}

// Which keys must stand together, and which cannot. Scalars and lists would meet every condition.
static void print_rules(Schema *schema, const Type *map) {
    Json *json = schema->json;
    const int depth = json->depth;
    enter(json, "if");
    json_text(json, "type", "object");
    leave(json, depth);
    enter(json, "then");
    json_open(json, "allOf", '[');
    enter_item(json);
    print_required(json, map->keys);
    json_close(json, '}');
    bool has_alternatives = false;
    for (const Key *key = map->keys; key->name; key++) {
        has_alternatives |= key->alternative;
        if (key->only_with.key)
            print_only_with(schema, map, key);
        if (key->type == &material_type || key->type->entry == &material_type)
            print_materials_by_type(schema, key);
        if (key->type->lends_to)
            print_lender(schema, key);
    }
    if (has_alternatives)
        print_alternatives(schema, map->keys);
    json_close(json, ']');
    leave(json, depth);
}

static void print_map(Schema *schema, const Type *map) {
    const bool is_whole = !map->lends_to && map != &stage_type;
    print_properties(schema, map->keys, is_whole);
    if (map->is_material)
        return;
    json_bool(schema->json, "additionalProperties", false);
    if (is_whole)
        print_rules(schema, map);
}

// Materials

static bool takes_presets(const MaterialModel *model) {
    return !strcmp(model->name, PRESET_MODEL);
}

static bool takes_shared_key(const MaterialModel *model, const Key *key) {
    if (key->type == &preset_type)
        return takes_presets(model);
    return model->type == BODY_SOLID || !strcmp(key->name, "model");
}

static const char *meaning_with_unit(Scope *scope, const Parameter *parameter) {
    const char *unit = parameter->unit;
    return unit && *unit && strcmp(unit, "1") != 0
               ? scope_format(scope, "%s. Unit: %s.", parameter->meaning, unit)
               : scope_format(scope, "%s.", parameter->meaning);
}

// Its parameters, and those keys of any material that suit it and that no parameter hides.
static const Key *keys_of_model(Scope *scope, const MaterialModel *model) {
    ModelType *made = NEW(scope, ModelType, 1);
    make_model_type(made, model);
    Key *keys = NEW(scope, Key, MAX_MATERIAL_KEYS), *end = keys;
    for (const Key *key = made->keys; key->name; key++) {
        const Parameter *own = model->parameters;
        while (own->name && own->name != key->name)
            own++;
        if (find_key(&made->type, key->name) != key || !(own->name || takes_shared_key(model, key)))
            continue;
        *end = *key;
        end++->meaning = own->name ? meaning_with_unit(scope, own) : key->meaning;
    }
    return keys;
}

static void print_model(Schema *schema, const MaterialModel *model) {
    Json *json = schema->json;
    const Key *keys = keys_of_model(schema->scope, model);
    const int depth = json->depth;
    json_open(json, model->name, '{');
    json_text(json, "description", model->summary);
    print_properties(schema, keys, !takes_presets(model));
    json_bool(json, "additionalProperties", false);
    if (takes_presets(model)) {
        print_given(schema, "if", "preset", NULL);
        enter(json, "else");
    }
    print_required(json, keys);
    leave(json, depth);
}

// The key `model` chooses among the models for a type of body, but a rigid one need not name its
// own.
static void print_materials(Schema *schema, BodyType type) {
    Json *json = schema->json;
    const int depth = json->depth;
    LIST(const char *) names = {0};
    bool may_be_preset = false;
    json_open(json, materials_name(schema->scope, type), '{');
    json_open(json, "allOf", '[');
    for (const MaterialModel *const *model = material_models; *model; model++) {
        if ((*model)->type != type)
            continue;
        const char *name = *APPEND(schema->scope, names) = (*model)->name;
        may_be_preset |= takes_presets(*model);
        enter_item(json);
        if (type != BODY_RIGID)
            print_given(schema, "if", "model", name);
        else
            json_bool(json, "if", true);
        print_reference(schema, "then", name);
        json_close(json, '}');
    }
    json_close(json, ']');
    if (may_be_preset) {
        print_given(schema, "if", "preset", NULL);
        print_reference(schema, "then", PRESET_MODEL);
    }
    if (type == BODY_RIGID)
        *APPEND(schema->scope, names) = "none";
    else if (may_be_preset)
        print_given(schema, "else", "model", NULL);
    else
        print_words(json, "required", (const char *[]){"model", NULL});
    *APPEND(schema->scope, names) = NULL;
    enter(json, "properties.model");
    print_scalar(schema, &(Type){.words = names.items}, may_be_preset || type == BODY_RIGID);
    leave(json, depth);
}

void scene_print_schema(Scope *scope, FILE *stream) {
    Json json = {stream};
    Schema schema = {scope, &json};
    json_open(&json, NULL, '{');
    json_text(&json, "$schema", "http://json-schema.org/draft-07/schema#");
    json_text(&json, "$comment", "The scenes of Pliant " PLIANT_VERSION);
    json_text(&json, "type", "object");
    print_map(&schema, &scene_type);
    json_open(&json, "definitions", '{');
    for (BodyType type = 0; type < BODY_TYPES; type++)
        print_materials(&schema, type);
    for (const MaterialModel *const *model = material_models; *model; model++)
        print_model(&schema, *model);
    for (int m = 0; m < schema.maps.count; m++) {
        const Type *map = schema.maps.items[m];
        json_open(&json, definition_name(scope, map), '{');
        print_map(&schema, map);
        json_close(&json, '}');
    }
    leave(&json, 0);
}
