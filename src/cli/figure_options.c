#include "cli/figure_options.h"

#include "core/model/input_limits.h"
#include "tools/figure/page_layout.h"
#include "tools/figure/time_selection.h"

static bool parse_number(const char *text, double least, double most, double *number,
                         Error *error) {
    return (options_take_number(&text, number) && !*text && *number >= least && *number <= most) ||
           FAIL(error, "a number from %g to %g", least, most);
}

static bool parse_length(const char *text, Length *length, Error *error) {
    static const struct {
        const char *name;
        double points;
    } units[] = {
        {"mm", POINTS_A_MILLIMETRE}, {"cm", 10 * POINTS_A_MILLIMETRE}, {"in", 72}, {"pt", 1}};
    double number;
    if (options_take_number(&text, &number) && number > 0) {
        text += strspn(text, " ");
        *length = (Length){number, true};
        // A bare 85 is more likely millimetres than pixels, so it is refused.
        if (strcmp(text, "px") == 0 || (!*text && number >= 300))
            return (number == floor(number) && number <= MAX_IMAGE_SIDE) ||
                   FAIL(error, "a whole number of pixels up to %d", MAX_IMAGE_SIDE);
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            *length = (Length){number * units[i].points};
            if (strcmp(text, units[i].name) == 0)
                return (length->amount >= 1 && length->amount <= 14400) ||
                       FAIL(error, "a length from 1pt to 200in");
        }
    }
    return FAIL(error, "a length in mm, cm, in, pt or px, such as 85mm");
}

bool figure_parse_width(const char *text, Options *options, Error *error) {
    return parse_length(text, &options->figure.width, error);
}

bool figure_parse_height(const char *text, Options *options, Error *error) {
    return parse_length(text, &options->figure.height, error);
}

bool figure_parse_dpi(const char *text, Options *options, Error *error) {
    return parse_number(text, 10, 4800, &options->figure.dpi, error);
}

bool figure_parse_font_size(const char *text, Options *options, Error *error) {
    return parse_number(text, 1, 200, &options->figure.font_size, error);
}

static bool check_text(const char *text, Error *error) {
    enum { MAX_BYTES = 1000 };
    size_t left = strlen(text);
    if (left > MAX_BYTES)
        return FAIL(error, "at most %d bytes", MAX_BYTES);
    for (size_t length; left; left -= length, text += length) {
        length = text_character_bytes((const uint8_t *)text, left);
        if (!length)
            return FAIL(error, "text in UTF-8");
    }
    return true;
}

bool figure_parse_title(const char *text, Options *options, Error *error) {
    options->figure.title = text;
    return check_text(text, error);
}

bool figure_parse_label(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->figure.labels, text);
    return check_text(text, error);
}

bool figure_parse_variation(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->figure.variations, text);
    const char *equals = strchr(text, '=');
    return (equals && equals[1]) ||
           FAIL(error, "PATH=VALUE,VALUE..., such as physics.solver=repulsion,shock");
}

bool figure_parse_moments(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->figure.moments, text);
    return check_text(text, error);
}

bool figure_parse_quantity(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->figure.quantities, text);
    return check_text(text, error);
}

bool figure_parse_body(const char *text, Options *options, Error *error) {
    ARRAY_PUSH(options->figure.bodies, text);
    return *text || FAIL(error, "a body's name or index");
}

static bool parse_whole(const char *text, int *count, Error *error) {
    long value;
    if (!text_take_count(&text, MAX_MOMENTS, &value) || *text || !value)
        return FAIL(error, "a whole number from 1 to %d", MAX_MOMENTS);
    *count = (int)value;
    return true;
}

bool figure_parse_count(const char *text, Options *options, Error *error) {
    return parse_whole(text, &options->figure.count, error);
}

bool figure_parse_per_row(const char *text, Options *options, Error *error) {
    return parse_whole(text, &options->figure.per_row, error);
}

static bool parse_limits(const char *text, Limits *limits, Error *error) {
    limits->is_given = options_take_number(&text, &limits->low) && *text++ == ':' &&
                       options_take_number(&text, &limits->high) && !*text &&
                       limits->low < limits->high;
    return limits->is_given || FAIL(error, "A:B, such as 0:2.5, with A less than B");
}

bool figure_parse_time(const char *text, Options *options, Error *error) {
    return parse_limits(text, &options->figure.time, error);
}

bool figure_parse_range(const char *text, Options *options, Error *error) {
    return parse_limits(text, &options->figure.range, error);
}

bool figure_parse_slice(const char *text, Options *options, Error *error) {
    Slice *slice = &options->figure.slice;
    *slice = (Slice){*text >= 'x' && *text <= 'z', *text - 'x', NAN};
    const char *rest = text + slice->is_given;
    return (slice->is_given &&
            (!*rest || (*rest++ == '=' && options_take_number(&rest, &slice->offset) && !*rest))) ||
           FAIL(error, "x, y or z, or one with a place, such as z=0.5");
}

static bool check_flags_apply(const FigureRequest *request, const char *picture_flag,
                              Error *error) {
    enum { STRIP = 1, STROBE = 2, PLOT = 4, SDF = 8 };
    const struct {
        const char *flag;
        bool is_given;
        int kinds;
    } flags[] = {
        {picture_flag, picture_flag != NULL, STRIP | STROBE},
        {"--frames", request->frames.count > 1, STRIP | STROBE},
        {"--count", request->count > 0, STRIP | STROBE},
        {"--per-row", request->per_row > 0, STRIP | STROBE | SDF},
        {"--quantity", request->quantities.count > 0, PLOT},
        {"--time", request->time.is_given, STRIP | STROBE | PLOT},
        {"--range", request->range.is_given, PLOT | SDF},
        {"--trajectories", request->trajectories, STROBE},
        {"--slice", request->slice.is_given, SDF},
        {"--no-points", request->no_samples, SDF},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].is_given && !(flags[i].kinds & 1 << request->kind))
            return FAIL(error, "%s does not apply to \"figure %s\"; see topple figure --help",
                        flags[i].flag, FIGURE_KIND_NAMES[request->kind]);
    int ways = (request->moments.count > 0) + (request->frames.count > 0) + (request->count > 0);
    return ways < 2 || FAIL(error, "give only one of --at, --frame, --frames and --count");
}

static bool take_size(const RenderFlags *flags, FigureRequest *request, Error *error) {
    if (!flags->width)
        return true;
    if (request->height.amount > 0 || request->width.in_pixels ||
        (request->width.amount > 0 && request->dpi > 0))
        return FAIL(error, "--size goes with a printed --width or with --dpi, but no other size");
    if (request->width.amount > 0)
        request->dpi = 72 * flags->width / request->width.amount;
    request->width = (Length){flags->width, true};
    request->height = (Length){flags->height, true};
    return true;
}

bool figure_options_finish(const Options *options, FigureRequest *request, Error *error) {
    *request = options->figure;
    while (request->kind < FIGURE_KINDS &&
           strcmp(options->input, FIGURE_KIND_NAMES[request->kind]) != 0)
        request->kind++;
    if (request->kind == FIGURE_KINDS)
        return FAIL(error, "there is no figure \"%s\"; the kinds are strip, strobe, plot and sdf",
                    options->input);
    if (!request->inputs.count)
        return FAIL(error, "\"figure %s\" needs an input; see topple figure --help",
                    options->input);
    if (options->has_frame || options->has_frames)
        request->frames = options_range(options);
    if (request->frames.count > MAX_MOMENTS)
        return FAIL(error, "--frames gives %ld moments, and a figure shows at most %d",
                    request->frames.count, MAX_MOMENTS);
    return check_flags_apply(request, options->picture_flag, error) &&
           take_size(&options->flags, request, error);
}
