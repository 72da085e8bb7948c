// Runs a translated expression in a sandboxed Lua state of its own, for one thread at a time.
#pragma once

#include "run/expression/expression.h"
#include "run/expression/inputs.h"

typedef struct Evaluator Evaluator;

// A Lua expression of its inputs, which are called v0, v1 and so on.
typedef struct {
    const char *code;
    const Input *inputs;
    size_t input_count;
    ExpressionType type;
} LuaFormula;

typedef struct {
    const FrameInputs *prepared;
    const BodyState *states;
    size_t count;
    double *values;
    char **text; // if not NULL, it gets the last value as text, which the caller frees
} EvaluatorBatch;

// It borrows the formula. NULL on failure.
Evaluator *evaluator_create(const LuaFormula *formula, Error *error);

// After a failure it can only be destroyed.
bool evaluator_run(Evaluator *evaluator, EvaluatorBatch batch, Error *error);

// NULL is allowed.
void evaluator_destroy(Evaluator *evaluator);
