#include "scene/source_location.h"

#include <string.h>

Place place_of_key(const Place *object, const char *key) {
    return (Place){object, cJSON_GetObjectItemCaseSensitive(object->node, key), key, 0};
}

// The line of the place, or of the nearest thing round it that was not left out.
static int line_of(const Place *place) {
    while (!place->node)
        place = place->parent;
    return json_line(place->node);
}

static const char *name_at(const Place *place) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(place->node, "name"));
}

// The list item with a name that holds the place, or NULL.
static const Place *named_item(const Place *place) {
    while (place->parent && (place->key || !name_at(place)))
        place = place->parent;
    return place->parent ? place : NULL;
}

static const char *kind_of_item(const Place *item) {
    const char *list = item->parent->key ? item->parent->key : "";
    return strcmp(list, "bodies") == 0 ? "body " : strcmp(list, "jobs") == 0 ? "job " : "";
}

void place_blame(const Place *place, Error *error) {
    const Place *item = named_item(place);
    int line = line_of(place);
    if (item)
        error_prefix(error, " (%s\"%.200s\"): ", kind_of_item(item), name_at(item));
    else if (place->parent)
        error_prefix(error, ": ");
    for (; place->parent; place = place->parent) {
        if (place->key)
            error_prefix(error, "%s%.200s", place->parent->parent ? "." : "", place->key);
        else
            error_prefix(error, "[%zu]", place->index);
    }
    if (line == JSON_FROM_OVERRIDE)
        error_prefix(error, "%s: --set ", place->key);
    else
        error_prefix(error, "%s:%d: ", place->key, line);
}
