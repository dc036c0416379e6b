// Starts MPI and PETSc, runs one command, and turns its outcome into a message and an exit code.
#include "base/instructions.h"
#include "base/spelling.h"
#include "cli/alone.h"
#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/scheduler.h"

#include <petscsys.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Command *const COMMANDS[] = {&run_command,  &check_command,     &modes_command,
                                          &info_command, &convert_command,   &mesh_command,
                                          &sdf_command,  &subdivide_command, &example_command,
                                          &keys_command, &schema_command};

// There if the BLAS is OpenBLAS, whose threads would fight OpenMP's for the cores.
extern void openblas_set_num_threads(int threads) __attribute__((weak));

typedef struct {
    Scope *scope;
    int count;
    char **words;
    Launch launch;
} Invocation;

static void print_help(void) {
    puts(
        "Pliant simulates solids, shells, cloth and rods. Every command also runs under mpirun.\n\n"
        "Usage: pliant COMMAND [OPTION]...\n");
    for (int c = 0; c < COUNT_OF(COMMANDS); c++)
        printf("  %-9s %-7s %s\n", COMMANDS[c]->name, COMMANDS[c]->file ? COMMANDS[c]->file : "",
               COMMANDS[c]->summary);
    puts("\n`pliant COMMAND --help` lists a command's options, `pliant --version` gives the "
         "version,\n"
         "and `pliant --instructions` the vector instructions that it uses on this CPU.\n"
         "Exit codes: 0 finished, 1 system fault, 2 bad input, 3 the solve failed,\n"
         "75 stopped with a checkpoint.");
}

static void print_command_help(const Command *command) {
    printf("Usage: pliant %s", command->name);
    if (command->file)
        printf(" %s %s", command->file, command->usage);
    printf("\n\n%s\n\n", command->summary);
    print_options(command->options | OPTION_HELP);
}

static const Command *command_named(const char *name) {
    for (int c = 0; c < COUNT_OF(COMMANDS); c++)
        if (!strcmp(name, COMMANDS[c]->name))
            return COMMANDS[c];
    return NULL;
}

static _Noreturn void refuse_command(Scope *scope, const char *name) {
    const char *known[COUNT_OF(COMMANDS)];
    for (int c = 0; c < COUNT_OF(COMMANDS); c++)
        known[c] = COMMANDS[c]->name;
    fail_input(scope, (Place){0}, "there is no command '%s'; %s", name,
               suggest(scope, name, known, COUNT_OF(COMMANDS)));
}

static void finalize_petsc(void *unused) {
    (void)unused;
    (void)PetscFinalize();
}

// PETSc sees only the words after "--". Its signal handler can deadlock on a closed pipe.
static void start_petsc(const Invocation *invocation) {
    Scope *scope = invocation->scope;
    char **words = NEW(scope, char *, invocation->count + 2);
    int count = 0, at = 1;
    words[count++] = invocation->words[0];
    words[count++] = "-no_signal_handler";
    while (at < invocation->count && strcmp(invocation->words[at++], "--") != 0)
        continue;
    while (at < invocation->count)
        words[count++] = invocation->words[at++];
    (void)PetscPushErrorHandler(PetscReturnErrorHandler, NULL);
    if (PetscInitialize(&count, &words, NULL, NULL))
        fail_input(scope, (Place){0}, "PETSc cannot start with the options that it was given");
    (void)PetscPopErrorHandler();
    scope_defer(scope, finalize_petsc, NULL);
    if (openblas_set_num_threads)
        openblas_set_num_threads(1);
}

static void dispatch(void *argument) {
    const Invocation *invocation = argument;
    Scope *scope = invocation->scope;
    if (invocation->count < 2)
        fail_input(scope, (Place){0},
                   "name a command, as in `pliant run scene.yaml`; see `pliant --help`");
    const char *name = invocation->words[1];
    const bool version = !strcmp(name, "--version");
    if (version || !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        if (is_first_rank())
            version ? (void)printf("pliant %s\n", pliant_version()) : print_help();
        return;
    }
    if (!strcmp(name, "--instructions")) {
        if (is_first_rank())
            puts(INSTRUCTION_SET);
        return;
    }
    const Command *command = command_named(name);
    if (!command)
        refuse_command(scope, name);
    const Arguments arguments =
        parse_arguments(scope, command, invocation->count - 2, invocation->words + 2);
    if (!(arguments.given & OPTION_HELP)) {
        refuse_foreign_launcher(scope, invocation->launch);
        if (command->run_alone) {
            run_on_first_rank(scope, command, &arguments);
        } else {
            start_petsc(invocation);
            command->run(scope, &arguments);
        }
    } else if (is_first_rank()) {
        print_command_help(command);
    }
    if (fflush(stdout) != 0)
        fail_system(scope, "cannot write to the standard output");
}

// Open MPI 4 opens no file without a way to share file pointers, and its `lockedfile` way overruns
// a buffer on a path of about 240 characters. It stays otherwise, as the best one across nodes.
static void guard_long_paths(int count, char **words) {
    for (int at = 1; at < count; at++)
        if (strlen(words[at]) > 200)
            setenv("OMPI_MCA_sharedfp", "^lockedfile", false);
}

// Under a foreign launcher all are rank 0. The others give the first time to speak, since their
// exit has it killed.
static void print_failure(Outcome outcome, const char *message, Launch launch) {
    if (is_foreign(launch) && launch.rank > 0)
        sleep(2);
    else if (outcome == SYSTEM_FAULT || is_first_rank())
        fprintf(stderr, "error: %s\n", message);
}

// Help comes without MPI, which takes long to start: the shells' completion asks for it.
static bool needs_mpi(int count, char **words) {
    const Command *command = count > 1 ? command_named(words[1]) : NULL;
    return command && command->run && !(count > 2 && !strcmp(words[2], "--help"));
}

int main(int count, char **words) {
    if (count > 1 && !strcmp(words[1], run_command.name))
        watch_scheduler();
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, and its file is named
    guard_long_paths(count, words);
    const Launch launch = read_launch();
    int provided, ranks = 1;
    if (launch.variable || needs_mpi(count, words)) {
        MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    Diagnostics diagnostics = {.message = "out of memory"};
    Invocation invocation = {scope_root(&diagnostics), count, words, launch};
    const Outcome outcome =
        invocation.scope ? attempt(invocation.scope, dispatch, &invocation) : SYSTEM_FAULT;

    console_clear();
    if (outcome != SUCCESS && outcome != STOPPED)
        print_failure(outcome, diagnostics.message, launch);
    // The other ranks know nothing of a system fault, so any collective clean-up would hang.
    if (outcome == SYSTEM_FAULT) {
        if (ranks > 1)
            MPI_Abort(MPI_COMM_WORLD, SYSTEM_FAULT);
        _Exit(SYSTEM_FAULT);
    }
    scope_close(invocation.scope);
    if (has_mpi())
        MPI_Finalize();
    return (int)outcome;
}
