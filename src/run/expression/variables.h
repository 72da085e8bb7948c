// The variables of an expression: a body's quantities, labels and columns, and a frame's time.
#pragma once

#include "run/run.h"

typedef enum {
    // Numbers. A group of bodies has the mean by mass of those up to the height.
    VARIABLE_POSITION,
    VARIABLE_VELOCITY,
    VARIABLE_HEIGHT,
    VARIABLE_ANGULAR_VELOCITY,
    VARIABLE_ORIENTATION,
    VARIABLE_SPEED,
    VARIABLE_SPIN,
    VARIABLE_RADIUS,
    VARIABLE_COLUMN,
    VARIABLE_ID,
    VARIABLE_FIXED,
    // A group has the sum of these.
    VARIABLE_MASS,
    VARIABLE_KINETIC,
    VARIABLE_POTENTIAL,
    VARIABLE_TOTAL,
    // These belong to a frame.
    VARIABLE_TIME,
    VARIABLE_RECORD,
    // Labels.
    VARIABLE_NAME,
    VARIABLE_LABELLED_COLUMN,
    VARIABLE_ENTRY_LABEL, // the body's item of the scene's `bodies` decides it
    VARIABLE_SHAPE,
} VariableKind;

// As the index of a VARIABLE_NAME: a piece goes by the name of the body that it broke from.
enum { NAME_OF_WHOLE = 1 };

// It borrows them.
typedef struct {
    const char *const *items;
    size_t count;
} Labels;

static inline Labels labels_of_list(const TextList *list) {
    return (Labels){(const char *const *)list->items, list->count};
}

typedef struct {
    const char *name;
    VariableKind kind;
    size_t index;          // of an axis or a column
    const char *si_unit;   // its dimension, whatever the run's units; NULL if it is not known
    bool is_text;          // labels that are all numbers are read as numbers
    Labels labels;         // every one that it may have, except for VARIABLE_NAME; some may repeat
    const double *numbers; // by label, if they are all numbers
} Variable;

// What variables are read from, besides a frame.
typedef struct {
    RunDesc desc;
    RunUnits units;
    Vec3 up;
} VariableSource;

VariableSource variable_source(const RunDesc *desc);

// A column in any letter case, else a quantity, else a value that the script records. Its memory
// is in the arena.
bool variable_find(const VariableSource *source, const char *name, Arena *arena,
                   Variable *variable);

// For the potential or the total energy: fails with the reason if the run cannot tell it.
bool variable_check_potential(const Scene *scene, const char *name, Error *error);

// Appends the name of each one that the run has.
void variable_list(const VariableSource *source, StringList *names);

static inline bool variable_is_per_body(const Variable *variable) {
    return variable->kind != VARIABLE_TIME && variable->kind != VARIABLE_RECORD;
}

// Whether a body's value is the same in every frame.
bool variable_is_constant(const Variable *variable);

// NaN if it is missing.
double variable_number(const VariableSource *source, const Variable *variable, const Frame *frame,
                       const BodyState *state);

// "" if it is missing.
const char *variable_text(const VariableSource *source, const Variable *variable,
                          const Frame *frame, const BodyState *state);
