// What Pliant tells its user: notes, warnings and failures.
//
// A failure does not return. It records its message and jumps to the innermost attempt(), and the
// scopes keep what was allocated on the way. Nothing may fail inside a parallel loop or a callback
// from a library.
#pragma once

#include "base/scope.h"

#include <setjmp.h>
#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// The values are the exit codes of the commands.
typedef enum {
    SUCCESS = 0,
    SYSTEM_FAULT = 1,
    BAD_INPUT = 2,
    SOLVE_FAILED = 3,
    STOPPED = 75
} Outcome;

typedef enum { LOG_NOTE, LOG_WARNING } LogLevel;

// Where something stands in the user's input. Line 0 means the whole file; no file, nowhere.
typedef struct {
    const char *file;
    int line;
} Place;

// "file:line", or the file alone.
const char *place_text(Scope *scope, Place place);

enum { MESSAGE_SIZE = 2048 };

struct Diagnostics {
    void (*log)(void *user, LogLevel level, const char *line); // NULL to keep quiet
    void *user;
    Outcome outcome;
    char message[MESSAGE_SIZE];
    GlobalId subject; // the id that the message is about
    jmp_buf *landing;
};

// Runs work(argument), and gives SUCCESS or the class of the failure that ended it.
Outcome attempt(Scope *scope, void (*work)(void *), void *argument);

// The message becomes "file:line: cause; cure".
_Noreturn void fail_input(Scope *scope, Place place, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void fail_solve(Scope *scope, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void fail_system(Scope *scope, const char *format, ...) PRINTF_LIKE(2);
// Passes on the failure that is already recorded.
_Noreturn void fail_again(Scope *scope);
// Forgets it instead, and gives its message.
const char *recover(Scope *scope);

// Records bad input that only this rank may see, and carries on until the ranks next agree
// (parallel/team.h). The complaint about the lowest `id` wins, whatever the partition.
void complain(Scope *scope, GlobalId id, Place place, const char *format, ...) PRINTF_LIKE(4);

void note(Scope *scope, const char *format, ...) PRINTF_LIKE(2);
void warn(Scope *scope, const char *format, ...) PRINTF_LIKE(2);
