// The tolerance presets, and the test of metrics against thresholds.
#include "tools/compare/metrics/thresholds.h"

#define NOISE_REGION_SCORE 12
#define NOISE_FLIP 0.2

const MetricInfo METRIC_INFO[METRIC_COUNT] = {
    [METRIC_REGION] = {"region_score", "region score", "", 1},
    [METRIC_PIXELS] = {"pixels", "differing pixels", "", 0},
    [METRIC_MAX_ERROR] = {"max_error", "largest error", "", 0},
    [METRIC_PSNR] = {"psnr", "PSNR", " dB", 2, true},
    [METRIC_SSIM] = {"ssim", "SSIM", "", 6, true},
    [METRIC_FLIP] = {"flip", "FLIP", "", 6},
};

const char *const TOLERANCE_NAMES[] = {"none", "noise", NULL};

static void set_default(Thresholds *thresholds, Metric metric, double limit) {
    if (!thresholds->given[metric])
        thresholds->limits[metric] = limit;
    thresholds->given[metric] = true;
}

Thresholds thresholds_complete(Thresholds given, Tolerance tolerance) {
    if (tolerance == TOLERANCE_NOISE) {
        set_default(&given, METRIC_REGION, NOISE_REGION_SCORE);
        set_default(&given, METRIC_FLIP, NOISE_FLIP);
    }
    if (!memchr(given.given, true, sizeof given.given))
        set_default(&given, METRIC_PIXELS, 0);
    return given;
}

double thresholds_limit(const Thresholds *thresholds, Metric metric, const Metrics *metrics) {
    double limit = thresholds->limits[metric];
    bool is_percent = metric == METRIC_PIXELS && thresholds->pixels_in_percent;
    // A percentage that is a whole count of pixels must not round to just below it.
    return is_percent ? floor(limit * (double)metrics->counted / 100 + 1e-6) : limit;
}

unsigned thresholds_broken(const Thresholds *thresholds, const Metrics *metrics) {
    unsigned broken = 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        double value = metrics->values[metric];
        double limit = thresholds_limit(thresholds, metric, metrics);
        bool passes = METRIC_INFO[metric].higher_is_better ? value >= limit : value <= limit;
        broken |= (unsigned)(thresholds->given[metric] && !passes) << metric;
    }
    return broken;
}
