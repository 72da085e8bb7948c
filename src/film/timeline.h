// A film's frames, and the state of the run that each one shows.
#pragma once

#include "film/input.h"

// first, first + step, ... for `count` frames.
typedef struct {
    long first, count, step;
} FrameRange;

static inline long range_frame(FrameRange range, long index) {
    return range.first + index * range.step;
}

// Block `index` of `count` contiguous, nearly equal blocks. It may be empty.
FrameRange range_shard(FrameRange range, long index, long count);

// Fails if render.fps and render.speed make the film too long.
bool timeline_whole_film(const Input *input, FrameRange *range, Error *error);

// The time in the run that a frame shows, s.
double timeline_time(const Input *input, long frame);

// Buffers for one thread. A zeroed Sampler is ready.
typedef struct {
    Frame frame, next;
    Bytes scratch;
} Sampler;

// These leave their result in `sampler->frame`.
bool sampler_read_keyframe(Sampler *sampler, const Input *input, size_t keyframe, Error *error);
bool sampler_read_time(Sampler *sampler, const Input *input, double time, Error *error);

void sampler_free(Sampler *sampler);
