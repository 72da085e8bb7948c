// Renders one frame, from keyframes to pixels: motion-blur time samples, ray tracing,
// post-processing and overlays.
#pragma once

#include "animation/camera_animation.h"
#include "draw/overlay/depth_buffer.h"
#include "draw/overlay/layer.h"
#include "render/post/postprocess.h"
#include "tools/movie/anchor_cache.h"

// What all the frames of a film share. Read-only once initialised.
typedef struct {
    const Run *run;
    const CameraAnimation *animation;
    Cpu cpu;
    bool low_memory; // very many bodies: free the frame's scene and the keyframes in turn
    RenderScene render_scene;
    struct Interior *interior; // NULL outdoors
} MovieContext;

void movie_context_init(MovieContext *context, const Run *run, const CameraAnimation *animation,
                        Cpu cpu);
// Quicker, for previews: it trains no path guide, so rooms are noisier.
void movie_context_init_untrained(MovieContext *context, const Run *run,
                                  const CameraAnimation *animation, Cpu cpu);
void movie_context_free(MovieContext *context);

// About how much memory a frame takes while it is made and written.
size_t movie_context_bytes_per_frame(const MovieContext *context);

// Buffers for one frame at a time. A zeroed FrameRenderer is ready.
typedef struct {
    FilmSceneBuilder builder;
    FrameScene frame_scene;
    RenderBuffers buffers;
    Image traced;    // before post-processing and overlays, if there are any
    RowSpan changed; // the other rows of the image are as they were
    double frame;
    PostCache post_cache;
    DepthBuffer depth_buffer;
    Layer layer;
    // Several renderers may be given the same anchors. With none, it keeps its own.
    const AnchorCache *shared_anchors;
    AnchorCache anchors;
    AnchorPlan plan;
} FrameRenderer;

// Tiles of the last image may be reused, so give it the same image each time, unchanged. It fails
// if the pool is cancelled (see pool_cancel.h), and the renderer must then be freed.
bool frame_renderer_render(FrameRenderer *renderer, const MovieContext *context, double frame,
                           Image *image, Error *error);

// The first two steps of that, for previews, which use no anchors. The second draws no marks or
// captions, and reuses nothing of the last image, so the settings may have changed.
bool frame_renderer_build(FrameRenderer *renderer, const MovieContext *context, double frame,
                          Error *error);
void frame_renderer_trace_built(FrameRenderer *renderer, const MovieContext *context, Image *image);

// Whether it is an anchor for sure, which needs no keyframes to tell.
bool frame_renderer_is_anchor(const MovieContext *context, long frame);

// Finds the span of the film that holds the frame; see anchor_plan.h.
bool frame_renderer_find_span(FrameRenderer *renderer, const MovieContext *context, long frame,
                              AnchorSpan *span, Error *error);

// Traces the span's anchors into `renderer->anchors`.
bool frame_renderer_load_anchors(FrameRenderer *renderer, const MovieContext *context,
                                 AnchorSpan span, Error *error);

// For a figure that keeps marks and captions as vectors. They are drawn in the image's pixels,
// for the frame that was last traced.
bool frame_renderer_draw_marks(FrameRenderer *renderer, const MovieContext *context, cairo_t *cr,
                               Error *error);
void frame_renderer_draw_captions(FrameRenderer *renderer, const MovieContext *context,
                                  cairo_t *cr);

// Traces, with no marks or captions, a state that the caller has made. It sets the colours of
// the frame's bodies.
void frame_renderer_trace(FrameRenderer *renderer, const MovieContext *context, const View *view,
                          Frame *frame, Image *image);

void frame_renderer_free(FrameRenderer *renderer);
