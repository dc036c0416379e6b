// Each parser as a function of any bytes, for libFuzzer and for the test that replays its findings.
//
// A line "#file NAME" in an input starts another file, which a mesh reader may open by that name.
// For a scene its text is an override. No file on disk is read: link with --wrap=read_file and
// --wrap=access.
#pragma once

#include "base/file.h"

typedef struct Target Target;

// NULL if there is none.
const Target *target_named(const char *name);

// Whether the input is accepted. It aborts unless the outcome is a sound result, or a message of
// one line about bad input.
bool target_run(const Target *target, Bytes input);
