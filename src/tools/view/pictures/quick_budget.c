#include "tools/view/pictures/quick_budget.h"

// Seconds. The first leaves a browser on the same cores its share of 20 pictures a second. A heavy
// scene may take up to the second, to keep the scale at which it can still be made out.
#define SMOOTH_SECONDS 0.026
#define SLOWEST_SECONDS 0.09
#define LEGIBLE_SCALE 0.5

// Sizes come in steps, so that buffers are seldom made anew and the picture does not shimmer.
#define SCALE_STEP (1.0 / 16)

// Paths replace Phong shading once they are affordable at the first scale, until they fall below
// the second.
#define PATHS_START_SCALE 0.875
#define PATHS_STOP_SCALE 0.7

// Until they are measured: s per pixel, and a denoised path's cost over a Phong sample's.
#define PHONG_GUESS 6e-8
#define PATH_RATIO_GUESS 5

static double pixel_count(const RenderSettings *render, double scale) {
    return scale * scale * render->width * render->height;
}

static double pixel_cost(const QuickBudget *budget, RenderMode mode) {
    double phong = budget->seconds_per_pixel[MODE_PHONG], own = budget->seconds_per_pixel[mode];
    return own > 0 ? own
                   : (phong > 0 ? phong : PHONG_GUESS) * (mode == MODE_PATH ? PATH_RATIO_GUESS : 1);
}

static double scale_for(const QuickBudget *budget, const RenderSettings *render, RenderMode mode,
                        double seconds) {
    return sqrt(seconds / (pixel_cost(budget, mode) * pixel_count(render, 1)));
}

PreviewSettings quick_budget_choose(QuickBudget *budget, const RenderSettings *render,
                                    bool needs_paths) {
    PreviewSettings last = budget->last;
    double threshold = last.mode == MODE_PATH ? PATHS_STOP_SCALE : PATHS_START_SCALE;
    bool affords_paths = scale_for(budget, render, MODE_PATH, SMOOTH_SECONDS) >= threshold;
    RenderMode mode =
        render->mode == MODE_PATH && (needs_paths || affords_paths) ? MODE_PATH : MODE_PHONG;
    double scale =
        scalar_max(scale_for(budget, render, mode, SMOOTH_SECONDS),
                   scalar_min(scale_for(budget, render, mode, SLOWEST_SECONDS), LEGIBLE_SCALE));
    if (mode == last.mode && fabs(scale - last.scale) < SCALE_STEP && scale < 1)
        scale = last.scale;
    scale = scalar_clamp(round(scale / SCALE_STEP) * SCALE_STEP, SCALE_STEP, 1);
    return budget->last = (PreviewSettings){mode, 1, scale};
}

// One slow picture, as when another program takes the cores, moves the estimate only a little.
void quick_budget_record(QuickBudget *budget, const RenderSettings *render, double seconds) {
    double *cost = &budget->seconds_per_pixel[budget->last.mode];
    double measured = scalar_max(seconds, 1e-6) / pixel_count(render, budget->last.scale);
    if (*cost == 0) {
        *cost = measured;
        return;
    }
    // The other integrator's cost changes alike with the view.
    double change = sqrt(scalar_clamp(measured / *cost, 0.25, 2.5));
    budget->seconds_per_pixel[MODE_PHONG] *= change;
    budget->seconds_per_pixel[MODE_PATH] *= change;
}
