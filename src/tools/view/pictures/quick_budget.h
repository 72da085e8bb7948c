// Chooses a quick picture's integrator, samples and size from what the last ones cost.
#pragma once

#include "tools/view/pictures/preview.h"

// From the cheapest to the closest to a path-traced picture.
typedef enum { QUICK_PHONG, QUICK_ANTIALIASED, QUICK_PATHS, QUICK_LEVELS } QuickLevel;

// A zeroed QuickBudget has measured nothing.
typedef struct {
    double seconds_per_pixel[QUICK_LEVELS];
    bool is_measured[QUICK_LEVELS];
    // The last choice.
    QuickLevel level;
    double scale;
} QuickBudget;

// `needs_paths`: in path mode, Phong shading would look too unlike the scene.
PreviewSettings quick_budget_choose(QuickBudget *budget, const RenderSettings *render,
                                    bool needs_paths);

// Records the time that the last choice took.
void quick_budget_record(QuickBudget *budget, const RenderSettings *render, double seconds);
