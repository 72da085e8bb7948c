// One frame of a film, from keyframes to pixels.
#pragma once

#include "animation/camera_animation.h"
#include "draw/overlay/depth_buffer.h"
#include "draw/overlay/layer.h"
#include "render/renderer.h"
#include "tools/movie/teleports.h"

// What all the frames of a film share. Read-only once begun.
typedef struct {
    const Input *input;
    const Director *director;
    Machine machine;
    bool is_frugal; // with very many bodies, reading keyframes and staging take turns with memory
    Scenery scenery;
} Production;

void production_begin(Production *production, const Input *input, const Director *director,
                      Machine machine);
void production_free(Production *production);

// About how much memory a frame takes while it is made and written.
size_t production_bytes_a_frame(const Production *production);

// Buffers for one frame at a time. A zeroed Exposure is ready.
typedef struct {
    Sampler sampler;
    Jumps jumps;
    Stage stage;
    Canvas canvas;
    Image traced;    // if the picture is retouched, as it was before
    RowSpan changed; // the other rows of the image are as they were
    double frame;
    View view;
    Vantage vantage;
    Layer layer;
} Exposure;

// Parts of the last picture may be kept, so give it the same image each time, unchanged.
bool exposure_make(Exposure *exposure, const Production *production, double frame, Image *image,
                   Error *error);

// For a figure that keeps marks and captions as vectors. They are drawn in the picture's pixels,
// for the frame that was last traced.
bool exposure_draw_marks(Exposure *exposure, const Production *production, cairo_t *cr,
                         Error *error);
void exposure_draw_captions(Exposure *exposure, const Production *production, cairo_t *cr);

// Traces, with no marks or captions, a state that the caller has made. It paints the frame's
// bodies.
void exposure_shoot(Exposure *exposure, const Production *production, const View *view,
                    Frame *frame, Image *image);

void exposure_free(Exposure *exposure);
