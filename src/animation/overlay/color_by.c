// Colour mapping: finds the range or the categories over a run, and tints bodies by them.
#include "animation/overlay/color_by.h"

#include "animation/overlay/categories.h"
#include "core/model/display.h"
#include "core/model/elements.h"
#include "core/model/layout.h"
#include "core/model/surface_face.h"
#include "core/model/trajectory.h"
#include "core/model/type_style.h"
#include "run/bonds/bonds.h"
#include "run/expression/labels.h"
#include "run/modifiers/modifiers.h"

// Of fixed bodies. A pale one that is seen through would wash out the colours behind it.
#define FIXED_GREY 0.8
#define SEE_THROUGH_GREY 0.42

static const char *text_of(const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    if (scene->render.color_by || !scene_has_legend(scene))
        return scene->render.color_by;
    const TextList *types = model_types(&desc->model);
    // A few bodies of one type have a colour each.
    bool are_alike = types->count <= 1 && !model_has_elements(&desc->model);
    return !scene->trajectory                                         ? "group"
           : are_alike && desc->model.bodies.count <= MAX_LEGEND_ROWS ? "name"
                                                                      : "type";
}

// Elements have their usual colours, and the user may have given types theirs.
static bool types_have_colors(const RunDesc *desc, const Variable *variable) {
    const Scene *scene = &desc->scene;
    bool is_type = variable->kind == VARIABLE_LABELLED_COLUMN
                       ? variable->index == 0 && model_types(&desc->model)->count
                       : variable->kind == VARIABLE_ENTRY_LABEL;
    bool has_colors =
        model_has_elements(&desc->model) || (scene->trajectory && scene->trajectory->types.count);
    for (size_t i = 0; scene->display && i < scene->display->types.count; i++) {
        const TypeStyle *style = &scene->display->types.items[i];
        has_colors |= type_style_has_material(style) || vec3_is_given(style->color);
    }
    return is_type && has_colors;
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
    swatch->color = own_color(&mapping->run.desc, state);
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
    const Model *model = &mapping->run.desc.model;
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
    mapping->has_own_colors = !mapping->run.desc.scene.render.color_by ||
                              (variable && types_have_colors(&mapping->run.desc, variable));
    if (variable)
        list_categories(mapping, key, variable);
    if (color_by_needs_run(mapping))
        mapping->is_seen.count = 0;
}

static ColorKey *force_key(const ForceScale *scale) {
    ColorKey *key = scale ? memory_new(1, sizeof *key) : NULL;
    if (key)
        *key = (ColorKey){text_format("%s", scale->name), scale->unit, .map = scale->map,
                          .high = scale->high, .has_higher = scale->has_higher};
    return key;
}

bool color_by_begin(ColorBy *mapping, ColorKey *key, const Run *run, Error *error) {
    const RunDesc *desc = &run->desc;
    const RenderSettings *render = &desc->scene.render;
    *mapping = (ColorBy){*run};
    *key = (ColorKey){.map = render->color_map,
                      .min = INFINITY,
                      .max = -INFINITY,
                      .given_low = render->color_min,
                      .given_high = render->color_max,
                      .next = force_key(run_force_scale(run))};
    const char *text = text_of(desc);
    Quantity *quantity = &mapping->quantity;
    if (!text)
        return true;
    Run true_sizes = run_view(run, VIEW_TABLE);
    if (!quantity_find_scalar(text, &true_sizes.desc, quantity, error))
        return FAIL_PREFIXED(error, "%s: render.color_by: ", desc->name);
    ExpressionType type = expression_traits(quantity->expression).type;
    bool is_type = strcmp(quantity->label, TYPE_COLUMN) == 0;
    key->has_numbered_colors = type == EXPRESSION_NUMBER && color_by_shows_molecules(&desc->scene);
    key->is_categorical = quantity->is_categorical || type == EXPRESSION_CONDITION || is_type ||
                          key->has_numbered_colors;
    if (layout_explains_bodies(&desc->scene))
        key->name = !is_type ? quantity_label(quantity)
                             : text_format(model_has_elements(&desc->model) ? "Element" : "Type");
    key->unit = quantity_unit(quantity);
    if (key->is_categorical)
        begin_categories(mapping, key);
    return true;
}

// A display may hide some of the categories.
bool color_by_needs_run(const ColorBy *mapping) {
    const Expression *expression = mapping->quantity.expression;
    return expression && !(mapping->is_ordered && expression_traits(expression).is_constant &&
                           !mapping->run.desc.scene.display);
}

bool color_by_needs_whole_frames(const ColorBy *mapping) {
    const Expression *expression = mapping->quantity.expression;
    return expression && expression_traits(expression).needs_whole_frame;
}

// For each of the frame's states. The caller frees them.
static double *values_of(const ColorBy *mapping, const Frame *frame) {
    static const char *const sized[] = {"radius", "energy", "kinetic", "total"};
    Frame copy = {0};
    for (size_t i = 0;
         i < COUNT_OF(sized) && run_changes_sizes(&mapping->run) && !copy.states.items; i++) {
        if (!expression_mentions(mapping->quantity.expression, sized[i]))
            continue;
        ARRAY_COPY(copy.states, frame->states);
        run_restore_sizes(&mapping->run, copy.states.items, copy.states.count);
    }
    Frame measured = *frame;
    measured.states.items = copy.states.items ? copy.states.items : frame->states.items;
    double *values = memory_new(frame->states.count + 1, sizeof *values);
    quantity_values(&mapping->quantity, &measured, measured.states.items, measured.states.count,
                    values);
    free(copy.states.items);
    return values;
}

void color_by_add(ColorBy *mapping, ColorKey *key, const Frame *frame) {
    if (!color_by_needs_run(mapping))
        return;
    // Force chains fade every grain.
    bool has_highlight = !key->next;
    double *values = values_of(mapping, frame), last = NAN;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        bool is_faded =
            has_highlight && state->id < frame->is_faded.count && frame->is_faded.items[state->id];
        if (values[i] == last || !isfinite(values[i]) || is_faded ||
            mapping->run.desc.model.bodies.items[state->id].fixed)
            continue;
        last = values[i];
        key->min = scalar_min(key->min, last);
        key->max = scalar_max(key->max, last);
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

static void choose_range(ColorKey *key) {
    bool has_values = key->min <= key->max;
    double low = has_values ? scalar_max(key->min, -1e300) : 0;
    double high = has_values ? scalar_min(key->max, 1e300) : 0;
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
    key->low = number_or(key->given_low, low);
    key->high = number_or(key->given_high, high);
    // One end was given, and lies beyond every value.
    double span = scalar_max(high - low, scalar_max(fabs(key->low), fabs(key->high)));
    if (key->low >= key->high && isnan(key->given_high))
        key->high = key->low + span;
    else if (key->low >= key->high)
        key->low = key->high - span;
    key->has_lower = key->min < key->low;
    key->has_higher = key->max > key->high;
}

void color_by_finish(ColorBy *mapping, ColorKey *key) {
    if (key->is_categorical)
        finish_categories(mapping, key);
    else if (mapping->quantity.expression)
        choose_range(key);
}

// The values are merged before the ends are chosen, unless the runs were given different ends.
static void merge_bars(ColorKey *a, ColorKey *b) {
    a->min = b->min = scalar_min(a->min, b->min);
    a->max = b->max = scalar_max(a->max, b->max);
    choose_range(a);
    choose_range(b);
    a->low = b->low = scalar_min(a->low, b->low);
    a->high = b->high = scalar_max(a->high, b->high);
    a->has_lower = b->has_lower = a->min < a->low;
    a->has_higher = b->has_higher = a->max > a->high;
}

void color_by_merge_ranges(ColorKey *a, ColorKey *b) {
    if (a->is_categorical && b->is_categorical)
        categories_merge(a, b);
    else if (a->low < a->high && b->low < b->high)
        merge_bars(a, b);
}

static Vec3 color_of(const ColorKey *key, double value) {
    if (isnan(value))
        return color_map_category(MAX_CATEGORIES);
    return key->is_categorical
               ? categories_color(key, value)
               : color_map_at(key->map, (value - key->low) / (key->high - key->low));
}

// A fixed vertex among moving ones, such as a cloth's pin, has its value too.
static void set_levels(const Model *model, const ColorKey *key, const double *values,
                       Frame *frame) {
    for (size_t i = 0; !key->is_categorical && i < frame->faces.count; i++) {
        SurfaceFace *face = &frame->faces.items[i];
        bool is_fixed = true;
        for (int k = 0; k < 3; k++)
            is_fixed &= model->bodies.items[face->at[k]].fixed;
        for (int k = 0; k < 3 && !is_fixed; k++) {
            double value = values[frame_find(frame, face->at[k]) - frame->states.items];
            double level = (value - key->low) / (key->high - key->low);
            face->levels[k] = isnan(level) ? NAN : (float)scalar_clamp(level, -1e9, 1e9);
        }
    }
}

void color_by_apply(const ColorBy *mapping, const ColorKey *key, Frame *frame) {
    if (!mapping->quantity.expression || !mapping->run.desc.scene.render.color_by)
        return;
    double *values = values_of(mapping, frame);
    Vec3 color = {0};
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &mapping->run.desc.model.bodies.items[state->id];
        const Material *material = body_material(body, &mapping->run.desc.scene);
        if (!i || values[i] != values[i - 1])
            color = color_of(key, values[i]);
        if (!body->fixed)
            state->tint = (Tint){.add = color};
        else if (body->shape.kind != SHAPE_PLANE && color_by_greys(material))
            state->tint =
                (Tint){.add = vec3_splat(material->opacity < 1 ? SEE_THROUGH_GREY : FIXED_GREY)};
    }
    set_levels(&mapping->run.desc.model, key, values, frame);
    free(values);
}

void color_by_free(ColorBy *mapping, ColorKey *key) {
    quantity_free(&mapping->quantity);
    free(mapping->is_seen.items);
    *mapping = (ColorBy){0};
    color_key_free(key);
}
