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
    const CameraAnimation *animation;
    Cpu cpu;
    bool is_frugal; // with very many bodies, reading keyframes and staging take turns with memory
    RenderScene render_scene;
} MovieContext;

void movie_context_begin(MovieContext *movie_context, const Input *input,
                         const CameraAnimation *animation, Cpu cpu);
void movie_context_free(MovieContext *movie_context);

// About how much memory a frame takes while it is made and written.
size_t movie_context_bytes_a_frame(const MovieContext *movie_context);

// Buffers for one frame at a time. A zeroed FrameRenderer is ready.
typedef struct {
    Interpolator interpolator;
    Jumps jumps;
    FrameScene stage;
    RenderBuffers canvas;
    Image traced;    // if the picture is retouched, as it was before
    RowSpan changed; // the other rows of the image are as they were
    double frame;
    View view;
    DepthBuffer depth_buffer;
    Layer layer;
} FrameRenderer;

// Parts of the last picture may be kept, so give it the same image each time, unchanged.
bool exposure_make(FrameRenderer *exposure, const MovieContext *movie_context, double frame,
                   Image *image, Error *error);

// For a figure that keeps marks and captions as vectors. They are drawn in the picture's pixels,
// for the frame that was last traced.
bool exposure_draw_marks(FrameRenderer *exposure, const MovieContext *movie_context, cairo_t *cr,
                         Error *error);
void exposure_draw_captions(FrameRenderer *exposure, const MovieContext *movie_context,
                            cairo_t *cr);

// Traces, with no marks or captions, a state that the caller has made. It paints the frame's
// bodies.
void exposure_shoot(FrameRenderer *exposure, const MovieContext *movie_context, const View *view,
                    Frame *frame, Image *image);

void exposure_free(FrameRenderer *exposure);
