// Traces each override's tagged JSON node to the struct member that was read from it.
#include "scene/override_log.h"

#include "core/model/input_limits.h"
#include "scene/fields/field_values.h"
#include "scene/schema/schema.h"

// Walks the tree and the structs that were read from it side by side.
typedef struct {
    OverrideLog *log;
    Arena *arena;
    KeyStep path[MAX_NESTING];
} Walk;

static void note_value(const Walk *walk, size_t depth, const cJSON *node, const cJSON *parent) {
    int tag = json_override_tag(node);
    if (!tag || tag == json_override_tag(parent))
        return;
    OverrideRecord *record = &walk->log->records.items[tag - 1];
    if (record->copies++)
        return;
    record->path.items =
        memcpy(arena_new(walk->arena, depth, sizeof(KeyStep)), walk->path, depth * sizeof(KeyStep));
    record->path.count = depth;
}

// For a value with no keys, of which an override may set one element.
static void visit_elements(const Walk *walk, size_t depth, const cJSON *node) {
    for (const cJSON *child = node->child; child; child = child->next) {
        note_value(walk, depth, child, node);
        visit_elements(walk, depth, child);
    }
}

static void visit_object(Walk *walk, size_t depth, const cJSON *node, const Field *holder,
                         const void *object);

static void visit_items(Walk *walk, size_t depth, const cJSON *node, const Field *field,
                        FieldList list) {
    size_t index = 0, size = field->table->size;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        const void *item = field->kind == FIELD_MAP ? field_map_find(list, size, child->string)
                                                    : (const char *)list.items + index * size;
        walk->path[depth] = (KeyStep){field->key, NULL, item};
        note_value(walk, depth + 1, child, node);
        visit_object(walk, depth + 1, child, field, item);
    }
}

static void visit_object(Walk *walk, size_t depth, const cJSON *node, const Field *holder,
                         const void *object) {
    for (const cJSON *child = node->child; child; child = child->next) {
        const Field *field = fields_find(holder->table, node, child->string);
        const void *value = (const char *)object + field->offset;
        bool was_added = json_line(child) == JSON_FROM_OVERRIDE && !json_override_tag(child);
        walk->path[depth] = (KeyStep){
            holder->key, field, object,
            was_added && (field->kind == FIELD_OPTIONAL || field->kind == FIELD_REFERENCE)};
        note_value(walk, depth + 1, child, node);
        if (!field->table)
            visit_elements(walk, depth + 1, child);
        else if ((field->flags & SINGULAR) && !cJSON_IsArray(child))
            visit_object(walk, depth + 1, child, field, field_list_at(value).items);
        else if (field->kind == FIELD_LIST || field->kind == FIELD_MAP)
            visit_items(walk, depth + 1, child, field, field_list_at(value));
        else
            visit_object(walk, depth + 1, child, field,
                         field->kind == FIELD_SECTION    ? value
                         : field->kind == FIELD_OPTIONAL ? field_pointer_at(value)
                                                         : field_reference_at(value).value);
    }
}

void override_log_locate(OverrideLog *log, const cJSON *tree, Scene *scene) {
    log->render = scene->render;
    visit_object(&(Walk){log, &scene->arena}, 0, tree, &(Field){.key = "", .table = &SCENE_TABLE},
                 scene);
}
