#include "scene/node.h"

#include "base/spelling.h"

#include <stdarg.h>
#include <stdio.h>

Node *node_new(Scope *scope, NodeKind kind, Place place) {
    Node *node = NEW(scope, Node, 1);
    *node = (Node){.scope = scope, .kind = kind, .place = place};
    return node;
}

Node *node_copy(const Node *node) {
    Node *copy = COPY(node->scope, node, 1);
    copy->children.items = NULL;
    copy->children.count = copy->children.capacity = 0;
    copy->members = NULL;
    for (int i = 0; i < node_count(node); i++)
        node_add(copy, node_at(node, i)->key, node_copy(node_at(node, i)));
    return copy;
}

Node *node_find(const Node *map, const char *key) {
    return map && map->members ? dictionary_get(map->members, key) : NULL;
}

int node_count(const Node *node) {
    return node ? node->children.count : 0;
}

Node *node_at(const Node *node, int index) {
    return node->children.items[index];
}

static Node *adopt(Node *parent, int index, const char *key, Node *child) {
    child->parent = parent;
    child->index = index;
    child->key = key;
    parent->children.items[index] = child;
    if (key)
        dictionary_set(parent->members, key, child);
    return child;
}

Node *node_add(Node *parent, const char *key, Node *child) {
    if (key && !parent->members)
        parent->members = dictionary_new(parent->scope);
    *APPEND(parent->scope, parent->children) = child;
    return adopt(parent, node_count(parent) - 1, key, child);
}

void node_replace(Node *old, Node *replacement) {
    adopt(old->parent, old->index, old->key, replacement);
}

// Removes the one child given, or else every null.
static void remove_children(Node *parent, const Node *only) {
    int kept = 0;
    for (int i = 0; i < node_count(parent); i++) {
        Node *child = node_at(parent, i);
        if (only ? child != only : child->kind != NODE_NULL) {
            child->index = kept;
            parent->children.items[kept++] = child;
        } else if (child->key) {
            dictionary_set(parent->members, child->key, NULL);
        }
    }
    parent->children.count = kept;
}

void node_remove(Node *node) {
    remove_children(node->parent, node);
}

void node_remove_nulls(Node *map) {
    remove_children(map, NULL);
}

const char *node_path(Scope *scope, const Node *node) {
    if (!node->parent)
        return "";
    const char *above = node_path(scope, node->parent), *dot = *above ? "." : "";
    return node->key ? scope_format(scope, "%s%s%s", above, dot, excerpt(scope, node->key))
                     : scope_format(scope, "%s%s%d", above, dot, node->index);
}

const char *node_suggest_key(Scope *scope, const Node *map, const char *key) {
    LIST(const char *) keys = {0};
    for (int i = 0; i < node_count(map); i++)
        if (node_at(map, i)->kind != NODE_NULL)
            *APPEND(scope, keys) = node_at(map, i)->key;
    return suggest(scope, key, keys.items, keys.count);
}

void refuse(const Node *node, const char *format, ...) {
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *path = node_path(node->scope, node);
    fail_input(node->scope, node->place, "%s%s%s", path, *path ? ": " : "", cause);
}

void warn_about(const Node *node, const char *message) {
    Scope *scope = node->scope;
    warn(scope, "%s: %s: %s", place_text(scope, node->place), node_path(scope, node), message);
}
