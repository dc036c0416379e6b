// Writes a tree in the style of the examples: small things on one line, the rest indented.
#include "scene/yaml.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 2 };

// Whether the text means itself without quotes, as a key or a value, inside brackets or not.
static bool can_be_plain(const char *text) {
    const char *first = text + (*text == '-' || *text == '+');
    if (!(isalnum((unsigned char)*first) || (*first && strchr("_./(", *first))))
        return false;
    int open = 0;
    for (const char *c = text; *c; c++) {
        if (!isalnum((unsigned char)*c) && !strchr(" _.+-*/^()<>=!&|", *c))
            return false;
        open += (*c == '(') - (*c == ')');
    }
    return open == 0 && text[strlen(text) - 1] != ' ' && !yaml_is_null(text);
}

static void write_text(FILE *stream, const char *text, bool quoted) {
    if (!quoted && can_be_plain(text)) {
        fputs(text, stream);
        return;
    }
    fputc('"', stream);
    for (const char *c = text; *c; c++) {
        if (iscntrl((unsigned char)*c))
            fprintf(stream, "\\x%02X", *c);
        else
            fprintf(stream, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    fputc('"', stream);
}

static void write_on_one_line(FILE *stream, const Node *node) {
    if (node->kind == NODE_SCALAR) {
        write_text(stream, node->text, node->quoted);
        return;
    }
    fputc(node->kind == NODE_MAP ? '{' : '[', stream);
    for (int i = 0; i < node_count(node); i++) {
        const Node *child = node_at(node, i);
        fputs(i ? ", " : "", stream);
        if (child->key) {
            write_text(stream, child->key, false);
            fputs(": ", stream);
        }
        write_on_one_line(stream, child);
    }
    fputc(node->kind == NODE_MAP ? '}' : ']', stream);
}

// About how many columns the node and its key take on one line.
static size_t width_of(const Node *node) {
    size_t width = (node->key ? strlen(node->key) + 2 : 0) + (node->text ? strlen(node->text) : 0);
    for (int i = 0; i < node_count(node); i++)
        width += width_of(node_at(node, i)) + 2;
    return width;
}

static void write_children(FILE *stream, const Node *node, int indent) {
    for (int i = 0; i < node_count(node); i++) {
        const Node *child = node_at(node, i);
        fprintf(stream, "%*s", indent, "");
        if (child->key)
            write_text(stream, child->key, false);
        fputc(child->key ? ':' : '-', stream);
        if (node_count(child) > 0 && (size_t)indent + width_of(child) > LINE_WIDTH) {
            fputc('\n', stream);
            write_children(stream, child, indent + INDENT);
        } else {
            fputc(' ', stream);
            write_on_one_line(stream, child);
            fputc('\n', stream);
        }
    }
}

static void write_document(FILE *stream, const Node *map) {
    write_children(stream, map, 0);
}

static const char *as_text(Scope *scope, void (*write)(FILE *, const Node *), const Node *node) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        write(stream, node);
    if (!stream || fclose(stream) != 0)
        fail_system(scope, "out of memory while writing the scene");
    scope_defer(scope, free, text);
    return text;
}

const char *yaml_write(Scope *scope, const Node *map) {
    return as_text(scope, write_document, map);
}

const char *yaml_write_value(Scope *scope, const Node *node) {
    return as_text(scope, write_on_one_line, node);
}
