// The frames of a run as series in time, for ParaView: one of all grids, and one of each. These
// functions are for one rank to call.
//
// A series is replaced whole, so that a reader or a kill never meets half of one. As that takes
// longer with every frame, it waits while it would take more than a tenth of the time.
#pragma once

#include "output/xdmf.h"

typedef struct Series Series;

Series *series_create(Scope *scope, const char *folder, const Grid *grids, int grid_count);
void series_add(Series *series, ShownFrame frame);

// Adds those of the first `count` frames that an earlier job left. Gives the fields that any has.
FieldSet series_recall(Series *series, int count);

// Brings the files up to date, unless that can wait and is not `urgent`.
void series_publish(Series *series, bool urgent);
