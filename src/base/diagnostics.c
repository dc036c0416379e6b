#include "base/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *place_text(Scope *scope, Place place) {
    return place.line > 0 ? scope_format(scope, "%s:%d", place.file, place.line) : place.file;
}

Outcome attempt(Scope *scope, void (*work)(void *), void *argument) {
    Diagnostics *const diagnostics = scope_diagnostics(scope);
    jmp_buf *const outer = diagnostics->landing;
    jmp_buf landing;
    diagnostics->landing = &landing;
    diagnostics->outcome = SUCCESS;
    if (setjmp(landing) == 0)
        work(argument);
    diagnostics->landing = outer;
    return diagnostics->outcome;
}

void fail_again(Scope *scope) {
    const Diagnostics *diagnostics = scope_diagnostics(scope);
    if (diagnostics->landing)
        longjmp(*diagnostics->landing, 1);
    fprintf(stderr, "failure outside attempt(): %s\n", diagnostics->message);
    abort();
}

const char *recover(Scope *scope) {
    Diagnostics *diagnostics = scope_diagnostics(scope);
    diagnostics->outcome = SUCCESS;
    return scope_format(scope, "%s", diagnostics->message);
}

__attribute__((format(printf, 5, 0))) static void record(Scope *scope, Outcome outcome, GlobalId id,
                                                         Place place, const char *format,
                                                         va_list arguments) {
    Diagnostics *diagnostics = scope_diagnostics(scope);
    char *message = diagnostics->message;
    int length = 0;
    if (place.file && place.line > 0)
        length = snprintf(message, MESSAGE_SIZE, "%.1000s:%d: ", place.file, place.line);
    else if (place.file)
        length = snprintf(message, MESSAGE_SIZE, "%.1000s: ", place.file);
    vsnprintf(message + length, (size_t)(MESSAGE_SIZE - length), format, arguments);
    diagnostics->outcome = outcome;
    diagnostics->subject = id;
}

#define WITH_ARGUMENTS(call)                                                                       \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        call;                                                                                      \
        va_end(arguments);                                                                         \
    } while (0)

void fail_input(Scope *scope, Place place, const char *format, ...) {
    WITH_ARGUMENTS(record(scope, BAD_INPUT, 0, place, format, arguments));
    fail_again(scope);
}

void fail_solve(Scope *scope, const char *format, ...) {
    WITH_ARGUMENTS(record(scope, SOLVE_FAILED, 0, (Place){0}, format, arguments));
    fail_again(scope);
}

void fail_system(Scope *scope, const char *format, ...) {
    WITH_ARGUMENTS(record(scope, SYSTEM_FAULT, 0, (Place){0}, format, arguments));
    fail_again(scope);
}

void complain(Scope *scope, GlobalId id, Place place, const char *format, ...) {
    const Diagnostics *diagnostics = scope_diagnostics(scope);
    if (diagnostics->outcome == SUCCESS || id < diagnostics->subject)
        WITH_ARGUMENTS(record(scope, BAD_INPUT, id, place, format, arguments));
}

__attribute__((format(printf, 3, 0))) static void tell(Scope *scope, LogLevel level,
                                                       const char *format, va_list arguments) {
    const Diagnostics *diagnostics = scope_diagnostics(scope);
    if (!diagnostics->log)
        return;
    char line[MESSAGE_SIZE];
    vsnprintf(line, sizeof line, format, arguments);
    diagnostics->log(diagnostics->user, level, line);
}

void note(Scope *scope, const char *format, ...) {
    WITH_ARGUMENTS(tell(scope, LOG_NOTE, format, arguments));
}

void warn(Scope *scope, const char *format, ...) {
    WITH_ARGUMENTS(tell(scope, LOG_WARNING, format, arguments));
}
