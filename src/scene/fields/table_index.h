// The index of tables that the JSON Schema and the Markdown reference are both written from.
#pragma once

#include "scene/fields/fields.h"

typedef struct {
    const FieldTable *table;
    char *path; // of the first key that leads to it, such as "physics.bounds"; "" for the root
} TableEntry;

// Each table once, in the order of the keys.
typedef ARRAY(TableEntry) TableIndex;

TableIndex table_index_create(const FieldTable *root);
void table_index_free(TableIndex *index);

const char *table_index_path(const TableIndex *index, const FieldTable *table);

// NULL if it has no fixed default. The caller deletes it.
cJSON *field_default(const FieldTable *table, const Field *field);
