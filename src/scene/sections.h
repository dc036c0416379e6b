// Each function fills one part of a scene from the validated and completed tree, and checks what
// the table of keys cannot say. A part may rely on those declared before it. Defaults that depend
// on other keys are added to the tree, for the scene as run. Results go into `scope`.
#pragma once

#include "scene/values.h"

// Moves the keys of `time` into the stages that lack them. Unlike the rest, it comes before the
// tree is completed, so that these keys win over the table's defaults.
void share_time_with_stages(Node *root);

void read_stages(Scope *scope, Scene *scene, const Node *root);
void read_bodies(Scope *scope, Scene *scene, const Node *root);
void read_materials(Scope *scope, SceneBody *body, const Node *map); // for read_bodies()
void read_obstacles(Scope *scope, Scene *scene, const Node *root);
void read_constraints(Scope *scope, Scene *scene, const Node *root);
void read_loads(Scope *scope, Scene *scene, const Node *root);
void read_contact(Scope *scope, Scene *scene, Node *root);
void read_output(Scope *scope, Scene *scene, const Node *root);
