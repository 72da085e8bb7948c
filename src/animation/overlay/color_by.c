// Colour mapping: finds the range or the categories over a run, and tints bodies by them.
#include "animation/overlay/color_by.h"

#include "animation/overlay/categories.h"
#include "core/model/display.h"
#include "core/model/elements.h"
#include "core/model/layout.h"
#include "core/model/trajectory.h"
#include "run/expression/labels.h"

#define FIXED_GREY 0.8

static const char *text_of(const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    if (scene->render.color_by || !scene->display || !scene->display->legend)
        return scene->render.color_by;
    return model_types(&desc->model)->count ? "type" : scene->trajectory ? "name" : "group";
}

// Elements have their usual colours, and the user may have given types theirs.
static bool types_have_colors(const RunDesc *desc, const Variable *variable) {
    const Scene *scene = &desc->scene;
    bool is_type = variable->kind == VARIABLE_LABELLED_COLUMN
                       ? variable->index == 0 && model_types(&desc->model)->count
                       : variable->kind == VARIABLE_ENTRY_LABEL;
    return is_type && (elements_name_types(model_types(&desc->model)) ||
                       (scene->trajectory && scene->trajectory->types.count));
}

// Without the variation from body to body.
static Vec3 own_color(const RunDesc *desc, const BodyState *state) {
    const Body *body = &desc->model.bodies.items[state->id];
    const Material *material = body_material(body, &desc->scene);
    Vec3 color = material->variation > 0 ? vec3_or(material->color, *body->color) : *body->color;
    return vec3_add(vec3_mul(state->tint.keep, color), state->tint.add);
}

static void see_category(ColorBy *mapping, ColorKey *key, Swatch *swatch, const BodyState *state) {
    ARRAY_EXTEND(mapping->is_seen, key->categories.count);
    if (!swatch || mapping->is_seen.items[swatch->place])
        return;
    mapping->is_seen.items[swatch->place] = true;
    swatch->is_own = mapping->has_own_colors;
    swatch->color = own_color(mapping->desc, state);
}

static void add_category(ColorBy *mapping, ColorKey *key, const Frame *frame,
                         const BodyState *state, double code) {
    Swatch *swatch = categories_find(key, code);
    if (!swatch && !key->has_higher)
        swatch =
            categories_add(key, code, expression_text(mapping->quantity.expression, frame, state));
    see_category(mapping, key, swatch, state);
}

// Listing them all first gives each the same colour, whatever is selected. A column's are in its
// own order, and the others in the order of the bodies.
static void list_categories(ColorBy *mapping, ColorKey *key, const Variable *variable) {
    const Model *model = &mapping->desc->model;
    for (size_t i = 0; variable->kind == VARIABLE_LABELLED_COLUMN && i < variable->labels.count;
         i++) {
        const char *label = variable->labels.items[i];
        double code = variable->is_text ? label_code(label) : variable->numbers[i];
        if (!isnan(code) && !categories_find(key, code))
            categories_add(key, code, text_format("%s", label));
    }
    const Body *bodies = model->bodies.items;
    for (uint32_t id = 0;
         variable_is_constant(variable) && id < model->bodies.count && !key->has_higher; id++) {
        bool is_repeat = id && variable->kind != VARIABLE_NAME && !bodies[id - 1].fixed &&
                         bodies[id].desc_index == bodies[id - 1].desc_index &&
                         bodies[id].shape.kind == bodies[id - 1].shape.kind;
        BodyState state = {id, .tint = TINT_NONE};
        if (!bodies[id].fixed && !is_repeat)
            add_category(mapping, key, &(Frame){0}, &state,
                         expression_value(mapping->quantity.expression, &(Frame){0}, &state));
    }
    mapping->is_ordered = key->categories.count > 0;
}

static void begin_categories(ColorBy *mapping, ColorKey *key) {
    const Expression *expression = mapping->quantity.expression;
    const Variable *variable = expression_variable(expression);
    if (expression_traits(expression).type == EXPRESSION_CONDITION) {
        categories_add(key, 0, text_format("false"));
        categories_add(key, 1, text_format("true"));
    }
    mapping->has_own_colors = !mapping->desc->scene.render.color_by ||
                              (variable && types_have_colors(mapping->desc, variable));
    if (variable)
        list_categories(mapping, key, variable);
    if (color_by_needs_run(mapping))
        mapping->is_seen.count = 0;
}

bool color_by_begin(ColorBy *mapping, ColorKey *key, const RunDesc *desc, Error *error) {
    *mapping = (ColorBy){desc, .min = INFINITY, .max = -INFINITY};
    *key = (ColorKey){.map = desc->scene.render.color_map};
    const char *text = text_of(desc);
    Quantity *quantity = &mapping->quantity;
    if (!text)
        return true;
    if (!quantity_find_scalar(text, desc, quantity, error))
        return FAIL_PREFIXED(error, "%s: render.color_by: ", desc->name);
    ExpressionType type = expression_traits(quantity->expression).type;
    bool is_type = strcmp(quantity->label, TYPE_COLUMN) == 0;
    key->has_numbered_colors = type == EXPRESSION_NUMBER && color_by_shows_molecules(&desc->scene);
    key->is_categorical = quantity->is_categorical || type == EXPRESSION_CONDITION || is_type ||
                          key->has_numbered_colors;
    key->name = is_type && elements_name_types(model_types(&desc->model))
                    ? text_format("Element")
                    : quantity_label(quantity);
    key->unit = quantity_unit(quantity);
    if (key->is_categorical)
        begin_categories(mapping, key);
    return true;
}

// A display may hide some of the categories.
bool color_by_needs_run(const ColorBy *mapping) {
    const Expression *expression = mapping->quantity.expression;
    return expression && !(mapping->is_ordered && expression_traits(expression).is_constant &&
                           !mapping->desc->scene.display);
}

bool color_by_needs_whole_frames(const ColorBy *mapping) {
    const Expression *expression = mapping->quantity.expression;
    return expression && expression_traits(expression).needs_whole_frame;
}

// For each of the frame's states. The caller frees them.
static double *values_of(const ColorBy *mapping, const Frame *frame) {
    double *values = memory_new(frame->states.count + 1, sizeof *values);
    quantity_values(&mapping->quantity, frame, frame->states.items, frame->states.count, values);
    return values;
}

void color_by_add(ColorBy *mapping, ColorKey *key, const Frame *frame) {
    if (!color_by_needs_run(mapping))
        return;
    double *values = values_of(mapping, frame), last = NAN;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        bool is_faded = state->id < frame->is_faded.count && frame->is_faded.items[state->id];
        if (values[i] == last || !isfinite(values[i]) || is_faded ||
            mapping->desc->model.bodies.items[state->id].fixed)
            continue;
        last = values[i];
        mapping->min = scalar_min(mapping->min, last);
        mapping->max = scalar_max(mapping->max, last);
        if (key->is_categorical)
            add_category(mapping, key, frame, state, last);
    }
    free(values);
}

static void finish_categories(ColorBy *mapping, ColorKey *key) {
    bool is_condition =
        expression_traits(mapping->quantity.expression).type == EXPRESSION_CONDITION;
    bool keeps_order = mapping->is_ordered || is_condition;
    ARRAY_EXTEND(mapping->is_seen, key->categories.count + 1);
    if (!keeps_order)
        categories_sort(key);
    categories_assign_colors(key);
    if (keeps_order)
        categories_keep(key, mapping->is_seen.items);
}

void color_by_finish(ColorBy *mapping, ColorKey *key) {
    const RenderSettings *render = &mapping->desc->scene.render;
    if (key->is_categorical) {
        finish_categories(mapping, key);
        return;
    }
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
    if (a->is_categorical != b->is_categorical)
        return;
    if (a->is_categorical)
        categories_merge(a, b);
    a->low = b->low = scalar_min(a->low, b->low);
    a->high = b->high = scalar_max(a->high, b->high);
    a->has_lower = b->has_lower = a->has_lower || b->has_lower;
    a->has_higher = b->has_higher = a->has_higher || b->has_higher;
}

static Vec3 color_of(const ColorKey *key, double value) {
    if (isnan(value))
        return color_map_category(MAX_CATEGORIES);
    return key->is_categorical
               ? categories_color(key, value)
               : color_map_at(key->map, (value - key->low) / (key->high - key->low));
}

void color_by_apply(const ColorBy *mapping, const ColorKey *key, Frame *frame) {
    if (!mapping->quantity.expression || !mapping->desc->scene.render.color_by)
        return;
    double *values = values_of(mapping, frame);
    Vec3 color = {0};
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &mapping->desc->model.bodies.items[state->id];
        if (!i || values[i] != values[i - 1])
            color = color_of(key, values[i]);
        if (!body->fixed)
            state->tint = (Tint){.add = color};
        else if (body->shape.kind != SHAPE_PLANE &&
                 color_by_greys(body_material(body, &mapping->desc->scene)))
            state->tint = (Tint){.add = vec3_splat(FIXED_GREY)};
    }
    free(values);
}

void color_by_free(ColorBy *mapping, ColorKey *key) {
    quantity_free(&mapping->quantity);
    free(mapping->is_seen.items);
    *mapping = (ColorBy){0};
    color_key_free(key);
}
