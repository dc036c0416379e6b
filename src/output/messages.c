#include "output/messages.h"

#include "io/text_file.h"
#include "output/folder.h"

#include <string.h>

// A simulation that a program steps by itself may never get a folder.
enum { LIMIT_WAITING_BYTES = 1 << 18 };

struct Messages {
    Diagnostics *diagnostics;                                  // NULL on the other ranks
    void (*log)(void *user, LogLevel level, const char *line); // who listened before
    void *user;
    FILE *stream;  // while a job has the folder
    char *waiting; // before that
    size_t waiting_size;
};

// This may run inside a library's callback, so it neither allocates nor fails. A full disk ends the
// run at its next result.
static void add_line(Messages *messages, const char *kind, const char *text) {
    char line[MESSAGE_SIZE + 16];
    const size_t size = (size_t)snprintf(line, sizeof line, "%s: %s\n", kind, text);
    for (char *end = line; (end = strpbrk(end, "\r\n")) && end[1];)
        *end = ' ';
    if (messages->stream) {
        fputs(line, messages->stream);
        fflush(messages->stream);
    } else if (messages->waiting_size + size <= LIMIT_WAITING_BYTES) {
        memcpy(messages->waiting + messages->waiting_size, line, size);
        messages->waiting_size += size;
    }
}

static void hear(void *user, LogLevel level, const char *line) {
    Messages *messages = user;
    add_line(messages, level == LOG_WARNING ? "warning" : "note", line);
    if (messages->log)
        messages->log(messages->user, level, line);
}

static void stop_listening(void *resource) {
    const Messages *messages = resource;
    messages->diagnostics->log = messages->log;
    messages->diagnostics->user = messages->user;
}

Messages *messages_listen(Scope *scope, const Team *team) {
    Messages *messages = NEW(scope, Messages, 1);
    if (team->rank > 0)
        return messages;
    Diagnostics *diagnostics = scope_diagnostics(scope);
    *messages = (Messages){diagnostics, diagnostics->log, diagnostics->user,
                           .waiting = NEW_RAW(scope, char, LIMIT_WAITING_BYTES)};
    scope_defer(scope, stop_listening, messages);
    diagnostics->log = hear;
    diagnostics->user = messages;
    return messages;
}

static void end_job(void *resource) {
    Messages *messages = resource;
    if (messages->diagnostics->outcome != SUCCESS)
        add_line(messages, "error", messages->diagnostics->message);
    messages->stream = NULL;
}

void messages_open(Scope *job, Messages *messages, const char *folder) {
    if (!messages->diagnostics)
        return;
    TextFile *file = text_open(job, path_in(job, folder, MESSAGES_FILE), "a");
    scope_defer(job, end_job, messages);
    messages->stream = file->stream;
    add_line(messages, "job", "Pliant " PLIANT_VERSION);
    fwrite(messages->waiting, 1, messages->waiting_size, file->stream);
    messages->waiting_size = 0;
    text_flush(file);
}
