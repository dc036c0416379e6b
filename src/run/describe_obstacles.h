// What `pliant check` says of an obstacle, as `transform` places it.
#pragma once

#include "base/json.h"
#include "contact/obstacles/obstacle.h"

void obstacle_as_json(Json *json, const Obstacle *obstacle);
void print_obstacle(FILE *out, const Obstacle *obstacle);
