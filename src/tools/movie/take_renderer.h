// Renders the frames of one take, a few at a time, each in a slot of its own.
#pragma once

#include "tools/movie/film.h"
#include "tools/movie/frame_renderer.h"
#include "tools/movie/time_estimate.h"

typedef struct {
    FrameRenderer *renderers; // by panel; a plain film has one
    Image *panel_images;      // likewise, but unused in a plain film
    Layer layer;
    Image image;
    RowSpan changed; // since the slot's last frame
} TakeSlot;

// A zeroed one is closed.
typedef struct {
    const Take *take;
    MovieContext *contexts; // by panel
    size_t panel_count;
    TakeSlot *slots; // the first one's renderers keep the anchors for all
    size_t slot_count;
} TakeRenderer;

void take_renderer_open(TakeRenderer *renderer, const Take *take, Cpu cpu);
size_t take_renderer_bytes_per_slot(const TakeRenderer *renderer, bool with_video);
void take_renderer_make_slots(TakeRenderer *renderer, size_t count);
void take_renderer_close(TakeRenderer *renderer);

// Frames that are yet to be rendered, in order, by their numbers in the film.
typedef struct {
    const uint32_t *frames;
    size_t count;
    long offset;                   // the film's number for the take's first frame
    const struct FrameStore *done; // those that it has meanwhile are not wanted; or NULL
    AnchorTimes *times;            // is added to, if it is not NULL
} FrameQueue;

// Takes the frames of one span, and loads a panel's anchors for it; or else all the next frames
// that need none. Only those `count` frames may then be drawn.
bool take_renderer_begin_group(TakeRenderer *renderer, size_t panel, FrameQueue queue,
                               size_t *count, Error *error);

bool take_renderer_draw(const TakeRenderer *renderer, TakeSlot *slot, long frame, Error *error);
