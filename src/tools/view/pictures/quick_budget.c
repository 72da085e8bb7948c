#include "tools/view/pictures/quick_budget.h"

// The first leaves a browser on the same cores its share of 20 pictures a second. A heavy scene may
// take up to the second, to keep a scale at which it can be made out.
#define SMOOTH_SECONDS 0.024
#define SLOWEST_SECONDS 0.09

// Sizes come in steps, so that buffers are seldom made anew and the picture does not shimmer.
#define SCALE_STEP (1.0 / 16)

static const struct {
    RenderMode mode;
    int samples;
    double first_guess; // s per pixel
    // It is taken up once it is smooth at the first scale, and kept down to the second.
    double start_scale, stop_scale;
    double legible_scale;
} LEVELS[QUICK_LEVELS] = {
    [QUICK_PHONG] = {MODE_PHONG, 1, 4e-8, 0, 0, 0.75},
    [QUICK_ANTIALIASED] = {MODE_PHONG, 4, 12e-8, 1.15, 0.95, 1},
    [QUICK_PATHS] = {MODE_PATH, 1, 32e-8, 0.9, 0.7, 0.5},
};

static double pixel_count(const RenderSettings *render, double scale) {
    return scale * scale * render->width * render->height;
}

static double scale_for(const QuickBudget *budget, const RenderSettings *render, QuickLevel level,
                        double seconds) {
    return sqrt(seconds / (budget->seconds_per_pixel[level] * pixel_count(render, 1)));
}

static QuickLevel choose_level(const QuickBudget *budget, const RenderSettings *render) {
    QuickLevel level = render->mode == MODE_PATH ? QUICK_PATHS
                       : render->samples > 1     ? QUICK_ANTIALIASED
                                                 : QUICK_PHONG;
    while (scale_for(budget, render, level, SMOOTH_SECONDS) <
           (level == budget->level ? LEVELS[level].stop_scale : LEVELS[level].start_scale))
        level--;
    return level;
}

PreviewSettings quick_budget_choose(QuickBudget *budget, const RenderSettings *render,
                                    bool needs_paths) {
    for (QuickLevel level = 0; budget->scale == 0 && level < QUICK_LEVELS; level++)
        budget->seconds_per_pixel[level] = LEVELS[level].first_guess;
    QuickLevel level =
        render->mode == MODE_PATH && needs_paths ? QUICK_PATHS : choose_level(budget, render);
    double scale = scalar_max(
        scale_for(budget, render, level, SMOOTH_SECONDS),
        scalar_min(scale_for(budget, render, level, SLOWEST_SECONDS), LEVELS[level].legible_scale));
    if (level != budget->level || scale >= 1 || fabs(scale - budget->scale) >= SCALE_STEP)
        budget->scale = scalar_clamp(round(scale / SCALE_STEP) * SCALE_STEP, SCALE_STEP, 1);
    budget->level = level;
    return (PreviewSettings){LEVELS[level].mode, LEVELS[level].samples, budget->scale};
}

// All levels' costs change alike with the view. One slow picture, as when another program takes the
// cores, moves them only a little.
void quick_budget_record(QuickBudget *budget, const RenderSettings *render, double seconds) {
    double ratio = scalar_max(seconds, 1e-6) / pixel_count(render, budget->scale) /
                   budget->seconds_per_pixel[budget->level];
    bool is_first = !budget->is_measured[budget->level];
    for (QuickLevel level = 0; level < QUICK_LEVELS; level++)
        budget->seconds_per_pixel[level] *= !is_first ? sqrt(scalar_clamp(ratio, 0.25, 2.5))
                                            : budget->is_measured[level] ? 1
                                                                         : ratio;
    budget->is_measured[budget->level] = true;
}
