// No name or number needs quotes, so a comma always parts two cells.
#include "output/history_file.h"

#include "scene/dictionary.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The file as an earlier job left it, or as a spreadsheet saved it since.
typedef struct {
    Scope *scope;
    Place place;
    FILE *stream; // NULL if there is none
    char *line;
    size_t capacity;
    Names cells;   // of the last line read
    bool is_ended; // by a newline
    Index width;
    Index *source; // for each column of the new file, 1 + its place in this one, or 0
} Earlier;

static void close_earlier(void *argument) {
    const Earlier *earlier = argument;
    fclose(earlier->stream);
    free(earlier->line);
}

static bool read_line(Earlier *earlier) {
    earlier->cells.count = 0;
    while (earlier->stream && getline(&earlier->line, &earlier->capacity, earlier->stream) >= 0) {
        earlier->place.line++;
        earlier->is_ended = strchr(earlier->line, '\n');
        char *rest = earlier->line + (strncmp(earlier->line, "\xEF\xBB\xBF", 3) ? 0 : 3);
        rest[strcspn(rest, "\r\n")] = '\0';
        if (!*rest)
            continue;
        while (rest)
            *APPEND(earlier->scope, earlier->cells) = strsep(&rest, ",");
        return true;
    }
    if (earlier->stream && ferror(earlier->stream))
        fail_system(earlier->scope, "cannot read %s: %s", earlier->place.file, strerror(errno));
    return false;
}

static _Noreturn void refuse_line(const Earlier *earlier, const char *cause) {
    fail_input(earlier->scope, earlier->place,
               "%s, so the history cannot go on; mend the file, or move it away", cause);
}

// Gives the new file's columns: those wanted, and then the earlier ones that are no longer.
static Names join_columns(Earlier *earlier, Names wanted) {
    Scope *scope = earlier->scope;
    if (read_line(earlier) && strcmp(earlier->cells.items[0], "step") != 0)
        refuse_line(earlier, "the header does not start with 'step,'");
    earlier->width = earlier->cells.count;
    earlier->source = NEW(scope, Index, wanted.count + earlier->width);
    Dictionary *sources = dictionary_new(scope);
    Names columns = {0};
    for (Index c = 0; c < wanted.count; c++) {
        *APPEND(scope, columns) = wanted.items[c];
        dictionary_set(sources, wanted.items[c], &earlier->source[c]);
    }
    for (Index c = 0; c < earlier->width; c++) {
        Index *source = dictionary_get(sources, earlier->cells.items[c]);
        if (!source) {
            source = &earlier->source[columns.count];
            *APPEND(scope, columns) = scope_format(scope, "%s", earlier->cells.items[c]);
        }
        *source = c + 1;
    }
    return columns;
}

// Gives the step of the last row copied. A kill may have torn the last line.
static int64_t copy_rows(Earlier *earlier, FILE *out, Index width, int64_t last_step) {
    int64_t copied = -1;
    while (copied < last_step && read_line(earlier)) {
        char *end;
        const int64_t step = strtoll(earlier->cells.items[0], &end, 10);
        const bool whole = earlier->cells.count == earlier->width && !*end && step > copied;
        if (step > last_step || (!whole && !earlier->is_ended))
            break;
        if (!whole)
            refuse_line(earlier, "this row does not fit the header or the row before");
        for (Index c = 0; c < width; c++) {
            fputs(earlier->source[c] ? earlier->cells.items[earlier->source[c] - 1] : "", out);
            fputc(c + 1 < width ? ',' : '\n', out);
        }
        copied = step;
    }
    return copied;
}

static Earlier *open_earlier(Scope *scope, const char *path, int64_t last_step) {
    Earlier *earlier = NEW(scope, Earlier, 1);
    *earlier = (Earlier){scope, {path}, last_step >= 0 ? fopen(path, "r") : NULL};
    if (earlier->stream)
        scope_defer(scope, close_earlier, earlier);
    else if (last_step >= 0 && errno != ENOENT)
        fail_system(scope, "cannot read %s: %s", path, strerror(errno));
    return earlier;
}

void history_file_check(Scope *scope, const char *path, int64_t last_step) {
    Scope *scratch = scope_open(scope);
    Earlier *earlier = open_earlier(scratch, path, last_step);
    join_columns(earlier, (Names){0});
    copy_rows(earlier, NULL, 0, last_step);
    scope_close(scratch);
}

HistoryFile history_file_open(Scope *scope, const char *path, Names columns, int64_t last_step) {
    Scope *scratch = scope_open(scope);
    Earlier *earlier = open_earlier(scratch, path, last_step);
    const Names all = join_columns(earlier, columns);
    TextFile *draft = text_draft(scratch, path);
    for (Index c = 0; c < all.count; c++)
        fprintf(draft->stream, "%s%c", all.items[c], c + 1 < all.count ? ',' : '\n');
    if (copy_rows(earlier, draft->stream, all.count, last_step) != last_step)
        warn(scope, "%s has lost rows up to step %lld, so the history has a gap", path,
             (long long)last_step);
    text_publish(draft);
    scope_close(scratch);
    return (HistoryFile){text_open(scope, path, "a"), all.count - columns.count};
}

void history_file_add(const HistoryFile *history, const double *values, int count) {
    FILE *out = history->file->stream;
    for (int c = 0; c < count + history->retired; c++) {
        if (c < count && !isinf(values[c]))
            fprintf(out, "%.17g", values[c]);
        fputc(c + 1 < count + history->retired ? ',' : '\n', out);
    }
    text_flush(history->file);
}
