// A depth-first listing of the tables below a root, and their defaults.
#include "scene/fields/table_index.h"

#include "scene/fields/fields_write.h"

#include <limits.h>

const char *table_index_path(const TableIndex *index, const FieldTable *table) {
    for (size_t i = 0; i < index->count; i++)
        if (index->items[i].table == table)
            return index->items[i].path;
    return NULL;
}

static bool has_path(const TableIndex *index, const char *path) {
    for (size_t i = 0; i < index->count; i++)
        if (strcmp(index->items[i].path, path) == 0)
            return true;
    return false;
}

static void add_table(TableIndex *index, TableEntry entry) {
    ARRAY_PUSH(*index, entry);
    const FieldTable *table = entry.table;
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!field->table || table_index_path(index, field->table))
            continue;
        char *path = text_format("%s%s%s", entry.path, *entry.path ? "." : "", field->key);
        if (has_path(index, path)) { // the key means something else for this choice of the selector
            char *shared = path;
            path = text_format("%s-%s", shared, table->fields->choices[__builtin_ctz(field->only)]);
            free(shared);
        }
        add_table(index, (TableEntry){field->table, path});
    }
}

TableIndex table_index_create(const FieldTable *root) {
    TableIndex index = {0};
    add_table(&index, (TableEntry){root, text_format("%s", "")});
    return index;
}

void table_index_free(TableIndex *index) {
    for (size_t i = 0; i < index->count; i++)
        free(index->items[i].path);
    free(index->items);
}

cJSON *field_default(const FieldTable *table, const Field *field) {
    bool picks_defaults = table->defaults_for && field == table->fields;
    if (field->table || field->kind == FIELD_JSON || (field->flags & REQUIRED) || picks_defaults)
        return NULL;
    return field_to_json(&(FieldWriter){NULL, true, LONG_MAX}, field, table->defaults,
                         table->defaults);
}
