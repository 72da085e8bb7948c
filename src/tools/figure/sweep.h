// The runs that a figure shows: each input under each combination of the varied settings.
#pragma once

#include "core/base/text.h"
#include "tools/figure/request.h"

typedef struct {
    Input input;
    const char *label; // "" if there is nothing to tell it from
    Phrases overrides;
    size_t source;      // which of the inputs it is
    const char *series; // the label without the last varied setting
    const char *value;  // of the last varied setting, or NULL
    char *settings;     // as JSON, from before the figure changed any
    Bytes notes;        // what the figure chose: JSON members, each after a comma
} Case;

typedef struct {
    const FigureRequest *request;
    const ExecContext *exec;
    ARRAY(Case) cases;
    const char *varied; // the last varied setting's own key, or NULL
    size_t values;      // how many it takes; its cases are in a row
    Arena texts;
} Study;

// `common` gives all but the paths. Nothing is simulated yet. Close it even on failure.
bool study_open(Study *study, const FigureRequest *request, const InputRequest *common,
                const ExecContext *exec, Error *error);
void study_close(Study *study);

bool study_simulate(Study *study, Error *error);

// The text lasts as long as the study.
#define study_text(study, ...) arena_format(&(study)->texts, __VA_ARGS__)
