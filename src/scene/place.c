#include "scene/place.h"

Place place_of_key(const Place *object, const char *key) {
    return (Place){object, cJSON_GetObjectItemCaseSensitive(object->node, key), key, 0};
}

void place_blame(const Place *place, Error *error) {
    const char *body = NULL;
    int line = 0;
    for (const Place *at = place; at; at = at->parent) {
        const cJSON *name = at->key ? NULL : cJSON_GetObjectItemCaseSensitive(at->node, "name");
        if (cJSON_IsString(name))
            body = name->valuestring;
        if (!line && at->node)
            line = json_line(at->node);
    }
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
