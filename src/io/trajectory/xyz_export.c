// The extended XYZ writer.
#include "io/trajectory/xyz_export.h"

#include "core/base/number_text.h"
#include "core/model/elements.h"
#include "core/model/trajectory.h"
#include "io/trajectory/string_view.h"

#include <ctype.h>

static void add_number(Bytes *text, double number) { text_append_cell(text, ' ', number); }

static void add_vector(Bytes *text, Vec3 v) {
    add_number(text, v.x);
    add_number(text, v.y);
    add_number(text, v.z);
}

// Most readers split rows at spaces, and know no quotes.
static void add_word(Bytes *text, const char *word) {
    if (text->count)
        ARRAY_PUSH(*text, ' ');
    for (const char *at = word; *at; at++)
        if (*at == ' ' || *at == '"' || *at == '%' || (*at == '\'' && at == word))
            text_append(text, "%%%02X", (unsigned)*at);
        else
            ARRAY_PUSH(*text, (uint8_t)*at);
}

// Whether the types can serve as the species. ASE wants exact symbols there, or X for none.
static bool has_elements(const Model *model) {
    const TextList *labels = model_types(model);
    for (size_t i = 0; i < labels->count; i++) {
        const Element *element = element_find(labels->items[i]);
        if (strcmp(labels->items[i], element ? element->symbol : "X") != 0)
            return false;
    }
    return labels->count && !model_finding(model, NO_ELEMENTS_TOPIC);
}

// ASE refuses a file that has a property twice.
static bool is_reserved(const ValueColumn *column) {
    return sv_index_in(
               sv_from(column->name),
               "species|pos|positions|id|name|orientation|velo|omega|radius|mass|color|shape|"
               "size|masses|momenta|numbers") >= 0;
}

static bool has_whole_names(const Model *model) {
    for (size_t id = 0; id < model->bodies.count; id++) {
        const char *name = model->bodies.items[id].name;
        size_t digits = strspn(name, "0123456789");
        if (model->bodies.items[id].shape.kind != SHAPE_PLANE &&
            (name[digits] || digits > 9 || (*name == '0' && digits > 1)))
            return false;
    }
    return true;
}

XyzLayout xyz_layout(const Model *model) {
    XyzLayout layout = {.has_elements = has_elements(model),
                        .has_whole_names = has_whole_names(model)};
    const char *counter = run_units(model).counter;
    layout.clock_key = !counter ? "Time" : strcmp(counter, "step") == 0 ? "Step" : "Frame";
    for (size_t id = 0; id < model->bodies.count; id++) {
        ShapeKind kind = model->bodies.items[id].shape.kind;
        layout.has_shapes |= kind != SHAPE_SPHERE && kind != SHAPE_PLANE;
    }
    return layout;
}

static void add_comment(Bytes *text, const XyzLayout *layout, const Frame *frame,
                        const Model *model) {
    const Cell *cell = &frame->cell;
    if (cell_exists(cell)) {
        text_append(text, "Lattice=\"%.12g %.12g %.12g", cell->edges[0].x, cell->edges[0].y,
                    cell->edges[0].z);
        add_vector(text, cell->edges[1]);
        add_vector(text, cell->edges[2]);
        text_append(text, "\" Origin=\"%.12g %.12g %.12g\" ", cell->origin.x, cell->origin.y,
                    cell->origin.z);
    }
    // Other programs need numbers for masses and radii, but guesses must not be read back as data.
    RunUnits units = run_units(model);
    text_append(text, "%s%s", units.has_masses ? "" : "masses_assumed=T ",
                units.has_radii ? "" : "radii_assumed=T ");
    text_append(text,
                "Properties=species:S:1:pos:R:3:%s:orientation:R:4:velo:R:3:omega:R:3:radius:R:1:"
                "mass:R:1:color:R:3%s:masses:R:1:momenta:R:3",
                layout->has_whole_names ? "id:I:1" : "name:S:1",
                layout->has_shapes ? ":shape:S:1:size:R:3" : "");
    for (size_t k = layout->has_elements; k < model->values.count; k++) {
        ARRAY_PUSH(*text, ':');
        if (is_reserved(&model->values.items[k]))
            text_append(text, "value_");
        for (const char *at = model->values.items[k].name; *at; at++)
            if (isalnum((uint8_t)*at) || at[1])
                ARRAY_PUSH(*text,
                           isalnum((uint8_t)*at) || (uint8_t)*at >= 0x80 ? (uint8_t)*at : '_');
        text_append(text, ":%c:1", model->values.items[k].labels.count ? 'S' : 'R');
    }
    text_append(text, " %s=%.12g pbc=\"%c %c %c\"\n", layout->clock_key, frame->time,
                cell->wraps & 1 ? 'T' : 'F', cell->wraps & 2 ? 'T' : 'F',
                cell->wraps & 4 ? 'T' : 'F');
}

// The format has no empty field, so X or nan stands for one.
static void add_value(Bytes *row, const Frame *frame, const BodyState *state, const Model *model,
                      size_t column) {
    const TextList *labels = &model->values.items[column].labels;
    double value = frame_value(frame, state, model, column);
    if (labels->count)
        add_word(row, isnan(value) ? "X" : labels->items[(size_t)value]);
    else if (isnan(value))
        add_word(row, "nan");
    else
        add_number(row, value);
}

static void add_body(Bytes *row, const XyzLayout *layout, const Frame *frame,
                     const BodyState *state, const Model *model) {
    const Body *body = &model->bodies.items[state->id];
    Quat rotation = state->pose.orientation;
    Shape shape = body_state_shape(state, body);
    if (layout->has_elements)
        add_value(row, frame, state, model, 0);
    else
        add_word(row, "X");
    add_vector(row, state->pose.position);
    add_word(row, body->name);
    add_vector(row, quat_vector_part(rotation));
    add_number(row, rotation.w);
    add_vector(row, state->motion.velocity);
    add_vector(row, state->motion.spin);
    add_number(row, vec3_min_component(shape.half));
    add_number(row, body_state_mass(state, body));
    add_vector(row, body_state_color(state, body));
    if (layout->has_shapes) {
        add_word(row, SHAPE_NAMES[shape.kind]);
        add_vector(row, vec3_scale(shape.half, 2));
    }
    // ASE has its own names for these, and derives the velocity.
    add_number(row, body_state_mass(state, body));
    add_vector(row, vec3_scale(state->motion.velocity, body_state_mass(state, body)));
    for (size_t k = layout->has_elements; k < model->values.count; k++)
        add_value(row, frame, state, model, k);
    ARRAY_PUSH(*row, '\n');
}

bool xyz_write_frame(OutputFile *file, const XyzLayout *layout, const Frame *frame,
                     const Model *model, Error *error) {
    size_t count = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        count += model->bodies.items[frame->states.items[i].id].shape.kind != SHAPE_PLANE;
    Bytes text = {0};
    text_append(&text, "%zu\n", count);
    add_comment(&text, layout, frame, model);
    bool ok = output_file_write(file, text.items, text.count, error);
    for (size_t i = 0; ok && i < frame->states.count; i++) {
        text.count = 0;
        if (model->bodies.items[frame->states.items[i].id].shape.kind != SHAPE_PLANE)
            add_body(&text, layout, frame, &frame->states.items[i], model);
        ok = output_file_write(file, text.items, text.count, error);
    }
    free(text.items);
    return ok;
}
