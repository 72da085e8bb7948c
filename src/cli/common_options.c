#include "cli/common_options.h"

#include "core/base/clock.h"
#include "core/base/pool.h"
#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "tools/batch/batch_file.h"

#include <string.h>

enum { MAX_SHARDS = 10000 };

static bool take_char(const char **text, char wanted) {
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool parse_count(const char *text, int least, int most, int *count, Error *error) {
    long value;
    if (!text_take_count(&text, most, &value) || *text || value < least)
        return FAIL(error, "a whole number from %d to %d", least, most);
    *count = (int)value;
    return true;
}

bool options_take_number(const char **text, double *number) {
    char *end;
    *number = strtod(*text, &end);
    bool found = end > *text && isfinite(*number);
    *text = end;
    return found;
}

bool options_parse_choice(const char *text, const char *const *choices, int *index, Error *error) {
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(text, choices[*index]) == 0)
            return true;
    error_set(error, "%s", choices[--*index]);
    while (*index > 0)
        error_prefix(error, "%s, ", choices[--*index]);
    return FAIL_WITHIN(error, "one of ");
}

bool common_parse_output(const char *text, Options *options, Error *error) {
    options->output = text;
    return *text || FAIL(error, "a path");
}

bool common_parse_runs(const char *text, Options *options, Error *error) {
    options->runs = text;
    return *text || FAIL(error, "a folder");
}

bool common_parse_budget(const char *text, Options *options, Error *error) {
    enum { YEAR = 366 * 86400 };
    return (duration_parse(text, &options->batch.budget) && options->batch.budget <= YEAR) ||
           FAIL(error, "a time of up to a year, such as 8h, 1h30m or 45s");
}

bool common_parse_shards(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, MAX_SHARDS, &options->batch.shards, error);
}

bool common_parse_set(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->overrides, text);
    return strchr(text, '=') || FAIL(error, "PATH=VALUE, such as time.duration=2");
}

bool common_parse_size(const char *text, Options *options, Error *error) {
    long width, height;
    if (!size_parse(text, &width, &height))
        return FAIL(error, "WIDTHxHEIGHT, such as 1280x720, each from 1 to %d", MAX_IMAGE_SIDE);
    options->flags.width = (int)width;
    options->flags.height = (int)height;
    return true;
}

bool common_parse_samples(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, MAX_SAMPLES, &options->flags.samples, error);
}

bool common_parse_mode(const char *text, Options *options, Error *error) {
    int mode;
    options->flags.has_mode = options_parse_choice(text, MODE_NAMES, &mode, error);
    options->flags.mode = (RenderMode)mode;
    return options->flags.has_mode;
}

bool common_parse_quality(const char *text, Options *options, Error *error) {
    int quality;
    options->flags.has_quality = options_parse_choice(text, QUALITY_NAMES, &quality, error);
    options->flags.quality = (Quality)quality;
    return options->flags.has_quality;
}

bool common_parse_fps(const char *text, Options *options, Error *error) {
    return rate_parse(text, &options->flags.fps) || FAIL(error, RATE_EXPECTED);
}

bool common_parse_frame(const char *text, Options *options, Error *error) {
    int frame = 0;
    options->has_frame = parse_count(text, 0, MAX_FRAMES, &frame, error);
    options->first = options->last = frame;
    return options->has_frame;
}

bool common_parse_frames(const char *text, Options *options, Error *error) {
    options->step = 1;
    options->has_frames =
        text_take_count(&text, MAX_FRAMES, &options->first) && take_char(&text, ':') &&
        text_take_count(&text, MAX_FRAMES, &options->last) &&
        (!take_char(&text, ':') || text_take_count(&text, MAX_FRAMES, &options->step)) && !*text &&
        options->first <= options->last && options->step > 0;
    return options->has_frames ||
           FAIL(error, "A:B or A:B:STEP, such as 0:120:10, with A no more than B and STEP above 0");
}

bool common_parse_shard(const char *text, Options *options, Error *error) {
    options->has_shard = text_take_count(&text, MAX_FRAMES, &options->shard) &&
                         take_char(&text, '/') &&
                         text_take_count(&text, MAX_FRAMES, &options->shards) && !*text &&
                         options->shard < options->shards;
    return options->has_shard || FAIL(error, "I/N, such as 0/4, with I from 0 to N-1");
}

bool common_parse_preset(const char *text, Options *options, Error *error) {
    int index;
    options->quality.preset = text;
    return options_parse_choice(text, VIDEO_PRESETS, &index, error);
}

bool common_parse_codec(const char *text, Options *options, Error *error) {
    int index;
    options->quality.codec = text;
    return options_parse_choice(text, VIDEO_CODECS, &index, error);
}

bool common_parse_crf(const char *text, Options *options, Error *error) {
    return parse_count(text, VIDEO_BEST_CRF, VIDEO_WORST_CRF, &options->quality.crf, error);
}

bool common_parse_table(const char *text, Options *options, Error *error) {
    int table;
    bool ok = options_parse_choice(text, CSV_TABLE_NAMES, &table, error);
    options->table = (CsvTable)table;
    return ok;
}

bool common_parse_threads(const char *text, Options *options, Error *error) {
    return parse_count(text, 1, POOL_MAX_THREADS, &options->threads, error);
}

bool common_parse_tolerance(const char *text, Options *options, Error *error) {
    int tolerance;
    bool ok = options_parse_choice(text, TOLERANCE_NAMES, &tolerance, error);
    options->compare.tolerance = (Tolerance)tolerance;
    return ok;
}
