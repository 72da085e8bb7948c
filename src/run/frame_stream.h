// A run's state at one time, read a group of bodies at a time. A whole Frame takes 176 bytes a
// body; a stream holds only the packed keyframes, and a group stays in the processor's cache.
#pragma once

#include "run/run.h"

enum { FRAME_GROUP_BODIES = TPK_GROUP_BODIES };

typedef struct {
    size_t keyframe;
    Bytes payload;
    StateIndex index;
    Frame head; // all but the states and values
} StoredKeyframe;

// A zeroed FrameStream is ready, and opening it again reuses its memory.
typedef struct {
    const Run *run;
    size_t count, group_count; // of states, with any floor, and of groups
    Frame head;                // only the time, the cell and `is_snapshot`
    StoredKeyframe before, after;
    bool is_between;
} FrameStream;

// Buffers for one thread. A zeroed FrameGroup is ready.
typedef struct {
    Frame frame, next;
} FrameGroup;

// Whether its bodies can be interpolated without each other, as an import's can.
bool frame_stream_suits(const Run *run);

// The run must suit it. A time outside the run is clamped.
bool frame_stream_open(FrameStream *stream, const Run *run, double time, Error *error);
// For any run. It gives no joints or soft bodies' nodes.
bool frame_stream_open_keyframe(FrameStream *stream, const Run *run, size_t keyframe, Error *error);

// Leaves in `buffer->frame` the states from number `group` * FRAME_GROUP_BODIES on, as the
// interpolator gives them. Several threads may read at once, in any order.
bool frame_stream_read(const FrameStream *stream, size_t group, FrameGroup *buffer, Error *error);

void frame_stream_free(FrameStream *stream);
void frame_group_free(FrameGroup *buffer);

// Calls `visit` for each group of the first so many keyframes, in order; `is_last` marks a
// keyframe's last. A keyframe with no bodies has one empty group.
bool frame_stream_scan(const Run *run, size_t keyframes,
                       void (*visit)(void *context, const Frame *group, bool is_last),
                       void *context, Error *error);
