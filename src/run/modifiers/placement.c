#include "run/modifiers/placement.h"

bool placement_is_needed(const CellStyle *style) {
    return style->wrap || style->whole_molecules || style->center || cell_style_has_copies(style);
}

bool placement_wraps(const CellStyle *style) {
    return !style->unwrap &&
           (style->wrap || style->whole_molecules || style->center || style->boundary_atoms);
}

bool placement_only_wraps(const CellStyle *style) {
    return style->wrap && !style->whole_molecules && !style->center &&
           !cell_style_has_copies(style);
}

// Into the cell, lowered by the margin. An atom that is a rounding error below a face is on it.
static Vec3 images_into_cell(const Lattice *lattice, Vec3 point, double margin) {
    return vec3_negate(
        vec3_floor(vec3_add(lattice_fractions(lattice, point), vec3_splat(margin + 1e-9))));
}

void placement_wrap(const Model *model, Frame *part) {
    Lattice lattice = lattice_of(&part->cell);
    for (size_t i = 0; i < part->states.count; i++) {
        Vec3 *position = &part->states.items[i].pose.position;
        if (body_has_images(&model->bodies.items[part->states.items[i].id]))
            *position = lattice_move(&lattice, *position, images_into_cell(&lattice, *position, 0));
    }
}

static void remember_stored(Placement *placement, const Model *model, const Frame *frame) {
    __typeof__(placement->bodies) recycled = placement->previous;
    placement->previous = placement->bodies;
    placement->bodies = recycled;
    ARRAY_RESIZE(placement->bodies, model->bodies.count);
    for (size_t id = 0; frame->states.count < model->bodies.count && id < model->bodies.count; id++)
        placement->bodies.items[id] = (Placed){vec3_splat(NAN), vec3_splat(NAN)};
    ARRAY_RESIZE(placement->anchors, frame->states.count);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        placement->anchors.items[i] = placement->bodies.items[state->id].stored =
            state->pose.position;
    }
}

// Unwrapped bodies have a plain centre of mass.
static bool find_centre(Placement *placement, const ModifierPipeline *pipeline, Frame *frame,
                        Error *error) {
    const Model *model = &pipeline->stored.model;
    const Centring *centring = &pipeline->centring;
    if (!selection_test(&centring->selection, frame, &placement->holds, error))
        return FAIL_PREFIXED(error, "%s: display.cell.center: ", pipeline->stored.name);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (placement->holds.items[i] && body_has_images(body))
            ARRAY_PUSH(placement->centred,
                       (CentreMember){state->id, body_weight(state, body), state->pose.position,
                                      placement->anchors.items[i]});
    }
    Cell cell = frame->cell;
    cell.wraps = pipeline->cell.unwrap ? 0 : cell.wraps;
    placement->centre = centre_find(&placement->centred, &cell, centring->edges);
    return true;
}

bool placement_apply(Placement *placement, const ModifierPipeline *pipeline, Frame *frame,
                     Error *error) {
    const CellStyle *style = &pipeline->cell;
    const Model *model = &pipeline->stored.model;
    remember_stored(placement, model, frame);
    if (style->whole_molecules)
        molecules_make_whole(frame, model, pipeline->molecule_column, &placement->molecules,
                             &placement->anchors);
    placement->centred.count = 0;
    placement->centre = (Centre){0};
    if (style->center && !find_centre(placement, pipeline, frame, error))
        return false;
    bool wraps = placement_wraps(style);
    double margin = style->boundary_atoms ? style->boundary_margin : 0;
    Lattice lattice = lattice_of(&frame->cell);
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        Vec3 *anchor = &placement->anchors.items[i], shift = placement->centre.shift;
        if (wraps)
            shift = lattice_move(&lattice, shift,
                                 images_into_cell(&lattice, vec3_add(*anchor, shift), margin));
        if (body_has_images(&model->bodies.items[state->id])) {
            state->pose.position = vec3_add(state->pose.position, shift);
            *anchor = vec3_add(*anchor, shift);
        }
        placement->bodies.items[state->id].placed = state->pose.position;
    }
    return true;
}

void placement_find_crossings(const Placement *placement, uint64_t unwrapped, Frame *keyframe) {
    Lattice lattice = lattice_of(&keyframe->cell);
    Frame stored = {.cell = keyframe->cell, .crossings = keyframe->crossings};
    stored.cell.wraps &= ~unwrapped;
    memset(&keyframe->crossings, 0, sizeof keyframe->crossings);
    for (size_t i = 0; i < keyframe->states.count; i++) {
        uint32_t id = keyframe->states.items[i].id;
        Placed from = placement->previous.items[id], to = placement->bodies.items[id];
        if (!vec3_is_given(from.stored))
            continue;
        Vec3 move = vec3_sub(to.placed, from.placed);
        Vec3 travel = lattice_move(&lattice, vec3_sub(to.stored, from.stored),
                                   frame_images(&stored, id, from.stored, to.stored));
        Vec3 images = lattice_images(&lattice, vec3_sub(travel, move));
        // The minimum image would be wrong for a long move too.
        if (!vec3_is_zero(images) || !vec3_is_zero(lattice_images(&lattice, move)))
            ARRAY_PUSH(keyframe->crossings, (Crossing){id, images});
    }
    free(stored.crossings.items);
}

// The short way, since the frame that was placed.
static Vec3 travel_of(const Placement *placement, const Lattice *lattice, const BodyState *state) {
    Vec3 move = vec3_sub(state->pose.position, placement->bodies.items[state->id].stored);
    return lattice_move(lattice, move, vec3_negate(lattice_images(lattice, move)));
}

static Vec3 travel_of_centre(const Placement *placement, const ModifierPipeline *pipeline,
                             const Lattice *lattice, const Frame *sample) {
    Vec3 moment = {0, 0, 0};
    double mass = 0;
    for (size_t i = 0; i < placement->centred.count; i++) {
        const BodyState *state = frame_find(sample, placement->centred.items[i].id);
        if (!state)
            continue;
        double weight = placement->centred.items[i].weight;
        moment = vec3_add_scaled(moment, travel_of(placement, lattice, state), weight);
        mass += weight;
    }
    Vec3 travel = mass > 0 ? vec3_scale(moment, 1 / mass) : moment;
    uint64_t edges = pipeline->centring.edges;
    Vec3 is_centred = {(double)(edges & 1), (double)(edges >> 1 & 1), (double)(edges >> 2 & 1)};
    return sample->cell.wraps
               ? cell_translation(&sample->cell,
                                  vec3_mul(lattice_span(lattice, travel), is_centred))
               : travel;
}

void placement_follow(const Placement *placement, const ModifierPipeline *pipeline,
                      const Frame *shown, const uint8_t *is_selected, Frame *sample) {
    Lattice lattice = lattice_of(&sample->cell);
    Vec3 drift = travel_of_centre(placement, pipeline, &lattice, sample);
    Frame stored = {.states = sample->states};
    memset(&sample->states, 0, sizeof sample->states);
    ARRAY_RESERVE(sample->states, shown->states.count);
    for (size_t i = 0; i < shown->states.count; i++) {
        const BodyState *now = &shown->states.items[i];
        const BodyState *then =
            is_selected[now->id]
                ? frame_find(&stored, replicas_original(&pipeline->replicas, now->id))
                : NULL;
        if (!then)
            continue;
        BodyState state = *then;
        state.id = now->id;
        if (body_has_images(&pipeline->stored.model.bodies.items[then->id]))
            state.pose.position =
                vec3_add(now->pose.position, vec3_sub(travel_of(placement, &lattice, then), drift));
        ARRAY_PUSH(sample->states, state);
    }
    free(stored.states.items);
}

void placement_free(Placement *placement) {
    free(placement->bodies.items);
    free(placement->previous.items);
    free(placement->anchors.items);
    free(placement->centred.items);
    free(placement->holds.items);
    molecule_scratch_free(&placement->molecules);
}
