// Colour mapping: finds the range or the categories over a run, and tints bodies by them.
#include "animation/overlay/color_by.h"

#include "core/model/layout.h"

#define FIXED_GREY 0.8

// A plot's scalar quantities, and "energy" for their "total".
static const char *const SCALAR_NAMES[] = {"speed",  "spin", "energy", "kinetic", "potential",
                                           "height", "x",    "y",      "z",       "vx",
                                           "vy",     "vz",   "radius"};

// Categories past this many are not told apart.
enum { MAX_DISTINCT = 1000 };

static bool fail_unknown(const RunDesc *desc, const char *name, Error *error) {
    const Model *model = &desc->model;
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(SCALAR_NAMES); i++)
        text_list_add_unique(&names, SCALAR_NAMES[i]);
    const char *others[] = {"mass", "type", "shape", "material", "group"};
    for (size_t i = 0; i < COUNT_OF(others) + model->values.count; i++)
        text_list_add_unique(&names, i < COUNT_OF(others)
                                         ? others[i]
                                         : model->values.items[i - COUNT_OF(others)].name);
    Bytes list = {0};
    for (size_t i = 0; i < names.count; i++)
        text_append(&list, "%s%s", i ? ", " : "", names.items[i]);
    error_set(error, "%s: render.color_by: there is no quantity \"%.200s\"; the quantities are %s",
              desc->name, name, list.items);
    free(list.items);
    text_list_free(&names);
    return false;
}

static const char *material_name(const BodyDesc *entry) {
    return entry->choice.name ? entry->choice.name : "other";
}

// A type is a material and a shape, less whichever all the moving bodies share.
static void choose_type_parts(const Scene *scene, bool *by_material, bool *by_shape) {
    const BodyDesc *first = NULL;
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *entry = &scene->body_descs.items[i];
        if (body_desc_is_fixed(entry))
            continue;
        first = first ? first : entry;
        *by_material |= strcmp(material_name(entry), material_name(first)) != 0;
        *by_shape |= entry->shape != first->shape;
    }
    *by_shape |= !*by_material;
}

static void categorize_entries(ColorBy *mapping, ColorKey *key, const char *name) {
    const Scene *scene = &mapping->desc->scene;
    bool by_material = strcmp(name, "material") == 0, by_shape = strcmp(name, "shape") == 0;
    if (strcmp(name, "type") == 0)
        choose_type_parts(scene, &by_material, &by_shape);
    ARRAY_EXTEND(mapping->categories, scene->body_descs.count);
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *entry = &scene->body_descs.items[i];
        if (body_desc_is_fixed(entry))
            continue;
        char *label = by_material && by_shape && entry->choice.name
                          ? text_format("%s %s", entry->choice.name, SHAPE_NAMES[entry->shape])
                      : by_shape    ? text_format("%s", SHAPE_NAMES[entry->shape])
                      : by_material ? text_format("%s", material_name(entry))
                      : entry->name ? text_format("%s", entry->name)
                                    : text_format("%zu", i);
        uint32_t category = 0;
        while (category < key->categories.count &&
               strcmp(key->categories.items[category], label) != 0)
            category++;
        if (category < MAX_DISTINCT)
            text_list_add_unique(&key->categories, label);
        mapping->categories.items[i] = category;
        free(label);
    }
    mapping->mode = COLOR_BY_ENTRY;
    key->name = text_format("%c%s", name[0] - 'a' + 'A', name + 1);
}

// A file's own column wins over a quantity of the same name.
bool color_by_begin(ColorBy *mapping, ColorKey *key, const RunDesc *desc, Error *error) {
    *mapping = (ColorBy){desc, .min = INFINITY, .max = -INFINITY};
    *key = (ColorKey){.map = desc->scene.render.color_map};
    const char *name = desc->scene.render.color_by;
    if (!name)
        return true;
    int column = model_find_value(&desc->model, name);
    if (column >= 0) {
        const ValueColumn *values = &desc->model.values.items[column];
        bool is_categorical = values->labels.count || strcmp(values->name, "type") == 0;
        mapping->mode = is_categorical ? COLOR_BY_CODE : COLOR_BY_QUANTITY;
        mapping->quantity = (Quantity){.kind = QUANTITY_COLUMN, .column = (size_t)column};
        key->name = text_format("%s", values->name);
        return true;
    }
    if (!strcmp(name, "type") || !strcmp(name, "shape") || !strcmp(name, "material") ||
        !strcmp(name, "group")) {
        categorize_entries(mapping, key, name);
        return true;
    }
    if (strcmp(name, "mass") == 0) {
        mapping->mode = COLOR_BY_MASS;
        RunUnits units = run_units(&desc->model);
        key->name = text_format(units.has_masses ? "Mass" : "Assumed mass");
        key->unit = units.is_si ? "kg" : NULL;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(SCALAR_NAMES); i++) {
        if (strcmp(name, SCALAR_NAMES[i]) != 0)
            continue;
        bool is_total = strcmp(name, "energy") == 0 && run_has_potential_energy(&desc->scene);
        if (!quantity_find(is_total ? "total" : name, &desc->scene, &desc->model,
                           &mapping->quantity, error))
            return FAIL_PREFIXED(error, "%s: render.color_by: ", desc->name);
        mapping->mode = COLOR_BY_QUANTITY;
        key->name = quantity_label(&mapping->quantity);
        key->unit = quantity_unit(&mapping->quantity);
        return true;
    }
    return fail_unknown(desc, name, error);
}

bool color_by_needs_run(const ColorBy *mapping) {
    return mapping->mode != COLOR_BY_NONE && mapping->mode != COLOR_BY_ENTRY;
}

static double value_of(const ColorBy *mapping, const Frame *frame, const BodyState *state) {
    const RunDesc *desc = mapping->desc;
    if (mapping->mode == COLOR_BY_MASS)
        return body_state_mass(state, &desc->model.bodies.items[state->id]);
    Accumulator accumulator = {0};
    quantity_add(&mapping->quantity, &desc->scene, &desc->model, frame, state, &accumulator);
    return quantity_value(&mapping->quantity, accumulator, 0);
}

// The lower bound: how many of the codes are below it.
static size_t code_index(const ColorBy *mapping, double code) {
    size_t low = 0, high = mapping->codes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mapping->codes.items[middle] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_code(ColorBy *mapping, double code) {
    size_t index = code_index(mapping, code), after = mapping->codes.count - index;
    if (mapping->codes.count == MAX_DISTINCT || (after && mapping->codes.items[index] == code))
        return;
    ARRAY_PUSH(mapping->codes, code);
    memmove(mapping->codes.items + index + 1, mapping->codes.items + index, after * sizeof code);
    mapping->codes.items[index] = code;
}

void color_by_add(ColorBy *mapping, const Frame *frame) {
    for (size_t i = 0; color_by_needs_run(mapping) && i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double value = value_of(mapping, frame, state);
        if (mapping->desc->model.bodies.items[state->id].fixed || !isfinite(value))
            continue;
        mapping->min = scalar_min(mapping->min, value);
        mapping->max = scalar_max(mapping->max, value);
        if (mapping->mode == COLOR_BY_CODE)
            add_code(mapping, value);
    }
}

static void label_codes(const ColorBy *mapping, ColorKey *key) {
    const TextList *labels = &mapping->desc->model.values.items[mapping->quantity.column].labels;
    for (size_t i = 0; i < mapping->codes.count; i++) {
        double code = mapping->codes.items[i];
        ARRAY_PUSH(key->categories, code >= 0 && code < (double)labels->count
                                        ? text_format("%s", labels->items[(size_t)code])
                                        : text_format("%.9g", code));
    }
}

void color_by_finish(ColorBy *mapping, ColorKey *key) {
    const RenderSettings *render = &mapping->desc->scene.render;
    if (mapping->mode == COLOR_BY_CODE)
        label_codes(mapping, key);
    bool has_values = mapping->min <= mapping->max;
    double low = has_values ? scalar_max(mapping->min, -1e300) : 0;
    double high = has_values ? scalar_min(mapping->max, 1e300) : 0;
    double size = scalar_max(fabs(low), fabs(high));
    // Keyframes keep about seven digits, and their rounding must not be shown as a difference.
    if (high - low <= 1e-5 * size) {
        low = scalar_min(low, 0);
        high = size > 0 ? scalar_max(high, 0) : 1;
    } else if (key->map == MAP_COOLWARM && low < 0 && high > 0) {
        low = -size;
        high = size;
    } else if (low > 0 && low < high / 20) {
        low = 0;
    }
    key->low = number_or(render->color_min, low);
    key->high = number_or(render->color_max, high);
    // One end was given, and lies beyond every value.
    double span = scalar_max(high - low, scalar_max(fabs(key->low), fabs(key->high)));
    if (key->low >= key->high && isnan(render->color_max))
        key->high = key->low + span;
    else if (key->low >= key->high)
        key->low = key->high - span;
    key->has_lower = mapping->min < key->low;
    key->has_higher = mapping->max > key->high;
}

void color_by_merge_ranges(ColorKey *a, ColorKey *b) {
    a->low = b->low = scalar_min(a->low, b->low);
    a->high = b->high = scalar_max(a->high, b->high);
    a->has_lower = b->has_lower = a->has_lower || b->has_lower;
    a->has_higher = b->has_higher = a->has_higher || b->has_higher;
}

static Vec3 color_of(const ColorBy *mapping, const ColorKey *key, const Frame *frame,
                     const BodyState *state) {
    if (mapping->mode == COLOR_BY_ENTRY)
        return color_map_category(
            mapping->categories.items[mapping->desc->model.bodies.items[state->id].desc_index]);
    double value = value_of(mapping, frame, state);
    if (isnan(value))
        return color_map_category(MAX_CATEGORIES);
    return mapping->mode == COLOR_BY_CODE
               ? color_map_category(code_index(mapping, value))
               : color_map_at(key->map, (value - key->low) / (key->high - key->low));
}

void color_by_apply(const ColorBy *mapping, const ColorKey *key, Frame *frame) {
    for (size_t i = 0; mapping->mode != COLOR_BY_NONE && i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &mapping->desc->model.bodies.items[state->id];
        if (!body->fixed)
            state->tint = (Tint){.add = color_of(mapping, key, frame, state)};
        else if (body->shape.kind != SHAPE_PLANE &&
                 color_by_greys(body_material(body, &mapping->desc->scene)))
            state->tint = (Tint){.add = vec3_splat(FIXED_GREY)};
    }
}

void color_by_free(ColorBy *mapping, ColorKey *key) {
    free(mapping->categories.items);
    free(mapping->codes.items);
    free(key->name);
    text_list_free(&key->categories);
    *mapping = (ColorBy){0};
    *key = (ColorKey){0};
}
