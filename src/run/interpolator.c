#include "run/interpolator.h"

#include "run/import.h"

static bool holds(const HeldKeyframe *held, const Input *input, size_t keyframe) {
    return held->input == input && held->keyframe == keyframe;
}

static HeldKeyframe *place_for(Sampler *sampler, size_t keyframe) {
    return &sampler->held[sampler->is_frugal ? 0 : keyframe % 2];
}

static bool read_into(Sampler *sampler, const Input *input, size_t keyframe, Frame *frame,
                      Error *error) {
    if (!tpk_read_frame(&input->keyframes, &input->cast, keyframe, &sampler->scratch, frame, error))
        return false;
    import_show_floor(input, frame);
    return true;
}

static bool hold(Sampler *sampler, const Input *input, size_t keyframe, Error *error) {
    HeldKeyframe *held = place_for(sampler, keyframe);
    if (holds(held, input, keyframe))
        return true;
    bool ok = read_into(sampler, input, keyframe, &held->frame, error);
    held->input = ok ? input : NULL;
    held->keyframe = keyframe;
    return ok;
}

static void copy_states(Frame *to, const Frame *from) {
    to->time = from->time;
    to->knows_impacts = from->knows_impacts;
    to->is_snapshot = from->is_snapshot;
    to->cell = from->cell;
    ARRAY_COPY(to->states, from->states);
    ARRAY_COPY(to->values, from->values);
    flex_copy(&to->flex, &from->flex);
}

bool sampler_read_keyframe(Sampler *sampler, const Input *input, size_t keyframe, Error *error) {
    const HeldKeyframe *held = place_for(sampler, keyframe);
    if (!holds(held, input, keyframe))
        return read_into(sampler, input, keyframe, &sampler->frame, error);
    copy_states(&sampler->frame, &held->frame);
    ARRAY_COPY(sampler->frame.bounces, held->frame.bounces);
    ARRAY_COPY(sampler->frame.impacts, held->frame.impacts);
    return true;
}

static bool start_from(Sampler *sampler, const Input *input, size_t keyframe, Error *error) {
    if (sampler->is_frugal)
        return sampler_read_keyframe(sampler, input, keyframe, error);
    if (!hold(sampler, input, keyframe, error))
        return false;
    copy_states(&sampler->frame, &place_for(sampler, keyframe)->frame);
    return true;
}

bool sampler_read_time(Sampler *sampler, const Input *input, double time, Error *error) {
    const ChunkPlace *keyframes = input->keyframes.keyframes.items;
    size_t count = input->keyframes.keyframes.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(keyframes[middle].time <= time ? &before : &after) = middle;
    }
    double share = after == count ? 0
                                  : (time - keyframes[before].time) /
                                        (keyframes[after].time - keyframes[before].time);
    if (share < SAMPLER_SNAP || share > 1 - SAMPLER_SNAP)
        return sampler_read_keyframe(sampler, input, share < 0.5 ? before : after, error);
    if (!start_from(sampler, input, before, error) || !hold(sampler, input, after, error))
        return false;
    frame_advance_toward(&sampler->frame, &place_for(sampler, after)->frame, time);
    return true;
}

void sampler_keep_only_frame(Sampler *sampler) {
    for (size_t i = 0; i < COUNT_OF(sampler->held); i++)
        frame_free(&sampler->held[i].frame);
    free(sampler->scratch.items);
    *sampler = (Sampler){.frame = sampler->frame, .is_frugal = sampler->is_frugal};
}

void sampler_free(Sampler *sampler) {
    sampler_keep_only_frame(sampler);
    frame_free(&sampler->frame);
}

bool sampler_scan(const Input *input, bool (*see)(void *context, const Frame *frame, Error *error),
                  void *context, Error *error) {
    Sampler sampler = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < input->keyframes.keyframes.count; k++)
        ok =
            sampler_read_keyframe(&sampler, input, k, error) && see(context, &sampler.frame, error);
    sampler_free(&sampler);
    return ok;
}
