// Chooses a quick picture's integrator and size from what the last ones cost.
#pragma once

#include "tools/view/pictures/preview.h"

// A zeroed QuickBudget has measured nothing.
typedef struct {
    double seconds_per_pixel[2]; // by RenderMode; 0 until it is measured
    PreviewSettings last;
} QuickBudget;

// `needs_paths`: the scene is in path mode, and Phong shading would look too unlike it.
PreviewSettings quick_budget_choose(QuickBudget *budget, const RenderSettings *render,
                                    bool needs_paths);

// Records the time that the picture last chosen took.
void quick_budget_record(QuickBudget *budget, const RenderSettings *render, double seconds);
