// Numbers that may vary with the rest position x, y, z and the time t.
#pragma once

#include "base/diagnostics.h"
#include "base/vec3.h"

typedef struct Expression Expression;

// What an expression may name, or does. A surface's u and v are evaluated, and count, as x and y;
// and a curve's s as x.
typedef enum {
    USES_NOTHING = 0,
    USES_POSITION = 1,
    USES_TIME = 2,
    USES_UV = 4,
    USES_S = 8
} Variables;

// In characters, and in brackets and operators that are open at once.
enum { LIMIT_EXPRESSION_LENGTH = 4096, LIMIT_EXPRESSION_DEPTH = 64 };

// Text that is no expression, or names a variable outside `allowed`, is bad input at `place`. The
// message starts with `key`, the name under which the user wrote the text, unless that is empty.
const Expression *expression_parse(Scope *scope, const char *text, unsigned allowed, Place place,
                                   const char *key);

typedef struct {
    int count;
    const double *times, *values; // the times rise
    bool is_smooth;               // else linear between the keys
    bool repeats;                 // else constant beyond them. The last value is then the first
} Keyframes;

// Both arrays are copied.
const Expression *expression_keyframes(Scope *scope, Keyframes keys);

// Safe on any thread. The value is NaN or infinite where the arithmetic makes it so.
double expression_value(const Expression *expression, Vec3 position, double time);
unsigned expression_variables(const Expression *expression);

// Three expressions. A NULL component counts as zero.
typedef struct {
    const Expression *at[3];
} VectorExpression;

Vec3 vector_value(const VectorExpression *vector, Vec3 position, double time);
unsigned vector_variables(const VectorExpression *vector);
