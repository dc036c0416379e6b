// The examples that come with Pliant. One is a scene NAME.yaml that starts with a comment, or a
// folder NAME with a README.md.
#pragma once

#include "io/directory.h"

typedef struct {
    const char *name;
    const char *folder; // that its files' names start from
    const char *scene;  // NULL if it is the whole folder
} Example;

typedef LIST(Example) Examples;

#define EXAMPLE_README "README.md"

// Those beside the running program, in the order of their names.
Examples find_examples(Scope *scope);

// The first sentence of its comment or README, on one line.
const char *example_summary(Scope *scope, const Example *example);

// A scene and the files that it names, or the files of a folder.
Names example_files(Scope *scope, const Example *example);
