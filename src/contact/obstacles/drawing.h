// Obstacles as triangles to look at.
#pragma once

#include "contact/obstacles/obstacle.h"

// As `transform` places it, facing the free side. A plane is a square under the bodies, which lie
// within `bodies`.
Triangles obstacle_drawing(Scope *scope, const Obstacle *obstacle, Bounds bodies);
