#include "scene/fields_outline.h"

#include "scene/fields_write.h"

#include <limits.h>

const char *outline_path(const Outline *outline, const Table *table) {
    for (size_t i = 0; i < outline->count; i++)
        if (outline->items[i].table == table)
            return outline->items[i].path;
    return NULL;
}

static void add_chapter(Outline *outline, Chapter chapter) {
    ARRAY_PUSH(*outline, chapter);
    const Table *table = chapter.table;
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!field->table || outline_path(outline, field->table))
            continue;
        char *path = text_format("%s%s%s", chapter.path, *chapter.path ? "." : "", field->key);
        add_chapter(outline, (Chapter){field->table, path});
    }
}

Outline outline_create(const Table *root) {
    Outline outline = {0};
    add_chapter(&outline, (Chapter){root, text_format("%s", "")});
    return outline;
}

void outline_free(Outline *outline) {
    for (size_t i = 0; i < outline->count; i++)
        free(outline->items[i].path);
    free(outline->items);
}

cJSON *field_default(const Table *table, const Field *field) {
    bool picks_defaults = table->defaults_for && field == table->fields;
    if (field->table || field->kind == FIELD_JSON || (field->flags & REQUIRED) || picks_defaults)
        return NULL;
    return field_to_json(&(FieldWriter){NULL, true, LONG_MAX}, field, table->defaults,
                         table->defaults);
}
