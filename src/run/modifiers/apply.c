#include "run/modifiers/apply.h"

#include "run/modifiers/filter.h"
#include "run/modifiers/scratch.h"

void modifier_scratch_destroy(ModifierScratch *scratch) {
    if (!scratch)
        return;
    bond_scratch_destroy(scratch->bonds);
    free(scratch->faces.ids.items);
    placement_free(&scratch->placement);
    replica_scratch_free(&scratch->replicas);
    free(scratch->holds.items);
    free(scratch->by_id.items);
    free(scratch);
}

const RunDesc *modifiers_stored_desc(const Run *run) {
    return run->modifiers ? &run->modifiers->pipeline->stored : &run->desc;
}

const Unwrapping *modifiers_unwrapping(const Run *run) {
    return run->modifiers ? run->modifiers->pipeline->unwrapping : NULL;
}

bool modifiers_place_bodies(const Run *run) {
    const Modifiers *modifiers = run->modifiers;
    return modifiers && placement_is_needed(&modifiers->pipeline->cell) &&
           !(modifiers->view == VIEW_MEASURED && modifiers->pipeline->only_preset_moves);
}

static bool has_view(const Run *run, RunView view) {
    return run->modifiers && run->modifiers->view <= view;
}

bool modifiers_filter_bodies(const Run *run) {
    return (has_view(run, VIEW_MEASURED) && run->modifiers->pipeline->select.expression) ||
           (has_view(run, VIEW_BODIES) && type_styles_hide_any(run->modifiers->pipeline->styler));
}

bool modifiers_suit_parts(const Run *run) {
    const ModifierPipeline *pipeline = run->modifiers ? run->modifiers->pipeline : NULL;
    const Expression *select = has_view(run, VIEW_MEASURED) ? pipeline->select.expression : NULL;
    return (!modifiers_place_bodies(run) || (placement_only_wraps(&pipeline->cell) &&
                                             !pipeline->resets_origin && !pipeline->unwrapped)) &&
           !(select && expression_traits(select).needs_whole_frame) &&
           !(has_view(run, VIEW_PICTURE) &&
             (pipeline->shown.model.may_have_bonds || pipeline->shown.model.may_fade ||
              pipeline->shown.model.has_faces));
}

bool modifiers_can_follow(const Run *run, const ModifierScratch *scratch, size_t keyframe) {
    return !keyframe || !modifiers_place_bodies(run) ||
           (scratch && scratch->pipeline == run->modifiers->pipeline &&
            scratch->keyframe + 1 == keyframe);
}

static bool place(const Run *run, ModifierScratch *scratch, size_t keyframe, Frame *frame,
                  Error *error) {
    const ModifierPipeline *pipeline = run->modifiers->pipeline;
    if (keyframe == FRAME_PART) {
        placement_wrap(&pipeline->stored.model, frame);
        return true;
    }
    bool has_crossings = keyframe && keyframe != NO_KEYFRAME && !pipeline->unwrapping &&
                         modifiers_can_follow(run, scratch, keyframe);
    scratch->pipeline = NULL;
    if (pipeline->resets_origin)
        frame->cell.origin = (Vec3){0, 0, 0};
    if (!placement_apply(&scratch->placement, pipeline, frame, error))
        return false;
    scratch->pipeline = keyframe == NO_KEYFRAME ? NULL : pipeline;
    scratch->keyframe = keyframe;
    if (has_crossings)
        placement_find_crossings(&scratch->placement, pipeline->unwrapped, frame);
    else
        frame->crossings.count = 0;
    if (has_view(run, VIEW_TABLE) && pipeline->replicas.bodies)
        replicas_apply(&pipeline->replicas, frame, scratch->placement.anchors.items,
                       &scratch->replicas);
    return true;
}

static bool select_bodies(const ModifierPipeline *pipeline, ModifierScratch *scratch, Frame *frame,
                          Error *error) {
    if (!selection_test(&pipeline->select, frame, &scratch->holds, error))
        return FAIL_PREFIXED(error, "%s: display.select: ", pipeline->stored.name);
    frame_keep_bodies(frame, scratch->holds.items, &scratch->by_id);
    return true;
}

// It comes before the selection, since its expression may read a body that is not selected.
static bool fade_bodies(const ModifierPipeline *pipeline, ModifierScratch *scratch, Frame *frame,
                        Error *error) {
    if (!selection_test(&pipeline->highlight, frame, &scratch->holds, error))
        return FAIL_PREFIXED(error, "%s: display.highlight: ", pipeline->stored.name);
    ARRAY_EXTEND(frame->is_faded, pipeline->shown.model.bodies.count);
    for (size_t i = 0; i < frame->states.count; i++)
        frame->is_faded.items[frame->states.items[i].id] = !scratch->holds.items[i];
    return true;
}

static void restyle(const ModifierPipeline *pipeline, Frame *frame, Bytes *is_drawn) {
    if (pipeline->bond_step.is_drawn)
        bonds_shrink_spheres(pipeline->bond_step.bonds, frame);
    if (pipeline->styler)
        type_styles_apply(pipeline->styler, frame, is_drawn);
}

bool run_changes_sizes(const Run *run) {
    const ModifierPipeline *pipeline = has_view(run, VIEW_BODIES) ? run->modifiers->pipeline : NULL;
    return pipeline && (pipeline->bond_step.is_drawn || pipeline->styler);
}

// A sphere has grown since the start as much as it is drawn to have.
void run_restore_sizes(const Run *run, BodyState *states, size_t count) {
    const ModifierPipeline *pipeline = run->modifiers->pipeline;
    Bytes unused = {0};
    for (BodyState *state = states; state < states + count; state++) {
        double initial = pipeline->replicated.model.bodies.items[state->id].shape.half.x;
        BodyState drawn = {state->id, .radius = initial};
        restyle(pipeline, &(Frame){.states = {&drawn, 1}}, &unused);
        state->radius = drawn.radius > 0 ? initial * (state->radius / drawn.radius) : initial;
    }
    free(unused.items);
}

bool modifiers_apply(const Run *run, ModifierScratch **scratch, size_t keyframe, Frame *frame,
                     Error *error) {
    frame->bonds.count = frame->faces.count = frame->is_faded.count = 0;
    if (!run->modifiers)
        return true;
    const ModifierPipeline *pipeline = run->modifiers->pipeline;
    if (!*scratch)
        *scratch = memory_new(1, sizeof **scratch);
    // Bonds and molecules still cross the sides of an unwrapped run's cell, though no path does.
    uint64_t wrapped = frame->cell.wraps;
    if (pipeline->unwrapped) {
        frame->cell.wraps |= pipeline->unwrapped;
        frame->cell.wraps = cell_valid_wraps(&frame->cell);
    }
    const BondStep *step = &pipeline->bond_step;
    bool draws_bonds = step->is_drawn && has_view(run, VIEW_PICTURE);
    bool places = modifiers_place_bodies(run);
    if ((draws_bonds || (places && step->joins_molecules)) &&
        !bonds_fill(step->bonds, &(*scratch)->bonds, frame, error))
        return false;
    if (pipeline->stored.model.has_faces && has_view(run, VIEW_PICTURE) &&
        !faces_fill(run, &pipeline->stored.model, &(*scratch)->faces, frame, error))
        return false;
    if (places && !place(run, *scratch, keyframe, frame, error))
        return false;
    if (!draws_bonds)
        frame->bonds.count = 0;
    if (!places || !placement_wraps(&pipeline->cell))
        frame->cell.wraps = wrapped;
    faces_drop_wrapped(frame, &(*scratch)->by_id);
    if (has_view(run, VIEW_PICTURE) && pipeline->highlight.expression &&
        !fade_bodies(pipeline, *scratch, frame, error))
        return false;
    if (has_view(run, VIEW_MEASURED) && pipeline->select.expression &&
        !select_bodies(pipeline, *scratch, frame, error))
        return false;
    if (draws_bonds)
        bond_step_fade(step, &pipeline->shown, frame);
    if (!has_view(run, VIEW_BODIES))
        return true;
    restyle(pipeline, frame, &(*scratch)->holds);
    if (type_styles_hide_any(pipeline->styler))
        frame_keep_bodies(frame, (*scratch)->holds.items, &(*scratch)->by_id);
    return true;
}

void modifiers_follow(const Run *run, const ModifierScratch *scratch, const Frame *shown,
                      const uint8_t *is_selected, Frame *sample) {
    if (modifiers_place_bodies(run)) {
        placement_follow(&scratch->placement, run->modifiers->pipeline, shown, is_selected, sample);
        return;
    }
    Lattice lattice = lattice_of(&sample->cell);
    for (size_t i = 0; sample->cell.wraps && i < sample->states.count; i++) {
        Vec3 *position = &sample->states.items[i].pose.position;
        const BodyState *now = frame_find(shown, sample->states.items[i].id);
        if (now)
            *position =
                lattice_move(&lattice, *position,
                             lattice_images(&lattice, vec3_sub(now->pose.position, *position)));
    }
}
