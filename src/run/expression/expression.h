// The expressions of --select, --highlight, --color-by and --quantity: Lua over a body's
// quantities and columns, in the run's reported units. docs/selecting.md describes the language.
#pragma once

#include "run/expression/variables.h"
#include "run/target.h"

// Any number of threads may evaluate one at once.
typedef struct Expression Expression;

// What it gives, which decides what its values mean. NaN is always a missing value.
typedef enum {
    EXPRESSION_NUMBER,
    EXPRESSION_CONDITION, // 1 or 0
    EXPRESSION_TEXT,      // a hash of the text, which expression_text gives
} ExpressionType;

typedef struct {
    ExpressionType type;
    const char *si_unit;    // its dimension, whatever the run's units; NULL if it is not known
    bool is_per_body;       // false if it has one value for a frame, as distance(a, b) has
    bool is_constant;       // a body's value is the same in every frame
    bool has_statistic;     // such as mean(speed), over the frame's bodies that are not fixed
    bool needs_whole_frame; // for those, named bodies or records, which a FrameStream's group lacks
} ExpressionTraits;

// It needs no simulation, and finds every mistake. It borrows what `desc` points to, but not
// `desc` itself. NULL on failure; the message quotes the text, and the caller adds the key or flag.
Expression *expression_compile(const char *text, const RunDesc *desc, Error *error);

// The same, but it gives a condition: a number holds unless it is 0 or missing, and text is
// refused.
Expression *expression_compile_condition(const char *text, const RunDesc *desc, Error *error);

ExpressionTraits expression_traits(const Expression *expression);

// NULL unless it is one variable of each body, and no more.
const Variable *expression_variable(const Expression *expression);

// Whether it is the distance between two named bodies or groups, and no more; if so, gives them.
bool expression_is_distance(const Expression *expression, Target ends[2]);

// Whether it uses a variable of that name, or has that text, with or without quotes.
bool expression_mentions(const Expression *expression, const char *word);

// Gives a value for each of `count` states, which need not be the frame's own. The frame supplies
// the time, the cell, the value columns and any named bodies. Many states in a call are much faster
// than one. It fails only if a Lua pattern is malformed or reaches the sandbox's limits.
bool expression_evaluate(const Expression *expression, const Frame *frame, const BodyState *states,
                         size_t count, double *values, Error *error);

// Sets one byte to 1 or 0 for each of the frame's states, in their order. It is for a condition.
bool expression_test(const Expression *expression, const Frame *frame, uint8_t *holds,
                     Error *error);

// One body's value, or NaN on failure. `state` may be NULL unless it is per body.
double expression_value(const Expression *expression, const Frame *frame, const BodyState *state);

// For one that is not per body: its value, with its statistics taken over `subject` alone.
double expression_value_among(const Expression *expression, const Frame *frame, Target subject);

// One body's value as text, whatever its type; "" if it is missing. The caller frees it.
char *expression_text(const Expression *expression, const Frame *frame, const BodyState *state);

// NULL is allowed.
void expression_free(Expression *expression);
