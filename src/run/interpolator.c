#include "run/interpolator.h"

static bool is_hit(const CachedKeyframe *cached, const Run *run, size_t keyframe) {
    return cached->tpk == run->tpk && cached->keyframe == keyframe;
}

static CachedKeyframe *cache_slot(Interpolator *interpolator, size_t keyframe) {
    return &interpolator->cache[interpolator->low_memory ? 0 : keyframe % 2];
}

static BodyState floor_state(const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    return (BodyState){.id = (uint32_t)desc->model.bodies.count - 1,
                       .pose =
                           body_desc_pose(&scene->body_descs.items[scene->body_descs.count - 1]),
                       .tint = TINT_NONE};
}

static bool read_into(Interpolator *interpolator, const Run *run, size_t keyframe, Frame *frame,
                      Error *error) {
    if (!tpk_read_frame(run->tpk, &run->desc.model, keyframe, &interpolator->scratch, frame, error))
        return false;
    if (run->desc.has_floor)
        ARRAY_PUSH(frame->states, floor_state(&run->desc));
    return true;
}

static bool load_cached(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error) {
    CachedKeyframe *cached = cache_slot(interpolator, keyframe);
    if (is_hit(cached, run, keyframe))
        return true;
    bool ok = read_into(interpolator, run, keyframe, &cached->frame, error);
    cached->tpk = ok ? run->tpk : NULL;
    cached->keyframe = keyframe;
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

bool interpolator_read_keyframe(Interpolator *interpolator, const Run *run, size_t keyframe,
                                Error *error) {
    const CachedKeyframe *cached = cache_slot(interpolator, keyframe);
    if (!is_hit(cached, run, keyframe))
        return read_into(interpolator, run, keyframe, &interpolator->frame, error);
    copy_states(&interpolator->frame, &cached->frame);
    ARRAY_COPY(interpolator->frame.bounces, cached->frame.bounces);
    ARRAY_COPY(interpolator->frame.impacts, cached->frame.impacts);
    ARRAY_COPY(interpolator->frame.crossings, cached->frame.crossings);
    return true;
}

static bool start_from(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error) {
    if (interpolator->low_memory)
        return interpolator_read_keyframe(interpolator, run, keyframe, error);
    if (!load_cached(interpolator, run, keyframe, error))
        return false;
    copy_states(&interpolator->frame, &cache_slot(interpolator, keyframe)->frame);
    return true;
}

// A drive may shake or turn several times between keyframes, so it is evaluated, not interpolated.
static void place_driven_bodies(const RunDesc *desc, Frame *frame, const Frame *next) {
    for (size_t i = 0; desc->model.has_driven_bodies && i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &desc->model.bodies.items[state->id];
        const BodyState *known = body->driven ? frame_find(next, state->id) : NULL;
        if (known) {
            state->pose = known->pose;
            *state = body_state_driven(body, &desc->scene, *state, next->time, frame->time);
        }
    }
}

bool interpolator_read_time(Interpolator *interpolator, const Run *run, double time, Error *error) {
    const ChunkLocation *keyframes = run->tpk->keyframes.items;
    size_t count = run->tpk->keyframes.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(keyframes[middle].time <= time ? &before : &after) = middle;
    }
    double fraction = after == count ? 0
                                     : (time - keyframes[before].time) /
                                           (keyframes[after].time - keyframes[before].time);
    if (fraction < INTERPOLATOR_SNAP || fraction > 1 - INTERPOLATOR_SNAP)
        return interpolator_read_keyframe(interpolator, run, fraction < 0.5 ? before : after,
                                          error);
    if (!start_from(interpolator, run, before, error) ||
        !load_cached(interpolator, run, after, error))
        return false;
    const Frame *next = &cache_slot(interpolator, after)->frame;
    frame_interpolate(&interpolator->frame, next, time);
    place_driven_bodies(&run->desc, &interpolator->frame, next);
    return true;
}

void interpolator_keep_only_frame(Interpolator *interpolator) {
    for (size_t i = 0; i < COUNT_OF(interpolator->cache); i++)
        frame_free(&interpolator->cache[i].frame);
    free(interpolator->scratch.items);
    *interpolator =
        (Interpolator){.frame = interpolator->frame, .low_memory = interpolator->low_memory};
}

void interpolator_free(Interpolator *interpolator) {
    interpolator_keep_only_frame(interpolator);
    frame_free(&interpolator->frame);
}

bool interpolator_scan(const Run *run,
                       bool (*visit)(void *context, const Frame *frame, Error *error),
                       void *context, Error *error) {
    Interpolator interpolator = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < run->tpk->keyframes.count; k++)
        ok = interpolator_read_keyframe(&interpolator, run, k, error) &&
             visit(context, &interpolator.frame, error);
    interpolator_free(&interpolator);
    return ok;
}
