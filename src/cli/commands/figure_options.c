#include "cli/commands/figure_options.h"

#include "core/model/input_limits.h"
#include "scene/schema/schema_chart.h"
#include "tools/figure/page_layout.h"
#include "tools/figure/time_selection.h"

static bool parse_length(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    Length *length = member;
    static const struct {
        const char *name;
        double points;
    } units[] = {{"mm", POINTS_PER_MM}, {"cm", 10 * POINTS_PER_MM}, {"in", 72}, {"pt", 1}};
    double number;
    if (option_take_number(&text, &number) && number > 0) {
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

static bool parse_body(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    ARRAY_PUSH(*(StringList *)member, text);
    return *text || FAIL(error, "a body's name or index");
}

static bool parse_limits(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    Limits *limits = member;
    limits->is_given = option_read_interval(text, &limits->low, &limits->high);
    return limits->is_given || FAIL(error, "A:B, such as 0:2.5, with A less than B");
}

static bool parse_slice(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    SliceSpec *slice = member;
    *slice = (SliceSpec){*text >= 'x' && *text <= 'z', *text - 'x', NAN};
    const char *rest = text + slice->is_given;
    return (slice->is_given &&
            (!*rest || (*rest++ == '=' && option_take_number(&rest, &slice->offset) && !*rest))) ||
           FAIL(error, "x, y or z, or one with a place, such as z=0.5");
}

static void free_figure_options(void *values) {
    FigureOptions *options = values;
    free(options->beside.items);
    free(options->request.variations.items);
    free(options->request.labels.items);
    free(options->request.quantities.items);
    free(options->request.bodies.items);
    free(options->request.x_labels.items);
    free(options->request.y_labels.items);
}

#define AT(member) offsetof(FigureOptions, member)

static const Option FIGURE[] = {
    {"--width", "LENGTH", "the figure's width, such as 85mm, 6in or 1200px", parse_length,
     AT(request.width)},
    {"--height", "LENGTH", "its height (what suits the content)", parse_length, AT(request.height)},
    {"--dpi", "N", "pixels to a printed inch (300)", option_parse_double, AT(request.dpi),
     .min = 10, .max = 4800},
    {"--font-size", "POINTS", "the printed size of the text (8 or 9)", option_parse_double,
     AT(request.font_size), .min = 1, .max = 200},
    {"--vary", "PATH=A,B,...", "compare runs with these values of a scene key; may be repeated",
     option_append_variation, AT(request.variations)},
    {"--beside", "OTHER", "another input to show with it; may be repeated", option_append_text,
     AT(beside)},
    {"--label", "TEXT", "a run's name in the picture; give one for each", option_append_text,
     AT(request.labels)},
    {"--count", "N", "how many moments to choose", option_parse_int, AT(request.count), .min = 1,
     .max = MAX_FIGURE_TIMES},
    {"--per-row", "N", "panels in a row", option_parse_int, AT(request.per_row), .min = 1,
     .max = MAX_FIGURE_TIMES},
    {"--time", "A:B", "the part of the run to show or average over, in seconds", parse_limits,
     AT(request.time)},
    {"--quantity", "EXPRS",
     "energy, speed, an expression, distance(a,b), count(y<0)...; a panel each", option_append_text,
     AT(request.quantities)},
    {"--body", "NAME", "the body or group to plot, slice, follow or frame; may be repeated",
     parse_body, AT(request.bodies)},
    {"--slice", "AXIS[=M]", "sdf: the plane, such as z=0.5", parse_slice, AT(request.slice)},
    {"--no-points", NULL, "sdf: leave out the point samples", NULL, AT(request.no_samples)},
    {"--trajectories", NULL, "strobe: draw the bodies' paths", NULL, AT(request.trajectories)},
};
const OptionTable FIGURE_OPTIONS = OPTION_TABLE(FIGURE, NULL, free_figure_options);

static bool has_flag(const StringList *given, const char *flag) {
    for (size_t i = 0; i < given->count; i++)
        if (strcmp(given->items[i], flag) == 0)
            return true;
    return false;
}

// A flag given that applies only to ray-traced figures, or NULL.
static const char *find_picture_flag(const StringList *given) {
    static const char *const overlays[] = {"--inset", "--histogram", "--color-label", "--bodies"};
    for (size_t k = 0; k < LOOK_OPTIONS.count + COUNT_OF(overlays); k++) {
        const char *flag = k < COUNT_OF(overlays)
                               ? overlays[k]
                               : LOOK_OPTIONS.options[k - COUNT_OF(overlays)].name;
        if (has_flag(given, flag) && strcmp(flag, "--size") != 0 && strcmp(flag, "--title") != 0)
            return flag;
    }
    return NULL;
}

static bool check_flags_apply(const FigureRequest *request, const StringList *given, Error *error) {
    enum { STRIP = 1, STROBE = 2, PLOT = 4, HISTOGRAM = 8, SDF = 16 };
    const char *picture_flag = find_picture_flag(given);
    int insets = has_flag(given, "--inset") || has_flag(given, "--histogram") ? STRIP | STROBE : 0;
    const struct {
        const char *flag;
        bool is_given;
        int kinds;
    } flags[] = {
        {picture_flag, picture_flag != NULL, STRIP | STROBE},
        {"--frames", request->frames.count > 1, STRIP | STROBE | HISTOGRAM},
        {"--count", request->count > 0, STRIP | STROBE},
        {"--per-row", request->per_row > 0, STRIP | STROBE | SDF},
        {"--quantity", request->quantities.count > 0, PLOT | HISTOGRAM},
        {"--time", request->time.is_given, STRIP | STROBE | PLOT | HISTOGRAM},
        {"--range", has_flag(given, "--range"), PLOT | HISTOGRAM | SDF | insets},
        {"--log", has_flag(given, "--log"), PLOT | HISTOGRAM | insets},
        {"--x-label", has_flag(given, "--x-label"), PLOT | HISTOGRAM | insets},
        {"--y-label", has_flag(given, "--y-label"), PLOT | HISTOGRAM | insets},
        {"--bins", has_flag(given, "--bins"), HISTOGRAM | insets},
        {"--density", has_flag(given, "--density"), HISTOGRAM | insets},
        {"--inset-panel", has_flag(given, "--inset-panel"), 0},
        {"--trajectories", request->trajectories, STROBE},
        {"--slice", request->slice.is_given, SDF},
        {"--no-points", request->no_samples, SDF},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].is_given && !(flags[i].kinds & 1 << request->kind))
            return FAIL(error, "%s does not apply to \"figure %s\"; see topple figure --help",
                        flags[i].flag, FIGURE_KIND_NAMES[request->kind]);
    int ways = (request->times.count > 0) + (request->frames.count > 0) + (request->count > 0);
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

// They are the figure's own, unless it has pictures with insets.
static void take_chart_flags(ChartFlags *flags, FigureRequest *request) {
    if (request->kind == FIGURE_STRIP || request->kind == FIGURE_STROBE)
        return;
    request->chart = (ChartStyle){.bins = flags->bins, .density = flags->density};
    while (flags->log && strcmp(flags->log, LOG_AXES_NAMES[request->chart.log]) != 0)
        request->chart.log++;
    request->range = (Limits){flags->has_range, flags->min, flags->max};
    request->x_labels = flags->x_labels;
    request->y_labels = flags->y_labels;
    *flags = (ChartFlags){0};
}

bool figure_options_finish(FigureOptions *options, Error *error) {
    FigureRequest *request = &options->request;
    const char *kind = options->general.inputs.items[0];
    while (request->kind < FIGURE_KINDS && strcmp(kind, FIGURE_KIND_NAMES[request->kind]) != 0)
        request->kind++;
    if (request->kind == FIGURE_KINDS)
        return FAIL(
            error,
            "there is no figure \"%s\"; the kinds are strip, strobe, plot, histogram and sdf",
            kind);
    ARRAY_APPEND(options->general.inputs, options->beside);
    request->inputs =
        (StringList){options->general.inputs.items + 1, options->general.inputs.count - 1};
    if (!request->inputs.count)
        return FAIL(error, "\"figure %s\" needs an input; see topple figure --help", kind);
    request->options_hash = options->general.fingerprint;
    // The title is the page's, and not each panel's.
    request->title = options->source.title;
    options->source.title = NULL;
    if (options->frames.has_frame || options->frames.has_frames)
        request->frames = frame_options_range(&options->frames);
    if (request->frames.count > MAX_FIGURE_TIMES)
        return FAIL(error, "--frames gives %ld moments, and a figure shows at most %d",
                    request->frames.count, MAX_FIGURE_TIMES);
    take_chart_flags(&options->source.chart, request);
    return check_flags_apply(request, &options->general.flags, error) &&
           take_size(&options->source.flags, request, error);
}
