// Reads words, numbers and binary values from a file in memory, and knows where it stands.
// Lines end in LF, CRLF or CR. No function passes the end of a line unless it says so.
#pragma once

#include "base/file.h"

typedef struct {
    Scope *scope;
    const char *path;
    const char *start, *at, *end;
    int line;
    bool has_comments;      // from # to the end of the line
    bool has_comment_lines; // the same, but only where scan_to_next_word() meets the #
    bool has_continuations; // a backslash at the end of a line joins the next to it
    bool is_binary;         // a fault is then placed by its byte, not by its line
    bool swaps_bytes;
} Scanner;

typedef struct {
    const char *start;
    size_t length;
} Word;

// Passes a UTF-8 byte-order mark, and refuses UTF-16.
Scanner scanner_start(Scope *scope, const char *path, Bytes bytes);

// Bad input at the scanner's place.
_Noreturn void scan_fail(const Scanner *scanner, const char *format, ...) PRINTF_LIKE(2);
// "expected WHAT, but found 'WORD'", or the end of the line or file if the word is empty.
_Noreturn void scan_fail_expected(const Scanner *scanner, const char *what, Word found);

// Passes blanks, and gives whether the line has nothing more.
bool scan_at_line_end(Scanner *scanner);
// Passes blanks and line ends, and gives whether the file has anything more.
bool scan_to_next_word(Scanner *scanner);
// Passes the rest of the line and its end.
void scan_skip_line(Scanner *scanner);
// Anything more on the line is bad input; `what` is what should have been the last.
void scan_require_line_end(Scanner *scanner, const char *what);
// Moves to just after the next `text`, on any line. False, and no move, if there is none.
bool scan_past(Scanner *scanner, const char *text);

// Empty at the end of a line.
Word scan_word(Scanner *scanner);
// In this line or a later one. Empty at the end of the file.
Word scan_next_word(Scanner *scanner);
// A word within which a # starts no comment.
Word scan_name(Scanner *scanner);
// Without the blanks at its ends.
Word scan_rest_of_line(Scanner *scanner);
Word word_trimmed(Word word);
bool word_is(Word word, const char *text);
bool word_is_in_any_case(Word word, const char *text);
// False unless the word is a whole number that fits.
bool word_to_integer(Word word, int64_t *value);
// Also with Fortran's exponent. It may be NaN or infinite.
bool word_to_real(Word word, double *value);
// As valid UTF-8 on one line: any other byte becomes %XX.
const char *word_text(Scope *scope, Word word);
// The same, shortened for a message.
const char *word_excerpt(Scope *scope, Word word);

// `what` names the value in a message: "a node's tag".
int64_t scan_integer(Scanner *scanner, const char *what);
double scan_real(Scanner *scanner, const char *what);
void scan_binary(Scanner *scanner, void *value, size_t size, const char *what);

// Gives `count`, unless it is negative, past LIMIT_CELLS, or more items of `least_bytes` each than
// the rest of the file can hold. `items` is a plural.
Index scan_check_count(const Scanner *scanner, int64_t count, size_t least_bytes,
                       const char *items);
