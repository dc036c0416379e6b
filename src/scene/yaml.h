// Between YAML text and a tree of nodes.
#pragma once

#include "base/file.h"
#include "scene/node.h"

// With every alias written out. The text of keys and scalars must then still fit the size limit.
enum { LIMIT_SCENE_VALUES = 500 * 1000, LIMIT_SCENE_DEPTH = 32 };

// The one document in `text`, with aliases and merge keys resolved into copies; a blank node if
// there is none. `origin` is line 1 of a file, or has no line and is then the place of every node.
Node *yaml_read(Scope *scope, Bytes text, Place origin);
Node *yaml_read_string(Scope *scope, const char *text, Place origin);

// Text that reads back as the same map.
const char *yaml_write(Scope *scope, const Node *map);
// Any value, on one line.
const char *yaml_write_value(Scope *scope, const Node *node);

// Whether a scalar is YAML's null when it has no quotes.
bool yaml_is_null(const char *text);
// Whether the text starts like "key:value", which YAML takes for one word.
bool yaml_lacks_space(const char *text);
#define CURE_LACKING_SPACE "a space is missing after the colon; write 'key: value'"
