#include "cli/options/source.h"
#include "scene/schema/schema_chart.h"

static void add_label(TextList *sets, const char *key, const StringList *labels) {
    if (labels->count && *labels->items[labels->count - 1])
        source_options_add_string(sets, key, labels->items[labels->count - 1]);
}

void chart_flags_add_sets(const ChartFlags *flags, TextList *sets) {
    if (flags->log)
        source_options_add_string(sets, "overlay.chart.log", flags->log);
    add_label(sets, "overlay.chart.x_label", &flags->x_labels);
    add_label(sets, "overlay.chart.y_label", &flags->y_labels);
    if (flags->has_range) {
        ARRAY_PUSH(*sets, text_format("overlay.chart.min=%.17g", flags->min));
        ARRAY_PUSH(*sets, text_format("overlay.chart.max=%.17g", flags->max));
    }
    if (flags->bins)
        ARRAY_PUSH(*sets, text_format("overlay.chart.bins=%d", flags->bins));
    if (flags->density)
        ARRAY_PUSH(*sets, text_format("overlay.chart.density=true"));
    if (flags->panel)
        ARRAY_PUSH(*sets, text_format("overlay.chart.panel=true"));
}

static bool parse_range(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    ChartFlags *flags = member;
    flags->has_range = option_read_interval(text, &flags->min, &flags->max);
    return flags->has_range || FAIL(error, "A:B, such as 0:2.5, with A less than B");
}

static bool parse_key_text(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "some text");
}

// A colon in an expression is in quotes, or calls a method.
static const char *find_body_colon(const char *text) {
    int quote = 0;
    for (; *text; text++)
        if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? 0 : (unsigned char)*text;
        else if (!quote && *text == ':' &&
                 text[1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz")] != '(')
            break;
    return text;
}

// An inset is a plot or a histogram, so each flag replaces the other's key.
static bool parse_inset(const Option *option, const char *text, void *member, Error *error) {
    TextList *sets = member;
    const char *colon = find_body_colon(text);
    char *quantity = text_format("%.*s", (int)(colon - text), text);
    ARRAY_PUSH(*sets, text_format("overlay.%s=null",
                                  strcmp(option->key, "overlay.inset") ? "inset" : "histogram"));
    source_options_add_string(sets, option->key, quantity);
    free(quantity);
    if (*colon)
        source_options_add_string(sets, "overlay.inset_body", colon + 1);
    return (colon > text && (!*colon || colon[1])) ||
           FAIL(error, "QUANTITY or QUANTITY:BODY, such as energy or speed:ball");
}

// A repeated flag adds to the list.
static bool parse_bodies(const Option *option, const char *text, void *member, Error *error) {
    SourceOptions *options = member;
    text_append(&options->marked_bodies, "%s%s", options->marked_bodies.count ? "," : "", text);
    source_options_add_string(&options->look_sets, option->key,
                              (char *)options->marked_bodies.items);
    return *text || FAIL(error, "names with commas");
}

static void free_chart_flags(void *values) {
    SourceOptions *options = values;
    free(options->marked_bodies.items);
    free(options->chart.x_labels.items);
    free(options->chart.y_labels.items);
}

#define AT(member) offsetof(SourceOptions, member)

static const Option CHART[] = {
    {"--inset", "EXPR[:BODY]",
     "a small plot that advances with the film, such as energy or speed:ball", parse_inset,
     AT(look_sets), .key = "overlay.inset"},
    {"--histogram", "EXPR", "an inset of its distribution over the bodies, such as speed",
     parse_inset, AT(look_sets), .key = "overlay.histogram"},
    {"--inset-panel", NULL, "put the inset beside the picture, at its full height", NULL,
     AT(chart.panel)},
    {"--log", "AXES", "logarithmic axes: x, y, xy or none", option_parse_name, AT(chart.log),
     .choices = LOG_AXES_NAMES},
    {"--x-label", "TEXT", "the horizontal axis's whole title", option_append_text,
     AT(chart.x_labels)},
    {"--y-label", "TEXT", "the vertical axis's; in a figure, repeat it for each panel",
     option_append_text, AT(chart.y_labels)},
    {"--range", "A:B", "the quantity's axis in a plot or a histogram; sdf's colour scale",
     parse_range, AT(chart)},
    {"--bins", "N", "a histogram's number of bins (what suits the values)", option_parse_int,
     AT(chart.bins), .min = 1, .max = MAX_BINS},
    {"--density", NULL, "scale a histogram's bars to a total area of 1", NULL, AT(chart.density)},
    {"--color-label", "TEXT", "the colour bar's or the legend's whole title", parse_key_text,
     AT(look_sets), .key = "overlay.color_label"},
    {"--bodies", "LIST", "the bodies or groups that get arrows and trails (all that move)",
     parse_bodies, .key = "overlay.body"},
    {"--length-unit", "UNIT", "label lengths in this: a known unit, any name, or such as d=0.02",
     parse_key_text, AT(look_sets), .key = "units.length"},
    {"--time-unit", "UNIT", "likewise for times", parse_key_text, AT(look_sets),
     .key = "units.time"},
    {"--energy-unit", "UNIT", "and for energies", parse_key_text, AT(look_sets),
     .key = "units.energy"},
};
const OptionTable CHART_OPTIONS =
    OPTION_TABLE(CHART, "Options for plots and labels", free_chart_flags);
