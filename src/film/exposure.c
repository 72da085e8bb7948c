#include "film/exposure.h"

#include "base/timings.h"
#include "render/retouch.h"
#include "render/shutter.h"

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

size_t production_bytes_a_frame(const Production *production) {
    enum {
        BYTES_A_PIXEL = 5, // the image and its PNG
        BYTES_A_BODY = 500,
        BYTES_A_MOMENT = 120,
        DENOISER_BYTES_A_COLUMN = 16000
    };
    const Scenery *scenery = &production->scenery;
    const Plan *plan = &scenery->plan;
    size_t column = BYTES_A_PIXEL * (size_t)plan->height * (plan->deep ? 2 : 1) +
                    (plan->denoise ? DENOISER_BYTES_A_COLUMN : 0);
    return column * (size_t)plan->width +
           (BYTES_A_BODY + BYTES_A_MOMENT * (size_t)scenery->slices) * scenery->cast->bodies.count;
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
static bool add_moments(Exposure *exposure, const Production *production, long frame,
                        Error *error) {
    const Scenery *scenery = &production->scenery;
    double half = scenery->scene->render.shutter / 2;
    double opens = timeline_clamp(&production->director->timeline, (double)frame - half);
    double closes = timeline_clamp(&production->director->timeline, (double)frame + half);
    for (int moment = 0; scenery->slices && moment <= scenery->slices; moment++) {
        View view;
        if (!find_moment(exposure, production, opens + (closes - opens) * moment / scenery->slices,
                         &view, error))
            return false;
        stage_add_moment(&exposure->stage, scenery, &view, &exposure->sampler.frame);
    }
    return true;
}

static void develop(Exposure *exposure, const Production *production, Image *image) {
    const Scenery *scenery = &production->scenery;
    const Stage *stage = &exposure->stage;
    exposure->changed = (RowSpan){0, scenery->plan.height};
    if (scenery->scene->render.pass != PASS_COLOR) {
        pass_draw(production->machine, stage, image);
    } else if (retouch_is_needed(scenery)) {
        renderer_redraw(production->machine, stage, &exposure->canvas, &exposure->traced);
        retouch(production->machine, stage, &exposure->traced, image);
    } else {
        exposure->changed = renderer_redraw(production->machine, stage, &exposure->canvas, image);
    }
}

bool exposure_make(Exposure *exposure, const Production *production, long frame, Image *image,
                   Error *error) {
    timings_enter(PHASE_BUILDING);
    if (production->is_frugal) {
        stage_free(&exposure->stage);
        canvas_free(&exposure->canvas);
        memory_give_back();
    }
    exposure->sampler.is_frugal = production->is_frugal;
    View view;
    if (!add_moments(exposure, production, frame, error) ||
        !find_moment(exposure, production, (double)frame, &view, error))
        return false;
    if (production->is_frugal) {
        sampler_keep_only_frame(&exposure->sampler);
        memory_give_back();
    }
    stage_set(&exposure->stage, &production->scenery, &view, &exposure->sampler.frame,
              production->machine.pool);
    timings_enter(PHASE_TRACING);
    develop(exposure, production, image);
    return true;
}

void exposure_free(Exposure *exposure) {
    sampler_free(&exposure->sampler);
    free(exposure->traced.pixels.items);
    stage_free(&exposure->stage);
    canvas_free(&exposure->canvas);
}
