// What the schema and the reference both need to know of a field table.
#pragma once

#include "scene/fields.h"

typedef struct {
    const Table *table;
    char *path; // of the first key that leads to it, such as "physics.bounds"; "" for the root
} Chapter;

// Each table once, in the order of the keys.
typedef ARRAY(Chapter) Outline;

Outline outline_create(const Table *root);
void outline_free(Outline *outline);

const char *outline_path(const Outline *outline, const Table *table);

// NULL if it has no fixed default. The caller deletes it.
cJSON *field_default(const Table *table, const Field *field);
