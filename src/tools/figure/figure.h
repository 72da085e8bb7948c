// The top level of `figure`: checks, simulates, draws and saves a figure of any kind.
#pragma once

#include "tools/figure/page_layout.h"

// Makes only the checks that need no simulation, and writes nothing.
bool figure_check(const FigureRequest *request, const SourceRequest *common, const char *path,
                  const ExecContext *exec, bool *is_current, Error *error);

// If there is a run cache, a figure that is up to date is left as it is.
bool figure_make(const FigureRequest *request, const SourceRequest *common, const char *path,
                 const ExecContext *exec, Error *error);

// Each kind is one file. `check` gets the sweep's sources; `draw` gets their runs too, and opens
// the page layout.
typedef struct {
    double default_width; // mm
    bool is_traced;
    bool (*check)(ParameterSweep *sweep, Error *error);
    bool (*draw)(PageLayout *layout, Error *error);
    // Gives its data as CSV, in place of drawing. NULL if it has none.
    bool (*tabulate)(ParameterSweep *sweep, Bytes *table, Error *error);
} FigureType;

extern const FigureType STRIP_FIGURE, STROBE_FIGURE, PLOT_FIGURE, HISTOGRAM_FIGURE, SDF_FIGURE;
