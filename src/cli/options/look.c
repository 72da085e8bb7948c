// The flags for how a picture looks. Most are shorthand for a --set.
#include "cli/options/source.h"

#include "core/base/text_parse.h"
#include "core/model/input_limits.h"
#include "scene/schema/schema.h"

#define ADD_SET(sets, ...) ARRAY_PUSH(*(sets), text_format(__VA_ARGS__))

static bool parse_size(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    RenderFlags *flags = member;
    long width, height;
    if (!text_parse_size(text, MAX_IMAGE_SIDE, &width, &height))
        return FAIL(error, "WIDTHxHEIGHT, such as 1280x720, each from 1 to %d", MAX_IMAGE_SIDE);
    flags->width = (int)width;
    flags->height = (int)height;
    return true;
}

static bool parse_mode(const Option *option, const char *text, void *member, Error *error) {
    RenderFlags *flags = member;
    flags->has_mode = true;
    return option_parse_enum(option, text, &flags->mode, error);
}

static bool parse_quality(const Option *option, const char *text, void *member, Error *error) {
    RenderFlags *flags = member;
    flags->has_quality = true;
    return option_parse_enum(option, text, &flags->quality, error);
}

// The choices are those of the option's key in `render`.
static bool parse_render_key(const Option *option, const char *text, void *member, Error *error) {
    const Field *field = RENDER_TABLE.fields;
    while (strcmp(field->key, option->key) != 0)
        field++;
    int index;
    ADD_SET((TextList *)member, "render.%s=%s", option->key, text);
    return option_find_choice(text, field->choices, &index, error);
}

// The flag clears the ground too, which the key alone does not.
static bool parse_background(const Option *option, const char *text, void *member, Error *error) {
    SourceOptions *options = member;
    options->ground = strcmp(text, "sky") == 0 ? "render.ground=solid" : "render.ground=shadows";
    return parse_render_key(option, text, &options->look_sets, error);
}

static bool parse_studio(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    static const struct {
        const char *name, *color;
    } colors[] = {
        {"white", "#f7f7f7"}, {"grey", "#a0a2a6"}, {"gray", "#a0a2a6"}, {"dark", "#3a3c42"}};
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        text = strcmp(text, colors[i].name) == 0 ? colors[i].color : text;
    text += *text == '#';
    if (strlen(text) != 6 || strspn(text, "0123456789abcdefABCDEF") != 6)
        return FAIL(error, "white, grey, dark, or a colour such as c8d8e8");
    char **assignment = member;
    free(*assignment);
    *assignment = text_format("sky={\"type\":\"studio\",\"color\":\"#%s\"}", text);
    return true;
}

static bool parse_color_by(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "a quantity, such as speed");
}

static bool parse_color_range(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    TextList *sets = member;
    double low, high;
    if (!option_read_interval(text, &low, &high))
        return FAIL(error, "A:B, such as 0:10, with A below B");
    ADD_SET(sets, "render.color_min=%.17g", low);
    ADD_SET(sets, "render.color_max=%.17g", high);
    return true;
}

static bool parse_cut(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    TextList *sets = member;
    ADD_SET(sets, "render.cut={}");
    if (strcmp(text, "auto") == 0)
        return true;
    int axis = *text - 'x';
    double at = 0;
    const char *rest = text + (*text != '\0');
    bool is_placed = *rest == '=';
    rest += is_placed;
    if (axis < 0 || axis > 2 || (is_placed && !option_take_number(&rest, &at)) || *rest)
        return FAIL(error, "auto, x, y or z, or a plane such as y=0.5");
    ADD_SET(sets, "render.cut.normal=[%d,%d,%d]", axis == 0, axis == 1, axis == 2);
    if (is_placed)
        ADD_SET(sets, "render.cut.point=[%.17g,%.17g,%.17g]", at, at, at);
    return true;
}

static bool parse_show(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    TextList *sets = member;
    static const char *const names[] = {"time",     "scale",  "axes",     "bounds", "arrows",
                                        "contacts", "trails", "outlines", "legend", NULL};
    TextList items = {0};
    text_parse_list(text, &items);
    int index;
    bool ok = items.count || option_find_choice("", names, &index, error);
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *name = items.items[i];
        bool is_scale = !strcmp(name, "scale") || !strcmp(name, "scale_bar");
        ok = is_scale || option_find_choice(name, names, &index, error);
        ADD_SET(sets, "%s.%s=true",
                !strcmp(name, "outlines") ? "render"
                : !strcmp(name, "legend") ? "display"
                                          : "overlay",
                is_scale ? "scale_bar" : name);
    }
    text_list_free(&items);
    return ok || FAIL_PREFIXED(error, "a list with commas, each ");
}

#define AT(member) offsetof(SourceOptions, member)

static const Option LOOK[] = {
    {"--size", "WxH", "the picture's size in pixels", parse_size, AT(flags)},
    {"--samples", "N", "rays for each pixel; phong rounds up to 1, 4, 9, 16...", option_parse_int,
     AT(flags.samples), .min = 1, .max = MAX_SAMPLES},
    {"--mode", "MODE", "the lighting model: phong or path", parse_mode, AT(flags),
     .choices = MODE_NAMES},
    {"--quality", "NAME", "draft, good or final: picks the samples, bounces and denoising",
     parse_quality, AT(flags), .choices = QUALITY_NAMES},
    {"--background", "NAME", "white or transparent, with only the shadows on the ground; or sky",
     parse_background, .key = "background"},
    {"--studio", "[COLOR]",
     "a seamless backdrop and soft lights: white, grey, dark or RRGGBB (white)", parse_studio,
     AT(studio), .implied = "white"},
    {"--outlines", NULL, "outline the bodies' edges", NULL, AT(outlines)},
    {"--color-by", "EXPR", "speed, type, a column or an expression, with a colour bar or legend",
     parse_color_by, AT(look_sets), .key = "render.color_by"},
    {"--color-range", "A:B", "the colour bar's ends (the whole run's minimum and maximum)",
     parse_color_range, AT(look_sets)},
    {"--color-map", "NAME", "viridis, plasma, cividis or coolwarm (viridis)", parse_render_key,
     AT(look_sets), .key = "color_map"},
    {"--cut", "PLANE", "take away what is before a plane: auto, x, y, z, or such as y=0.5",
     parse_cut, AT(look_sets)},
    {"--show", "LIST", "any of time,scale,axes,bounds,arrows,contacts,trails,legend", parse_show,
     AT(look_sets)},
    {"--title", "TEXT", "a heading", option_parse_text, AT(title)},
    {"--pass", "NAME", "depth, normal or id: data in place of color", parse_render_key,
     AT(look_sets), .key = "pass"},
};
const OptionTable LOOK_OPTIONS = OPTION_TABLE(LOOK, "Options for the picture");
