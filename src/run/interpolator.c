#include "run/interpolator.h"

#include "run/import.h"

static bool holds(const HeldKeyframe *held, const Input *input, size_t keyframe) {
    return held->input == input && held->keyframe == keyframe;
}

static HeldKeyframe *place_for(Interpolator *interpolator, size_t keyframe) {
    return &interpolator->held[interpolator->is_frugal ? 0 : keyframe % 2];
}

static bool read_into(Interpolator *interpolator, const Input *input, size_t keyframe, Frame *frame,
                      Error *error) {
    if (!tpk_read_frame(&input->keyframes, &input->model, keyframe, &interpolator->scratch, frame,
                        error))
        return false;
    import_show_floor(input, frame);
    return true;
}

static bool hold(Interpolator *interpolator, const Input *input, size_t keyframe, Error *error) {
    HeldKeyframe *held = place_for(interpolator, keyframe);
    if (holds(held, input, keyframe))
        return true;
    bool ok = read_into(interpolator, input, keyframe, &held->frame, error);
    held->input = ok ? input : NULL;
    held->keyframe = keyframe;
    return ok;
}

static void copy_states(Frame *to, const Frame *from) {
    to->time = from->time;
    to->has_impact_records = from->has_impact_records;
    to->is_snapshot = from->is_snapshot;
    to->cell = from->cell;
    ARRAY_COPY(to->states, from->states);
    ARRAY_COPY(to->values, from->values);
    joint_soft_copy(&to->joint_soft, &from->joint_soft);
}

bool interpolator_read_keyframe(Interpolator *interpolator, const Input *input, size_t keyframe,
                                Error *error) {
    const HeldKeyframe *held = place_for(interpolator, keyframe);
    if (!holds(held, input, keyframe))
        return read_into(interpolator, input, keyframe, &interpolator->frame, error);
    copy_states(&interpolator->frame, &held->frame);
    ARRAY_COPY(interpolator->frame.bounces, held->frame.bounces);
    ARRAY_COPY(interpolator->frame.impacts, held->frame.impacts);
    ARRAY_COPY(interpolator->frame.crossings, held->frame.crossings);
    return true;
}

static bool start_from(Interpolator *interpolator, const Input *input, size_t keyframe,
                       Error *error) {
    if (interpolator->is_frugal)
        return interpolator_read_keyframe(interpolator, input, keyframe, error);
    if (!hold(interpolator, input, keyframe, error))
        return false;
    copy_states(&interpolator->frame, &place_for(interpolator, keyframe)->frame);
    return true;
}

bool interpolator_read_time(Interpolator *interpolator, const Input *input, double time,
                            Error *error) {
    const ChunkLocation *keyframes = input->keyframes.keyframes.items;
    size_t count = input->keyframes.keyframes.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(keyframes[middle].time <= time ? &before : &after) = middle;
    }
    double share = after == count ? 0
                                  : (time - keyframes[before].time) /
                                        (keyframes[after].time - keyframes[before].time);
    if (share < INTERPOLATOR_SNAP || share > 1 - INTERPOLATOR_SNAP)
        return interpolator_read_keyframe(interpolator, input, share < 0.5 ? before : after, error);
    if (!start_from(interpolator, input, before, error) || !hold(interpolator, input, after, error))
        return false;
    frame_interpolate(&interpolator->frame, &place_for(interpolator, after)->frame, time);
    return true;
}

void interpolator_keep_only_frame(Interpolator *interpolator) {
    for (size_t i = 0; i < COUNT_OF(interpolator->held); i++)
        frame_free(&interpolator->held[i].frame);
    free(interpolator->scratch.items);
    *interpolator =
        (Interpolator){.frame = interpolator->frame, .is_frugal = interpolator->is_frugal};
}

void interpolator_free(Interpolator *interpolator) {
    interpolator_keep_only_frame(interpolator);
    frame_free(&interpolator->frame);
}

bool interpolator_scan(const Input *input,
                       bool (*see)(void *context, const Frame *frame, Error *error), void *context,
                       Error *error) {
    Interpolator interpolator = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < input->keyframes.keyframes.count; k++)
        ok = interpolator_read_keyframe(&interpolator, input, k, error) &&
             see(context, &interpolator.frame, error);
    interpolator_free(&interpolator);
    return ok;
}
