// Expressions against C's own arithmetic, and the message for each kind of slip.
#include "base/expression.h"
#include "base/spelling.h"
#include "check.h"

#include <string.h>

enum { ANY = USES_POSITION | USES_TIME };

static double value_of(Scope *scope, const char *text, Vec3 position, double time) {
    return expression_value(expression_parse(scope, text, ANY, (Place){0}, ""), position, time);
}

static void test_constants(Scope *scope) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1/24", 1.0 / 24},  {"1 + 2 * 3", 7},  {"(1 + 2) * 3", 9},
        {"8 - 3 - 2", 3},    {"8 / 4 / 2", 1},  {"-2^2", -4},
        {"2^3^2", 512},      {"2^-1", 0.5},     {"2^-1 * 6", 3},
        {"2^-2^2", 0.0625},  {"- -3", 3},       {"+4", 4},
        {".5e1", 5},         {"5.", 5},         {"1.5D-3", 1.5e-3},
        {"010", 10},         {"1 < 2", 1},      {"2 <= 1", 0},
        {"1 + 1 == 2", 1},   {"1 != 1", 0},     {"1 || 0 && 0", 1},
        {"!0 && !2", 0},     {"2 && 3", 1},     {"(1 < 2) < 1", 0},
        {"min(3, 1, 2)", 1}, {"max(3,1,4)", 4}, {"hypot(2, 3, 6)", 7},
        {"sign(-3)", -1},    {" 1\n+\t2 ", 3},  {"pi", 3.141592653589793},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Expression *expression = expression_parse(scope, cases[i].text, 0, (Place){0}, "");
        check_near_at(expression_value(expression, vec3(0, 0, 0), 0), cases[i].value, 1e-15,
                      cases[i].text, __FILE__, __LINE__);
        CHECK(expression_variables(expression) == USES_NOTHING);
    }
}

// The C compiler reads the same text.
#define CHECK_LIKE_C(formula)                                                                      \
    CHECK_NEAR(value_of(scope, #formula, vec3(x, y, z), t), formula, 1e-12)

static void test_variables(Scope *scope) {
    for (int i = 0; i < 50; i++) {
        const double x = random_between(0.1, 0.9), y = random_between(-1, 1);
        const double z = random_between(1, 2), t = random_between(0, 3);
        CHECK_LIKE_C(x - y * z / (t + 1) - 2 * 3 + -x);
        CHECK_LIKE_C((x > 0.5 && y <= 0) || !(t >= 1));
        CHECK_LIKE_C(sin(x) + cos(y) * tan(x) - asin(x) * acos(y) + atan(t) / atan2(z, y));
        CHECK_LIKE_C(sinh(x) + cosh(y) * tanh(t) - asinh(t) * acosh(z) + atanh(x));
        CHECK_LIKE_C(exp(x) - exp2(y) * expm1(x) + log(z) - log2(x) * log10(z) + log1p(t));
        CHECK_LIKE_C(sqrt(t) * cbrt(y) + pow(z, y) - fmod(t, x) + hypot(x, y) * fabs(y));
        CHECK_LIKE_C(floor(t) + 2 * ceil(t) + 4 * round(t) + 8 * trunc(-t) + copysign(x, y));
        CHECK_LIKE_C(fmin(x, y) - 2 * fmax(z, t) + erf(x) * erfc(y));
        CHECK_NEAR(value_of(scope, "-x^2 + abs(y)", vec3(x, y, z), t), fabs(y) - x * x, 1e-15);
    }
    CHECK(expression_variables(expression_parse(scope, "2 * z", ANY, (Place){0}, "")) ==
          USES_POSITION);
    const VectorExpression vector = {{expression_parse(scope, "t", ANY, (Place){0}, ""), NULL,
                                      expression_parse(scope, "7", 0, (Place){0}, "")}};
    CHECK(norm(sub(vector_value(&vector, vec3(1, 2, 3), 4), vec3(4, 0, 7))) == 0);
    CHECK(vector_variables(&vector) == USES_TIME);
}

static void test_nan_is_passed_on(Scope *scope) {
    static const char *const texts[] = {
        "min(sqrt(x), 1)", "max(1, sqrt(x))", "sqrt(x) < 1",  "sqrt(x) != 1", "!sqrt(x)",
        "sqrt(x) || 1",    "1 && sqrt(x)",    "sqrt(x) && 0", "sqrt(x)^0",    "sign(sqrt(x))",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        check_at(isnan(value_of(scope, texts[i], vec3(-1, 0, 0), 0)), texts[i], __FILE__, __LINE__);
    CHECK(value_of(scope, "x > 0 && log(x) < 1", vec3(-1, 0, 0), 0) == 0);
    CHECK(value_of(scope, "x < 0 || log(x) < 1", vec3(-1, 0, 0), 0) == 1);
}

static void test_keyframes(Scope *scope) {
    const double times[] = {1, 2, 4, 8}, values[] = {10, 20, 0, 4};
    const double expected[][2] = {{0, 10}, {1, 10}, {1.5, 15}, {2, 20}, {3.5, 5}, {5, 1}, {9, 4}};
    const Expression *curve = expression_keyframes(scope, (Keyframes){4, times, values});
    for (int i = 0; i < COUNT_OF(expected); i++)
        CHECK_NEAR(expression_value(curve, vec3(0, 0, 0), expected[i][0]), expected[i][1], 1e-14);
    CHECK(expression_variables(curve) == USES_TIME);
    CHECK(expression_value(expression_keyframes(scope, (Keyframes){1, times, values}),
                           vec3(0, 0, 0), 5) == 10);
}

typedef struct {
    Scope *scope;
    const char *text;
    unsigned allowed;
} Request;

static void parse_request(void *argument) {
    const Request *request = argument;
    expression_parse(request->scope, request->text, request->allowed, (Place){"a.yaml", 7}, "");
}

static void check_refused(Scope *scope, const char *text, unsigned allowed, const char *part) {
    const Outcome outcome = attempt(scope, parse_request, &(Request){scope, text, allowed});
    Diagnostics *diagnostics = scope_diagnostics(scope);
    const char *message = outcome == BAD_INPUT ? diagnostics->message : "accepted";
    check_at(strstr(message, "a.yaml:7: in '") == message && strstr(message, part),
             scope_format(scope, "'%s' should give '%s', not: %s", text, part, message), __FILE__,
             __LINE__);
    diagnostics->outcome = SUCCESS;
}

static void test_slips(Scope *scope) {
    static const char *const cases[][2] = {
        {"1,5", "'1,5' at column 2: a number cannot hold a comma"},
        {"x=3", "column 2: '=' is not an operator; compare with =="},
        {"x ** 2", "column 3: '**' is not an operator; write a power with ^"},
        {"2x", "column 2: an operator is missing before 'x'"},
        {"2 (x)", "column 3: an operator is missing"},
        {"5 mm", "column 3: 'mm' cannot follow a value; if it is a unit"},
        {"1_000", "column 2: digits cannot be grouped"},
        {"0 < x < 1", "column 7: comparisons cannot be chained; join them with &&"},
        {"!x < 1", "column 4: it is unclear what '!' applies to"},
        {"x and y", "column 3: 'and' is not an operator; write &&"},
        {"x & y", "column 3: '&' is not an operator; write &&"},
        {"1 + sqr(x)", "column 5: unknown function 'sqr'; did you mean 'sqrt'?"},
        {"X < 1", "column 1: unknown name 'X'; did you mean 'x'?"},
        {"w", "unknown name 'w'; choose from x, y, z, t, pi"},
        {"sin", "'sin' is a function"},
        {"sin(1, 2)", "sin takes one argument, not 2"},
        {"min(1)", "min takes at least two arguments, not 1"},
        {"2 * (1 + x", "column 5: this '(' is never closed"},
        {"1)", "column 2: this ')' closes nothing"},
        {"1 +", "column 4: a value is missing"},
        {"", "column 1: a value is missing"},
        {"−1", "column 1: this character is not plain ASCII"},
        {"1e999", "too large to be finite"},
        {".nan", "not a finite number"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_refused(scope, cases[i][0], ANY, cases[i][1]);
    check_refused(scope, "1 + t", USES_POSITION, "column 5: 't' is not allowed here");
    check_refused(scope, "y", USES_TIME, "'y' is not allowed here");
    check_refused(scope, "t", USES_NOTHING, "this value is a constant");
}

static const char *repeated(Scope *scope, const char *before, int count, const char *after) {
    const char *text = "x";
    for (int i = 0; i < count; i++)
        text = scope_format(scope, "%s%s%s", before, text, after);
    return text;
}

static void test_limits(Scope *scope) {
    const int depth = LIMIT_EXPRESSION_DEPTH, terms = LIMIT_EXPRESSION_LENGTH / 2;
    CHECK(value_of(scope, repeated(scope, "max(x,", depth - 1, ")"), vec3(3, 0, 0), 0) == 3);
    CHECK(value_of(scope, repeated(scope, "x^", depth - 1, ""), vec3(1, 0, 0), 0) == 1);
    check_refused(scope, repeated(scope, "(", depth, ")"), ANY, "limit of 64 levels");
    check_refused(scope, repeated(scope, "-", depth, ""), ANY, "limit of 64 levels");
    CHECK(value_of(scope, repeated(scope, "x+", terms - 1, ""), vec3(1, 0, 0), 0) == terms);
    check_refused(scope, repeated(scope, "x+", terms, ""), ANY, "limit of 4096 characters");
}

static void test_suggestions(Scope *scope) {
    static const char *const known[] = {"young", "poisson", "density"};
    CHECK(!strcmp(suggest(scope, "yuong", known, 3), "did you mean 'young'?"));
    CHECK(!strcmp(suggest(scope, "Poisson_ratio", known, 3), "did you mean 'poisson'?"));
    CHECK(!strcmp(suggest(scope, "rho", known, 3), "choose from young, poisson, density"));
    CHECK(!strcmp(suggest(scope, "rho", known, 0), "there are none"));
    CHECK(!strcmp(excerpt(scope, "a\nb"), "a b"));
    CHECK(!strcmp(excerpt(scope, scope_format(scope, "%99sé", "")),
                  scope_format(scope, "%99s...", "")));
}

static void all(void *scope) {
    test_constants(scope);
    test_variables(scope);
    test_nan_is_passed_on(scope);
    test_keyframes(scope);
    test_slips(scope);
    test_limits(scope);
    test_suggestions(scope);
}

int main(void) {
    return run_tests(all);
}
