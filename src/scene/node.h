// A scene as a tree of values, each of which knows where the user wrote it.
#pragma once

#include "base/expression.h"
#include "scene/dictionary.h"

typedef enum {
    NODE_BLANK, // nothing follows the key
    NODE_NULL,  // the key counts as left out
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP
} NodeKind;

typedef struct Type Type; // scene/keys.h

typedef struct Node {
    Scope *scope;
    NodeKind kind;
    Place place;
    struct Node *parent;
    const char *key; // in a map
    int index;       // among its parent's children

    const char *text; // of a scalar
    bool quoted;
    LIST(struct Node *) children;
    Dictionary *members; // a map's children by key

    // What validation makes of it.
    const Type *type;
    bool is_word;  // it is one of the type's words
    double number; // a constant; 0 or 1 for a flag; the position of a word among its type's
    const Expression *expression; // where the type allows variables
} Node;

// An override has no lines: its place is the option itself.
static inline bool is_from_override(const Node *node) {
    return node->place.line == 0;
}

Node *node_new(Scope *scope, NodeKind kind, Place place);
Node *node_copy(const Node *node);

// NULL if `map` is NULL, is not a map, or lacks the key.
Node *node_find(const Node *map, const char *key);
// 0 for NULL.
int node_count(const Node *node);
Node *node_at(const Node *node, int index);

// Adds a child at the end. `key` is NULL in a list, and new in a map.
Node *node_add(Node *parent, const char *key, Node *child);
void node_replace(Node *old, Node *replacement);
void node_remove(Node *node);
void node_remove_nulls(Node *map);

// The keys and indices that lead to the node, joined by dots.
const char *node_path(Scope *scope, const Node *node);
// The end of a message about a key that the map lacks (base/spelling.h).
const char *node_suggest_key(Scope *scope, const Node *map, const char *key);

// Bad input at the node: "file:line: path: ...".
_Noreturn void refuse(const Node *node, const char *format, ...) PRINTF_LIKE(2);
void warn_about(const Node *node, const char *message);
