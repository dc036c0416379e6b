// What outlives a step: the touches' memories, and the report. All collective.
#pragma once

#include "contact/private.h"

// Registers them for checkpoints.
void ledger_open(Contact *contact);
// Brings the report and the records up to the step just committed.
void ledger_settle(Contact *contact);
// Makes the records the past again.
void ledger_recall(Contact *contact);
