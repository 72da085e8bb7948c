#include "cli/compare_options.h"

#include "core/base/text.h"

#include <math.h>

// A finite number within the bounds, followed by exactly `suffix`.
static bool read_number(const char *text, const char *suffix, double least, double most,
                        double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && strcmp(end, suffix) == 0 && isfinite(*number) && *number >= least &&
           *number <= most;
}

static bool parse_threshold(const char *text, Measure measure, Options *options, Error *error) {
    static const struct {
        double least, most;
        const char *expected;
    } ranges[MEASURES] = {
        [MEASURE_REGION] = {0, INFINITY, "a score of 0 or more, such as 12"},
        [MEASURE_PIXELS] = {0, INFINITY, "a count such as 20, or a share such as 0.1%"},
        [MEASURE_ERROR] = {0, 255, "a number from 0 to 255"},
        [MEASURE_PSNR] = {0, INFINITY, "decibels, 0 or more, such as 40"},
        [MEASURE_SSIM] = {-1, 1, "a number from -1 to 1, such as 0.99"},
        [MEASURE_FLIP] = {0, 1, "a number from 0 to 1, such as 0.02"},
    };
    Thresholds *thresholds = &options->compare.thresholds;
    double *limit = &thresholds->limits[measure];
    thresholds->given[measure] = true;
    if (measure == MEASURE_PIXELS &&
        (thresholds->pixels_in_percent = read_number(text, "%", 0, 100, limit)))
        return true;
    return (read_number(text, "", ranges[measure].least, ranges[measure].most, limit) &&
            (measure != MEASURE_PIXELS || *limit == floor(*limit))) ||
           FAIL(error, "%s", ranges[measure].expected);
}

bool compare_parse_region(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_REGION, options, error);
}

bool compare_parse_pixels(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_PIXELS, options, error);
}

bool compare_parse_error(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_ERROR, options, error);
}

bool compare_parse_psnr(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_PSNR, options, error);
}

bool compare_parse_ssim(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_SSIM, options, error);
}

bool compare_parse_flip(const char *text, Options *options, Error *error) {
    return parse_threshold(text, MEASURE_FLIP, options, error);
}

bool compare_parse_slack(const char *text, Options *options, Error *error) {
    options->compare.has_slack = true;
    return read_number(text, "", 0, INFINITY, &options->compare.slack) ||
           FAIL(error, "metres, 0 or more, such as 0.001");
}

bool compare_parse_area(const char *text, Options *options, Error *error) {
    enum { PARTS = 4, MAX_PIXELS = 1000000000 };
    long parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        if (!text_take_count(&text, MAX_PIXELS, &parts[i]) ||
            *text++ != (i + 1 < PARTS ? ',' : '\0') || (i >= 2 && !parts[i]))
            return FAIL(error, "X,Y,WIDTH,HEIGHT in pixels from the top left, such as 0,0,200,40");
    ARRAY_PUSH(options->compare.ignored,
               (Area){(int)parts[0], (int)parts[1], (int)parts[2], (int)parts[3]});
    return true;
}

static bool check_path(const char *text, Error *error) { return *text || FAIL(error, "a path"); }

bool compare_parse_heat_map(const char *text, Options *options, Error *error) {
    options->compare.heat_map = text;
    return check_path(text, error);
}

bool compare_parse_html(const char *text, Options *options, Error *error) {
    options->compare.html = text;
    return check_path(text, error);
}

bool compare_parse_junit(const char *text, Options *options, Error *error) {
    options->compare.junit = text;
    return check_path(text, error);
}

bool compare_parse_run(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->compare.runs, text);
    return check_path(text, error);
}

bool compare_parse_new_set(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->compare.new_overrides, text);
    return strchr(text, '=') || FAIL(error, "PATH=VALUE, such as physics.solver=shock");
}
