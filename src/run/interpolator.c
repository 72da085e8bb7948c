#include "run/interpolator.h"

#include "core/model/piece.h"
#include "core/model/script_record.h"
#include "io/tpk/connectivity.h"
#include "run/modifiers/apply.h"
#include "run/modifiers/unwrap.h"

static bool is_hit(const CachedKeyframe *cached, const Run *run, size_t keyframe) {
    return cached->tpk == run->tpk && cached->keyframe == keyframe &&
           cached->unwrapping == modifiers_unwrapping(run);
}

// A shutter interval about a keyframe meets three or four. A large run makes do with two.
static CachedKeyframe *cache_slot(Interpolator *interpolator, const Run *run, size_t keyframe) {
    enum { MAX_BODIES_FOR_ALL_SLOTS = 1 << 16 };
    size_t bodies = modifiers_stored_desc(run)->model.bodies.count;
    size_t slots = bodies > MAX_BODIES_FOR_ALL_SLOTS ? 2 : COUNT_OF(interpolator->cache);
    return &interpolator->cache[interpolator->low_memory ? 0 : keyframe % slots];
}

BodyState interpolator_floor_state(const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    return (BodyState){.id = (uint32_t)desc->model.bodies.count - 1,
                       .pose =
                           body_desc_pose(&scene->body_descs.items[scene->body_descs.count - 1]),
                       .tint = TINT_NONE};
}

static void copy_shared_state(Frame *to, const Frame *from) {
    to->time = from->time;
    to->has_impact_records = from->has_impact_records;
    to->is_snapshot = from->is_snapshot;
    to->cell = from->cell;
    joint_soft_copy(&to->joint_soft, &from->joint_soft);
    ARRAY_COPY(to->records, from->records);
}

// Leaves out the values and impacts. With no `is_selected`, it takes every body.
static void copy_selected(Frame *to, const Frame *from, const uint8_t *is_selected) {
    copy_shared_state(to, from);
    ARRAY_COPY(to->crossings, from->crossings);
    to->states.count = to->bounces.count = 0;
    for (size_t i = 0; i < from->states.count; i++)
        if (!is_selected || is_selected[from->states.items[i].id])
            ARRAY_PUSH(to->states, from->states.items[i]);
    for (size_t i = 0; i < from->bounces.count; i++)
        if (!is_selected || is_selected[from->bounces.items[i].id])
            ARRAY_PUSH(to->bounces, from->bounces.items[i]);
}

static bool load_cached(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error);

static bool read_into(Interpolator *interpolator, const Run *run, size_t keyframe, Frame *frame,
                      Error *error) {
    Interpolator *source = interpolator->source;
    if (source) {
        if (!load_cached(source, run, keyframe, error))
            return false;
        // Where one body is placed may depend on the others.
        copy_selected(frame, &cache_slot(source, run, keyframe)->frame,
                      modifiers_place_bodies(run) ? NULL : interpolator->is_selected);
        return true;
    }
    const RunDesc *stored = modifiers_stored_desc(run);
    if (!tpk_read_frame(run->tpk, &stored->model, keyframe, &interpolator->scratch, frame, error))
        return false;
    if (modifiers_unwrapping(run)) {
        unwrapping_apply(modifiers_unwrapping(run), keyframe, &frame->cell, frame, 0);
        frame->cell.wraps = frame->crossings.count = 0;
    }
    if (stored->has_floor)
        ARRAY_PUSH(frame->states, interpolator_floor_state(stored));
    return true;
}

static bool load_cached(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error) {
    CachedKeyframe *cached = cache_slot(interpolator, run, keyframe);
    if (is_hit(cached, run, keyframe))
        return true;
    bool ok = read_into(interpolator, run, keyframe, &cached->frame, error);
    cached->tpk = ok ? run->tpk : NULL;
    cached->keyframe = keyframe;
    cached->unwrapping = modifiers_unwrapping(run);
    return ok;
}

static void copy_states(Frame *to, const Frame *from) {
    copy_shared_state(to, from);
    ARRAY_COPY(to->states, from->states);
    ARRAY_COPY(to->values, from->values);
}

static bool read_stored_keyframe(Interpolator *interpolator, const Run *run, size_t keyframe,
                                 Error *error) {
    const CachedKeyframe *cached = cache_slot(interpolator, run, keyframe);
    if (!is_hit(cached, run, keyframe))
        return read_into(interpolator, run, keyframe, &interpolator->frame, error);
    copy_states(&interpolator->frame, &cached->frame);
    ARRAY_COPY(interpolator->frame.bounces, cached->frame.bounces);
    ARRAY_COPY(interpolator->frame.impacts, cached->frame.impacts);
    ARRAY_COPY(interpolator->frame.crossings, cached->frame.crossings);
    return true;
}

static bool modify(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error) {
    const Interpolator *source = interpolator->source;
    if (!source || !source->has_frame)
        return modifiers_apply(run, &interpolator->modifier_scratch, keyframe, &interpolator->frame,
                               error) &&
               (interpolator->has_frame = true);
    modifiers_follow(run, source->modifier_scratch, &source->frame, interpolator->is_selected,
                     &interpolator->frame);
    return true;
}

bool interpolator_read_keyframe(Interpolator *interpolator, const Run *run, size_t keyframe,
                                Error *error) {
    return (modifiers_can_follow(run, interpolator->modifier_scratch, keyframe) ||
            (read_stored_keyframe(interpolator, run, keyframe - 1, error) &&
             modify(interpolator, run, keyframe - 1, error))) &&
           read_stored_keyframe(interpolator, run, keyframe, error) &&
           modify(interpolator, run, keyframe, error);
}

static bool start_from(Interpolator *interpolator, const Run *run, size_t keyframe, Error *error) {
    if (interpolator->low_memory)
        return read_stored_keyframe(interpolator, run, keyframe, error);
    if (!load_cached(interpolator, run, keyframe, error))
        return false;
    copy_states(&interpolator->frame, &cache_slot(interpolator, run, keyframe)->frame);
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
        } else if (body->driven && frame_find_break(next, state->id)) {
            const Bounce *end = frame_find_break(next, state->id);
            state->pose = end->pose;
            *state = body_state_driven(body, &desc->scene, *state, end->time, frame->time);
        }
    }
}

// A ball that enters and breaks between two keyframes is in neither.
static void restore_radii(const Model *model, Frame *frame) {
    for (size_t i = 0; model->pieces.count && i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        Shape shape = model->bodies.items[state->id].shape;
        if (shape.kind == SHAPE_SPHERE && state->radius == 0)
            state->radius = shape_radius(shape);
    }
}

KeyframePair interpolator_keyframes_around(const Run *run, double time) {
    const ChunkLocation *keyframes = run->tpk->keyframes.items;
    size_t count = run->tpk->keyframes.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(keyframes[middle].time <= time ? &before : &after) = middle;
    }
    double fraction = after == count ? 0
                                     : (time - keyframes[before].time) /
                                           (keyframes[after].time - keyframes[before].time);
    // Nothing leads from one mesh to the next, so the nearer is shown.
    if (run->tpk->remeshings.count && tpk_continuous_span(run->tpk, before).last == before)
        fraction = fraction >= 0.5;
    return (KeyframePair){fraction > 1 - INTERPOLATOR_SNAP ? after : before,
                          fraction < INTERPOLATOR_SNAP ? before : after};
}

double interpolator_clamp_to_mesh(const Run *run, double time, double now) {
    const TpkReader *tpk = run->tpk;
    if (!tpk->remeshings.count)
        return time;
    KeyframeSpan span = tpk_continuous_span(tpk, interpolator_keyframes_around(run, now).before);
    return scalar_clamp(time, tpk->keyframes.items[span.first].time,
                        tpk->keyframes.items[span.last].time);
}

double interpolator_true_time(const Run *run, double time) {
    KeyframePair pair = interpolator_keyframes_around(run, time);
    return pair.before == pair.after ? run->tpk->keyframes.items[pair.before].time : time;
}

bool interpolator_fails_before(const Run *run, double time) {
    const TpkReader *tpk = run->tpk;
    if (tpk->wait)
        return !tpk->wait(tpk->wait_context, interpolator_keyframes_around(run, time).after) &&
               tpk->complete;
    double overrun = time - tpk->keyframes.items[tpk->keyframes.count - 1].time;
    return run->desc.has_failed &&
           overrun * rate_value(run->desc.scene.time.fps) >= INTERPOLATOR_SNAP;
}

bool interpolator_read_time(Interpolator *interpolator, const Run *run, double time, Error *error) {
    KeyframePair pair = interpolator_keyframes_around(run, time);
    if (pair.before == pair.after)
        return read_stored_keyframe(interpolator, run, pair.before, error) &&
               modify(interpolator, run, NO_KEYFRAME, error);
    if (!start_from(interpolator, run, pair.before, error) ||
        !load_cached(interpolator, run, pair.after, error))
        return false;
    const Frame *next = &cache_slot(interpolator, run, pair.after)->frame;
    frame_interpolate(&interpolator->frame, next, time);
    restore_radii(&modifiers_stored_desc(run)->model, &interpolator->frame);
    place_driven_bodies(modifiers_stored_desc(run), &interpolator->frame, next);
    return modify(interpolator, run, NO_KEYFRAME, error);
}

void interpolator_select(Interpolator *subset, Interpolator *source, const uint8_t *is_selected) {
    subset->source = source;
    subset->is_selected = is_selected;
    subset->low_memory = source->low_memory;
    for (size_t i = 0; i < COUNT_OF(subset->cache); i++)
        subset->cache[i].tpk = NULL;
}

bool interpolator_bound_paths(Interpolator *interpolator, const Run *run, TimeWindow window,
                              PathSet *paths, Error *error) {
    enum { MAX_INTERVALS = 16 };
    size_t first = interpolator_keyframes_around(run, window.earliest).before,
           last = interpolator_keyframes_around(run, window.latest).after;
    if (first == last && last + 1 < run->tpk->keyframes.count)
        last++;
    else if (first == last && first > 0)
        first--;
    paths->intervals = 0;
    bool is_bounded =
        last - first <= MAX_INTERVALS && !interpolator->low_memory && !modifiers_place_bodies(run);
    bool may_jump = run->modifiers || model_finding(&run->desc.model, "cell");
    if (first == last || (!is_bounded && !may_jump))
        return true;
    path_set_begin(paths, run->desc.model.bodies.count, window);
    if (!is_bounded) {
        paths->intervals = 1; // in which no body's path is known
        return true;
    }
    for (size_t k = first; k < last; k++) {
        if (!load_cached(interpolator, run, k, error) ||
            !load_cached(interpolator, run, k + 1, error))
            return false;
        path_set_add_interval(paths, &cache_slot(interpolator, run, k)->frame,
                              &cache_slot(interpolator, run, k + 1)->frame);
    }
    return true;
}

void interpolator_keep_only_frame(Interpolator *interpolator) {
    for (size_t i = 0; i < COUNT_OF(interpolator->cache); i++)
        frame_free(&interpolator->cache[i].frame);
    free(interpolator->scratch.items);
    modifier_scratch_destroy(interpolator->modifier_scratch);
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
    Run bodies = run_view(run, VIEW_BODIES);
    bool ok = true;
    for (size_t k = 0; ok && k < run->tpk->keyframes.count; k++)
        ok = interpolator_read_keyframe(&interpolator, &bodies, k, error) &&
             visit(context, &interpolator.frame, error);
    interpolator_free(&interpolator);
    return ok;
}
