// The files of a subdivided run. Nothing here is collective.
#pragma once

#include "run/subdivide/smoother.h"

// Gives how many vertices stopped short of Loop's.
Index smooth_frame_write(Scope *scope, const Smoother *smoother, const char *from, const char *to);

// Once all frames are there: the mesh, the series, and the run's history and summary.
void smooth_folder_finish(Scope *scope, const Smoother *smoother, const StoredRun *run,
                          const char *folder);
