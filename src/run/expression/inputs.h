// The arguments of a compiled expression, and their values in a frame.
#pragma once

#include "run/expression/statistic.h"
#include "run/expression/variables.h"
#include "run/target.h"

enum { MAX_INPUTS = 64 };

// In place of a named body: the one that the expression is evaluated for.
#define EACH_BODY TARGET_ANY

// A variable of a body, the distance between two, or a statistic over many. A group stands for its
// centre of mass.
typedef struct {
    Variable variable;
    Target body, other;
    bool is_distance;
    Statistic statistic;
    const struct Expression *argument; // of the statistic
} Input;

typedef union {
    double number;
    const char *text;
} InputValue;

// What is the same for all of a frame's bodies.
typedef struct {
    const VariableSource *source;
    const Frame *frame;
    InputValue values[MAX_INPUTS]; // of those that are not per body
    Vec3 origins[MAX_INPUTS];      // of distances
    Vec3 reciprocals[3];           // of the cell's periodic edges; zero for the others
    bool is_skewed;
} FrameInputs;

static inline bool input_is_per_body(const Input *input) {
    return input->body.end == EACH_BODY.end && !input->statistic &&
           (input->is_distance || variable_is_per_body(&input->variable));
}

// It leaves the statistics to the caller.
void frame_inputs_prepare(FrameInputs *prepared, const VariableSource *source, const Frame *frame,
                          const Input *inputs, size_t count);

// `index` is its place among the inputs that were prepared.
InputValue input_read(const FrameInputs *prepared, const Input *input, size_t index,
                      const BodyState *state);
