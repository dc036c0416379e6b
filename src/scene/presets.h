// `preset`: sheets by name, as `kirchhoff-love` materials in SI units (docs/presets.md).
#pragma once

#include "scene/keys.h"

#define PRESET_MODEL "kirchhoff-love"

// The value of the key `preset`: one of the names.
extern const Type preset_type;

// Replaces each `preset` of a tree that is not yet validated by the keys that it stands for. Keys
// that are already there stay.
void expand_presets(Scope *scope, Node *root);
