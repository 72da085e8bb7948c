// Parameter sweep: the runs that a figure shows, one for each input and each combination of the
// --vary values.
#pragma once

#include "core/base/text.h"
#include "io/json/json.h"
#include "run/source.h"
#include "tools/figure/request.h"

typedef struct {
    Source source;
    Run run;            // set by sweep_simulate
    const char *label;  // "" if it is the only case
    size_t input_index; // into the request's inputs
    const char *series; // the label without the last varied setting
    const char *value;  // of the last varied setting, or NULL
    char *settings;     // as JSON, from before the figure changed any
    cJSON *metadata;    // its label, and what the figure chose for it
} SweepCase;

typedef struct {
    const FigureRequest *request;
    const ExecContext *exec;
    ARRAY(SweepCase) cases;
    const char *varied; // the last varied setting's key, or NULL
    size_t values;      // its number of values, whose cases are consecutive
    Arena texts;
} ParameterSweep;

// `common` supplies everything but the paths. Nothing is simulated yet. Close it even on failure.
bool sweep_open(ParameterSweep *sweep, const FigureRequest *request, const SourceRequest *common,
                const ExecContext *exec, Error *error);
void sweep_close(ParameterSweep *sweep);

bool sweep_simulate(ParameterSweep *sweep, Error *error);

// Like sprintf. The sweep owns the result.
#define sweep_format(sweep, ...) text_format_in_arena(&(sweep)->texts, __VA_ARGS__)
