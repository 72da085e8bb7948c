// The flags that choose frames, and those of the video encoder.
#pragma once

#include "animation/timeline.h"
#include "cli/options/option.h"

// Zeroed, it is frame 0.
typedef struct {
    bool has_frame, has_frames;
    long first, last, step;
} FrameOptions;

// --frame and --frames. Each fills FrameOptions.
extern const OptionTable FRAME_OPTIONS, FRAMES_OPTIONS;

// --at. It fills StringList.
extern const OptionTable TIME_OPTIONS;

// --framing. It fills StillFraming.
extern const OptionTable FRAMING_OPTIONS;

// Fills VideoQuality.
extern const OptionTable VIDEO_OPTIONS;

static inline FrameRange frame_options_range(const FrameOptions *options) {
    long step = options->step ? options->step : 1;
    return (FrameRange){options->first, (options->last - options->first) / step + 1, step};
}
