// What `pliant info` shows.
#pragma once

#include "mesh/survey.h"

#include <stdio.h>

// Counts, size, groups, quality and defects. `input_volume` is 0, or what the surface enclosed that
// the mesh was made from.
void report_as_text(FILE *stream, const Mesh *mesh, const Survey *survey, double input_volume);
void report_as_json(FILE *stream, const Mesh *mesh, const Survey *survey);

// A .vtu file of the cells of the highest dimension, with their quality and a mask for each defect.
void report_as_fields(Scope *scope, FILE *stream, const Mesh *mesh, const Survey *survey);
