// Look-ups in a glTF document, for what assimp does not pass on. Any node may be NULL.
#pragma once

#include "io/mesh/assimp_input.h"

static inline cJSON *gltf_first(const cJSON *list) { return list ? list->child : NULL; }

#define FOR_EACH_JSON(item, list)                                                                  \
    for (cJSON * (item) = gltf_first(list); (item); (item) = (item)->next)

static inline cJSON *gltf_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline cJSON *gltf_extension(const cJSON *object, const char *name) {
    return gltf_member(gltf_member(object, "extensions"), name);
}

static inline double gltf_number(const cJSON *node, double fallback) {
    return cJSON_IsNumber(node) && isfinite(node->valuedouble) ? node->valuedouble : fallback;
}

// Leaves the numbers as they are if the object has no such list.
static inline void gltf_numbers(const cJSON *object, const char *key, double *numbers, int count) {
    for (int i = 0; i < count; i++)
        numbers[i] = gltf_number(cJSON_GetArrayItem(gltf_member(object, key), i), numbers[i]);
}

static inline const cJSON *gltf_item(const JsonItems *items, double index) {
    return index >= 0 && index < (double)items->count ? items->items[(size_t)index] : NULL;
}

// The index that prepare_gltf gave as a name, or -1.
static inline double gltf_index_in_name(const char *name) {
    return *name == '@' ? (double)strtol(name + 1, NULL, 10) : -1;
}

static inline const cJSON *gltf_accessor(const AssimpInput *input, const cJSON *primitive,
                                         const char *attribute) {
    const cJSON *index = gltf_member(gltf_member(primitive, "attributes"), attribute);
    return gltf_item(&input->accessors, gltf_number(index, -1));
}

enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_FLOAT = 5126 };

static inline double gltf_component_type(const cJSON *accessor) {
    return gltf_number(gltf_member(accessor, "componentType"), GLTF_FLOAT);
}
