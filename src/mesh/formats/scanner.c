#include "mesh/formats/scanner.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 400, LONGEST_EXCERPT = 40 };

Scanner scanner_start(Scope *scope, const char *path, Bytes bytes) {
    const char *data = bytes.data;
    if (strncmp(data, "\xFF\xFE", 2) == 0 || strncmp(data, "\xFE\xFF", 2) == 0)
        fail_input(scope, (Place){path, 1}, "the file is UTF-16 text; save it as UTF-8");
    return (Scanner){.scope = scope,
                     .path = path,
                     .start = data,
                     .at = strncmp(data, "\xEF\xBB\xBF", 3) == 0 ? data + 3 : data,
                     .end = data + bytes.size,
                     .line = 1};
}

void scan_fail(const Scanner *scanner, const char *format, ...) {
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (scanner->is_binary)
        fail_input(scanner->scope, (Place){scanner->path, 0}, "at byte %td: %s",
                   scanner->at - scanner->start, cause);
    fail_input(scanner->scope, (Place){scanner->path, scanner->line}, "%s", cause);
}

static _Noreturn void fail_truncated(const Scanner *scanner, const char *what) {
    scan_fail(scanner, "expected %s, but the file ends; it is truncated: copy or export it again",
              what);
}

void scan_fail_expected(const Scanner *scanner, const char *what, Word found) {
    if (found.length == 0 && scanner->at == scanner->end)
        fail_truncated(scanner, what);
    if (found.length == 0)
        scan_fail(scanner, "expected %s, but the line ends", what);
    const char *cure = "";
    if (memchr(found.start, ',', found.length))
        cure = "; write a decimal point, not a comma, and only spaces between numbers";
    else if (scanner->at == scanner->end)
        cure = "; the file ends there, and may be truncated";
    scan_fail(scanner, "expected %s, but found '%s'%s", what, word_excerpt(scanner->scope, found),
              cure);
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool ends_line(const Scanner *scanner, const char *at) {
    return at == scanner->end || *at == '\n' || *at == '\r';
}

static const char *after_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

static bool continues_line(const Scanner *scanner, const char *at) {
    return *at == '\\' && scanner->has_continuations && ends_line(scanner, after_blanks(at + 1));
}

static void pass_line_end(Scanner *scanner) {
    if (scanner->at == scanner->end)
        return;
    scanner->at += scanner->at[0] == '\r' && scanner->at[1] == '\n' ? 2 : 1;
    scanner->line += scanner->line < INT32_MAX;
}

bool scan_at_line_end(Scanner *scanner) {
    scanner->at = after_blanks(scanner->at);
    while (continues_line(scanner, scanner->at)) {
        scanner->at = after_blanks(scanner->at + 1);
        pass_line_end(scanner);
        scanner->at = after_blanks(scanner->at);
    }
    if (*scanner->at == '#' && scanner->has_comments)
        while (!ends_line(scanner, scanner->at))
            scanner->at++;
    return ends_line(scanner, scanner->at);
}

bool scan_to_next_word(Scanner *scanner) {
    for (; scanner->at < scanner->end; pass_line_end(scanner)) {
        if (scan_at_line_end(scanner))
            continue;
        if (*scanner->at != '#' || !scanner->has_comment_lines)
            return true;
        scan_rest_of_line(scanner);
    }
    return false;
}

void scan_skip_line(Scanner *scanner) {
    while (!scan_at_line_end(scanner))
        scan_word(scanner);
    pass_line_end(scanner);
}

void scan_require_line_end(Scanner *scanner, const char *what) {
    if (!scan_at_line_end(scanner))
        scan_fail_expected(scanner,
                           scope_format(scanner->scope, "the end of the line after %s", what),
                           scan_word(scanner));
}

bool scan_past(Scanner *scanner, const char *text) {
    const size_t length = strlen(text);
    const char *found = memmem(scanner->at, (size_t)(scanner->end - scanner->at), text, length);
    if (!found)
        return false;
    while (scanner->at < found)
        if (ends_line(scanner, scanner->at))
            pass_line_end(scanner);
        else
            scanner->at++;
    scanner->at = found + length;
    return true;
}

static Word next_word(Scanner *scanner, bool stops_at_hash) {
    scan_at_line_end(scanner);
    const char *start = scanner->at, *at = start;
    while (!is_blank(*at) && !ends_line(scanner, at) && !continues_line(scanner, at) &&
           !(*at == '#' && stops_at_hash))
        at++;
    scanner->at = at;
    return (Word){start, (size_t)(at - start)};
}

Word scan_word(Scanner *scanner) {
    return next_word(scanner, scanner->has_comments);
}

Word scan_next_word(Scanner *scanner) {
    scan_to_next_word(scanner);
    return scan_word(scanner);
}

Word scan_name(Scanner *scanner) {
    return next_word(scanner, false);
}

Word word_trimmed(Word word) {
    for (; word.length > 0 && is_blank(*word.start); word.length--)
        word.start++;
    while (word.length > 0 && is_blank(word.start[word.length - 1]))
        word.length--;
    return word;
}

Word scan_rest_of_line(Scanner *scanner) {
    const char *start = scanner->at;
    while (!ends_line(scanner, scanner->at))
        scanner->at++;
    return word_trimmed((Word){start, (size_t)(scanner->at - start)});
}

bool word_is_in_any_case(Word word, const char *text) {
    return word.length == strlen(text) && strncasecmp(word.start, text, word.length) == 0;
}

bool word_is(Word word, const char *text) {
    return word.length == strlen(text) && memcmp(word.start, text, word.length) == 0;
}

bool word_to_integer(Word word, int64_t *value) {
    const bool has_sign = word.length > 1 && (word.start[0] == '-' || word.start[0] == '+');
    int64_t size = 0;
    for (size_t i = has_sign; i < word.length; i++) {
        const int digit = word.start[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, digit, &size))
            return false;
    }
    *value = has_sign && word.start[0] == '-' ? -size : size;
    return word.length > 0;
}

// The bytes of the printable UTF-8 character that starts the text, or 0 (RFC 3629).
static size_t character_length(const unsigned char *text, size_t available) {
    static const uint32_t least_of_length[] = {0, 0, 0xA0, 0x800, 0x10000};
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7F;
    const size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC0 || text[0] > 0xF4 || length > available)
        return 0;
    uint32_t code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_of_length[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

const char *word_text(Scope *scope, Word word) {
    const unsigned char *bytes = (const unsigned char *)word.start;
    char *text = NEW(scope, char, 3 * word.length + 1), *out = text;
    for (size_t i = 0; i < word.length;) {
        const size_t length = character_length(bytes + i, word.length - i);
        if (length > 0)
            out = mempcpy(out, bytes + i, length);
        else
            out += snprintf(out, sizeof "%XX", "%%%02X", bytes[i]);
        i += length > 0 ? length : 1;
    }
    return text;
}

const char *word_excerpt(Scope *scope, Word word) {
    if (word.length <= LONGEST_EXCERPT)
        return word_text(scope, word);
    return scope_format(scope, "%s...", word_text(scope, (Word){word.start, LONGEST_EXCERPT}));
}

int64_t scan_integer(Scanner *scanner, const char *what) {
    const Word word = scan_word(scanner);
    int64_t value = 0;
    if (!word_to_integer(word, &value))
        scan_fail_expected(scanner, what, word);
    return value;
}

bool word_to_real(Word word, double *value) {
    if (word.length == 0 || word.length > LONGEST_NUMBER)
        return false;
    char text[LONGEST_NUMBER + 1], *rest = NULL;
    memcpy(text, word.start, word.length);
    text[word.length] = '\0';
    *value = strtod(text, &rest);
    if (*rest == 'd' || *rest == 'D') {
        *rest = 'e';
        *value = strtod(text, &rest);
    }
    return rest == text + word.length;
}

double scan_real(Scanner *scanner, const char *what) {
    const Word word = scan_word(scanner);
    double value = 0;
    if (!word_to_real(word, &value))
        scan_fail_expected(scanner, what, word);
    return value;
}

void scan_binary(Scanner *scanner, void *value, size_t size, const char *what) {
    if ((size_t)(scanner->end - scanner->at) < size)
        fail_truncated(scanner, what);
    char *bytes = value;
    for (size_t i = 0; i < size; i++)
        bytes[i] = scanner->at[scanner->swaps_bytes ? size - 1 - i : i];
    scanner->at += size;
}

Index scan_check_count(const Scanner *scanner, int64_t count, size_t least_bytes,
                       const char *items) {
    const size_t remaining = (size_t)(scanner->end - scanner->at);
    if (count < 0)
        scan_fail(scanner, "the number of %s is %" PRId64 ", which is negative", items, count);
    if ((uint64_t)count > remaining / least_bytes)
        scan_fail(scanner,
                  "the header claims %" PRId64 " %s, more than the remaining %zu bytes can hold; "
                  "the file is truncated or damaged: copy or export it again",
                  count, items, remaining);
    if (count > LIMIT_CELLS)
        scan_fail(scanner, "%" PRId64 " %s are past the limit of %d", count, items, LIMIT_CELLS);
    return (Index)count;
}
