// pliant check
#include "cli/console.h"
#include "cli/session.h"

static void check(Scope *scope, const Arguments *arguments) {
    const bool json = arguments->given & OPTION_JSON;
    Pliant *pliant = open_scene(scope, arguments, console_start(json ? stderr : stdout));
    require(scope, pliant, pliant_describe(pliant, stdout, json));
}

const Command check_command = {
    "check",
    "SCENE",
    OPTION_SET | OPTION_JSON,
    "[--set KEY=VALUE]... [--json]",
    "Check a scene, and print its sizes, weights, loads and stable explicit step.",
    check};
