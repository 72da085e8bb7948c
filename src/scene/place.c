#include "scene/place.h"

Place place_of_key(const Place *object, const char *key) {
    return (Place){object, cJSON_GetObjectItemCaseSensitive(object->node, key), key, 0};
}

// The line of the place, or of the nearest thing round it that was not left out.
static int line_of(const Place *place) {
    while (!place->node)
        place = place->parent;
    return json_line(place->node);
}

// The name of the list item that holds the place, or NULL.
static const char *body_name(const Place *place) {
    for (; place->parent; place = place->parent) {
        const cJSON *name = cJSON_GetObjectItemCaseSensitive(place->node, "name");
        if (!place->key && cJSON_IsString(name))
            return cJSON_GetStringValue(name);
    }
    return NULL;
}

void place_blame(const Place *place, Error *error) {
    const char *body = body_name(place);
    int line = line_of(place);
    if (body)
        error_prefix(error, " (body \"%.200s\"): ", body);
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
