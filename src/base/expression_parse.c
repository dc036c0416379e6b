// Compiles the text of an expression by precedence climbing, and folds constants on the way.
#include "base/expression_code.h"
#include "base/spelling.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

typedef struct {
    Scope *scope;
    Place place;
    const char *key, *text, *cursor;
    unsigned allowed;
    int depth;
    LIST(Instruction) code;
} Parser;

PRINTF_LIKE(3)
static _Noreturn void reject(const Parser *parser, const char *at, const char *format, ...) {
    char cause[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_input(parser->scope, parser->place, "%s%sin '%s' at column %d: %s", parser->key,
               *parser->key ? ": " : "", excerpt(parser->scope, parser->text),
               (int)(at - parser->text) + 1, cause);
}

static bool is_digit(char c) {
    return isdigit((unsigned char)c);
}

static bool starts_name(char c) {
    return isalpha((unsigned char)c) || c == '_';
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// The next character that is not white space.
static char peek(Parser *parser) {
    while (isspace((unsigned char)*parser->cursor))
        parser->cursor++;
    return *parser->cursor;
}

static bool accept(Parser *parser, char c) {
    const bool found = peek(parser) == c;
    parser->cursor += found;
    return found;
}

static const char *take_name(Parser *parser) {
    const char *start = parser->cursor;
    while (starts_name(*parser->cursor) || is_digit(*parser->cursor))
        parser->cursor++;
    return scope_format(parser->scope, "%.*s", (int)(parser->cursor - start), start);
}

static const Function *find_function(const char *name) {
    for (const Function *function = expression_functions; function->name; function++)
        if (strcmp(name, function->name) == 0)
            return function;
    return NULL;
}

static _Noreturn void reject_character(const Parser *parser) {
    const char *at = parser->cursor;
    if (!isprint((unsigned char)*at))
        reject(parser, at,
               "this character is not plain ASCII (a typographic minus or space?); "
               "type it again");
    reject(parser, at, "a number, a name or '(' should stand in place of '%c'", *at);
}

static _Noreturn void reject_name_after_value(Parser *parser) {
    const char *at = parser->cursor, *name = take_name(parser);
    if (strcasecmp(name, "and") == 0 || strcasecmp(name, "or") == 0)
        reject(parser, at, "'%s' is not an operator; write && for and, || for or", name);
    if (strstr("x y z t", name) || strcmp(name, "pi") == 0 || find_function(name))
        reject(parser, at, "an operator is missing before '%s'; write a product with *", name);
    if (*name == '_')
        reject(parser, at, "digits cannot be grouped; leave out the '_'");
    reject(parser, at,
           "'%s' cannot follow a value; if it is a unit, leave it out and give every "
           "number in one consistent system",
           excerpt(parser->scope, name));
}

// Explains what stands after a value, where an operator or the end should.
static _Noreturn void reject_after_value(Parser *parser) {
    const char c = peek(parser), *at = parser->cursor;
    if (starts_name(c))
        reject_name_after_value(parser);
    if (c == ',' && is_digit(at[-1]) && is_digit(at[1]))
        reject(parser, at, "a number cannot hold a comma; write a decimal point, as in 1234.5");
    if (c == ',')
        reject(parser, at, "a comma only separates the arguments of a function; give one value");
    if (c == '=')
        reject(parser, at, "'=' is not an operator; compare with ==, <= or >=");
    if (c == '&' || c == '|')
        reject(parser, at, "'%c' is not an operator; write %c%c", c, c, c);
    if (c == '%')
        reject(parser, at, "'%%' is not an operator; write a fraction, or fmod(a, b)");
    if (c == '?')
        reject(parser, at, "there is no '?' operator; multiply by the condition: (t < 1) * 5");
    if (c == ')')
        reject(parser, at, "this ')' closes nothing; remove it or add a '('");
    if (c == '(' || c == '.' || is_digit(c))
        reject(parser, at, "an operator is missing; write a product with *, a number in one piece");
    if (!isprint((unsigned char)c))
        reject_character(parser);
    reject(parser, at, "'%c' is not an operator; use + - * / ^, a comparison, && or ||", c);
}

static void emit(Parser *parser, Instruction instruction) {
    *APPEND(parser->scope, parser->code) = instruction;
}

static void emit_unary(Parser *parser, Unary *function) {
    Instruction *operand = &parser->code.items[parser->code.count - 1];
    if (operand->operation == PUSH_NUMBER)
        operand->number = function(operand->number);
    else
        emit(parser, (Instruction){APPLY_UNARY, .unary = function});
}

static void emit_binary(Parser *parser, Binary *function) {
    Instruction *right = &parser->code.items[parser->code.count - 1], *left = right - 1;
    if (left->operation == PUSH_NUMBER && right->operation == PUSH_NUMBER) {
        left->number = function(left->number, right->number);
        parser->code.count--;
    } else {
        emit(parser, (Instruction){APPLY_BINARY, .binary = function});
    }
}

static void parse_operations(Parser *parser, Binding loosest);

// Decimal, with an exponent after e or after Fortran's d.
static void parse_number(Parser *parser) {
    const char *start = parser->cursor, *end = start + strspn(start, DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    const int mantissa_length = (int)(end - start);
    if (*end && strchr("eEdD", *end)) {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (is_digit(*exponent))
            end = exponent + strspn(exponent, DIGITS);
    }
    char *digits = scope_format(parser->scope, "%.*s", (int)(end - start), start);
    if (digits[mantissa_length])
        digits[mantissa_length] = 'e';
    const double number = strtod(digits, NULL);
    if (isinf(number))
        reject(parser, start, "the number is too large to be finite; stay below 1e308");
    emit(parser, (Instruction){PUSH_NUMBER, .number = number});
    parser->cursor = end;
}

static void close_bracket(Parser *parser, const char *opening) {
    if (!peek(parser))
        reject(parser, opening, "this '(' is never closed; add a ')'");
    if (!accept(parser, ')'))
        reject_after_value(parser);
}

static void parse_call(Parser *parser, const Function *function, const char *at) {
    if (!accept(parser, '('))
        reject(parser, at, "'%s' is a function; write %s(...)", function->name, function->name);
    const char *opening = parser->cursor - 1;
    int count = 0;
    do {
        parse_operations(parser, BINDS_OR);
        if (++count > 1 && function->binary)
            emit_binary(parser, function->binary);
    } while (accept(parser, ','));
    close_bracket(parser, opening);

    const int needed = function->unary ? 1 : 2;
    if (count < needed || (count > needed && !function->takes_more))
        reject(parser, at, "%s takes %s%s, not %d", function->name,
               function->takes_more ? "at least " : "",
               needed == 1 ? "one argument" : "two arguments", count);
    if (function->unary)
        emit_unary(parser, function->unary);
}

static void parse_variable(Parser *parser, const char *at) {
    static const char *const cures[] = {
        [USES_NOTHING] = "this value is a constant; use numbers alone",
        [USES_POSITION] = "this value is worked out once, at rest; use only x, y and z",
        [USES_TIME] = "this value is the same everywhere; use only t",
        [USES_UV] = "a surface has its own coordinates; use only u and v",
        [USES_S] = "a curve has its own coordinate; use only s",
    };
    const bool is_time = *at == 't';
    if (!(parser->allowed & (is_time ? USES_TIME : USES_POSITION)))
        reject(parser, at, "'%c' is not allowed here: %s", *at, cures[parser->allowed]);
    emit(parser, is_time ? (Instruction){.operation = PUSH_TIME}
                         : (Instruction){PUSH_COORDINATE, .axis = *at - 'x'});
}

static _Noreturn void reject_unknown_name(Parser *parser, const char *name, const char *at) {
    if (strcasecmp(name, "nan") == 0 || strcasecmp(name, "inf") == 0 ||
        strcasecmp(name, "infinity") == 0)
        reject(parser, at, "'%s' is not a finite number; give one", name);
    LIST(const char *) known = {0};
    if (parser->allowed & USES_POSITION)
        for (int axis = 0; axis < 3; axis++)
            *APPEND(parser->scope, known) = scope_format(parser->scope, "%c", 'x' + axis);
    if (parser->allowed & USES_TIME)
        *APPEND(parser->scope, known) = "t";
    for (int axis = 0; axis < 2 && parser->allowed & USES_UV; axis++)
        *APPEND(parser->scope, known) = axis ? "v" : "u";
    if (parser->allowed & USES_S)
        *APPEND(parser->scope, known) = "s";
    *APPEND(parser->scope, known) = "pi";
    if (peek(parser) == '(') {
        known.count = 0;
        for (const Function *function = expression_functions; function->name; function++)
            *APPEND(parser->scope, known) = function->name;
    }
    reject(parser, at, "unknown %s '%s'; %s", peek(parser) == '(' ? "function" : "name",
           excerpt(parser->scope, name), suggest(parser->scope, name, known.items, known.count));
}

static void parse_name(Parser *parser) {
    const char *at = parser->cursor, *name = take_name(parser);
    const Function *function = find_function(name);
    if (function)
        parse_call(parser, function, at);
    else if (strcmp(name, "pi") == 0)
        emit(parser, (Instruction){PUSH_NUMBER, .number = M_PI});
    else if (parser->allowed & USES_UV && strstr("u v", name))
        emit(parser, (Instruction){PUSH_COORDINATE, .axis = *name - 'u'});
    else if (parser->allowed & USES_S && strcmp(name, "s") == 0)
        emit(parser, (Instruction){PUSH_COORDINATE, .axis = 0});
    else if (strstr("x y z t", name))
        parse_variable(parser, at);
    else
        reject_unknown_name(parser, name, at);
}

static void parse_operand(Parser *parser) {
    const char c = peek(parser), *at = parser->cursor;
    if (c == '-' || c == '+' || c == '!') {
        parser->cursor++;
        parse_operations(parser, BINDS_SIGN);
        if (c != '+')
            emit_unary(parser, c == '-' ? expression_negate : expression_not);
    } else if (accept(parser, '(')) {
        parse_operations(parser, BINDS_OR);
        close_bracket(parser, at);
    } else if (is_digit(c) || (c == '.' && is_digit(at[1]))) {
        parse_number(parser);
    } else if (starts_name(c)) {
        parse_name(parser);
    } else if (strcasecmp(at, ".nan") == 0 || strcasecmp(at, ".inf") == 0) {
        reject_unknown_name(parser, at + 1, at);
    } else if (c) {
        reject_character(parser);
    } else {
        reject(parser, at, "a value is missing; add a number or a name");
    }
}

static const Operator *peek_operator(Parser *parser) {
    peek(parser);
    if (starts_with(parser->cursor, "**"))
        reject(parser, parser->cursor, "'**' is not an operator; write a power with ^");
    for (const Operator *infix = expression_operators; infix->symbol; infix++)
        if (starts_with(parser->cursor, infix->symbol))
            return infix;
    return NULL;
}

// An operand, and every operation on it that binds at least as tightly as `loosest`. Each call in
// progress keeps at most one number on the stack, so the limit on depth bounds that too.
static void parse_operations(Parser *parser, Binding loosest) {
    if (++parser->depth > LIMIT_EXPRESSION_DEPTH)
        reject(parser, parser->cursor, "nested deeper than the limit of %d levels; simplify it",
               LIMIT_EXPRESSION_DEPTH);
    bool negated = peek(parser) == '!', compared = false;
    parse_operand(parser);
    for (const Operator *infix; (infix = peek_operator(parser)) && infix->binding >= loosest;) {
        const bool compares = infix->binding == BINDS_COMPARISON;
        if (compares && compared)
            reject(parser, parser->cursor,
                   "comparisons cannot be chained; join them with &&, as in 0 < x && x < 1");
        if (compares && negated)
            reject(parser, parser->cursor,
                   "it is unclear what '!' applies to; add brackets, as in !(x < 1)");
        compared = compares;
        negated = false;
        parser->cursor += strlen(infix->symbol);
        parse_operations(parser, infix->binding == BINDS_POWER ? BINDS_POWER : infix->binding + 1);
        emit_binary(parser, infix->apply);
    }
    parser->depth--;
}

const Expression *expression_parse(Scope *scope, const char *text, unsigned allowed, Place place,
                                   const char *key) {
    Parser parser = {.scope = scope_open(scope),
                     .place = place,
                     .key = key,
                     .text = text,
                     .cursor = text,
                     .allowed = allowed};
    if (strlen(text) > LIMIT_EXPRESSION_LENGTH)
        reject(&parser, text + LIMIT_EXPRESSION_LENGTH,
               "longer than the limit of %d characters; shorten it, or use keyframes",
               LIMIT_EXPRESSION_LENGTH);
    parse_operations(&parser, BINDS_OR);
    if (peek(&parser))
        reject_after_value(&parser);
    const Expression *expression =
        expression_from_code(scope, parser.code.items, parser.code.count);
    scope_close(parser.scope);
    return expression;
}
