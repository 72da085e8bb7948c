// The runs that a figure or a film compares: one for each input and each combination of the --vary
// values.
#pragma once

#include "run/source.h"

typedef struct {
    StringList inputs;
    StringList variations; // each is PATH=VALUE,VALUE...
    StringList labels;     // one for each case, or none
} CaseRequest;

typedef struct {
    const char *path;
    size_t input_index;
    Overrides overrides;       // the varied settings
    const char *label;         // "" if it is the only case
    const char *series;        // the label without the last varied setting
    const char *value;         // of the last varied setting, or NULL
    bool is_beside_trajectory; // it is a scene or keyframes, and another input is a trajectory
} RunCase;

// By input, and then with the last setting changing fastest.
typedef struct {
    RunCase *items;
    size_t count, combinations; // the latter for each input
    const char *varied;         // the last varied setting's key, or NULL
    size_t values;              // its number of values
} RunCases;

// They live in the arena. `what` shows at most `max_count` runs, as the error says.
bool run_cases_list(RunCases *cases, const CaseRequest *request, size_t max_count, const char *what,
                    Arena *arena, Error *error);

// `common` supplies all but the path; its `more_paths` go with the first input. Beside a
// trajectory, a run that has none ignores the `trajectory` keys, such as --timestep gives.
bool run_case_open(const RunCase *run_case, const SourceRequest *common, Source *source,
                   const Progress *progress, Error *error);
