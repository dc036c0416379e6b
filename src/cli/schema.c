// pliant schema
#include "scene/schema.h"
#include "cli/arguments.h"

static void print_schema(Scope *scope, const Arguments *arguments, int threads) {
    (void)arguments, (void)threads;
    scene_print_schema(scope, stdout);
}

const Command schema_command = {
    "schema", .summary = "Print a JSON Schema, with which editors complete and check scenes.",
    .run_alone = print_schema};
