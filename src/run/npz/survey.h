// The first of a .npz export's two passes over the keyframes. It finds the arrays and their shapes.
#pragma once

#include "run/context.h"
#include "run/run.h"

typedef enum {
    FIELD_POSITION,
    FIELD_ORIENTATION,
    FIELD_VELOCITY,
    FIELD_SPIN,
    FIELD_RADIUS,
    FIELD_MASS,
    FIELD_COLOR,
    FIELD_VALUE, // the first of the model's value columns
} BodyField;

enum { MAX_FIELD_WIDTH = 4 };

// An array with an item for each body.
typedef struct {
    char *name;
    size_t field, width;
    const TextList *labels; // NULL unless it is categorical
    bool has_frames;        // otherwise it never changes, and is `first`
    bool has_gaps;          // some body has no label
    double *first;          // by id; NULL if it has frames in any case
} BodyArray;

typedef struct {
    ARRAY(BodyArray) arrays;
    Indices ids;   // of the bodies that are ever present
    size_t states; // in all keyframes together
    bool has_cell;
    bool has_colors; // that do not follow from the types
} NpzSurvey;

// Free it even on failure.
bool npz_survey(const Run *run, const ExecContext *exec, NpzSurvey *survey, Error *error);
void npz_survey_free(NpzSurvey *survey);

// One body's item.
void body_array_read(const BodyArray *array, const Model *model, const Frame *frame,
                     const BodyState *state, double item[MAX_FIELD_WIDTH]);
