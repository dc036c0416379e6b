// The table of keys: what a scene may hold. Validation, defaults and the reference all read it.
#pragma once

#include "physics/material.h"
#include "scene/node.h"

#include <stddef.h>

typedef struct {
    double low, high; // may be infinite
    bool low_included, high_included;
} Range;

typedef enum {
    SCALAR_NONE,   // none but the type's words
    SCALAR_NUMBER, // arithmetic, in the type's variables
    SCALAR_INTEGER,
    SCALAR_FLAG,
    SCALAR_TEXT,
    SCALAR_PATH
} ScalarKind;

// Whether a resumed run may change a key, and what that does.
typedef enum { CHANGES_NEVER, CHANGES_MOTION, CHANGES_FILES } MayChange;

typedef struct {
    const char *name;
    const Type *type;
    const char *meaning;
    const char *fallback; // YAML that stands in when the key is left out
    bool required;
    bool alternative;     // a map has exactly one of its alternatives
    MayChange may_change; // holds for all the keys below it too
    struct {
        const char *key, *word; // an earlier row, and the value that it must have, if any
    } only_with;
} Key;

// The forms that a value may take. A type may allow a scalar, a list and a map all at once.
struct Type {
    // As a scalar. The list of words ends with NULL.
    ScalarKind scalar;
    const Range *range;
    unsigned variables;
    const char *const *words;

    // As a list, if it has `item`.
    const Type *item, *first_item; // the first is like the others unless given
    int least_items, most_items;   // no upper limit if 0

    // As a map with fixed keys, which end with an empty row.
    const Key *keys;
    const char *title;    // of its section in the reference
    const char *lends_to; // a list beside which the other keys are only defaults for its items
    bool is_material;     // the model adds keys

    // As a map from the user's names to entries.
    const Type *entry;
    bool any_names; // they come from a mesh, and need not be identifiers
};

extern const Type scene_type, stage_type, material_type;

// The row of `name`, or NULL.
const Key *find_key(const Type *type, const char *name);

enum { MAX_MATERIAL_KEYS = 48, PHRASE_SIZE = 96 };

// The type of a material with a given model, made from the model's parameters.
typedef struct {
    Type type;
    Key keys[MAX_MATERIAL_KEYS];
    struct {
        Type type, number; // the second is that of each in a list
        Range range;
        char fallback[PHRASE_SIZE];
        Key key;
    } parameters[MAX_PARAMETERS];
    Key members[MAX_PARAMETERS]; // of its one group
} ModelType;

void make_model_type(ModelType *result, const MaterialModel *model);

bool range_contains(const Range *range, double value);

// "above 0", "at least 0 and at most 1".
typedef struct {
    char text[PHRASE_SIZE];
} Phrase;

Phrase describe_range(const Range *range);
