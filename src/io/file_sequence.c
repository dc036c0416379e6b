#include "io/file_sequence.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    double number;
    const char *path;
} Numbered;

typedef LIST(Numbered) Listing;

static int by_number(const void *a, const void *b) {
    const Numbered *first = a, *second = b;
    const int order = (first->number > second->number) - (first->number < second->number);
    return order != 0 ? order : strcmp(first->path, second->path);
}

// The last run of digits in so many characters, or NaN.
static double last_number(const char *text, size_t length) {
    while (length > 0 && !isdigit((unsigned char)text[length - 1]))
        length--;
    double number = length > 0 ? 0 : NAN, unit = 1;
    while (length > 0 && isdigit((unsigned char)text[length - 1])) {
        number += unit * (text[--length] - '0');
        unit *= 10;
    }
    return number;
}

// All but the one star is plain text. As in a shell, a leading star matches no hidden file.
static Listing list_matches(Scope *scope, const FilmSource *source) {
    const char *slash = strrchr(source->path, '/'), *pattern = slash ? slash + 1 : source->path;
    const char *prefix = scope_format(scope, "%.*s", (int)(pattern - source->path), source->path);
    const char *folder = slash ? prefix : ".", *tail = strchr(pattern, '*') + 1;
    if (access(folder, R_OK) != 0)
        fail_input(scope, source->place, "cannot read %s: %s", folder, strerror(errno));
    const size_t before = (size_t)(tail - 1 - pattern), after = strlen(tail);
    const Names names = list_folder(scope, folder, before > 0 ? "*" : "[!.]*");
    Listing found = {0};
    for (Index n = 0; n < names.count; n++) {
        const char *name = names.items[n];
        const size_t length = strlen(name);
        if (length < before + after || strncmp(name, pattern, before) != 0 ||
            strcmp(name + length - after, tail) != 0)
            continue;
        const Numbered file = {last_number(name + before, length - before - after),
                               scope_format(scope, "%s%s", prefix, name)};
        if (isnan(file.number))
            fail_input(scope, source->place,
                       "%s matches %s, but has no number; move it away, or narrow the pattern",
                       file.path, source->path);
        *APPEND(scope, found) = file;
    }
    if (found.count == 0)
        fail_input(scope, source->place, "no file matches %s", source->path);
    return found;
}

// A file that is missing would make all the later ones come too soon.
Names list_sequence(Scope *scope, const FilmSource *source) {
    const Listing found = list_matches(scope, source);
    const Numbered *files = found.items;
    qsort(found.items, (size_t)found.count, sizeof *files, by_number);
    double step = INFINITY;
    for (Index n = 1; n < found.count; n++) {
        step = fmin(step, files[n].number - files[n - 1].number);
        if (step == 0)
            fail_input(scope, source->place,
                       "%s and %s have the same number; move one away, or narrow the pattern",
                       files[n - 1].path, files[n].path);
    }
    for (Index n = 1; n < found.count; n++)
        if (files[n].number != files[n - 1].number + step)
            fail_input(scope, source->place,
                       "number %.0f is missing between %s and %s; add it, or renumber the files",
                       files[n - 1].number + step, files[n - 1].path, files[n].path);
    Names paths = {0};
    for (Index n = 0; n < found.count; n++)
        *APPEND(scope, paths) = files[n].path;
    return paths;
}
