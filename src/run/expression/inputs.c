#include "run/expression/inputs.h"

// Over the group's members that are in the frame and have a value. NaN if there are none.
static double number_of_group(const FrameInputs *prepared, const Variable *variable, Target group) {
    const VariableSource *source = prepared->source;
    double sum = 0, weights = 0;
    for (uint32_t id = group.first; id < target_limit(group); id = target_next(group, id)) {
        const BodyState *state = target_has(group, id) ? frame_find(prepared->frame, id) : NULL;
        double value = state ? variable_number(source, variable, prepared->frame, state) : NAN;
        if (state && id == group.first && group.end == id + 1)
            return value;
        if (!state || isnan(value))
            continue;
        double mass = body_state_mass(state, &source->desc.model.bodies.items[id]);
        double weight = variable->kind <= VARIABLE_HEIGHT && mass > 0 ? mass : 1;
        sum += weight * value;
        weights += weight;
    }
    bool is_sum = variable->kind >= VARIABLE_MASS && variable->kind <= VARIABLE_TOTAL;
    return weights == 0 ? NAN : is_sum ? sum : sum / weights;
}

static Vec3 centre_of(const FrameInputs *prepared, Target group) {
    double centre[3];
    for (size_t axis = 0; axis < 3; axis++)
        centre[axis] =
            number_of_group(prepared, &(Variable){.kind = VARIABLE_POSITION, .index = axis}, group);
    return (Vec3){centre[0], centre[1], centre[2]};
}

// To the nearest periodic image. In a skewed cell that may be a neighbour of the one that rounding
// the fractional coordinates gives.
static double distance_between(const FrameInputs *prepared, Vec3 a, Vec3 b) {
    const Cell *cell = &prepared->frame->cell;
    Vec3 offset = vec3_sub(a, b);
    const Vec3 *reciprocals = prepared->reciprocals;
    Vec3 images = {rint(vec3_dot(offset, reciprocals[0])), rint(vec3_dot(offset, reciprocals[1])),
                   rint(vec3_dot(offset, reciprocals[2]))};
    offset = vec3_sub(offset, cell_translation(cell, images));
    double least = vec3_dot(offset, offset);
    if (!prepared->is_skewed)
        return sqrt(least);
    int reach[3];
    for (int edge = 0; edge < 3; edge++)
        reach[edge] = (int)(cell->wraps >> edge & 1);
    for (int i = -reach[0]; i <= reach[0]; i++) {
        for (int j = -reach[1]; j <= reach[1]; j++) {
            for (int k = -reach[2]; k <= reach[2]; k++) {
                Vec3 image = vec3_add(offset, cell_translation(cell, (Vec3){i, j, k}));
                least = scalar_min(vec3_dot(image, image), least);
            }
        }
    }
    return sqrt(least);
}

static InputValue read_shared(const FrameInputs *prepared, const Input *input, Vec3 origin) {
    const Variable *variable = &input->variable;
    if (input->is_distance)
        return (InputValue){distance_between(prepared, centre_of(prepared, input->body), origin)};
    if (!variable_is_per_body(variable))
        return (InputValue){
            variable_number(prepared->source, variable, prepared->frame, &(BodyState){0})};
    if (!variable->is_text)
        return (InputValue){number_of_group(prepared, variable, input->body)};
    const BodyState *state = frame_find(prepared->frame, input->body.first);
    return (InputValue){
        .text = state ? variable_text(prepared->source, variable, prepared->frame, state) : ""};
}

void frame_inputs_prepare(FrameInputs *prepared, const VariableSource *source, const Frame *frame,
                          const Input *inputs, size_t count) {
    const Cell *cell = &frame->cell;
    prepared->source = source;
    prepared->frame = frame;
    prepared->is_skewed = false;
    for (int edge = 0; edge < 3; edge++) {
        bool wraps = cell->wraps >> edge & 1;
        prepared->reciprocals[edge] = wraps ? cell_reciprocal(cell, edge) : vec3_splat(0);
        prepared->is_skewed |= vec3_dot(cell->edges[edge], cell->edges[(edge + 1) % 3]) != 0;
    }
    for (size_t i = 0; i < count; i++) {
        prepared->origins[i] =
            inputs[i].is_distance ? centre_of(prepared, inputs[i].other) : vec3_splat(0);
        if (!input_is_per_body(&inputs[i]) && !inputs[i].statistic)
            prepared->values[i] = read_shared(prepared, &inputs[i], prepared->origins[i]);
    }
}

InputValue input_read(const FrameInputs *prepared, const Input *input, size_t index,
                      const BodyState *state) {
    const Variable *variable = &input->variable;
    if (!input_is_per_body(input))
        return prepared->values[index];
    if (input->is_distance)
        return (InputValue){
            distance_between(prepared, state->pose.position, prepared->origins[index])};
    if (variable->is_text)
        return (InputValue){.text =
                                variable_text(prepared->source, variable, prepared->frame, state)};
    return (InputValue){variable_number(prepared->source, variable, prepared->frame, state)};
}
