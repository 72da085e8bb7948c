#include "tools/movie/frame_renderer.h"

#include "animation/overlay/frame_marks.h"
#include "core/base/timings.h"
#include "core/model/pixel.h"
#include "render/post/postprocess.h"
#include "render/scene/motion_blur.h"

// A keyframe of so many takes about 80 MB.
enum { MAX_BODIES_AT_EASE = 500000 };

void movie_context_begin(MovieContext *movie_context, const Input *input,
                         const CameraAnimation *animation, Cpu cpu) {
    *movie_context =
        (MovieContext){input, animation, cpu, input->model.bodies.count > MAX_BODIES_AT_EASE};
    render_scene_build(&movie_context->render_scene, &input->scene, &input->model, &input->assets,
                       &animation->home, cpu.isa);
}

void movie_context_free(MovieContext *movie_context) {
    render_scene_free(&movie_context->render_scene);
}

static bool is_drawn_over(const Scene *scene) {
    return overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene);
}

size_t movie_context_bytes_a_frame(const MovieContext *movie_context) {
    enum {
        BYTES_A_PIXEL = 5, // the image and its PNG
        BYTES_A_DRAWN_PIXEL = 16,
        BYTES_A_BODY = 500,
        BYTES_A_MOMENT = 120,
        DENOISER_BYTES_A_COLUMN = 16000
    };
    const RenderScene *render_scene = &movie_context->render_scene;
    const ResolvedSettings *plan = &render_scene->plan;
    bool is_drawn_on = postprocess_is_needed(render_scene) || is_drawn_over(render_scene->scene);
    size_t pixel = BYTES_A_PIXEL + (is_drawn_on ? BYTES_A_DRAWN_PIXEL : 0);
    size_t column = pixel * (size_t)plan->height * (plan->deep ? 2 : 1) +
                    (plan->denoise ? DENOISER_BYTES_A_COLUMN : 0);
    return column * (size_t)plan->width +
           (BYTES_A_BODY + BYTES_A_MOMENT * (size_t)render_scene->slices) *
               render_scene->model->bodies.count +
           props_bytes_a_frame(&render_scene->props);
}

// Leaves the run's state in the sampler.
static bool find_moment(FrameRenderer *exposure, const MovieContext *movie_context, double frame,
                        View *view, Error *error) {
    const CameraAnimation *animation = movie_context->animation;
    *view = animation_view(animation, frame);
    if (!interpolator_read_time(&exposure->interpolator, movie_context->input,
                                animation_time(animation, frame), error))
        return false;
    if (animation->starts.count)
        steady_bodies(&movie_context->render_scene, view, animation->starts.items,
                      &exposure->interpolator.frame);
    return true;
}

// The shutter is open either side of the frame's time, as far as the film goes.
static bool add_moments(FrameRenderer *exposure, const MovieContext *movie_context, double frame,
                        Error *error) {
    const RenderScene *render_scene = &movie_context->render_scene;
    double half = render_scene->scene->render.shutter / 2;
    const CameraAnimation *animation = movie_context->animation;
    double opens = timeline_clamp(&animation->timeline, frame - half);
    double closes = timeline_clamp(&animation->timeline, frame + half);
    if (render_scene->slices &&
        !jumps_find(&exposure->jumps, movie_context->input, animation_time(animation, opens),
                    animation_time(animation, frame), animation_time(animation, closes), error))
        return false;
    for (int moment = 0; render_scene->slices && moment <= render_scene->slices; moment++) {
        View view;
        if (!find_moment(exposure, movie_context,
                         opens + (closes - opens) * moment / render_scene->slices, &view, error))
            return false;
        jumps_undo(&exposure->jumps, &exposure->interpolator.frame);
        stage_add_moment(&exposure->stage, render_scene, &view, &exposure->interpolator.frame);
    }
    return true;
}

// Phong mode keeps parts of the last traced picture, so whatever is added goes on a copy.
void exposure_shoot(FrameRenderer *exposure, const MovieContext *movie_context, const View *view,
                    Frame *frame, Image *image) {
    const RenderScene *render_scene = &movie_context->render_scene;
    const OverlayPlan *overlay_plan = &movie_context->animation->overlay_plan;
    FrameScene *stage = &exposure->stage;
    exposure->view = *view;
    overlay_plan_paint(overlay_plan, movie_context->input, frame);
    frame_scene_build(stage, render_scene, view, frame, movie_context->cpu.pool);
    timings_enter(PHASE_TRACING);
    exposure->changed = (RowSpan){0, render_scene->plan.height};
    if (render_scene->scene->render.pass != PASS_COLOR) {
        pass_draw(movie_context->cpu, stage, overlay_plan->far, image);
    } else if (postprocess_is_needed(render_scene) || is_drawn_over(render_scene->scene)) {
        renderer_redraw(movie_context->cpu, stage, &exposure->canvas, &exposure->traced);
        postprocess(movie_context->cpu, stage, &exposure->traced, image);
    } else {
        exposure->changed = renderer_redraw(movie_context->cpu, stage, &exposure->canvas, image);
    }
}

static bool trace_frame(FrameRenderer *exposure, const MovieContext *movie_context, double frame,
                        Image *image, Error *error) {
    timings_enter(PHASE_BUILDING);
    if (movie_context->is_frugal) {
        frame_scene_free(&exposure->stage);
        render_buffers_free(&exposure->canvas);
        memory_give_back();
    }
    exposure->interpolator.is_frugal = movie_context->is_frugal;
    View view;
    if (!add_moments(exposure, movie_context, frame, error) ||
        !find_moment(exposure, movie_context, frame, &view, error))
        return false;
    if (movie_context->is_frugal) {
        interpolator_keep_only_frame(&exposure->interpolator);
        memory_give_back();
    }
    exposure->frame = frame;
    exposure_shoot(exposure, movie_context, &view, &exposure->interpolator.frame, image);
    return true;
}

bool exposure_draw_marks(FrameRenderer *exposure, const MovieContext *movie_context, cairo_t *cr,
                         Error *error) {
    if (!overlay_plan_has_marks(movie_context->render_scene.scene))
        return true;
    const CameraAnimation *animation = movie_context->animation;
    DepthBuffer *depth_buffer = &exposure->depth_buffer;
    depth_buffer_set(depth_buffer, movie_context->cpu, &exposure->stage, &exposure->view);
    Marker marker = {cr, depth_buffer, animation->overlay_plan.captions.theme};
    cairo.save(cr);
    cairo.new_path(cr);
    pen_rectangle(cr, (Rect){0, 0, depth_buffer->width, depth_buffer->height});
    cairo.clip(cr);
    bool ok = frame_marks_draw(&marker, animation, exposure->frame, &exposure->interpolator.frame,
                               movie_context->cpu.pool, error);
    cairo.restore(cr);
    free(marker.glimpses.parts.items);
    return ok;
}

void exposure_draw_captions(FrameRenderer *exposure, const MovieContext *movie_context,
                            cairo_t *cr) {
    Captions captions = movie_context->animation->overlay_plan.captions;
    captions.theme.layer = cr == exposure->layer.cr ? &exposure->layer : NULL;
    if (overlay_plan_has_captions(movie_context->render_scene.scene))
        captions_draw(cr, &captions, &exposure->view, exposure->interpolator.frame.time);
}

bool exposure_make(FrameRenderer *exposure, const MovieContext *movie_context, double frame,
                   Image *image, Error *error) {
    if (!trace_frame(exposure, movie_context, frame, image, error))
        return false;
    if (!is_drawn_over(movie_context->render_scene.scene))
        return true;
    layer_open(&exposure->layer, image);
    bool ok = exposure_draw_marks(exposure, movie_context, exposure->layer.cr, error);
    exposure_draw_captions(exposure, movie_context, exposure->layer.cr);
    ok = layer_lay(&exposure->layer, error) && ok;
    image_bleed(image);
    return ok;
}

void exposure_free(FrameRenderer *exposure) {
    interpolator_free(&exposure->interpolator);
    free(exposure->jumps.items);
    free(exposure->traced.pixels.items);
    free(exposure->depth_buffer.covers.items);
    free(exposure->layer.pixels.items);
    frame_scene_free(&exposure->stage);
    render_buffers_free(&exposure->canvas);
}
