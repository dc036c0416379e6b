// The folder that a run writes to. These functions are for one rank to call.
#pragma once

#include "io/stored_run.h"
#include "scene/scene.h"

#define SUMMARY_FILE "summary.json"
#define HISTORY_FILE "history.csv"
#define MESSAGES_FILE "messages.txt"
#define SOURCE_FILE "scene.source.yaml"
#define MODES_FILE "modes.csv"
#define CHECKPOINTS_FOLDER "checkpoints"
// Of a state that may be far from the truth. --resume passes it over.
#define FAILED_CHECKPOINT (CHECKPOINTS_FOLDER "/failed.h5")

// Of several grids, ParaView's XDMF 3 reader draws only the fields that all have. So this file has
// zeros under /GRID/FIELD for each field that a grid lacks and another has.
#define BLANKS_FILE "blanks.h5"

// Stands near the top of each text file that a later run may have to recognise as Pliant's.
#define SIGNATURE "Written by Pliant"

bool folder_has_scene(Scope *scope, const char *folder);
bool folder_has_checkpoints(Scope *scope, const char *folder);
bool folder_has_status(Scope *scope, const char *folder, const char *status);

// It is bad input if the scene's results would replace a file that Pliant cannot vouch for, or a
// guide of the scene; or if the folder has results, unless it may be used. `other_cure` is then
// named first.
void folder_refuse_used(Scope *scope, const char *folder, const Scene *scene, bool may_be_used,
                        const char *other_cure);

// The same for the series of so many modes. No body can have the name of one.
void folder_refuse_foreign_swings(Scope *scope, const char *folder, int count);
#define SWING_NAME "mode.%d"

// Removes all results and checkpoints, and nothing else.
void folder_clear(Scope *scope, const char *folder);

// `past` is comment lines.
void folder_write_scene(Scope *scope, const char *folder, const Scene *scene, const char *past);
// The text of the user's scene file, unless that is itself a scene as run.
void folder_write_source(Scope *scope, const char *folder, Bytes text);

// The text files that tell how a run went, for a folder that is made from its results.
void folder_copy_records(Scope *scope, const char *from, const char *to);
