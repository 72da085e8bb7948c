#include "run/modifiers/style_match.h"

#include "core/model/display.h"
#include "core/model/elements.h"
#include "core/model/trajectory.h"
#include "run/expression/labels.h"
#include "scene/schema/presets.h"
#include "scene/schema/schema_type_style.h"

// An import's types and ids are often both numbers, and a number then means the type.
static const StyleMatch MEANINGS[] = {MATCH_TYPE, MATCH_ELEMENT,  MATCH_GROUP,
                                      MATCH_NAME, MATCH_MATERIAL, MATCH_SHAPE};

static bool names_match(const char *name, const char *label) {
    return label && strcmp(name, label) == 0;
}

// NULL if it has none. `body` may be NULL for a type or an element.
static const char *label_of(const RunDesc *desc, StyleMatch match, const Body *body,
                            const char *type) {
    const Element *element = match == MATCH_ELEMENT && type ? element_find(type) : NULL;
    if (match == MATCH_TYPE || match == MATCH_ELEMENT)
        return match == MATCH_TYPE ? type : element ? element->symbol : NULL;
    const BodyDesc *entry = &desc->scene.body_descs.items[body->desc_index];
    const BodyDesc *item =
        &desc->scene.body_descs.items[scene_item_of(&desc->scene, body->desc_index)];
    return match == MATCH_NAME                      ? body->name
           : match == MATCH_MATERIAL                ? entry->choice.name
           : match == MATCH_SHAPE                   ? SHAPE_NAMES[body->shape.kind]
           : desc->scene.trajectory && !body->fixed ? NULL
                                                    : item->name;
}

// Appends every label of that kind, with some repeats.
static void list_labels(const RunDesc *desc, StyleMatch match, StringList *labels) {
    const TextList *types = model_types(&desc->model);
    bool is_of_type = match == MATCH_TYPE || match == MATCH_ELEMENT;
    if (match == MATCH_ELEMENT && !model_has_elements(&desc->model))
        return;
    for (size_t i = 0; i < (is_of_type ? types->count : desc->model.bodies.count); i++) {
        const char *label = is_of_type ? label_of(desc, match, NULL, types->items[i])
                                       : label_of(desc, match, &desc->model.bodies.items[i], NULL);
        if (label && (!labels->count || labels->items[labels->count - 1] != label))
            ARRAY_PUSH(*labels, label);
    }
}

static bool has_label(const RunDesc *desc, StyleMatch match, const char *name) {
    if (match == MATCH_NAME && model_types(&desc->model)->count && !isnan(label_number(name)))
        return false;
    StringList labels = {0};
    list_labels(desc, match, &labels);
    bool found = false;
    for (size_t i = 0; i < labels.count && !found; i++)
        found = names_match(name, labels.items[i]);
    free((void *)labels.items);
    return found;
}

static bool fail_unknown_name(const RunDesc *desc, const char *name, Error *error) {
    StringList labels = {0};
    list_labels(desc, MATCH_TYPE, &labels);
    bool has_types = labels.count > 0;
    list_labels(desc, MATCH_GROUP, &labels);
    list_labels(desc, MATCH_MATERIAL, &labels);
    if (!has_types)
        list_labels(desc, MATCH_SHAPE, &labels);
    if (!has_types && desc->scene.trajectory)
        list_labels(desc, MATCH_NAME, &labels);
    char *known = labels_describe((Labels){labels.items, labels.count});
    error_set(error, "%s: display.types: there is no %s \"%.200s\"; the choices are %.1200s",
              desc->name, has_types ? "type" : "body, group, material or shape", name, known);
    free(known);
    free((void *)labels.items);
    return false;
}

static bool check_material(const RunDesc *desc, const TypeStyle *style, Error *error) {
    if (!style->choice.name || type_style_material(style, &desc->scene))
        return true;
    Bytes list = {0};
    for (size_t i = 0; i < desc->scene.materials.count; i++)
        text_append(&list, "%s, ", desc->scene.materials.items[i].name);
    for (const char *const *preset = PRESET_NAMES; *preset; preset++)
        text_append(&list, "%s%s", *preset, preset[1] ? ", " : "");
    error_set(error, "%s: display.types.%s: there is no material \"%s\"; the materials are %.1200s",
              desc->name, style->name, style->choice.name, (char *)list.items);
    free(list.items);
    return false;
}

bool style_matcher_create(StyleMatcher *matcher, const RunDesc *desc, Error *error) {
    *matcher = (StyleMatcher){desc};
    const Display *display = desc->scene.display;
    for (size_t i = 0; i < display->types.count; i++) {
        const TypeStyle *style = &display->types.items[i];
        const StyleMatch *match = MEANINGS;
        while (!has_label(desc, *match, style->name))
            if (++match == MEANINGS + COUNT_OF(MEANINGS))
                return fail_unknown_name(desc, style->name, error);
        if (!check_material(desc, style, error))
            return false;
        ARRAY_PUSH(matcher->matches, *match);
        matcher->has_names |= *match == MATCH_NAME;
    }
    return true;
}

void style_matcher_free(StyleMatcher *matcher) { free(matcher->matches.items); }

static void fill_in(TypeStyle *style, const TypeStyle *other) {
    bool has_material = type_style_has_material(style);
    bool has_size = type_style_has_size(style);
    style->name = style->name ? style->name : other->name;
    style->choice = has_material ? style->choice : other->choice;
    style->color = has_material ? style->color : vec3_or(style->color, other->color);
    style->opacity = number_or(style->opacity, other->opacity);
    style->hidden = style->hidden == SWITCH_UNSET ? other->hidden : style->hidden;
    style->shape = style->shape == STYLE_SHAPE_UNSET ? other->shape : style->shape;
    style->radius = has_size ? style->radius : other->radius;
    style->size = has_size ? style->size : other->size;
    style->scale = number_or(style->scale, other->scale);
}

TypeStyle style_of_body(const StyleMatcher *matcher, const Body *body, const char *type) {
    const TypeStyle *styles = matcher->desc->scene.display->types.items;
    TypeStyle merged = {TYPE_STYLE_UNSET};
    for (StyleMatch match = 0; match < MATCH_KINDS; match++)
        for (size_t i = 0; i < matcher->matches.count; i++)
            if (matcher->matches.items[i] == match &&
                names_match(styles[i].name, label_of(matcher->desc, match, body, type)))
                fill_in(&merged, &styles[i]);
    return merged;
}

const TypeStyle *style_of_name(const StyleMatcher *matcher, const Body *body) {
    const TypeStyle *styles = matcher->desc->scene.display->types.items;
    for (size_t i = 0; matcher->has_names && i < matcher->matches.count; i++)
        if (matcher->matches.items[i] == MATCH_NAME && names_match(styles[i].name, body->name))
            return &styles[i];
    return NULL;
}
