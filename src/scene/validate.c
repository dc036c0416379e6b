#include "scene/validate.h"

#include "base/spelling.h"
#include "scene/yaml.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static int count_words(const char *const *words) {
    int count = 0;
    while (words && words[count])
        count++;
    return count;
}

static int find_word(const char *const *words, const char *text) {
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], text) == 0)
            return i;
    return -1;
}

static const char *in_quotes(const Node *node, const char *text) {
    return scope_format(node->scope, "'%s'", excerpt(node->scope, text));
}

static _Noreturn void refuse_word(const Node *node, const char *const *words) {
    const int count = count_words(words);
    if (find_word(words, "newmark") >= 0 && !strcmp(node->text, "explicit"))
        refuse(node, "explicit steps are `integrator: newmark` with `beta: 0`");
    refuse(node, "%s is not known here; %s", in_quotes(node, node->text),
           suggest(node->scope, node->text, words, count));
}

static const char *scalar_form(Scope *scope, const Type *type) {
    static const char *const forms[] = {
        [SCALAR_NUMBER] = "a number",    [SCALAR_INTEGER] = "a whole number",
        [SCALAR_FLAG] = "true or false", [SCALAR_TEXT] = "a name or text",
        [SCALAR_PATH] = "a file's path",
    };
    if (type->variables)
        return "an expression";
    if (type->scalar)
        return forms[type->scalar];
    return type->words ? scope_format(scope, "a word such as '%s'", type->words[0]) : NULL;
}

// "a number or a list of 3"
static const char *expected_forms(Scope *scope, const Type *type) {
    const char *forms[] = {scalar_form(scope, type), NULL, NULL};
    if (type->item && type->least_items > 0 && type->least_items == type->most_items)
        forms[1] = scope_format(scope, "a list of %d in [ ]", type->least_items);
    else if (type->item)
        forms[1] = "a list in [ ]";
    if (type->keys)
        forms[2] = scope_format(scope, "a map such as {%s: ...}", type->keys[0].name);
    else if (type->entry)
        forms[2] = "a map by name, such as {NAME: {...}}";
    const char *joined = "";
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (forms[i])
            joined = scope_format(scope, "%s%s%s", joined, *joined ? " or " : "", forms[i]);
    return joined;
}

static _Noreturn void refuse_form(const Node *node) {
    const char *expected = expected_forms(node->scope, node->type);
    if (node->kind == NODE_BLANK || node->kind == NODE_NULL)
        refuse(node, "the value is missing; give %s", expected);
    if (node->kind != NODE_SCALAR)
        refuse(node, "a %s cannot stand here; give %s", node->kind == NODE_MAP ? "map" : "list",
               expected);
    if (yaml_lacks_space(node->text))
        refuse(node, "in %s, " CURE_LACKING_SPACE, in_quotes(node, node->text));
    refuse(node, "%s cannot stand here; give %s", in_quotes(node, node->text), expected);
}

static void validate_constant(Node *node, double value) {
    const Type *type = node->type;
    if (!isfinite(value))
        refuse(node, "%s is not a finite number; check the arithmetic",
               in_quotes(node, node->text));
    // Arithmetic such as 0.3/0.1 misses a whole number by round-off.
    if (type->scalar == SCALAR_INTEGER && fabs(value - round(value)) > 1e-14 * fabs(value))
        refuse(node, "%.15g is not a whole number; round it", value);
    node->number = type->scalar == SCALAR_INTEGER ? round(value) : value;
    if (type->range && !range_contains(type->range, node->number))
        refuse(node, "%.15g is out of range; it must be %s", value,
               describe_range(type->range).text);
}

static bool is_made_of_letters(const char *text) {
    while (isalpha((unsigned char)*text))
        text++;
    return !*text;
}

static void validate_number(Scope *scope, Node *node) {
    const Type *type = node->type;
    // No variable or constant has a name this long, so it is meant as a word or as a group's name.
    const bool is_long_word = is_made_of_letters(node->text) && strlen(node->text) > strlen("pi");
    if (type->words && is_long_word)
        refuse(node, "%s is not known here; give a number or '%s'", in_quotes(node, node->text),
               type->words[0]);
    if (type->variables == USES_POSITION && type->keys && is_long_word)
        refuse(node, "%s is no expression in x, y, z; for a group of the mesh, write {group: %s}",
               in_quotes(node, node->text), excerpt(node->scope, node->text));
    Scope *scratch = scope_open(node->scope);
    const Expression *expression =
        expression_parse(type->variables ? scope : scratch, node->text, type->variables,
                         node->place, node_path(scratch, node));
    if (expression_variables(expression) == USES_NOTHING)
        validate_constant(node, expression_value(expression, vec3(0, 0, 0), 0));
    node->expression = type->variables ? expression : NULL;
    scope_close(scratch);
}

static void validate_flag(Node *node) {
    node->number = strcasecmp(node->text, "true") == 0;
    if (node->number == 0 && strcasecmp(node->text, "false") != 0)
        refuse_form(node);
}

static void validate_scalar(Scope *scope, Node *node) {
    const Type *type = node->type;
    const int word = find_word(type->words, node->text);
    if (word >= 0) {
        node->is_word = true;
        node->number = word;
    } else if (type->scalar == SCALAR_NUMBER || type->scalar == SCALAR_INTEGER) {
        validate_number(scope, node);
    } else if (type->scalar == SCALAR_FLAG) {
        validate_flag(node);
    } else if (type->scalar == SCALAR_NONE && type->words && !type->item) {
        refuse_word(node, type->words);
    } else if (type->scalar == SCALAR_NONE || (type->scalar == SCALAR_PATH && !*node->text)) {
        refuse_form(node);
    }
}

static void validate_list(Scope *scope, Node *list) {
    const Type *type = list->type;
    const int count = node_count(list), least = type->least_items, most = type->most_items;
    if (count < least)
        refuse(list, "the list has %d item%s; give %s%d, with commas between them", count,
               count == 1 ? "" : "s", least == most ? "" : "at least ", least);
    if (most > 0 && count > most)
        refuse(list, "the list has %d items; give %s%d%s", count, least == most ? "" : "at most ",
               most,
               type->item->scalar == SCALAR_NUMBER ? ", with decimal points, not commas" : "");
    for (int i = 0; i < count; i++)
        validate(scope, node_at(list, i),
                 i == 0 && type->first_item ? type->first_item : type->item);
}

// Inside { }, a slip of punctuation turns part of a value into a key with no value.
static void check_punctuation(const Node *member) {
    if (yaml_lacks_space(member->key))
        refuse(member, CURE_LACKING_SPACE);
    if (member->kind == NODE_BLANK && member->index > 0 && isdigit((unsigned char)*member->key))
        refuse(node_at(member->parent, member->index - 1),
               "a comma parts the value from %s; write a decimal point, or a list in [ ]",
               in_quotes(member, member->key));
}

static _Noreturn void refuse_unknown_key(const Node *member) {
    check_punctuation(member);
    LIST(const char *) names = {0};
    for (const Key *key = member->parent->type->keys; key->name; key++)
        *APPEND(member->scope, names) = key->name;
    refuse(member, "unknown key; %s",
           suggest(member->scope, member->key, names.items, names.count));
}

static void validate_members(Scope *scope, Node *map) {
    for (int i = 0; i < node_count(map); i++) {
        Node *member = node_at(map, i);
        const Key *key = find_key(map->type, member->key);
        if (!key)
            refuse_unknown_key(member);
        if (member->kind == NODE_NULL)
            continue;
        // A heading whose entries are all commented out.
        if (member->kind == NODE_BLANK && key->type->entry)
            member->kind = NODE_MAP;
        validate(scope, member, key->type);
    }
    node_remove_nulls(map);
}

static void check_name(const Node *entry) {
    const char *name = entry->key, *end = name;
    if (isalpha((unsigned char)*end) || *end == '_')
        while (isalnum((unsigned char)*end) || *end == '_' || *end == '-')
            end++;
    if (*end || end == name) {
        check_punctuation(entry);
        refuse(entry, "this is not a valid name; use ASCII letters, digits, _ and -, and start "
                      "with a letter or _");
    }
    if (end - name > LIMIT_NAME_LENGTH)
        refuse(entry, "the name is too long for a file; use at most %d characters",
               LIMIT_NAME_LENGTH);
}

static void validate_entries(Scope *scope, Node *map) {
    for (int i = 0; i < node_count(map); i++) {
        Node *entry = node_at(map, i);
        if (!map->type->any_names)
            check_name(entry);
        if (entry->kind != NODE_NULL)
            validate(scope, entry, map->type->entry);
        else if (is_from_override(entry))
            refuse(entry, "there is no such entry to remove; %s",
                   node_suggest_key(map->scope, map, entry->key));
    }
    node_remove_nulls(map);
}

// A rigid body has but one model, which need not be named.
static bool is_of_rigid_body(const Node *material) {
    const Node *type = node_find(material->parent, "type"), *name = node_find(material, "model");
    return type && type->kind == NODE_SCALAR && strcmp(type->text, "rigid") == 0 &&
           (!name || name->kind != NODE_SCALAR || strcmp(name->text, "none") == 0);
}

const MaterialModel *model_of(const Node *material) {
    const char *unnamed = is_of_rigid_body(material) ? "rigid" : "";
    const Node *name = node_find(material, "model");
    const bool named = name && name->kind == NODE_SCALAR;
    LIST(const char *) names = {0};
    for (const MaterialModel *const *model = material_models; *model; model++) {
        if (strcmp((*model)->name, named && !*unnamed ? name->text : unnamed) == 0)
            return *model;
        *APPEND(material->scope, names) = (*model)->name;
    }
    *APPEND(material->scope, names) = NULL;
    if (named)
        refuse_word(name, names.items);
    for (int i = 0; i < node_count(material); i++)
        check_punctuation(node_at(material, i));
    refuse(material, "the name of a 'model' is missing; %s",
           suggest(material->scope, "", names.items, names.count - 1));
}

static const Type *type_of_material(const Node *material) {
    ModelType *made = NEW(material->scope, ModelType, 1);
    make_model_type(made, model_of(material));
    return &made->type;
}

void validate(Scope *scope, Node *node, const Type *type) {
    node->type = type->is_material && node->kind == NODE_MAP ? type_of_material(node) : type;
    if (node->kind == NODE_SCALAR)
        validate_scalar(scope, node);
    else if (node->kind == NODE_LIST && type->item)
        validate_list(scope, node);
    else if (node->kind == NODE_MAP && type->keys)
        validate_members(scope, node);
    else if (node->kind == NODE_MAP && type->entry)
        validate_entries(scope, node);
    else
        refuse_form(node);
}
