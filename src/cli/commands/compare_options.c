#include "cli/commands/compare_options.h"

#include "core/base/text.h"

#include <math.h>

// A finite number within the bounds, followed by exactly `suffix`.
static bool read_number(const char *text, const char *suffix, double min, double max,
                        double *number) {
    return option_take_number(&text, number) && strcmp(text, suffix) == 0 && *number >= min &&
           *number <= max;
}

static bool parse_threshold(const char *text, Metric metric, Thresholds *thresholds, Error *error) {
    static const struct {
        double min, max;
        const char *expected;
    } ranges[METRIC_COUNT] = {
        [METRIC_REGION] = {0, INFINITY, "a score of 0 or more, such as 12"},
        [METRIC_PIXELS] = {0, INFINITY, "a count such as 20, or a share such as 0.1%"},
        [METRIC_MAX_ERROR] = {0, 255, "a number from 0 to 255"},
        [METRIC_PSNR] = {0, INFINITY, "decibels, 0 or more, such as 40"},
        [METRIC_SSIM] = {-1, 1, "a number from -1 to 1, such as 0.99"},
        [METRIC_FLIP] = {0, 1, "a number from 0 to 1, such as 0.02"},
    };
    double *limit = &thresholds->limits[metric];
    thresholds->given[metric] = true;
    if (metric == METRIC_PIXELS &&
        (thresholds->pixels_in_percent = read_number(text, "%", 0, 100, limit)))
        return true;
    return (read_number(text, "", ranges[metric].min, ranges[metric].max, limit) &&
            (metric != METRIC_PIXELS || *limit == floor(*limit))) ||
           FAIL(error, "%s", ranges[metric].expected);
}

#define THRESHOLD_PARSER(name, metric)                                                             \
    static bool name(const Option *option, const char *text, void *member, Error *error) {         \
        (void)option;                                                                              \
        return parse_threshold(text, metric, member, error);                                       \
    }

THRESHOLD_PARSER(parse_region, METRIC_REGION)
THRESHOLD_PARSER(parse_pixels, METRIC_PIXELS)
THRESHOLD_PARSER(parse_max_error, METRIC_MAX_ERROR)
THRESHOLD_PARSER(parse_psnr, METRIC_PSNR)
THRESHOLD_PARSER(parse_ssim, METRIC_SSIM)
THRESHOLD_PARSER(parse_flip, METRIC_FLIP)

static bool parse_max_distance(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    CompareOptions *options = member;
    options->has_max_distance = true;
    return read_number(text, "", 0, INFINITY, &options->max_distance) ||
           FAIL(error, "metres, 0 or more, such as 0.001");
}

static bool parse_rectangle(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    enum { PARTS = 4, MAX_PIXELS = 1000000000 };
    long parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        if (!text_parse_count(&text, MAX_PIXELS, &parts[i]) ||
            *text++ != (i + 1 < PARTS ? ',' : '\0') || (i >= 2 && !parts[i]))
            return FAIL(error, "X,Y,WIDTH,HEIGHT in pixels from the top left, such as 0,0,200,40");
    ARRAY_PUSH(*(PixelRects *)member,
               (PixelRect){(int)parts[0], (int)parts[1], (int)parts[2], (int)parts[3]});
    return true;
}

static bool parse_run(const Option *option, const char *text, void *member, Error *error) {
    const char *path;
    ARRAY_PUSH(*(StringList *)member, text);
    return option_parse_path(option, text, &path, error);
}

static void free_compare_options(void *values) {
    CompareOptions *options = values;
    free(options->ignored.items);
    free(options->runs.items);
    free(options->new_sets.items);
}

#define AT(member) offsetof(CompareOptions, member)

static const Option COMPARE[] = {
    {"--tolerance", "NAME", "noise: path-traced noise passes, but one wrong body fails",
     option_parse_enum, AT(tolerance), .choices = TOLERANCE_NAMES},
    {"--max-region", "SCORE", "the worst small region's score", parse_region, AT(thresholds)},
    {"--max-pixels", "N", "how many pixels may differ; or a share, such as 0.1%", parse_pixels,
     AT(thresholds)},
    {"--max-error", "N", "the largest error in any channel, 0 to 255", parse_max_error,
     AT(thresholds)},
    {"--min-psnr", "DB", "the lowest peak signal-to-noise ratio", parse_psnr, AT(thresholds)},
    {"--min-ssim", "X", "the lowest structural similarity, up to 1", parse_ssim, AT(thresholds)},
    {"--max-flip", "X", "the highest mean FLIP error, 0 to 1", parse_flip, AT(thresholds)},
    {"--ignore", "X,Y,W,H", "leave out this rectangle; may be repeated", parse_rectangle,
     AT(ignored)},
    {"--run", "INPUT", "the pictures' run, to name bodies; or the reference's, then the new one",
     parse_run, AT(runs)},
    {"--set-new", "PATH=VALUE", "like --set, but only for the second of two runs",
     option_append_assignment, AT(new_sets)},
    {"--max-distance", "M", "how far apart two runs' bodies may be, in metres (0)",
     parse_max_distance},
    {"--heatmap", "PATH", "write the worst frame's errors to a .png, or each failure's to a folder",
     option_parse_path, AT(heat_map)},
    {"--html", "FILE.html", "write a report that needs no other file", option_parse_path, AT(html)},
    {"--junit", "FILE.xml", "write JUnit XML", option_parse_path, AT(junit)},
    {"--update", NULL, "accept the new pictures that fail as the references", NULL, AT(update)},
    {"--prune", NULL, "with --update, remove every reference that has no new picture", NULL,
     AT(prune)},
};
const OptionTable COMPARE_OPTIONS = OPTION_TABLE(COMPARE, NULL, free_compare_options);
