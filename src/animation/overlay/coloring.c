#include "animation/overlay/coloring.h"

#include "core/model/layout.h"

#define FIXED_GREY 0.8

// A plot's quantities of one part, and "energy" for their "total".
static const char *const NUMBERS[] = {"speed",  "spin", "energy", "kinetic", "potential",
                                      "height", "x",    "y",      "z",       "vx",
                                      "vy",     "vz",   "radius"};

// More kinds than this are counted no further.
enum { MAX_CODES = 1000 };

static bool fail_unknown(const Input *input, const char *name, Error *error) {
    const Model *model = &input->model;
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        text_list_add_unique(&names, NUMBERS[i]);
    const char *others[] = {"mass", "type", "shape", "material", "group"};
    for (size_t i = 0; i < COUNT_OF(others) + model->values.count; i++)
        text_list_add_unique(&names, i < COUNT_OF(others)
                                         ? others[i]
                                         : model->values.items[i - COUNT_OF(others)].name);
    Bytes list = {0};
    for (size_t i = 0; i < names.count; i++)
        text_append(&list, "%s%s", i ? ", " : "", names.items[i]);
    error_set(error, "%s: render.color_by: there is no quantity \"%.200s\"; the quantities are %s",
              input->name, name, list.items);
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
    for (size_t i = 0; i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        if (entry->fixed || entry->shape == SHAPE_PLANE)
            continue;
        first = first ? first : entry;
        *by_material |= strcmp(material_name(entry), material_name(first)) != 0;
        *by_shape |= entry->shape != first->shape;
    }
    *by_shape |= !*by_material;
}

static void sort_entries(Coloring *coloring, ColorKey *key, const char *name) {
    const Scene *scene = &coloring->input->scene;
    bool by_material = strcmp(name, "material") == 0, by_shape = strcmp(name, "shape") == 0;
    if (strcmp(name, "type") == 0)
        choose_type_parts(scene, &by_material, &by_shape);
    ARRAY_EXTEND(coloring->categories, scene->entries.count);
    for (size_t i = 0; i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        if (entry->fixed || entry->shape == SHAPE_PLANE)
            continue;
        char *label = by_material && by_shape && entry->choice.name
                          ? text_format("%s %s", entry->choice.name, SHAPE_NAMES[entry->shape])
                      : by_shape    ? text_format("%s", SHAPE_NAMES[entry->shape])
                      : by_material ? text_format("%s", material_name(entry))
                      : entry->name ? text_format("%s", entry->name)
                                    : text_format("%zu", i);
        uint32_t kind = 0;
        while (kind < key->categories.count && strcmp(key->categories.items[kind], label) != 0)
            kind++;
        if (kind < MAX_CODES)
            text_list_add_unique(&key->categories, label);
        coloring->categories.items[i] = kind;
        free(label);
    }
    coloring->method = COLORING_ENTRIES;
    key->name = text_format("%c%s", name[0] - 'a' + 'A', name + 1);
}

// A file's own column wins over a quantity of the same name.
bool coloring_begin(Coloring *coloring, ColorKey *key, const Input *input, Error *error) {
    *coloring = (Coloring){input, .least = INFINITY, .greatest = -INFINITY};
    *key = (ColorKey){.map = input->scene.render.color_map};
    const char *name = input->scene.render.color_by;
    if (!name)
        return true;
    int column = model_find_value(&input->model, name);
    if (column >= 0) {
        const ValueColumn *values = &input->model.values.items[column];
        bool has_kinds = values->labels.count || strcmp(values->name, "type") == 0;
        coloring->method = has_kinds ? COLORING_CODES : COLORING_QUANTITY;
        coloring->quantity = (Quantity){.gauge = GAUGE_COLUMN, .column = (size_t)column};
        key->name = text_format("%s", values->name);
        return true;
    }
    if (!strcmp(name, "type") || !strcmp(name, "shape") || !strcmp(name, "material") ||
        !strcmp(name, "group")) {
        sort_entries(coloring, key, name);
        return true;
    }
    if (strcmp(name, "mass") == 0) {
        coloring->method = COLORING_MASS;
        RunUnits units = run_units(&input->model);
        key->name = text_format(units.has_masses ? "Mass" : "Assumed mass");
        key->unit = units.is_si ? "kg" : NULL;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        if (strcmp(name, NUMBERS[i]) != 0)
            continue;
        bool is_total = strcmp(name, "energy") == 0 && run_has_potential_energy(&input->scene);
        if (!quantity_find(is_total ? "total" : name, &input->scene, &input->model,
                           &coloring->quantity, error))
            return FAIL_PREFIXED(error, "%s: render.color_by: ", input->name);
        coloring->method = COLORING_QUANTITY;
        key->name = quantity_label(&coloring->quantity);
        key->unit = quantity_unit(&coloring->quantity);
        return true;
    }
    return fail_unknown(input, name, error);
}

bool coloring_needs_run(const Coloring *coloring) {
    return coloring->method != COLORING_NONE && coloring->method != COLORING_ENTRIES;
}

static double value_of(const Coloring *coloring, const Frame *frame, const BodyState *state) {
    const Input *input = coloring->input;
    if (coloring->method == COLORING_MASS)
        return body_state_mass(state, &input->model.bodies.items[state->id]);
    Gathering gathering = {0};
    quantity_add(&coloring->quantity, &input->scene, &input->model, frame, state, &gathering);
    return quantity_value(&coloring->quantity, gathering, 0);
}

// How many of the codes are below it.
static size_t rank_of(const Coloring *coloring, double code) {
    size_t low = 0, high = coloring->codes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (coloring->codes.items[middle] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_code(Coloring *coloring, double code) {
    size_t rank = rank_of(coloring, code), after = coloring->codes.count - rank;
    if (coloring->codes.count == MAX_CODES || (after && coloring->codes.items[rank] == code))
        return;
    ARRAY_PUSH(coloring->codes, code);
    memmove(coloring->codes.items + rank + 1, coloring->codes.items + rank, after * sizeof code);
    coloring->codes.items[rank] = code;
}

void coloring_add(Coloring *coloring, const Frame *frame) {
    for (size_t i = 0; coloring_needs_run(coloring) && i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double value = value_of(coloring, frame, state);
        if (coloring->input->model.bodies.items[state->id].fixed || !isfinite(value))
            continue;
        coloring->least = scalar_min(coloring->least, value);
        coloring->greatest = scalar_max(coloring->greatest, value);
        if (coloring->method == COLORING_CODES)
            add_code(coloring, value);
    }
}

static void name_codes(const Coloring *coloring, ColorKey *key) {
    const TextList *labels = &coloring->input->model.values.items[coloring->quantity.column].labels;
    for (size_t i = 0; i < coloring->codes.count; i++) {
        double code = coloring->codes.items[i];
        ARRAY_PUSH(key->categories, code >= 0 && code < (double)labels->count
                                        ? text_format("%s", labels->items[(size_t)code])
                                        : text_format("%.9g", code));
    }
}

void coloring_finish(Coloring *coloring, ColorKey *key) {
    const RenderSettings *render = &coloring->input->scene.render;
    if (coloring->method == COLORING_CODES)
        name_codes(coloring, key);
    bool has_values = coloring->least <= coloring->greatest;
    double low = has_values ? scalar_max(coloring->least, -1e300) : 0;
    double high = has_values ? scalar_min(coloring->greatest, 1e300) : 0;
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
    key->has_lower = coloring->least < key->low;
    key->has_higher = coloring->greatest > key->high;
}

void coloring_share(ColorKey *a, ColorKey *b) {
    a->low = b->low = scalar_min(a->low, b->low);
    a->high = b->high = scalar_max(a->high, b->high);
    a->has_lower = b->has_lower = a->has_lower || b->has_lower;
    a->has_higher = b->has_higher = a->has_higher || b->has_higher;
}

static Vec3 color_of(const Coloring *coloring, const ColorKey *key, const Frame *frame,
                     const BodyState *state) {
    if (coloring->method == COLORING_ENTRIES)
        return color_map_category(
            coloring->categories.items[coloring->input->model.bodies.items[state->id].entry]);
    double value = value_of(coloring, frame, state);
    if (isnan(value))
        return color_map_category(MAX_CATEGORIES);
    return coloring->method == COLORING_CODES
               ? color_map_category(rank_of(coloring, value))
               : color_map_at(key->map, (value - key->low) / (key->high - key->low));
}

void coloring_paint(const Coloring *coloring, const ColorKey *key, Frame *frame) {
    for (size_t i = 0; coloring->method != COLORING_NONE && i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &coloring->input->model.bodies.items[state->id];
        if (!body->fixed)
            state->tint = (Tint){.add = color_of(coloring, key, frame, state)};
        else if (body->shape.kind != SHAPE_PLANE &&
                 color_by_greys(body_material(body, &coloring->input->scene)))
            state->tint = (Tint){.add = vec3_splat(FIXED_GREY)};
    }
}

void coloring_free(Coloring *coloring, ColorKey *key) {
    free(coloring->categories.items);
    free(coloring->codes.items);
    free(key->name);
    text_list_free(&key->categories);
    *coloring = (Coloring){0};
    *key = (ColorKey){0};
}
