// Finds a scene's bodies by name, before they are made.
#pragma once

#include "core/base/error.h"
#include "core/model/scene.h"

typedef struct {
    const char *name;
    uint32_t entry;
} EntryName;

typedef struct {
    const Scene *scene;
    ARRAY(EntryName) sorted;
} EntryNames;

// Release it with free(names.sorted.items).
EntryNames entry_names_create(const Scene *scene);

// NULL if no entry has just this name.
const EntryName *entry_names_exact(const EntryNames *names, const char *name);

// For a whole entry.
#define EVERY_MEMBER UINT32_MAX

// An entry, by its name or its index, or one member of a generated group, such as "link_3".
bool entry_names_find(const EntryNames *names, NumberOrName wanted, uint32_t *entry,
                      uint32_t *member, Error *error);
