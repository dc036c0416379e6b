#include "scene/yaml_events.h"

#include "base/spelling.h"
#include "scene/scene.h"
#include "scene/yaml.h"

#include <ctype.h>
#include <iconv.h>
#include <string.h>
#include <wchar.h>

struct YamlEvents {
    Scope *scope, *keep;
    Bytes text;
    Place origin;
    int line; // of the latest event that had one
    struct fy_diag *complaints;
    struct fy_parser *parser;
    struct fy_event *current;
};

static Place at_line(const YamlEvents *events, int line) {
    return (Place){events->origin.file, events->origin.line ? line : 0};
}

static bool ends_line(const char *c) {
    return *c == '\n' || (*c == '\r' && c[1] != '\n');
}

static Place at_byte(const YamlEvents *events, const char *byte) {
    int line = 1;
    for (const char *c = events->text.data; c < byte; c++)
        line += ends_line(c);
    return at_line(events, line);
}

const char *first_foreign_byte(Scope *scope, const char *text, size_t size) {
    char *input = (char *)text;
    size_t output_left = size * sizeof(wchar_t);
    char *output = NEW(scope, char, output_left);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        fail_system(scope, "the C library cannot decode UTF-8");
    iconv(decoder, &input, &size, &output, &output_left);
    iconv_close(decoder);
    return size > 0 ? input : memchr(text, 0, (size_t)(input - text));
}

// libfyaml takes a byte that is not UTF-8 in a comment for the end of the file.
static void check_encoding(const YamlEvents *events) {
    const char *byte = first_foreign_byte(events->scope, events->text.data, events->text.size);
    if (byte)
        fail_input(events->scope, at_byte(events, byte),
                   "this is not UTF-8 text (UTF-16, or Latin-1?); save it as UTF-8");
}

// libfyaml scans to the end of a bracket before it gives the first event inside, at some hundred
// bytes a token, so a flood of values has to be seen in the text.
static void check_characters(const YamlEvents *events) {
    int separators = 0;
    for (const char *c = events->text.data; *c; c++) {
        if (iscntrl((unsigned char)*c) && !strchr("\t\r\n", *c))
            fail_input(events->scope, at_byte(events, c),
                       "the control character 0x%02X cannot stand in a scene; remove it", *c);
        separators += strchr(",:[{", *c) != NULL;
        if (separators > LIMIT_SCENE_VALUES)
            fail_input(events->scope, at_byte(events, c),
                       "more brackets, commas and colons than the limit of %d values; shorten it",
                       LIMIT_SCENE_VALUES);
    }
}

static void release_parser(void *resource) {
    YamlEvents *events = resource;
    if (events->parser) {
        fy_parser_event_free(events->parser, events->current);
        fy_parser_destroy(events->parser);
    }
    if (events->complaints)
        fy_diag_destroy(events->complaints);
}

static bool start_parser(YamlEvents *events) {
    struct fy_diag_cfg reporting;
    fy_diag_cfg_default(&reporting);
    reporting.fp = NULL;
    reporting.level = FYET_ERROR;
    events->complaints = fy_diag_create(&reporting);
    if (!events->complaints)
        return false;
    fy_diag_set_collect_errors(events->complaints, true);
    // Sloppy indentation lets a closing bracket stand at the start of its line.
    events->parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = events->complaints});
    return events->parser &&
           fy_parser_set_string(events->parser, events->text.data, events->text.size) == 0;
}

YamlEvents *yaml_events_open(Scope *scope, Scope *keep, Bytes text, Place origin) {
    YamlEvents *events = NEW(scope, YamlEvents, 1);
    *events = (YamlEvents){.scope = scope, .keep = keep, .text = text, .origin = origin, .line = 1};
    if (text.size > LIMIT_SCENE_BYTES)
        fail_input(scope, origin, "%zu bytes are past the limit of %d; shorten the scene",
                   text.size, LIMIT_SCENE_BYTES);
    check_encoding(events);
    check_characters(events);
    scope_defer(scope, release_parser, events);
    if (!start_parser(events))
        fail_system(scope, "out of memory while starting the YAML parser");
    return events;
}

static const char *text_of_line(const YamlEvents *events, int line) {
    const char *start = events->text.data;
    for (; *start && line > 1; start++)
        line -= ends_line(start);
    return scope_format(events->scope, "%.*s", (int)strcspn(start, "\r\n"), start);
}

bool yaml_lacks_space(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '-')
        end++;
    return end > text && *end == ':' && end[1] && !isspace((unsigned char)end[1]);
}

#define CURE_TAG "YAML takes a leading '!' for a tag; put the value in quotes, or remove the tag"

// The usual reasons for a line that is not YAML.
static const char *cure_for_line(const char *line) {
    const size_t indent = strspn(line, " \t");
    if (memchr(line, '\t', indent))
        return "indent with spaces, not tabs";
    if (yaml_lacks_space(line + strspn(line, " -")))
        return CURE_LACKING_SPACE;
    if (strstr(line, "!("))
        return CURE_TAG;
    if (strchr(line, '\\'))
        return "put text with a backslash in single quotes";
    return "check the indentation, colons, brackets and quotes here and just above";
}

static _Noreturn void fail_syntax(const YamlEvents *events) {
    void *iterator = NULL;
    const struct fy_diag_error *error = fy_diag_errors_iterate(events->complaints, &iterator);
    int line = error && error->line > 0 ? error->line : events->line;
    if (!*text_of_line(events, line))
        line = events->line;
    const char *source = text_of_line(events, line);
    fail_input(events->scope, at_line(events, line), "'%s' is not valid YAML (%s); %s",
               excerpt(events->scope, source + strspn(source, " \t")),
               error ? error->msg : "a value cannot start like this", cure_for_line(source));
}

static void release_pieces(void *pieces) {
    fy_token_iter_destroy(pieces);
}

// By its pieces, since fy_token_get_text() of libfyaml 0.7 leaves the end of some blocks unset.
static const char *block_text(const YamlEvents *events, struct fy_token *token) {
    Scope *scratch = scope_open(events->scope);
    struct fy_token_iter *pieces = fy_token_iter_create(token);
    if (!pieces)
        fail_system(events->scope, "out of memory while reading the scene");
    scope_defer(scratch, release_pieces, pieces);
    int error = 0;
    LIST(char) text = {0};
    for (const struct fy_iter_chunk *piece = NULL;
         (piece = fy_token_iter_chunk_next(pieces, piece, &error));)
        for (size_t k = 0; k < piece->len; k++)
            *APPEND(events->keep, text) = piece->str[k];
    if (error)
        fail_input(events->scope, at_line(events, events->line),
                   "no text can be read after '>' or '|'; give it on the next lines, indented");
    scope_close(scratch);
    *APPEND(events->keep, text) = '\0';
    return text.items;
}

static const char *token_text(const YamlEvents *events, struct fy_token *token) {
    const enum fy_scalar_style style = fy_token_scalar_style(token);
    if (style == FYSS_LITERAL || style == FYSS_FOLDED)
        return block_text(events, token);
    size_t length = 0;
    const char *text = token ? fy_token_get_text(token, &length) : "";
    if (!text || memchr(text, 0, length))
        fail_input(events->scope, at_line(events, events->line),
                   "an escape gives a character that cannot stand in a scene; remove it");
    return scope_format(events->keep, "%.*s", (int)length, text);
}

YamlEvent yaml_events_next(YamlEvents *events) {
    fy_parser_event_free(events->parser, events->current);
    struct fy_event *source = events->current = fy_parser_parse(events->parser);
    if (!source)
        fail_syntax(events);
    const struct fy_mark *mark = fy_event_start_mark(source);
    if (mark && source->type != FYET_MAPPING_END && source->type != FYET_SEQUENCE_END)
        events->line = mark->line + 1;

    YamlEvent event = {.type = source->type, .place = at_line(events, events->line)};
    if (fy_event_get_tag_token(source))
        fail_input(events->scope, event.place, CURE_TAG);
    if (event.type == FYET_SCALAR || event.type == FYET_ALIAS)
        event.text = token_text(events, fy_event_get_token(source));
    if (event.type == FYET_SCALAR)
        event.quoted = fy_token_scalar_style(fy_event_get_token(source)) != FYSS_PLAIN;
    if (event.type == FYET_MAPPING_START || event.type == FYET_SEQUENCE_START)
        event.in_brackets = fy_event_get_node_style(source) == FYNS_FLOW;
    if (event.type != FYET_ALIAS && fy_event_get_anchor_token(source))
        event.anchor = token_text(events, fy_event_get_anchor_token(source));
    return event;
}
