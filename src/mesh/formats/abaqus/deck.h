// The lines of an Abaqus or CalculiX deck, with what it includes and without comments.
#pragma once

#include "mesh/formats/scanner.h"

typedef struct {
    Word text;
    const char *path;
    int number;
} DeckLine;

typedef struct {
    Scanner *scanner; // which stands at the line last visited, for messages
    LIST(DeckLine) lines;
} Deck;

enum { LIMIT_INCLUDE_DEPTH = 16, LIMIT_INCLUDES = 1000 };

Deck deck_read(Scanner *scanner);

// Gives its text.
Word deck_visit(const Deck *deck, Index line);

// Takes the text up to the next comma from `rest`.
Word take_field(Word *rest);

// Keywords and parameters are compared without blanks and case; `name` is in capitals.
bool is_keyword(const Deck *deck, Index line, const char *name);
// Whether the keyword has it. `value` may be NULL.
bool find_parameter(const Deck *deck, Index line, const char *name, Word *value);
Word require_parameter(const Deck *deck, Index line, const char *name);

Index first_data_line(const Deck *deck, Index keyword);
bool is_data_line(const Deck *deck, Index line);

#define EACH_DATA_LINE(line, deck, keyword)                                                        \
    for (Index(line) = first_data_line(deck, keyword); is_data_line(deck, line); (line)++)

int64_t field_integer(const Deck *deck, Word field, const char *what);
// An empty field is 0.
double field_real(const Deck *deck, Word field, const char *what);
