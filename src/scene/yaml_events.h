// The events of libfyaml's parser, with its complaints turned into ours.
#pragma once

#include "base/file.h"

#include <libfyaml.h>

typedef struct YamlEvents YamlEvents;

typedef struct {
    enum fy_event_type type;
    Place place;
    const char *text;   // of a scalar, or the name that an alias refers to
    const char *anchor; // NULL for none
    bool quoted;        // a scalar that is not plain
    bool in_brackets;   // a list or map that starts with [ or {
} YamlEvent;

// The parser lasts as long as `scope`, and the events' texts as long as `keep`.
YamlEvents *yaml_events_open(Scope *scope, Scope *keep, Bytes text, Place origin);
// Not to be called after FYET_STREAM_END.
YamlEvent yaml_events_next(YamlEvents *events);

// That YAML cannot hold, being zero or no UTF-8; or NULL.
const char *first_foreign_byte(Scope *scope, const char *text, size_t size);
