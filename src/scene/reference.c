#include "scene/reference.h"

#include "scene/keys.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MAX_SECTIONS = 128 };

// A map gets its section when a row first mentions it.
typedef struct {
    FILE *stream;
    const Type *sections[MAX_SECTIONS];
    int section_count;
} Page;

static void print_link(Page *page, const Type *map) {
    fprintf(page->stream, "[%c%s](#", tolower((unsigned char)*map->title), map->title + 1);
    for (const char *c = map->title; *c; c++)
        fputc(*c == ' ' ? '-' : tolower((unsigned char)*c), page->stream);
    fputc(')', page->stream);
    for (int i = 0; i < page->section_count; i++)
        if (page->sections[i]->keys == map->keys)
            return;
    assert(page->section_count < MAX_SECTIONS);
    page->sections[page->section_count++] = map;
}

static void print_scalar(FILE *stream, const Type *type) {
    static const char *const kinds[] = {
        [SCALAR_NUMBER] = "number",
        [SCALAR_INTEGER] = "integer",
        [SCALAR_FLAG] = "`true` or `false`",
        [SCALAR_TEXT] = "text",
        [SCALAR_PATH] = "path",
    };
    static const char *const variables[] = {[USES_POSITION] = "x, y, z",
                                            [USES_TIME] = "t",
                                            [USES_POSITION | USES_TIME] = "x, y, z, t",
                                            [USES_UV] = "u, v",
                                            [USES_S] = "s"};
    if (type->variables)
        fprintf(stream, "expression in %s", variables[type->variables]);
    else
        fputs(kinds[type->scalar], stream);
    if (type->range && isfinite(type->range->low)) {
        Range range = *type->range;
        range.high = range.high == INT_MAX ? INFINITY : range.high;
        fprintf(stream, " (%s)", describe_range(&range).text);
    }
}

static void print_type(Page *page, const Type *type);

static void print_list(Page *page, const Type *type) {
    fputs("\\[", page->stream);
    if (type->first_item) {
        print_type(page, type->first_item);
        fputs(", ", page->stream);
    } else if (type->most_items > type->least_items) {
        fprintf(page->stream, "%d to %d × ", type->least_items, type->most_items);
    } else if (type->most_items > 0) {
        fprintf(page->stream, "%d × ", type->most_items);
    }
    print_type(page, type->item);
    fputs(type->most_items > 0 ? "\\]" : ", ...\\]", page->stream);
}

// Starts another of a type's forms.
static void print_or(FILE *stream, int *form_count) {
    fputs((*form_count)++ ? " or " : "", stream);
}

static void print_type(Page *page, const Type *type) {
    int form_count = 0;
    if (type->scalar) {
        print_or(page->stream, &form_count);
        print_scalar(page->stream, type);
    }
    for (const char *const *word = type->words; word && *word; word++) {
        print_or(page->stream, &form_count);
        fprintf(page->stream, "`%s`", *word);
    }
    if (type->item) {
        print_or(page->stream, &form_count);
        print_list(page, type);
    }
    if (type->keys) {
        print_or(page->stream, &form_count);
        print_link(page, type);
    }
    if (type->entry) {
        fputs("{NAME: ", page->stream);
        print_type(page, type->entry);
        fputs(", ...}", page->stream);
    }
}

// The row up to its meaning, with the last cell left open.
static void print_row(Page *page, const Key *key) {
    fprintf(page->stream, "| `%s` | ", key->name);
    print_type(page, key->type);
    if (key->fallback)
        fprintf(page->stream, " | `%s`", key->fallback);
    else
        fprintf(page->stream, " | %s", key->required ? "required" : "");
    fprintf(page->stream, " | %s", key->meaning);
    if (key->only_with.word)
        fprintf(page->stream, " Only with `%s: %s`.", key->only_with.key, key->only_with.word);
    else if (key->only_with.key)
        fprintf(page->stream, " Only with `%s`.", key->only_with.key);
}

static void print_alternatives(FILE *stream, const Key *keys) {
    int count = 0;
    for (const Key *key = keys; key->name; key++)
        if (key->alternative)
            fprintf(stream, "%s`%s`", count++ ? ", " : "\nGive exactly one of: ", key->name);
    fputs(count ? ".\n" : "", stream);
}

static void print_model(Page *page, const MaterialModel *model) {
    ModelType made;
    make_model_type(&made, model);
    fprintf(page->stream, "\n### `%s`\n\nFor `type: %s`. %s\n\n", model->name,
            body_type_names[model->type], model->summary);
    fputs("| Key | Value | Default | Meaning | Unit |\n|---|---|---|---|---|\n", page->stream);
    const char *group = NULL;
    for (int i = 0; model->parameters[i].name; i++) {
        const Parameter *parameter = &model->parameters[i];
        Key key = made.parameters[i].key;
        group = parameter->form == GROUP ? parameter->name : group;
        if (parameter->form == GROUP || parameter->form == NEXT_IN_LIST)
            continue;
        char name[PHRASE_SIZE];
        if (parameter->in_group) {
            snprintf(name, sizeof name, "%s.%s", group, parameter->name);
            key.name = name;
            key.required = false;
        }
        print_row(page, &key);
        fprintf(page->stream, ". | %s |\n", parameter->unit);
    }
}

static void print_section(Page *page, const Type *map) {
    fprintf(page->stream, "\n## %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n",
            map->title);
    for (const Key *key = map->keys; key->name; key++) {
        print_row(page, key);
        fputs(" |\n", page->stream);
    }
    print_alternatives(page->stream, map->keys);
    for (const MaterialModel *const *model = material_models; map->is_material && *model; model++)
        print_model(page, *model);
}

void scene_print_reference(FILE *stream) {
    fputs("# The keys of a scene\n\n"
          "This page is the output of `pliant keys`. [Writing a scene](scene.md) explains the\n"
          "file, expressions, selections and `--set`. Any number may be written as arithmetic.\n"
          "\\[3 × number\\] stands for a list of three numbers.\n",
          stream);
    Page page = {stream, {&scene_type}, 1};
    for (int i = 0; i < page.section_count; i++)
        print_section(&page, page.sections[i]);
}
