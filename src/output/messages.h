// messages.txt: what each job of a run told its user. A line is a kind, a colon and a message.
#pragma once

#include "parallel/team.h"

typedef struct Messages Messages;

// Hears rank 0's notes and warnings while the scope lasts. They wait in memory for a folder.
Messages *messages_listen(Scope *scope, const Team *team);

// Adds them to the folder's file, and later ones as they come, until `job` closes. If a failure
// stands then, its message is the last line.
void messages_open(Scope *job, Messages *messages, const char *folder);
