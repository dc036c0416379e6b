// pliant keys
#include "cli/arguments.h"
#include "scene/reference.h"

static void print_keys(Scope *scope, const Arguments *arguments, int threads) {
    (void)scope, (void)arguments, (void)threads;
    scene_print_reference(stdout);
}

const Command keys_command = {"keys", .summary = "Print every key that a scene may have.",
                              .run_alone = print_keys};
