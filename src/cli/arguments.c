#include "cli/arguments.h"

#include "base/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *short_name;
    const char *value; // as shown, or NULL for a flag
    Option option;
    const char *meaning;
} OptionRow;

static const OptionRow OPTIONS[] = {
    {"--output", "-o", "DIR", OPTION_OUTPUT, "where the results go; by default SCENE-STEM.out"},
    {"--count", "-n", "N", OPTION_COUNT, "how many modes to find"},
    {"--near", NULL, "HZ", OPTION_NEAR, "find those nearest to this frequency, not the lowest"},
    {"--output", "-o", "DIR", OPTION_MODES_OUTPUT,
     "where they go; by default SCENE-STEM-modes.out"},
    {"--cells", NULL, "N", OPTION_CELLS, "how many cells lie along the surface's longest side"},
    {"--vertices", NULL, "N", OPTION_VERTICES, "how many vertices the mesh is to have"},
    {"--gradation", NULL, "K", OPTION_GRADATION,
     "how fast tets grow away from fine features; 0 for one size, by default 1"},
    {"--crease", NULL, "DEGREES", OPTION_CREASE,
     "keep the edges that turn the surface by more; by default 40"},
    {"--seed", NULL, "N", OPTION_SEED, "picks the random numbers; by default 0"},
    {"--output", "-o", "OUT.h5", OPTION_OUTPUT_FILE, "the file to write"},
    {"--output", "-o", "OUT", OPTION_MESH_OUTPUT, "the file to write; its extension is the format"},
    {"--output", "-o", "OUT.vtu", OPTION_FIELDS_OUTPUT,
     "also write the quality and defects as fields, for ParaView"},
    {"--levels", NULL, "N", OPTION_LEVELS, "how many times to split each triangle into four"},
    {"--output", "-o", "DIR2", OPTION_SMOOTH_OUTPUT, "where the smoothed frames go"},
    {"--output", "-o", "DIR", OPTION_EXAMPLE_OUTPUT, "where the copy goes; by default NAME"},
    {"--keep-corners", NULL, NULL, OPTION_KEEP_CORNERS, "leave the corners of a boundary in place"},
    {"--set", NULL, "KEY=VALUE", OPTION_SET,
     "override a key, as in --set time.end=2; may be repeated"},
    {"--resume", NULL, NULL, OPTION_RESUME,
     "go on from the newest checkpoint in DIR, if it has one"},
    {"--from", NULL, "CHECKPOINT", OPTION_FROM, "branch from a checkpoint into a new DIR"},
    {"--walltime", NULL, "[D-]HH:MM:SS", OPTION_WALLTIME,
     "stop with a checkpoint before this time has passed"},
    {"--overwrite", NULL, NULL, OPTION_OVERWRITE,
     "replace the results already in the output's folder"},
    {"--quiet", "-q", NULL, OPTION_QUIET, "print warnings and errors only"},
    {"--json", NULL, NULL, OPTION_JSON, "print JSON"},
    {"--help", "-h", NULL, OPTION_HELP, "print this help"},
    {"--", NULL, "...", OPTION_PETSC, "pass the rest to PETSc, as in -- -ksp_monitor"},
};

void print_options(unsigned options) {
    for (const OptionRow *row = OPTIONS; row < OPTIONS + COUNT_OF(OPTIONS); row++)
        if (row->option & options) {
            const int width =
                printf("  %s%s%s %s", row->short_name ? row->short_name : "",
                       row->short_name ? ", " : "", row->name, row->value ? row->value : "");
            printf("%*s%s\n", 27 - width, "", row->meaning);
        }
}

static const OptionRow *find_option(Scope *scope, const Command *command, const char *name) {
    const char *known[COUNT_OF(OPTIONS)];
    int known_count = 0;
    for (const OptionRow *row = OPTIONS; row < OPTIONS + COUNT_OF(OPTIONS); row++) {
        const bool named =
            !strcmp(name, row->name) || (row->short_name && !strcmp(name, row->short_name));
        const bool taken = row->option & (command->options | OPTION_HELP);
        if (named && taken)
            return row;
        if (taken)
            known[known_count++] = row->name;
    }
    const bool like_petsc = name[1] != '-' && strchr(name, '_') && command->options & OPTION_PETSC;
    fail_input(scope, (Place){0}, "`pliant %s` has no option %s; %s", command->name, name,
               like_petsc ? "PETSc's options go after `--`"
                          : suggest(scope, name, known, known_count));
}

static void take_file(Scope *scope, const Command *command, const char *word,
                      Arguments *arguments) {
    if (!command->file || arguments->file)
        fail_input(scope, (Place){0},
                   "'%s' is one word too many for `pliant %s`; see `pliant %s --help`", word,
                   command->name, command->name);
    arguments->file = word;
}

static const char **value_of(Arguments *arguments, Option option) {
    const struct {
        Option option;
        const char **value;
    } fields[] = {
        {OPTION_FROM, &arguments->from},         {OPTION_WALLTIME, &arguments->walltime},
        {OPTION_CELLS, &arguments->cells},       {OPTION_COUNT, &arguments->count},
        {OPTION_LEVELS, &arguments->levels},     {OPTION_NEAR, &arguments->near},
        {OPTION_VERTICES, &arguments->vertices}, {OPTION_GRADATION, &arguments->gradation},
        {OPTION_CREASE, &arguments->crease},     {OPTION_SEED, &arguments->seed}};
    for (int k = 0; k < COUNT_OF(fields); k++)
        if (fields[k].option == option)
            return fields[k].value;
    return &arguments->output;
}

// Gives the number of words used: the value may follow an = or be the next word.
static int take_option(Scope *scope, const Command *command, int count, char **words,
                       Arguments *arguments) {
    const int length = (int)strcspn(words[0], "=");
    const OptionRow *row =
        find_option(scope, command, scope_format(scope, "%.*s", length, words[0]));
    arguments->given |= row->option;
    if (row->option == OPTION_PETSC)
        return count;
    const bool joined = words[0][length] == '=';
    if (!row->value && joined)
        fail_input(scope, (Place){0}, "%s takes no value", row->name);
    if (!row->value)
        return 1;
    const char *value = joined ? words[0] + length + 1 : count > 1 ? words[1] : "";
    if (!*value || !strncmp(value, "--", 2))
        fail_input(scope, (Place){0}, "%.*s needs %s after it", length, words[0], row->value);
    if (row->option == OPTION_SET)
        *APPEND(scope, arguments->overrides) = value;
    else
        *value_of(arguments, row->option) = value;
    return joined ? 1 : 2;
}

Arguments parse_arguments(Scope *scope, const Command *command, int count, char **words) {
    Arguments arguments = {0};
    for (int at = 0; at < count;) {
        if (words[at][0] == '-' && words[at][1])
            at += take_option(scope, command, count - at, words + at, &arguments);
        else
            take_file(scope, command, words[at++], &arguments);
    }
    if (command->file && *command->file != '[' && !arguments.file &&
        !(arguments.given & OPTION_HELP))
        fail_input(
            scope, (Place){0}, "`pliant %s` needs a %s; see `pliant %s --help`", command->name,
            strcmp(command->file, "DIR") == 0 ? "folder of results"
                                              : scope_format(scope, "%s file", command->file),
            command->name);
    return arguments;
}

int whole_number(Scope *scope, const char *name, const char *text, int least, int most) {
    const double number = strtod(text, NULL);
    const bool is_whole = !text[strspn(text, "0123456789")];
    if (is_whole && number > most)
        fail_input(scope, (Place){0}, "%s %s is past the limit of %d", name, text, most);
    if (!is_whole || number < least)
        fail_input(scope, (Place){0}, "%s %s: give a whole number from %d to %d", name, text, least,
                   most);
    return (int)number;
}

double number_up_to(Scope *scope, const char *name, const char *text, double most) {
    char *end;
    const double number = strtod(text, &end);
    if (*end || !isfinite(number) || number < 0 || number > most)
        fail_input(scope, (Place){0}, "%s %s: give a number %s", name, text,
                   isfinite(most) ? scope_format(scope, "from 0 to %g", most) : "of at least 0");
    return number;
}
