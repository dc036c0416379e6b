#include "mesh/formats/abaqus/deck.h"

#include "mesh/formats/formats.h"

#include <ctype.h>
#include <string.h>

Word take_field(Word *rest) {
    size_t length = 0;
    for (bool is_quoted = false; length < rest->length && (is_quoted || rest->start[length] != ',');
         length++)
        is_quoted ^= rest->start[length] == '"';
    const Word field = word_trimmed((Word){rest->start, length});
    length += length < rest->length;
    *rest = word_trimmed((Word){rest->start + length, rest->length - length});
    return field.length >= 2 && *field.start == '"' && field.start[field.length - 1] == '"'
               ? (Word){field.start + 1, field.length - 2}
               : field;
}

static bool spells(Word word, const char *name) {
    for (size_t k = 0; k < word.length; k++)
        if (!isblank((unsigned char)word.start[k]) &&
            (!*name || toupper((unsigned char)word.start[k]) != *name++))
            return false;
    return !*name;
}

Word deck_visit(const Deck *deck, Index line) {
    deck->scanner->path = deck->lines.items[line].path;
    deck->scanner->line = deck->lines.items[line].number;
    return deck->lines.items[line].text;
}

bool is_data_line(const Deck *deck, Index line) {
    return line < deck->lines.count && *deck->lines.items[line].text.start != '*';
}

bool is_keyword(const Deck *deck, Index line, const char *name) {
    Word rest = deck->lines.items[line].text;
    return *rest.start == '*' && spells(take_field(&rest), name);
}

// A keyword's line goes on after a final comma, unless what follows is plainly data.
static bool goes_on(const Deck *deck, Index line) {
    const Word text = deck->lines.items[line].text;
    if (text.start[text.length - 1] != ',' || !is_data_line(deck, line + 1))
        return false;
    const Word next = deck->lines.items[line + 1].text;
    return memchr(next.start, '=', next.length) || spells(next, "GENERATE");
}

Index first_data_line(const Deck *deck, Index keyword) {
    while (goes_on(deck, keyword))
        keyword++;
    return keyword + 1;
}

bool find_parameter(const Deck *deck, Index line, const char *name, Word *value) {
    for (const Index end = first_data_line(deck, line); line < end; line++)
        for (Word rest = deck->lines.items[line].text; rest.length > 0;) {
            const Word field = take_field(&rest);
            const char *equals = memchr(field.start, '=', field.length);
            const size_t length = equals ? (size_t)(equals - field.start) : field.length;
            if (!spells((Word){field.start, length}, name))
                continue;
            Word after = {field.start + length + (equals != NULL),
                          field.length - length - (equals != NULL)};
            if (value)
                *value = take_field(&after);
            return true;
        }
    return false;
}

Word require_parameter(const Deck *deck, Index line, const char *name) {
    Word value = {0};
    deck_visit(deck, line);
    if (!find_parameter(deck, line, name, &value) || value.length == 0)
        scan_fail(deck->scanner, "the keyword needs %s=", name);
    return value;
}

int64_t field_integer(const Deck *deck, Word field, const char *what) {
    int64_t value = 0;
    if (!word_to_integer(field, &value))
        scan_fail_expected(deck->scanner, what, field);
    return value;
}

double field_real(const Deck *deck, Word field, const char *what) {
    double value = 0;
    if (field.length > 0 && !word_to_real(field, &value))
        scan_fail_expected(deck->scanner, what, field);
    return value;
}

typedef struct {
    Deck deck;
    const char *main_path;
    int includes;
} Reading;

static void read_lines(Reading *reading, Scanner scanner, int depth);

// A path starts from the folder of the main file, in which the solvers run.
static void include(Reading *reading, const Scanner *from, Word name, int depth) {
    Scope *scope = from->scope;
    if (depth == LIMIT_INCLUDE_DEPTH || ++reading->includes > LIMIT_INCLUDES)
        scan_fail(
            from,
            "files include each other in a circle, or past the limit of %d deep and %d in all",
            LIMIT_INCLUDE_DEPTH, LIMIT_INCLUDES);
    const char *slash = strrchr(reading->main_path, '/');
    const int folder = slash && *name.start != '/' ? (int)(slash + 1 - reading->main_path) : 0;
    char *path =
        scope_format(scope, "%.*s%.*s", folder, reading->main_path, (int)name.length, name.start);
    for (char *c = path + folder; (c = strchr(c, '\\'));)
        *c = '/';
    const Bytes bytes = read_file(scope, path, LIMIT_MESH_BYTES, (Place){from->path, from->line});
    read_lines(reading, scanner_start(scope, path, bytes), depth + 1);
}

static void read_lines(Reading *reading, Scanner scanner, int depth) {
    Deck *deck = &reading->deck;
    while (scan_to_next_word(&scanner)) {
        const Word text = scan_rest_of_line(&scanner);
        if (strncmp(text.start, "**", 2) == 0)
            continue;
        *APPEND(scanner.scope, deck->lines) = (DeckLine){text, scanner.path, scanner.line};
        const Index line = deck->lines.count - 1;
        const bool is_include = is_keyword(deck, line, "*INCLUDE");
        if (!is_include &&
            !((is_keyword(deck, line, "*NODE") || is_keyword(deck, line, "*ELEMENT")) &&
              find_parameter(deck, line, "INPUT", NULL)))
            continue;
        const Word name = require_parameter(deck, line, "INPUT");
        deck->lines.count -= is_include;
        include(reading, &scanner, name, depth);
    }
}

Deck deck_read(Scanner *scanner) {
    Reading reading = {{scanner}, scanner->path};
    read_lines(&reading, *scanner, 0);
    return reading.deck;
}
