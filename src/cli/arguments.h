// The command line.
#pragma once

#include "base/diagnostics.h"

typedef enum {
    OPTION_OUTPUT = 1 << 0,
    OPTION_SET = 1 << 1,
    OPTION_OVERWRITE = 1 << 2,
    OPTION_QUIET = 1 << 3,
    OPTION_JSON = 1 << 4,
    OPTION_HELP = 1 << 5,
    OPTION_PETSC = 1 << 6, // whatever follows "--"
    OPTION_RESUME = 1 << 7,
    OPTION_FROM = 1 << 8,
    OPTION_WALLTIME = 1 << 9,
    OPTION_CELLS = 1 << 10,
    OPTION_OUTPUT_FILE = 1 << 11,
    OPTION_COUNT = 1 << 12,
    OPTION_NEAR = 1 << 13,
    OPTION_MODES_OUTPUT = 1 << 14,
    OPTION_LEVELS = 1 << 15,
    OPTION_SMOOTH_OUTPUT = 1 << 16,
    OPTION_KEEP_CORNERS = 1 << 17,
    OPTION_MESH_OUTPUT = 1 << 18,
    OPTION_FIELDS_OUTPUT = 1 << 19,
    OPTION_VERTICES = 1 << 20,
    OPTION_GRADATION = 1 << 21,
    OPTION_CREASE = 1 << 22,
    OPTION_SEED = 1 << 23,
    OPTION_EXAMPLE_OUTPUT = 1 << 24,
} Option;

typedef struct {
    const char *file, *output, *from, *walltime, *cells, *count, *near, *levels;
    const char *vertices, *gradation, *crease, *seed;
    LIST(const char *) overrides;
    unsigned given; // a set of Options
} Arguments;

typedef struct {
    const char *name;
    const char *file;  // as in the usage: in [ ] if it may be left out, NULL if it has none
    unsigned options;  // that it takes
    const char *usage; // the options, as shown
    const char *summary;
    void (*run)(Scope *scope, const Arguments *arguments); // on every rank
    // Or else this, on rank 0. Without a launcher it needs no MPI, which takes long to start.
    void (*run_alone)(Scope *scope, const Arguments *arguments, int threads);
} Command;

extern const Command run_command, check_command, modes_command, info_command, convert_command,
    mesh_command, sdf_command, subdivide_command, example_command, keys_command, schema_command;

// `words` are those after the command's name. A fault in them is bad input.
Arguments parse_arguments(Scope *scope, const Command *command, int count, char **words);

// The value `text` of the option `name`. Anything but digits that lie in the range is bad input.
int whole_number(Scope *scope, const char *name, const char *text, int least, int most);
// The same for any finite number from 0 to `most`.
double number_up_to(Scope *scope, const char *name, const char *text, double most);

// Lists the options of a set, with what they do.
void print_options(unsigned options);
