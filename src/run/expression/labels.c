#include "run/expression/labels.h"

#include "core/model/elements.h"

enum { MAX_DESCRIBED = 40 };

static const char **new_labels(size_t count, Arena *arena) {
    return (const char **)arena_new(arena, count + 1, sizeof(const char *));
}

Labels labels_of_groups(const Scene *scene, Arena *arena) {
    const char **labels = new_labels(scene->body_descs.count, arena);
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        uint32_t item = scene_item_of(scene, (uint32_t)i);
        const char *name = scene->body_descs.items[item].name;
        labels[i] = name ? name : arena_numbered_text(arena, "", 0, item);
    }
    return (Labels){labels, scene->body_descs.count};
}

static const char *material_name(const BodyDesc *entry) {
    return entry->choice.name ? entry->choice.name : "other";
}

Labels labels_of_materials(const Scene *scene, Arena *arena) {
    const char **labels = new_labels(scene->body_descs.count, arena);
    for (size_t i = 0; i < scene->body_descs.count; i++)
        labels[i] = material_name(&scene->body_descs.items[i]);
    return (Labels){labels, scene->body_descs.count};
}

Labels labels_of_scene_types(const Scene *scene, Arena *arena) {
    const BodyDesc *entries = scene->body_descs.items, *first = NULL;
    size_t count = scene->body_descs.count;
    bool by_material = false, by_shape = false;
    for (size_t i = 0; i < count; i++) {
        if (body_desc_is_fixed(&entries[i]))
            continue;
        first = first ? first : &entries[i];
        by_material |= strcmp(material_name(&entries[i]), material_name(first)) != 0;
        by_shape |= entries[i].shape != first->shape;
    }
    if (by_material && !by_shape)
        return labels_of_materials(scene, arena);
    const char **labels = new_labels(count, arena);
    for (size_t i = 0; i < count; i++) {
        const char *shape = SHAPE_NAMES[entries[i].shape], *material = entries[i].choice.name;
        labels[i] =
            by_material && material ? text_format_in_arena(arena, "%s %s", material, shape) : shape;
    }
    return (Labels){labels, count};
}

Labels labels_of_elements(const TextList *types, Arena *arena) {
    const char **labels = new_labels(types->count, arena);
    bool are_elements = elements_name_types(types);
    for (size_t i = 0; i < types->count; i++) {
        const Element *element = are_elements ? element_find(types->items[i]) : NULL;
        labels[i] = element ? element->symbol : types->items[i];
    }
    return (Labels){labels, types->count};
}

bool labels_have(Labels labels, const char *label) {
    for (size_t i = 0; i < labels.count; i++)
        if (strcmp(labels.items[i], label) == 0)
            return true;
    return false;
}

char *labels_describe(Labels labels) {
    const char *listed[MAX_DESCRIBED];
    size_t count = 0;
    Bytes text = {0};
    text_append(&text, "%s", "");
    for (size_t i = 0; i < labels.count; i++) {
        if (labels_have((Labels){listed, count}, labels.items[i]))
            continue;
        if (count == MAX_DESCRIBED) {
            text_append(&text, " and more");
            break;
        }
        text_append(&text, "%s%s", count ? ", " : "", labels.items[i]);
        listed[count++] = labels.items[i];
    }
    return (char *)text.items;
}

double label_number(const char *label) {
    // An id is read for each body in each frame, and strtod would take most of the time.
    long whole;
    const char *rest = label;
    if (text_parse_count(&rest, INT32_MAX, &whole) && !*rest)
        return (double)whole;
    if (!*label || label[strspn(label, "0123456789+-.eE")])
        return NAN;
    char *end;
    double number = strtod(label, &end);
    return *end ? NAN : number;
}

double label_code(const char *label) { return *label ? (double)(hash_text(label).low >> 11) : NAN; }
