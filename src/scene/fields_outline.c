#include "scene/fields_outline.h"

#include "scene/fields_write.h"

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

char *field_default(const Table *table, const Field *field) {
    bool picks_defaults = table->defaults_for && field == table->fields;
    if (field->table || field->kind == FIELD_JSON || (field->flags & REQUIRED) || picks_defaults)
        return NULL;
    Bytes text = {0};
    text_append(&text, "{");
    field_write(&(FieldWriting){NULL, true, SIZE_MAX}, field, table->defaults, table->defaults,
                &text);
    const char *colon = strchr((const char *)text.items, ':');
    char *value = colon ? text_format("%s", colon + 2) : NULL;
    free(text.items);
    return value;
}
