// Finds a BodyDesc by name, before the Model is built.
#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

typedef struct {
    const char *name;
    uint32_t desc_index;
} BodyName;

typedef struct {
    const Scene *scene;
    ARRAY(BodyName) sorted;
} BodyNames;

// Release it with free(names.sorted.items).
BodyNames body_names_create(const Scene *scene);

// NULL if none has exactly this name.
const BodyName *body_names_find_exact(const BodyNames *names, const char *name);

// For a whole group.
#define ALL_MEMBERS UINT32_MAX

// A BodyDesc, by its name or its index, or one member of a generated group, such as "link_3".
bool body_names_find(const BodyNames *names, NumberOrName wanted, uint32_t *desc_index,
                     uint32_t *member, Error *error);
