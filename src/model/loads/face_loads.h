// Loads that are given node by node on the faces of a patch: tractions, pressures and wind.
#pragma once

#include "model/loads/loads.h"

// A force, a traction or the wind at a node. A pressure comes as the first component. May complain.
Vec3 load_value(const Load *load, Index node, double time);

// Adds the forces on the shape at rest. The ghosts get junk.
void add_face_load(const Load *load, double time, Vec3 *force);

// The term of a pressure or a wind, and how it is brought to a time.
Assembly *follower_create(Model *model, const Load *load);
void follower_set_time(const Load *load, double time);

// Collective, for a pressure on a shell.
void warn_of_opposed_faces(const Load *load);
