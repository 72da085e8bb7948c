#include "tools/batch/naming.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <ctype.h>

enum { MAX_LABEL_BYTES = 40 };

// Letters of any script stay.
static void append_safely(Bytes *name, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (isalnum(*at) || *at >= 0x80 || strchr(".,+-_", *at))
            text_append(name, "%c", *at);
        else if (!strchr("#]\"", *at))
            text_append(name, "-");
}

static bool ends_with_steps(const char *path, const char *steps) {
    size_t length = strlen(path), wanted = strlen(steps);
    return length >= wanted && strcmp(path + length - wanted, steps) == 0 &&
           (length == wanted || path[length - wanted - 1] == '.');
}

// The fewest steps from the path's end that start with a word, and that no other key ends with.
static const char *short_key(const cJSON *sweep, const cJSON *axis) {
    const char *path = axis->string;
    for (const char *steps = path + strlen(path); --steps > path;) {
        bool is_clear = steps[-1] == '.' && !isdigit((unsigned char)*steps);
        for (const cJSON *other = sweep->child; is_clear && other; other = other->next)
            is_clear = other == axis || !ends_with_steps(other->string, steps);
        if (is_clear)
            return steps;
    }
    return path;
}

// Fails for a value that has no short spelling.
static bool spell(const cJSON *value, Bytes *label) {
    if (cJSON_IsString(value)) {
        text_append(label, "%s", path_name(value->valuestring));
    } else if (cJSON_IsArray(value)) {
        for (const cJSON *item = value->child; item; item = item->next) {
            if (item->child || !spell(item, label))
                return false;
            text_append(label, "%s", item->next ? "," : "");
        }
    } else if (!cJSON_IsObject(value)) {
        json_write(value, label);
        text_append(label, "%s", "");
    }
    return label->count > 0 && label->count <= MAX_LABEL_BYTES && !cJSON_IsObject(value);
}

char *naming_part(const cJSON *sweep, const cJSON *axis, const cJSON *value, int index) {
    Bytes name = {0}, label = {0};
    append_safely(&name, short_key(sweep, axis));
    text_append(&name, "=");
    if (value->string)
        append_safely(&name, value->string);
    else if (spell(value, &label))
        append_safely(&name, (const char *)label.items);
    else
        text_append(&name, "%d", index + 1);
    free(label.items);
    return (char *)name.items;
}
