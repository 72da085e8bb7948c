// Formats a location as a file, a line and a key path.
#include "scene/fields/json_location.h"

#include <string.h>

JsonLocation location_of_key(const JsonLocation *object, const char *key) {
    return (JsonLocation){object, cJSON_GetObjectItemCaseSensitive(object->node, key), key, 0};
}

// The line of the value, or of its nearest ancestor that is present.
static int line_of(const JsonLocation *location) {
    while (!location->node)
        location = location->parent;
    return json_line(location->node);
}

static const char *name_at(const JsonLocation *location) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(location->node, "name"));
}

// The nearest enclosing list item that has a name, or NULL.
static const JsonLocation *named_item(const JsonLocation *location) {
    while (location->parent && (location->key || !name_at(location)))
        location = location->parent;
    return location->parent ? location : NULL;
}

static const char *item_noun(const JsonLocation *item) {
    const char *list = item->parent->key ? item->parent->key : "";
    return strcmp(list, "bodies") == 0 ? "body " : strcmp(list, "jobs") == 0 ? "job " : "";
}

void location_prefix_error(const JsonLocation *location, Error *error) {
    const JsonLocation *item = named_item(location);
    int line = line_of(location);
    if (item)
        error_prefix(error, " (%s\"%.200s\"): ", item_noun(item), name_at(item));
    else if (location->parent)
        error_prefix(error, ": ");
    for (; location->parent; location = location->parent) {
        if (location->key)
            error_prefix(error, "%s%.200s", location->parent->parent ? "." : "", location->key);
        else
            error_prefix(error, "[%zu]", location->index);
    }
    if (line == JSON_FROM_OVERRIDE)
        error_prefix(error, "%s: --set ", location->key);
    else
        error_prefix(error, "%s:%d: ", location->key, line);
}
