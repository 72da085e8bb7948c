#include "tools/batch/job_name.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "io/trajectory/file_series.h"

#include <ctype.h>

enum { MAX_LABEL_BYTES = 40 };

// Letters of any script stay.
static void append_sanitized(Bytes *name, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (isalnum(*at) || *at >= 0x80 || strchr(".,+-_", *at))
            text_append(name, "%c", *at);
        else if (!strchr("#]\"", *at))
            text_append(name, "-");
}

static bool has_path_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0 &&
           (length == suffix_length || path[length - suffix_length - 1] == '.');
}

// The shortest suffix of the dotted path that is no index, and that no other key ends with.
static const char *short_key(const cJSON *sweep, const cJSON *axis) {
    const char *path = axis->string + strspn(axis->string, "-");
    for (const char *suffix = path + strlen(path); --suffix > path;) {
        bool is_unique = suffix[-1] == '.' && !isdigit((unsigned char)*suffix);
        for (const cJSON *other = sweep->child; is_unique && other; other = other->next)
            is_unique = other == axis || !has_path_suffix(other->string, suffix);
        if (is_unique)
            return suffix;
    }
    return path;
}

// Fails for a value that has no short spelling.
static bool format_value(const cJSON *value, Bytes *label) {
    if (cJSON_IsString(value)) {
        text_append(label, "%s", path_basename(value->valuestring));
    } else if (cJSON_IsArray(value)) {
        for (const cJSON *item = value->child; item; item = item->next) {
            if (item->child || !format_value(item, label))
                return false;
            text_append(label, "%s", item->next ? "," : "");
        }
    } else if (!cJSON_IsObject(value)) {
        json_print(value, JSON_CANONICAL, label);
        text_append(label, "%s", "");
    }
    return label->count > 0 && label->count <= MAX_LABEL_BYTES && !cJSON_IsObject(value);
}

char *job_name_part(const cJSON *sweep, const cJSON *axis, const cJSON *value, int index) {
    Bytes name = {0}, label = {0};
    append_sanitized(&name, short_key(sweep, axis));
    text_append(&name, "=");
    if (value->string)
        append_sanitized(&name, value->string);
    else if (format_value(value, &label))
        append_sanitized(&name, (const char *)label.items);
    else
        text_append(&name, "%d", index + 1);
    free(label.items);
    return (char *)name.items;
}

char *job_name_of_input(const cJSON *inputs, const cJSON *value) {
    const char *path = value->valuestring;
    char *stem = file_series_stem(path, false);
    size_t shared = (size_t)path_dirname_length(path); // bytes that every path starts with
    bool is_ambiguous = false, needs_extension = false;
    for (const cJSON *other = inputs->child; other; other = other->next) {
        while (shared &&
               (path[shared - 1] != '/' || strncmp(path, other->valuestring, shared) != 0))
            shared--;
        char *other_stem = file_series_stem(other->valuestring, false);
        if (other != value && strcasecmp(stem, other_stem) == 0) {
            is_ambiguous = true;
            needs_extension |= strcmp(path_basename(path), path_basename(other->valuestring)) != 0;
        }
        free(other_stem);
    }
    char *label = text_format("%.*s%s", is_ambiguous ? path_dirname_length(path) - (int)shared : 0,
                              path + shared, needs_extension ? path_basename(path) : stem);
    Bytes name = {0};
    text_append(&name, "%s", "");
    append_sanitized(&name, value->string ? value->string : label);
    free(label);
    free(stem);
    return (char *)name.items;
}
