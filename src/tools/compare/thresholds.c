#include "tools/compare/thresholds.h"

#define NOISE_REGION_SCORE 12
#define NOISE_FLIP 0.2

const MeasureInfo MEASURE_INFO[MEASURES] = {
    [MEASURE_REGION] = {"region_score", "region score", "", 1},
    [MEASURE_PIXELS] = {"pixels", "differing pixels", "", 0},
    [MEASURE_ERROR] = {"max_error", "largest error", "", 0},
    [MEASURE_PSNR] = {"psnr", "PSNR", " dB", 2, true},
    [MEASURE_SSIM] = {"ssim", "SSIM", "", 6, true},
    [MEASURE_FLIP] = {"flip", "FLIP", "", 6},
};

const char *const TOLERANCE_NAMES[] = {"none", "noise", NULL};

static void supply(Thresholds *thresholds, Measure measure, double limit) {
    if (!thresholds->given[measure])
        thresholds->limits[measure] = limit;
    thresholds->given[measure] = true;
}

Thresholds thresholds_complete(Thresholds given, Tolerance tolerance) {
    if (tolerance == TOLERANCE_NOISE) {
        supply(&given, MEASURE_REGION, NOISE_REGION_SCORE);
        supply(&given, MEASURE_FLIP, NOISE_FLIP);
    }
    if (!memchr(given.given, true, sizeof given.given))
        supply(&given, MEASURE_PIXELS, 0);
    return given;
}

double thresholds_limit(const Thresholds *thresholds, Measure measure, const Metrics *metrics) {
    double limit = thresholds->limits[measure];
    bool is_share = measure == MEASURE_PIXELS && thresholds->pixels_in_percent;
    // A share that is a whole count of pixels must not round to just below it.
    return is_share ? floor(limit * (double)metrics->counted / 100 + 1e-6) : limit;
}

unsigned thresholds_broken(const Thresholds *thresholds, const Metrics *metrics) {
    unsigned broken = 0;
    for (Measure measure = 0; measure < MEASURES; measure++) {
        double value = metrics->values[measure];
        double limit = thresholds_limit(thresholds, measure, metrics);
        bool holds = MEASURE_INFO[measure].higher_is_better ? value >= limit : value <= limit;
        broken |= (unsigned)(thresholds->given[measure] && !holds) << measure;
    }
    return broken;
}
