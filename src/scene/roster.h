// Finds the bodies that a scene's joints name.
#pragma once

#include "base/error.h"
#include "model/scene.h"

typedef struct {
    const char *name;
    uint32_t entry;
} RosterName;

typedef struct {
    const Scene *scene;
    ARRAY(RosterName) names; // sorted
} Roster;

// Release it with free(roster.names.items).
Roster roster_create(const Scene *scene);

// For a whole entry.
#define EVERY_MEMBER UINT32_MAX

// An entry, by its name or its index, or one member of a generated group, such as "link_3".
bool roster_find(const Roster *roster, NumberOrName wanted, uint32_t *entry, uint32_t *member,
                 Error *error);
