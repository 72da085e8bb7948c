// The value parsers that many flags share.
#include "cli/options/option.h"

#include "core/base/text.h"
#include "core/base/text_decode.h"

#include <math.h>

bool option_take_number(const char **text, double *number) {
    char *end;
    *number = strtod(*text, &end);
    bool found = end > *text && isfinite(*number);
    *text = end;
    return found;
}

bool option_take_char(const char **text, char wanted) {
    bool found = **text == wanted;
    *text += found;
    return found;
}

bool option_read_interval(const char *text, double *low, double *high) {
    return option_take_number(&text, low) && option_take_char(&text, ':') &&
           option_take_number(&text, high) && !*text && *low < *high;
}

bool option_find_choice(const char *text, const char *const *choices, int *index, Error *error) {
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(text, choices[*index]) == 0)
            return true;
    error_set(error, "%s", choices[--*index]);
    while (*index > 0)
        error_prefix(error, "%s, ", choices[--*index]);
    return FAIL_PREFIXED(error, "one of ");
}

bool option_parse_int(const Option *option, const char *text, void *member, Error *error) {
    long value;
    if (!text_parse_count(&text, (long)option->max, &value) || *text || value < (long)option->min)
        return FAIL(error, "a whole number from %.0f to %.0f", option->min, option->max);
    *(int *)member = (int)value;
    return true;
}

bool option_parse_double(const Option *option, const char *text, void *member, Error *error) {
    double *number = member;
    return (option_take_number(&text, number) && !*text && *number >= option->min &&
            *number <= option->max) ||
           FAIL(error, "a number from %g to %g", option->min, option->max);
}

bool option_parse_enum(const Option *option, const char *text, void *member, Error *error) {
    return option_find_choice(text, option->choices, member, error);
}

bool option_parse_name(const Option *option, const char *text, void *member, Error *error) {
    int index;
    *(const char **)member = text;
    return option_find_choice(text, option->choices, &index, error);
}

bool option_parse_path(const Option *option, const char *text, void *member, Error *error) {
    *(const char **)member = text;
    return *text ||
           FAIL(error, "a %s", strcmp(option->placeholder, "DIR") == 0 ? "folder" : "path");
}

static bool check_text(const char *text, Error *error) {
    enum { MAX_BYTES = 1000 };
    size_t size = strlen(text);
    if (size > MAX_BYTES)
        return FAIL(error, "at most %d bytes", MAX_BYTES);
    return text_utf8_valid_length((const uint8_t *)text, size) == size ||
           FAIL(error, "text in UTF-8");
}

bool option_parse_text(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    *(const char **)member = text;
    return check_text(text, error);
}

bool option_append_text(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    ARRAY_PUSH(*(StringList *)member, text);
    return check_text(text, error);
}

bool option_append_assignment(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    ARRAY_PUSH(*(StringList *)member, text);
    return strchr(text, '=') || FAIL(error, "PATH=VALUE, such as time.duration=2");
}

bool option_append_variation(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    ARRAY_PUSH(*(StringList *)member, text);
    const char *equals = strchr(text, '=');
    return (equals && equals[1]) ||
           FAIL(error, "PATH=VALUE,VALUE..., such as physics.solver=repulsion,shock");
}
