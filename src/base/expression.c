// Evaluates expressions.
#include "base/expression_code.h"
#include "base/rising.h"

// Either code or keyframes.
struct Expression {
    unsigned variables;
    int code_length;
    const Instruction *code;
    Keyframes keys;
};

const Expression *expression_from_code(Scope *scope, const Instruction *code, int length) {
    Expression *expression = NEW(scope, Expression, 1);
    expression->code = COPY(scope, code, length);
    expression->code_length = length;
    for (int i = 0; i < length; i++) {
        if (code[i].operation == PUSH_COORDINATE)
            expression->variables |= USES_POSITION;
        if (code[i].operation == PUSH_TIME)
            expression->variables |= USES_TIME;
    }
    return expression;
}

const Expression *expression_keyframes(Scope *scope, Keyframes keys) {
    keys.times = COPY(scope, keys.times, keys.count);
    keys.values = COPY(scope, keys.values, keys.count);
    Expression *expression = NEW(scope, Expression, 1);
    *expression = (Expression){.variables = USES_TIME, .keys = keys};
    return expression;
}

// The weighted harmonic mean of the two chords' slopes, with which a cubic never overshoots its
// keys (Fritsch and Butland 1984). A curve that does not repeat starts and ends at rest.
static double slope_at_key(const Keyframes *keys, int key) {
    const int last = keys->count - 1;
    if (!keys->repeats && (key == 0 || key == last))
        return 0;
    const int left = key > 0 ? key - 1 : last - 1, right = key < last ? key : 0;
    const double before = keys->times[left + 1] - keys->times[left];
    const double after = keys->times[right + 1] - keys->times[right];
    const double in = (keys->values[left + 1] - keys->values[left]) / before;
    const double out = (keys->values[right + 1] - keys->values[right]) / after;
    return in * out > 0
               ? 3 * (before + after) / ((2 * after + before) / in + (after + 2 * before) / out)
               : 0;
}

static double interpolate(const Keyframes *keys, double time) {
    const double *times = keys->times, *values = keys->values;
    const int last = keys->count - 1;
    const double period = times[last] - times[0];
    if (keys->repeats && period > 0)
        time -= period * floor((time - times[0]) / period);
    if (time <= times[0])
        return values[0];
    if (time >= times[last])
        return values[last];
    const int before = last_at_most(times, last, time), after = before + 1;
    const double span = times[after] - times[before], rise = values[after] - values[before];
    const double share = (time - times[before]) / span, straight = values[before] + share * rise;
    if (!keys->is_smooth)
        return straight;
    return straight + share * (1 - share) *
                          ((1 - share) * (span * slope_at_key(keys, before) - rise) -
                           share * (span * slope_at_key(keys, after) - rise));
}

static double execute(const Expression *expression, Vec3 position, double time) {
    double top = 0, beneath[LIMIT_EXPRESSION_DEPTH];
    int height = 0;
    for (int i = 0; i < expression->code_length; i++) {
        const Instruction *instruction = &expression->code[i];
        switch (instruction->operation) {
        case PUSH_NUMBER:
            beneath[height++] = top;
            top = instruction->number;
            break;
        case PUSH_COORDINATE:
            beneath[height++] = top;
            top = position.at[instruction->axis];
            break;
        case PUSH_TIME:
            beneath[height++] = top;
            top = time;
            break;
        case APPLY_UNARY:
            top = instruction->unary(top);
            break;
        case APPLY_BINARY:
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): operands precede their operator
            top = instruction->binary(beneath[--height], top);
            break;
        }
    }
    return top;
}

double expression_value(const Expression *expression, Vec3 position, double time) {
    return expression->code ? execute(expression, position, time)
                            : interpolate(&expression->keys, time);
}

unsigned expression_variables(const Expression *expression) {
    return expression->variables;
}

Vec3 vector_value(const VectorExpression *vector, Vec3 position, double time) {
    Vec3 value = vec3(0, 0, 0);
    for (int i = 0; i < 3; i++)
        if (vector->at[i])
            value.at[i] = expression_value(vector->at[i], position, time);
    return value;
}

unsigned vector_variables(const VectorExpression *vector) {
    unsigned variables = USES_NOTHING;
    for (int i = 0; i < 3; i++)
        if (vector->at[i])
            variables |= vector->at[i]->variables;
    return variables;
}
