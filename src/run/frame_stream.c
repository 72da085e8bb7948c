// Decodes and interpolates keyframes group by group.
#include "run/frame_stream.h"

#include "run/interpolator.h"
#include "run/modifiers/apply.h"
#include "run/modifiers/unwrap.h"

bool frame_stream_suits(const Run *run) {
    const Model *model = &run->desc.model;
    return run->desc.scene.trajectory && !model->joints.count && !model->soft_bodies.count &&
           !model->has_driven_bodies && modifiers_suit_parts(run);
}

static bool load(StoredKeyframe *stored, const Run *run, size_t keyframe, Error *error) {
    stored->keyframe = keyframe;
    if (!tpk_read_index(run->tpk, &modifiers_stored_desc(run)->model, keyframe, &stored->payload,
                        &stored->index, &stored->head, error))
        return false;
    stored->cell = stored->head.cell;
    if (modifiers_unwrapping(run))
        stored->head.cell.wraps = stored->head.crossings.count = 0;
    return true;
}

static void copy_head(Frame *to, const Frame *from) {
    to->time = from->time;
    to->is_snapshot = from->is_snapshot;
    to->cell = from->cell;
    to->states.count = to->values.count = 0;
}

bool frame_stream_open_keyframe(FrameStream *stream, const Run *run, size_t keyframe,
                                Error *error) {
    if (!load(&stream->before, run, keyframe, error))
        return false;
    stream->run = run;
    stream->count = stream->before.index.count + modifiers_stored_desc(run)->has_floor;
    stream->offsets.count = 0;
    stream->group_count = (stream->count + FRAME_GROUP_BODIES - 1) / FRAME_GROUP_BODIES;
    stream->is_between = false;
    copy_head(&stream->head, &stream->before.head);
    return true;
}

// With the states in `states`. It borrows all its memory.
static Frame later_keyframe(const FrameStream *stream, const Frame *states) {
    const Frame *head = &stream->after.head;
    return (Frame){head->time, states->states, .is_snapshot = head->is_snapshot, .cell = head->cell,
                   .crossings = head->crossings};
}

bool frame_stream_open(FrameStream *stream, const Run *run, double time, Error *error) {
    KeyframePair span = interpolator_keyframes_around(run, time);
    if (!frame_stream_open_keyframe(stream, run, span.before, error))
        return false;
    if (span.after == span.before)
        return true;
    if (!load(&stream->after, run, span.after, error))
        return false;
    stream->is_between = true;
    Frame later = later_keyframe(stream, &(Frame){0});
    frame_interpolate(&stream->head, &later, time);
    return true;
}

// The floor counts as a last stored state.
static bool append_group(const Run *run, const StoredKeyframe *stored, size_t group, Frame *frame,
                         Error *error) {
    const RunDesc *desc = modifiers_stored_desc(run);
    size_t first = frame->states.count;
    if (group < stored->index.groups.count &&
        !tpk_read_group(run->tpk, &desc->model, stored->keyframe, &stored->index, group, frame,
                        error))
        return false;
    if (modifiers_unwrapping(run))
        unwrapping_apply(modifiers_unwrapping(run), stored->keyframe, &stored->cell, frame, first);
    if (desc->has_floor && group == stored->index.count / FRAME_GROUP_BODIES)
        ARRAY_PUSH(frame->states, interpolator_floor_state(desc));
    return true;
}

// The one that would hold the body.
static size_t find_group(const StateIndex *index, uint32_t id) {
    size_t low = 0, high = index->groups.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(index->groups.items[middle].first_id <= id ? &low : &high) = middle;
    }
    return low;
}

static bool read_stored(const FrameStream *stream, size_t group, FrameGroup *buffer, Error *error) {
    Frame *frame = &buffer->frame;
    copy_head(frame, &stream->before.head);
    if (!append_group(stream->run, &stream->before, group, frame, error))
        return false;
    if (!stream->is_between || !frame->states.count)
        return true;
    const StateIndex *index = &stream->after.index;
    const BodyState *states = frame->states.items;
    bool has_floor =
        modifiers_stored_desc(stream->run)->has_floor && group + 1 == stream->group_count;
    size_t last = has_floor ? index->count / FRAME_GROUP_BODIES
                            : find_group(index, states[frame->states.count - 1].id);
    buffer->next.states.count = buffer->next.values.count = 0;
    for (size_t next = find_group(index, states->id); next <= last; next++)
        if (!append_group(stream->run, &stream->after, next, &buffer->next, error))
            return false;
    Frame later = later_keyframe(stream, &buffer->next);
    frame_interpolate(frame, &later, stream->head.time);
    return true;
}

bool frame_stream_read(const FrameStream *stream, size_t group, FrameGroup *buffer, Error *error) {
    return read_stored(stream, group, buffer, error) &&
           modifiers_apply(stream->run, &buffer->modifier_scratch, FRAME_PART, &buffer->frame,
                           error);
}

static void count_groups(void *context, PoolRange groups) {
    FrameStream *stream = context;
    FrameGroup buffer = {0};
    Error unused;
    for (size_t group = groups.first; group < groups.end; group++)
        stream->offsets.items[group] =
            frame_stream_read(stream, group, &buffer, &unused) ? buffer.frame.states.count : 0;
    frame_group_free(&buffer);
}

void frame_stream_count(FrameStream *stream, Pool *pool) {
    enum { GROUPS_PER_TASK = 32 };
    if (!modifiers_filter_bodies(stream->run))
        return;
    ARRAY_RESIZE(stream->offsets, stream->group_count);
    pool_run_ranges(pool, stream->group_count, GROUPS_PER_TASK, count_groups, stream);
    stream->count = 0;
    for (size_t group = 0; group < stream->group_count; group++) {
        size_t size = stream->offsets.items[group];
        stream->offsets.items[group] = stream->count;
        stream->count += size;
    }
}

static void stored_free(StoredKeyframe *stored) {
    free(stored->payload.items);
    free(stored->index.groups.items);
    frame_free(&stored->head);
}

void frame_stream_free(FrameStream *stream) {
    stored_free(&stream->before);
    stored_free(&stream->after);
    frame_free(&stream->head);
    free(stream->offsets.items);
    *stream = (FrameStream){0};
}

void frame_group_free(FrameGroup *buffer) {
    frame_free(&buffer->frame);
    frame_free(&buffer->next);
    modifier_scratch_destroy(buffer->modifier_scratch);
}

typedef struct {
    Run run;
    void (*visit)(void *context, const Frame *group, bool is_last);
    void *context;
    bool is_streamed;
    FrameStream stream;
    FrameGroup buffer;
    Interpolator interpolator;
} Visitor;

static bool visit_time(Visitor *visitor, double time, Error *error) {
    if (!visitor->is_streamed) {
        if (!interpolator_read_time(&visitor->interpolator, &visitor->run, time, error))
            return false;
        visitor->visit(visitor->context, &visitor->interpolator.frame, true);
        return true;
    }
    FrameStream *stream = &visitor->stream;
    bool ok = frame_stream_open(stream, &visitor->run, time, error);
    for (size_t group = 0; ok && (!group || group < stream->group_count); group++)
        if ((ok = frame_stream_read(stream, group, &visitor->buffer, error)))
            visitor->visit(visitor->context, &visitor->buffer.frame,
                           group + 1 >= stream->group_count);
    return ok;
}

static void visitor_free(Visitor *visitor) {
    frame_group_free(&visitor->buffer);
    frame_stream_free(&visitor->stream);
    interpolator_free(&visitor->interpolator);
}

bool frame_stream_is_scanned(const Run *run, size_t keyframe, size_t keyframes) {
    return run->scan_step < 2 || keyframe % run->scan_step == 0 || keyframe + 1 == keyframes;
}

size_t frame_stream_scan_count(const Run *run) {
    size_t count = 0;
    for (size_t keyframe = 0; keyframe < run->tpk->keyframes.count; keyframe++)
        count += frame_stream_is_scanned(run, keyframe, run->tpk->keyframes.count);
    return count;
}

bool frame_stream_scan(const Run *run, size_t keyframes,
                       void (*visit)(void *context, const Frame *group, bool is_last),
                       void *context, Error *error) {
    Visitor visitor = {run_view(run, VIEW_BODIES), visit, context};
    visitor.is_streamed = modifiers_suit_parts(&visitor.run);
    bool ok = true;
    for (size_t keyframe = 0; ok && keyframe < keyframes; keyframe++)
        if (frame_stream_is_scanned(run, keyframe, keyframes))
            ok = visit_time(&visitor, run->tpk->keyframes.items[keyframe].time, error);
    visitor_free(&visitor);
    return ok;
}

bool frame_stream_scan_whole(const Run *run,
                             bool (*visit)(void *context, const Frame *frame, Error *error),
                             void *context, Error *error) {
    Interpolator interpolator = {0};
    Run bodies = run_view(run, VIEW_BODIES);
    bool ok = true;
    for (size_t keyframe = 0; ok && keyframe < run->tpk->keyframes.count; keyframe++)
        if (frame_stream_is_scanned(run, keyframe, run->tpk->keyframes.count))
            ok = interpolator_read_keyframe(&interpolator, &bodies, keyframe, error) &&
                 visit(context, &interpolator.frame, error);
    interpolator_free(&interpolator);
    return ok;
}

bool frame_stream_visit(const Run *run, double time,
                        void (*visit)(void *context, const Frame *group, bool is_last),
                        void *context, Error *error) {
    Visitor visitor = {run_view(run, VIEW_BODIES), visit, context};
    visitor.is_streamed = frame_stream_suits(&visitor.run);
    bool ok = visit_time(&visitor, time, error);
    visitor_free(&visitor);
    return ok;
}
