// A run's state at one time, read a group of bodies at a time. A whole Frame takes 176 bytes a
// body; a stream holds only the packed keyframes, and a group stays in the processor's cache.
#pragma once

#include "core/base/pool.h"
#include "run/run.h"

enum { FRAME_GROUP_BODIES = TPK_GROUP_BODIES };

typedef struct {
    size_t keyframe;
    Bytes payload;
    StateIndex index;
    Frame head; // all but the states and values
    Cell cell;  // as it is stored; the head's has no periodic edges if the run is unwrapped
} StoredKeyframe;

// A zeroed FrameStream is ready, and opening it again reuses its memory.
typedef struct {
    const Run *run;
    size_t count, group_count; // of states, with any floor, and of groups
    Frame head;                // only the time, the cell and `is_snapshot`
    StoredKeyframe before, after;
    bool is_between;
    ARRAY(size_t) offsets; // see frame_stream_count
} FrameStream;

// Buffers for one thread. A zeroed FrameGroup is ready.
typedef struct {
    Frame frame, next;
    struct ModifierScratch *modifier_scratch;
} FrameGroup;

// Whether its bodies can be interpolated and modified without each other, as an import's can.
bool frame_stream_suits(const Run *run);

// The run must suit it. A time outside the run is clamped.
bool frame_stream_open(FrameStream *stream, const Run *run, double time, Error *error);
// For any stored run, or for only the head of any run. It gives no joints or soft bodies' nodes.
bool frame_stream_open_keyframe(FrameStream *stream, const Run *run, size_t keyframe, Error *error);

// A selection leaves groups of any size. This then reads them all, to correct `count` and to find
// where each starts. It leaves any failure to be found when they are read again.
void frame_stream_count(FrameStream *stream, Pool *pool);

// How many states come before the group's, once they are counted.
static inline size_t frame_stream_offset(const FrameStream *stream, size_t group) {
    return stream->offsets.count ? stream->offsets.items[group] : group * FRAME_GROUP_BODIES;
}

// Leaves in `buffer->frame` the states of the group, as the interpolator gives them. Several
// threads may read at once, in any order.
bool frame_stream_read(const FrameStream *stream, size_t group, FrameGroup *buffer, Error *error);

void frame_stream_free(FrameStream *stream);
void frame_group_free(FrameGroup *buffer);

// Calls `visit` for each group of the first so many keyframes, in order; `is_last` marks a
// keyframe's last. A group may be empty, or be a whole keyframe. It has no bonds. It obeys the
// run's `scan_step`.
bool frame_stream_scan(const Run *run, size_t keyframes,
                       void (*visit)(void *context, const Frame *group, bool is_last),
                       void *context, Error *error);

// For what needs whole keyframes, with their joints. Unlike interpolator_scan, it obeys
// `scan_step`.
bool frame_stream_scan_whole(const Run *run,
                             bool (*visit)(void *context, const Frame *frame, Error *error),
                             void *context, Error *error);

// How many keyframes a scan of all of them reads.
size_t frame_stream_scan_count(const Run *run);

// As a scan, for the state at one time, with its joints.
bool frame_stream_visit(const Run *run, double time,
                        void (*visit)(void *context, const Frame *group, bool is_last),
                        void *context, Error *error);

// Whether a scan of so many keyframes reads that one; see `scan_step`.
bool frame_stream_is_scanned(const Run *run, size_t keyframe, size_t keyframes);
