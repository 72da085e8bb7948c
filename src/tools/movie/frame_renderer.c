#include "tools/movie/frame_renderer.h"

#include "animation/overlay/frame_marks.h"
#include "core/base/timings.h"
#include "core/model/pixel.h"
#include "render/post/postprocess.h"
#include "render/scene/motion_blur.h"

// A keyframe of so many takes about 80 MB.
enum { MOST_BODIES_AT_EASE = 500000 };

void production_begin(Production *production, const Input *input, const Director *director,
                      Machine machine) {
    *production =
        (Production){input, director, machine, input->cast.bodies.count > MOST_BODIES_AT_EASE};
    scenery_make(&production->scenery, &input->scene, &input->cast, &input->assets, &director->home,
                 machine.isa);
}

void production_free(Production *production) { scenery_free(&production->scenery); }

static bool is_drawn_over(const Scene *scene) {
    return markup_has_marks(scene) || markup_has_captions(scene);
}

size_t production_bytes_a_frame(const Production *production) {
    enum {
        BYTES_A_PIXEL = 5, // the image and its PNG
        BYTES_A_DRAWN_PIXEL = 16,
        BYTES_A_BODY = 500,
        BYTES_A_MOMENT = 120,
        DENOISER_BYTES_A_COLUMN = 16000
    };
    const Scenery *scenery = &production->scenery;
    const Plan *plan = &scenery->plan;
    bool is_drawn_on = retouch_is_needed(scenery) || is_drawn_over(scenery->scene);
    size_t pixel = BYTES_A_PIXEL + (is_drawn_on ? BYTES_A_DRAWN_PIXEL : 0);
    size_t column = pixel * (size_t)plan->height * (plan->deep ? 2 : 1) +
                    (plan->denoise ? DENOISER_BYTES_A_COLUMN : 0);
    return column * (size_t)plan->width +
           (BYTES_A_BODY + BYTES_A_MOMENT * (size_t)scenery->slices) * scenery->cast->bodies.count +
           props_bytes_a_frame(&scenery->props);
}

// Leaves the run's state in the sampler.
static bool find_moment(Exposure *exposure, const Production *production, double frame, View *view,
                        Error *error) {
    const Director *director = production->director;
    *view = director_view(director, frame);
    if (!sampler_read_time(&exposure->sampler, production->input, director_time(director, frame),
                           error))
        return false;
    if (director->starts.count)
        steady_bodies(&production->scenery, view, director->starts.items, &exposure->sampler.frame);
    return true;
}

// The shutter is open either side of the frame's time, as far as the film goes.
static bool add_moments(Exposure *exposure, const Production *production, double frame,
                        Error *error) {
    const Scenery *scenery = &production->scenery;
    double half = scenery->scene->render.shutter / 2;
    const Director *director = production->director;
    double opens = timeline_clamp(&director->timeline, frame - half);
    double closes = timeline_clamp(&director->timeline, frame + half);
    if (scenery->slices &&
        !jumps_find(&exposure->jumps, production->input, director_time(director, opens),
                    director_time(director, frame), director_time(director, closes), error))
        return false;
    for (int moment = 0; scenery->slices && moment <= scenery->slices; moment++) {
        View view;
        if (!find_moment(exposure, production, opens + (closes - opens) * moment / scenery->slices,
                         &view, error))
            return false;
        jumps_undo(&exposure->jumps, &exposure->sampler.frame);
        stage_add_moment(&exposure->stage, scenery, &view, &exposure->sampler.frame);
    }
    return true;
}

// Phong mode keeps parts of the last traced picture, so whatever is added goes on a copy.
void exposure_shoot(Exposure *exposure, const Production *production, const View *view,
                    Frame *frame, Image *image) {
    const Scenery *scenery = &production->scenery;
    const Markup *markup = &production->director->markup;
    Stage *stage = &exposure->stage;
    exposure->view = *view;
    markup_paint(markup, production->input, frame);
    stage_set(stage, scenery, view, frame, production->machine.pool);
    timings_enter(PHASE_TRACING);
    exposure->changed = (RowSpan){0, scenery->plan.height};
    if (scenery->scene->render.pass != PASS_COLOR) {
        pass_draw(production->machine, stage, markup->far, image);
    } else if (retouch_is_needed(scenery) || is_drawn_over(scenery->scene)) {
        renderer_redraw(production->machine, stage, &exposure->canvas, &exposure->traced);
        retouch(production->machine, stage, &exposure->traced, image);
    } else {
        exposure->changed = renderer_redraw(production->machine, stage, &exposure->canvas, image);
    }
}

static bool trace_frame(Exposure *exposure, const Production *production, double frame,
                        Image *image, Error *error) {
    timings_enter(PHASE_BUILDING);
    if (production->is_frugal) {
        stage_free(&exposure->stage);
        canvas_free(&exposure->canvas);
        memory_give_back();
    }
    exposure->sampler.is_frugal = production->is_frugal;
    View view;
    if (!add_moments(exposure, production, frame, error) ||
        !find_moment(exposure, production, frame, &view, error))
        return false;
    if (production->is_frugal) {
        sampler_keep_only_frame(&exposure->sampler);
        memory_give_back();
    }
    exposure->frame = frame;
    exposure_shoot(exposure, production, &view, &exposure->sampler.frame, image);
    return true;
}

bool exposure_draw_marks(Exposure *exposure, const Production *production, cairo_t *cr,
                         Error *error) {
    if (!markup_has_marks(production->scenery.scene))
        return true;
    const Director *director = production->director;
    Vantage *vantage = &exposure->vantage;
    vantage_set(vantage, production->machine, &exposure->stage, &exposure->view);
    Marker marker = {cr, vantage, director->markup.captions.theme};
    cairo.save(cr);
    cairo.new_path(cr);
    pen_rectangle(cr, (Rect){0, 0, vantage->width, vantage->height});
    cairo.clip(cr);
    bool ok = frame_marks_draw(&marker, director, exposure->frame, &exposure->sampler.frame,
                               production->machine.pool, error);
    cairo.restore(cr);
    free(marker.glimpses.parts.items);
    return ok;
}

void exposure_draw_captions(Exposure *exposure, const Production *production, cairo_t *cr) {
    Captions captions = production->director->markup.captions;
    captions.theme.layer = cr == exposure->layer.cr ? &exposure->layer : NULL;
    if (markup_has_captions(production->scenery.scene))
        captions_draw(cr, &captions, &exposure->view, exposure->sampler.frame.time);
}

bool exposure_make(Exposure *exposure, const Production *production, double frame, Image *image,
                   Error *error) {
    if (!trace_frame(exposure, production, frame, image, error))
        return false;
    if (!is_drawn_over(production->scenery.scene))
        return true;
    layer_open(&exposure->layer, image);
    bool ok = exposure_draw_marks(exposure, production, exposure->layer.cr, error);
    exposure_draw_captions(exposure, production, exposure->layer.cr);
    ok = layer_lay(&exposure->layer, error) && ok;
    image_bleed(image);
    return ok;
}

void exposure_free(Exposure *exposure) {
    sampler_free(&exposure->sampler);
    free(exposure->jumps.items);
    free(exposure->traced.pixels.items);
    free(exposure->vantage.covers.items);
    free(exposure->layer.pixels.items);
    stage_free(&exposure->stage);
    canvas_free(&exposure->canvas);
}
