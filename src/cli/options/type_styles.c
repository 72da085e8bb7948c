#include "cli/options/type_styles.h"

#include "cli/options/source.h"
#include "core/base/text_parse.h"
#include "core/model/color_names.h"
#include "scene/schema/schema_type_style.h"

static const char *const NUMBER_KEYS[] = {"radius", "scale", "opacity", NULL};

// Six hexadecimal digits, or NULL.
static const char *find_color(const char *text) {
    const char *named = color_name_digits(text, strlen(text));
    if (named)
        return named;
    text += *text == '#';
    return strlen(text) == 6 && strspn(text, "0123456789abcdefABCDEF") == 6 ? text : NULL;
}

static bool is_number(const char *text) {
    double number;
    return option_take_number(&text, &number) && !*text;
}

static bool is_among(const char *text, const char *const *choices) {
    int index;
    Error unused;
    return option_find_choice(text, choices, &index, &unused);
}

// The start of the paths of its keys.
static char *path_of(const Option *option, const char *name, size_t length) {
    return text_format("%s.\"%.*s\"", option->key, (int)length, name);
}

static bool add_size(TextList *sets, const char *path, const char *text) {
    double sides[3];
    int count = 0;
    while (count < 3 && (!count || option_take_char(&text, 'x')) &&
           option_take_number(&text, &sides[count]))
        count++;
    if (*text || (count != 1 && count != 3))
        return false;
    ARRAY_PUSH(*sets, text_format("%s.size=[%.17g,%.17g,%.17g]", path, sides[0], sides[count / 2],
                                  sides[count - 1]));
    return true;
}

// Any word that is nothing else may be one of the scene's materials.
static const char *key_for(const char *value) {
    return is_among(value, STYLE_SHAPE_NAMES) ? "shape"
           : find_color(value)                ? "color"
           : is_number(value)                 ? "radius"
                                              : "material";
}

static bool add_key(TextList *sets, const char *path, const char *key, const char *value) {
    if (strcmp(key, "size") == 0)
        return add_size(sets, path, value);
    if (!strcmp(key, "color") || !strcmp(key, "colour")) {
        if (find_color(value))
            ARRAY_PUSH(*sets, text_format("%s.color=#%s", path, find_color(value)));
        return find_color(value) != NULL;
    }
    if (is_among(key, NUMBER_KEYS)) {
        ARRAY_PUSH(*sets, text_format("%s.%s=%s", path, key, value));
        return is_number(value);
    }
    char *full_key = text_format("%s.%s", path, key);
    source_options_add_string(sets, full_key, value);
    free(full_key);
    return *value && (!strcmp(key, "shape") || !strcmp(key, "material"));
}

static bool add_style(TextList *sets, const char *path, char *style) {
    if (!strcmp(style, "hidden") || !strcmp(style, "shown")) {
        ARRAY_PUSH(*sets, text_format("%s.hidden=%s", path, *style == 'h' ? "true" : "false"));
        return true;
    }
    const char *value = strcmp(style, "cube") == 0 ? "box" : style;
    char *colon = strchr(style, ':');
    if (colon)
        *colon = '\0';
    return colon ? add_key(sets, path, style, colon + 1)
                 : add_key(sets, path, key_for(value), value);
}

// An item with no = adds to the name before it: O=red,box,H=white.
bool option_parse_type_styles(const Option *option, const char *text, void *member, Error *error) {
    TextList items = {0};
    text_parse_list(text, &items);
    char *path = NULL;
    bool ok = items.count > 0;
    for (size_t i = 0; ok && i < items.count; i++) {
        char *item = items.items[i], *equals = strrchr(item, '=');
        if (equals) {
            free(path);
            path = path_of(option, item, (size_t)(equals - item));
        }
        ok = path && equals != item && add_style(member, path, equals ? equals + 1 : item);
    }
    free(path);
    text_list_free(&items);
    return ok ||
           FAIL(error, "NAME=STYLE,..., where a style is a material, a shape, a colour such "
                       "as red or #c04020, hidden, radius:R, scale:K, size:XxYxZ or opacity:A");
}

bool option_parse_hidden_types(const Option *option, const char *text, void *member, Error *error) {
    TextList names = {0};
    text_parse_list(text, &names);
    bool ok = names.count > 0;
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_of(option, names.items[i], strlen(names.items[i]));
        ARRAY_PUSH(*(TextList *)member, text_format("%s.hidden=true", path));
        ok &= *names.items[i] != '\0';
        free(path);
    }
    text_list_free(&names);
    return ok || FAIL(error, "a list of types, elements, groups or materials, such as H,2");
}
