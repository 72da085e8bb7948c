#include "cli/overlay_options.h"

#include "scene/schema.h"

#define SHORTHAND(options, ...) ARRAY_PUSH((options)->shorthands, text_format(__VA_ARGS__))

static void set_text(Options *options, const char *path, const char *text) {
    Bytes assignment = {0};
    text_append(&assignment, "%s=", path);
    text_append_quoted(&assignment, text);
    ARRAY_PUSH(options->shorthands, (char *)assignment.items);
}

static bool set_choice(const char *key, const char *text, Options *options, Error *error) {
    const Field *field = RENDER_TABLE.fields;
    while (strcmp(field->key, key) != 0)
        field++;
    int index;
    SHORTHAND(options, "render.%s=%s", key, text);
    return options_parse_choice(text, field->choices, &index, error);
}

// The flag clears the ground too, which the key alone does not. --set can still bring it back.
bool overlay_parse_background(const char *text, Options *options, Error *error) {
    options->ground = strcmp(text, "sky") == 0 ? "render.ground=solid" : "render.ground=shadows";
    return set_choice("background", text, options, error);
}

bool overlay_parse_color_map(const char *text, Options *options, Error *error) {
    return set_choice("color_map", text, options, error);
}

bool overlay_parse_pass(const char *text, Options *options, Error *error) {
    return set_choice("pass", text, options, error);
}

bool overlay_parse_color_by(const char *text, Options *options, Error *error) {
    set_text(options, "render.color_by", text);
    return *text || FAIL(error, "a quantity, such as speed");
}

bool overlay_parse_color_range(const char *text, Options *options, Error *error) {
    double low, high;
    if (!options_take_number(&text, &low) || *text++ != ':' || !options_take_number(&text, &high) ||
        *text || low >= high)
        return FAIL(error, "A:B, such as 0:10, with A below B");
    SHORTHAND(options, "render.color_min=%.17g", low);
    SHORTHAND(options, "render.color_max=%.17g", high);
    return true;
}

bool overlay_parse_cut(const char *text, Options *options, Error *error) {
    SHORTHAND(options, "render.cut={}");
    if (strcmp(text, "auto") == 0)
        return true;
    int axis = *text - 'x';
    double at = 0;
    const char *rest = text + (*text != '\0');
    bool is_placed = *rest == '=';
    rest += is_placed;
    if (axis < 0 || axis > 2 || (is_placed && !options_take_number(&rest, &at)) || *rest)
        return FAIL(error, "auto, x, y or z, or a plane such as y=0.5");
    SHORTHAND(options, "render.cut.normal=[%d,%d,%d]", axis == 0, axis == 1, axis == 2);
    if (is_placed)
        SHORTHAND(options, "render.cut.point=[%.17g,%.17g,%.17g]", at, at, at);
    return true;
}

bool overlay_parse_show(const char *text, Options *options, Error *error) {
    static const char *const names[] = {"time",     "scale",  "axes",     "bounds", "arrows",
                                        "contacts", "trails", "outlines", NULL};
    Texts items = {0};
    phrases_split(text, &items);
    int index;
    bool ok = items.count || options_parse_choice("", names, &index, error);
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *name = items.items[i];
        bool is_scale = !strcmp(name, "scale") || !strcmp(name, "scale_bar");
        ok = is_scale || options_parse_choice(name, names, &index, error);
        SHORTHAND(options, "%s.%s=true", strcmp(name, "outlines") == 0 ? "render" : "overlay",
                  is_scale ? "scale_bar" : name);
    }
    texts_free(&items);
    return ok || FAIL_WITHIN(error, "a list with commas, each ");
}

bool overlay_parse_inset(const char *text, Options *options, Error *error) {
    int length = (int)strcspn(text, ":");
    char *quantity = text_format("%.*s", length, text);
    set_text(options, "overlay.inset", quantity);
    free(quantity);
    if (text[length])
        set_text(options, "overlay.inset_body", text + length + 1);
    return (length && (!text[length] || text[length + 1])) ||
           FAIL(error, "QUANTITY or QUANTITY:BODY, such as energy or speed:ball");
}

void overlay_options_finish(Options *options, bool is_figure) {
    const char *title = options->figure.title;
    if (title && !is_figure && *title)
        set_text(options, "overlay.title", title);
    else if (title && !is_figure)
        SHORTHAND(options, "overlay.title=null");
    if (options->outlines)
        SHORTHAND(options, "render.outlines=true");
    bool sets_ground = false;
    for (size_t i = 0; i < options->overrides.count; i++)
        sets_ground |= strstr(options->overrides.items[i], "render.ground=") != NULL;
    if (options->ground && !sets_ground)
        ARRAY_PUSH(options->overrides, options->ground);
    for (size_t i = 0; i < options->shorthands.count; i++)
        ARRAY_PUSH(options->overrides, options->shorthands.items[i]);
}
