#include "tools/movie/frame_renderer.h"

#include "animation/overlay/frame_marks.h"
#include "core/base/pool_cancel.h"
#include "core/base/timings.h"
#include "core/model/pixel.h"
#include "render/pilot/pilot.h"
#include "render/post/postprocess.h"

// A keyframe of this many bodies takes about 80 MB.
enum { LOW_MEMORY_BODY_THRESHOLD = 500000 };

// A first keyframe that cannot be read is reported by the frames that need it.
static Interior *learn_interior(const MovieContext *context) {
    const CameraAnimation *animation = context->animation;
    View views[PILOT_VIEWS];
    for (int k = 0; k < PILOT_VIEWS; k++)
        views[k] = animation_view(animation,
                                  (double)(animation->timeline.frames - 1) * k / (PILOT_VIEWS - 1));
    Interpolator interpolator = {0};
    Interior *interior = NULL;
    Error error;
    TimingState timing = timings_state();
    if (interpolator_read_keyframe(&interpolator, context->run, 0, &error)) {
        timings_enter(PHASE_TRACING);
        overlay_plan_paint(&animation->overlay_plan, context->run, &interpolator.frame);
        interior = interior_learn(context->cpu, &context->render_scene, views, &interpolator.frame);
    }
    timings_switch(timing);
    interpolator_free(&interpolator);
    return interior;
}

void movie_context_init_untrained(MovieContext *context, const Run *run,
                                  const CameraAnimation *animation, Cpu cpu) {
    *context = (MovieContext){run, animation, cpu,
                              run->desc.model.bodies.count > LOW_MEMORY_BODY_THRESHOLD};
    render_scene_build(&context->render_scene, &run->desc.scene, &run->desc.model,
                       &run->desc.assets, &animation->reference_view, cpu.isa);
}

void movie_context_init(MovieContext *context, const Run *run, const CameraAnimation *animation,
                        Cpu cpu) {
    movie_context_init_untrained(context, run, animation, cpu);
    if (interior_is_possible(&context->render_scene))
        context->render_scene.interior = context->interior = learn_interior(context);
}

void movie_context_free(MovieContext *context) {
    free(context->interior);
    render_scene_free(&context->render_scene);
}

static bool has_overlays(const Scene *scene) {
    return overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene);
}

size_t movie_context_bytes_per_frame(const MovieContext *context) {
    enum {
        BYTES_PER_PIXEL = 5, // the image and its PNG
        BYTES_PER_POST_PIXEL = 16,
        BYTES_PER_BODY = 500,
        BOND_BYTES_PER_BODY = 300, // for three bonds each
        BYTES_PER_TIME_SAMPLE = 176,
        DENOISER_BYTES_PER_COLUMN = 32000,
        REPROJECTION_BYTES_PER_PIXEL = 2, // the anchors themselves are shared by all frames
        REPROJECTION_BYTES_PER_BODY = 500
    };
    const RenderScene *render_scene = &context->render_scene;
    const ResolvedSettings *settings = &render_scene->settings;
    bool needs_copy = postprocess_is_needed(render_scene) || has_overlays(render_scene->scene);
    size_t pixel = BYTES_PER_PIXEL + (needs_copy ? BYTES_PER_POST_PIXEL : 0);
    size_t column = pixel * (size_t)settings->height * (settings->is_16bit ? 2 : 1) +
                    (settings->denoise ? DENOISER_BYTES_PER_COLUMN : 0);
    size_t bodies = render_scene->model->bodies.count;
    size_t reprojection =
        anchor_plan_is_used(render_scene->scene, render_scene->model)
            ? REPROJECTION_BYTES_PER_PIXEL * (size_t)settings->width * (size_t)settings->height +
                  REPROJECTION_BYTES_PER_BODY * bodies
            : 0;
    return column * (size_t)settings->width + reprojection +
           (BYTES_PER_BODY + BYTES_PER_TIME_SAMPLE * (size_t)render_scene->slices) * bodies +
           (render_scene->model->may_have_bonds ? BOND_BYTES_PER_BODY * bodies : 0) +
           extras_bytes_per_frame(&render_scene->extras) + pilot_bytes_per_frame(render_scene);
}

// `anchors` may be NULL.
static RowSpan draw_color(FrameRenderer *renderer, const MovieContext *context,
                          const AnchorCache *anchors, Image *image) {
    if (!anchors)
        return renderer_redraw(context->cpu, &renderer->frame_scene, &renderer->buffers, image);
    return renderer_interpolate(
        context->cpu, &renderer->frame_scene, &renderer->builder.interpolator.frame,
        anchor_cache_pair(anchors, (long)renderer->frame), &renderer->buffers, image);
}

// The last traced image is partly reused, so post-processing and overlays go on a copy.
static void trace_scene(FrameRenderer *renderer, const MovieContext *context,
                        const AnchorCache *anchors, Image *image) {
    const RenderScene *render_scene = &context->render_scene;
    const OverlayPlan *overlay_plan = &context->animation->overlay_plan;
    FrameScene *frame_scene = &renderer->frame_scene;
    timings_enter(PHASE_TRACING);
    renderer->changed = (RowSpan){0, render_scene->settings.height};
    if (render_scene->scene->render.pass != PASS_COLOR) {
        aov_render(context->cpu, frame_scene, overlay_plan->far, image);
    } else if (postprocess_is_needed(render_scene) || has_overlays(render_scene->scene)) {
        draw_color(renderer, context, anchors, &renderer->traced);
        if (!pool_is_cancelled(context->cpu.pool))
            postprocess(context->cpu, frame_scene, &renderer->traced, &renderer->post_cache, image);
    } else {
        renderer->changed = draw_color(renderer, context, anchors, image);
    }
}

void frame_renderer_trace(FrameRenderer *renderer, const MovieContext *context, const View *view,
                          Frame *frame, Image *image) {
    renderer->builder.view = *view;
    overlay_plan_paint(&context->animation->overlay_plan, context->run, frame);
    frame_scene_build(&renderer->frame_scene, &context->render_scene, view, frame,
                      context->cpu.pool);
    trace_scene(renderer, context, NULL, image);
}

static FilmSource film_source(const MovieContext *context) {
    return (FilmSource){context->run, context->animation, &context->render_scene, context->cpu.pool,
                        context->low_memory};
}

bool frame_renderer_is_anchor(const MovieContext *context, long frame) {
    FilmSource source = film_source(context);
    return anchor_plan_is_certain(&source, frame);
}

bool frame_renderer_find_span(FrameRenderer *renderer, const MovieContext *context, long frame,
                              AnchorSpan *span, Error *error) {
    FilmSource source = film_source(context);
    return anchor_plan_find(&renderer->plan, &source, frame, &renderer->builder.interpolator, span,
                            error);
}

bool frame_renderer_load_anchors(FrameRenderer *renderer, const MovieContext *context,
                                 AnchorSpan span, Error *error) {
    FilmSource source = film_source(context);
    AnchorWorkspace workspace = {&renderer->builder, &renderer->frame_scene, &renderer->buffers};
    return anchor_cache_load(&renderer->anchors, &source, context->cpu, span, workspace, error);
}

// Sets `anchors` to NULL if the frame is to be traced in full.
static bool find_anchors(FrameRenderer *renderer, const MovieContext *context, double frame,
                         const AnchorCache **anchors, Error *error) {
    long whole = (long)frame;
    const AnchorCache *cache =
        renderer->shared_anchors ? renderer->shared_anchors : &renderer->anchors;
    *anchors = NULL;
    if (frame != (double)whole)
        return true;
    if (!renderer->shared_anchors && !anchor_cache_holds(cache, whole) &&
        !frame_renderer_is_anchor(context, whole)) {
        AnchorSpan span;
        if (!frame_renderer_find_span(renderer, context, whole, &span, error) ||
            (whole != span.first && !frame_renderer_load_anchors(renderer, context, span, error)))
            return false;
    }
    *anchors = anchor_cache_holds(cache, whole) ? cache : NULL;
    return true;
}

bool frame_renderer_build(FrameRenderer *renderer, const MovieContext *context, double frame,
                          Error *error) {
    timings_enter(PHASE_BUILDING);
    if (context->low_memory) {
        frame_scene_free(&renderer->frame_scene);
        render_buffers_free(&renderer->buffers);
        memory_trim();
    }
    FilmSource source = film_source(context);
    renderer->frame = frame;
    return film_scene_build(&renderer->builder, &source, frame, &renderer->frame_scene, error) &&
           pool_check_cancelled(context->cpu.pool, error);
}

void frame_renderer_trace_built(FrameRenderer *renderer, const MovieContext *context,
                                Image *image) {
    dirty_regions_free(&renderer->buffers.dirty_regions);
    post_cache_free(&renderer->post_cache);
    renderer->buffers.dirty_regions = (DirtyRegions){0};
    renderer->post_cache = (PostCache){0};
    trace_scene(renderer, context, NULL, image);
}

static bool trace_frame(FrameRenderer *renderer, const MovieContext *context, double frame,
                        Image *image, Error *error) {
    const AnchorCache *anchors;
    if (!find_anchors(renderer, context, frame, &anchors, error) ||
        !frame_renderer_build(renderer, context, frame, error))
        return false;
    trace_scene(renderer, context, anchors, image);
    return pool_check_cancelled(context->cpu.pool, error);
}

bool frame_renderer_draw_marks(FrameRenderer *renderer, const MovieContext *context, cairo_t *cr,
                               Error *error) {
    if (!overlay_plan_has_marks(context->render_scene.scene))
        return true;
    const CameraAnimation *animation = context->animation;
    DepthBuffer *depth_buffer = &renderer->depth_buffer;
    depth_buffer_set(depth_buffer, context->cpu, &renderer->frame_scene, &renderer->builder.view);
    MarkContext marks = {cr, depth_buffer, animation->overlay_plan.captions.theme};
    cairo.save(cr);
    cairo.new_path(cr);
    pen_rectangle(cr, (Rect){0, 0, depth_buffer->width, depth_buffer->height});
    cairo.clip(cr);
    bool ok = pool_check_cancelled(context->cpu.pool, error) &&
              frame_marks_draw(&marks, &animation->overlay_plan, context->run,
                               animation_time(animation, renderer->frame - 1),
                               &renderer->builder.interpolator.frame, context->cpu.pool, error);
    cairo.restore(cr);
    free(marks.visible_line.parts.items);
    return ok;
}

void frame_renderer_draw_captions(FrameRenderer *renderer, const MovieContext *context,
                                  cairo_t *cr) {
    Captions captions = context->animation->overlay_plan.captions;
    captions.theme.layer = cr == renderer->layer.cr ? &renderer->layer : NULL;
    if (overlay_plan_has_captions(context->render_scene.scene))
        captions_draw(cr, &captions, &renderer->builder.view,
                      renderer->builder.interpolator.frame.time);
}

bool frame_renderer_render(FrameRenderer *renderer, const MovieContext *context, double frame,
                           Image *image, Error *error) {
    if (!trace_frame(renderer, context, frame, image, error))
        return false;
    if (!has_overlays(context->render_scene.scene))
        return true;
    layer_open(&renderer->layer, image);
    bool ok = frame_renderer_draw_marks(renderer, context, renderer->layer.cr, error);
    frame_renderer_draw_captions(renderer, context, renderer->layer.cr);
    ok = layer_composite(&renderer->layer, error) && ok;
    image_bleed_alpha(image);
    return ok;
}

void frame_renderer_free(FrameRenderer *renderer) {
    film_scene_builder_free(&renderer->builder);
    free(renderer->traced.pixels.items);
    post_cache_free(&renderer->post_cache);
    free(renderer->depth_buffer.samples.items);
    free(renderer->layer.pixels.items);
    frame_scene_free(&renderer->frame_scene);
    render_buffers_free(&renderer->buffers);
    anchor_cache_free(&renderer->anchors);
}
