#include "animation/overlay/overlay_plan.h"

#include "animation/camera_animation.h"
#include "animation/time_series.h"
#include "core/base/number_text.h"
#include "draw/overlay/depth_buffer.h"
#include "render/scene/environment.h"

// Shares of the view's shorter side: the longest arrow, and a crowd's trails at its usual speed.
#define LONGEST_ARROW 0.2
#define USUAL_TRAIL 0.2

// So few bodies keep their whole trails.
enum { MAX_WHOLE_TRAILS = 8 };

// In linear light.
#define DARK_SKY 0.12

// A hidden ground still lights the bodies from below, as paper would.
#define PAPER_GREY 0.8

bool overlay_plan_has_marks(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return scene->render.pass == PASS_COLOR &&
           (overlay->bounds || overlay->arrows || overlay->contacts || overlay->trails);
}

bool overlay_plan_has_captions(const Scene *scene) {
    OverlayLayout layout = layout_compute(scene);
    return scene->render.pass == PASS_COLOR &&
           layout.left + layout.right + layout.top + layout.bottom > 0;
}

static bool needs_far(const Scene *scene) {
    return scene->render.pass == PASS_DEPTH && scene->render.far == 0;
}

bool overlay_plan_needs_whole_run(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return scene->render.color_by || overlay->arrows || overlay->trails || overlay->contacts ||
           overlay->inset || needs_far(scene);
}

static const char *name_of(NumberOrName key, char digits[NUMBER_TEXT_BYTES]) {
    number_to_text(key.number, digits);
    return key.name ? key.name : digits;
}

static bool begin(OverlayPlan *overlay_plan, TimeSeries *time_series, const Input *input,
                  Error *error) {
    const Scene *scene = &input->scene;
    const Overlay *overlay = &scene->overlay;
    char digits[NUMBER_TEXT_BYTES];
    *overlay_plan = (OverlayPlan){.subject = TARGET_ANY, .far = scene->render.far};
    if (!coloring_begin(&overlay_plan->coloring, &overlay_plan->captions.key, input, error))
        return false;
    if (overlay->body.given && !time_series_find_body(input, name_of(overlay->body, digits),
                                                      &overlay_plan->subject, error))
        return FAIL_PREFIXED(error, "overlay.body: ");
    const char *body = name_of(overlay->inset_body, digits);
    if (overlay->inset && !time_series_plan(time_series, input, overlay->inset,
                                            (Names){&body, overlay->inset_body.given}, error))
        return FAIL_PREFIXED(error, "overlay.inset: ");
    return !(overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene)) ||
           cairo_loader_init(error);
}

bool overlay_plan_check(const Input *input, Error *error) {
    OverlayPlan overlay_plan;
    TimeSeries time_series = {0};
    bool ok = begin(&overlay_plan, &time_series, input, error);
    time_series_free(&time_series);
    overlay_plan_free(&overlay_plan);
    return ok;
}

typedef struct {
    OverlayPlan *overlay_plan;
    const CameraAnimation *animation;
    double fastest, farthest;
    double speeds, squares; // sums over the subject's states
} Review;

static void measure_depth(Review *review, const Frame *frame) {
    const CameraAnimation *animation = review->animation;
    View view = animation_view(animation, timeline_frame(&animation->timeline, frame->time));
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = body_state_shape(state, &animation->input->model.bodies.items[state->id]);
        if (shape.kind != SHAPE_PLANE)
            review->farthest =
                scalar_max(review->farthest,
                           vec3_dot(vec3_sub(state->pose.position, view.position), view.forward) +
                               shape_bounding_radius(shape));
    }
}

static bool see(void *context, const Frame *frame, Error *error) {
    (void)error;
    Review *review = context;
    OverlayPlan *overlay_plan = review->overlay_plan;
    coloring_add(&overlay_plan->coloring, frame);
    tracks_add(&overlay_plan->tracks, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double speed =
            target_has(overlay_plan->subject, state->id) ? vec3_length(state->motion.velocity) : 0;
        review->fastest = scalar_max(review->fastest, speed);
        review->speeds += speed;
        review->squares += speed * speed;
    }
    if (needs_far(&review->animation->input->scene))
        measure_depth(review, frame);
    return true;
}

// The usual speed is weighted by distance, so that bodies at rest do not lower it.
static void choose_scales(OverlayPlan *overlay_plan, const Review *review) {
    const View *home = &review->animation->home;
    const Overlay *overlay = &review->animation->input->scene.overlay;
    double height = 2 * scalar_min(home->half_height, home->half_width) * home->distance;
    overlay_plan->captions.arrow_time = overlay->arrow_time > 0 ? overlay->arrow_time
                                        : review->fastest > 0
                                            ? LONGEST_ARROW * height / review->fastest
                                            : 0;
    overlay_plan->trail_time =
        overlay->trail_time > 0 ? overlay->trail_time
        : overlay_plan->tracks.chosen.count > MAX_WHOLE_TRAILS && review->squares > 0
            ? USUAL_TRAIL * height * review->speeds / review->squares
            : INFINITY;
    if (overlay_plan->far == 0)
        overlay_plan->far = ticks_round_up(scalar_max(review->farthest, 2 * home->distance));
}

// Light ink suits a night sky.
static Theme theme_for(const CameraAnimation *animation) {
    const Input *input = animation->input;
    Theme theme = {layout_compute(&input->scene).em, FOREGROUND_COLOR, BACKGROUND_COLOR,
                   input->scene.render.background == BACKGROUND_SKY};
    Environment heavens;
    environment_build(&heavens, &input->scene, &input->assets, &animation->home);
    Float3 behind = heavens.has_backdrop    ? heavens.backdrop.horizon
                    : input->scene.sky.file ? heavens.ambient
                                            : heavens.light.horizon;
    if (theme.has_cards && behind.x + behind.y + behind.z < 3 * DARK_SKY) {
        theme.foreground = vec3_splat(0.94);
        theme.background = vec3_splat(0.08);
    }
    environment_free(&heavens);
    return theme;
}

// Two decimals of a second, or as many as tell neighbouring frames apart.
static void plan_stamp(Captions *captions, const CameraAnimation *animation) {
    const Timeline *timeline = &animation->timeline;
    captions->first = animation->input->start_time;
    captions->last = animation->input->end_time;
    double step = captions->units.is_si || timeline->frames < 2 ? 0.01 : INFINITY;
    for (long frame = 1; captions->scene->overlay.time && frame < timeline->frames; frame++) {
        double gap =
            timeline_time(timeline, (double)frame) - timeline_time(timeline, (double)frame - 1);
        step = gap > 0 ? scalar_min(step, 1.001 * gap) : step;
    }
    // Another program's step, such as 0.25, may need one more digit.
    double unit = pow(10, floor(log10(step)));
    if (!captions->units.is_si && isfinite(step) &&
        fabs(remainder(step / 1.001, unit)) > unit / 1000)
        step = unit / 10;
    captions->time_step = isfinite(step) ? step : 0.01;
}

static bool plan_inset(OverlayPlan *overlay_plan, TimeSeries *time_series, const Input *input,
                       Error *error) {
    if (!time_series_read(time_series, input, &(ExecContext){.progress = &(Progress){0}}, error))
        return false;
    overlay_plan->captions.inset = time_series_chart(time_series, NULL, 1);
    return true;
}

bool overlay_plan_build(OverlayPlan *overlay_plan, const CameraAnimation *animation, Error *error) {
    const Input *input = animation->input;
    const Scene *scene = &input->scene;
    TimeSeries time_series = {0};
    Review review = {overlay_plan, animation};
    bool ok = begin(overlay_plan, &time_series, input, error);
    const View *home = &animation->home;
    if (ok && scene->overlay.trails)
        tracks_begin(&overlay_plan->tracks, input, overlay_plan->subject,
                     0.2 / view_pixels_per_metre(home, scene->render.height, home->distance));
    bool reviews = coloring_needs_run(&overlay_plan->coloring) || scene->overlay.arrows ||
                   scene->overlay.trails || needs_far(scene);
    ok = ok && (!reviews || interpolator_scan(input, see, &review, error)) &&
         (!scene->overlay.inset || plan_inset(overlay_plan, &time_series, input, error));
    time_series_free(&time_series);
    if (!ok)
        return false;
    coloring_finish(&overlay_plan->coloring, &overlay_plan->captions.key);
    choose_scales(overlay_plan, &review);
    overlay_plan->captions.scene = scene;
    overlay_plan->captions.units = run_units(&input->model);
    plan_stamp(&overlay_plan->captions, animation);
    if (overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene))
        overlay_plan->captions.theme = theme_for(animation);
    return true;
}

void overlay_plan_free(OverlayPlan *overlay_plan) {
    coloring_free(&overlay_plan->coloring, &overlay_plan->captions.key);
    chart_free(&overlay_plan->captions.inset);
    tracks_free(&overlay_plan->tracks);
}

static void warn_of_letters(const char *text, const Input *input, const Progress *progress) {
    uint32_t missing = text ? text_missing_glyph(text) : 0;
    if (missing)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: no font has the character U+%04X, so a box stands for it", input->name,
                      missing);
}

void overlay_plan_warn(const OverlayPlan *overlay_plan, const Input *input,
                       const Progress *progress) {
    const Scene *scene = &input->scene;
    if (overlay_plan_has_marks(scene) &&
        overlay_plan->tracks.chosen.count < overlay_plan->tracks.candidates)
        progress_warn(
            progress, WARNING_ORDINARY,
            "%s: only %zu of the %zu bodies get trails; overlay.body picks a body or a group",
            input->name, overlay_plan->tracks.chosen.count, overlay_plan->tracks.candidates);
    Interpolator interpolator = {0};
    Error ignored;
    if (scene->overlay.bounds && !scene->physics.bounds &&
        interpolator_read_keyframe(&interpolator, input, 0, &ignored) &&
        !cell_exists(&interpolator.frame.cell))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: overlay.bounds: the run has no physics.bounds and no cell to draw",
                      input->name);
    interpolator_free(&interpolator);
    if (!overlay_plan_has_captions(scene))
        return;
    const Captions *captions = &overlay_plan->captions;
    warn_of_letters(scene->overlay.title, input, progress);
    warn_of_letters(captions->key.name, input, progress);
    warn_of_letters(captions->inset.y_name, input, progress);
    for (size_t i = 0; i < captions->key.categories.count && i < MAX_CATEGORIES; i++)
        warn_of_letters(captions->key.categories.items[i], input, progress);
}

static void describe_number(const char *key, double number, Bytes *text) {
    char digits[NUMBER_TEXT_BYTES];
    number_to_text(number, digits);
    if (isfinite(number))
        text_append(text, ", \"%s\": %s", key, digits);
}

void overlay_plan_describe(const OverlayPlan *overlay_plan, const Scene *scene, Bytes *text) {
    const ColorKey *key = &overlay_plan->captions.key;
    if (scene->render.color_by && !key->categories.count) {
        describe_number("color_min", key->low, text);
        describe_number("color_max", key->high, text);
    }
    if (scene->overlay.arrows)
        describe_number("arrow_time", overlay_plan->captions.arrow_time, text);
    if (scene->overlay.trails)
        describe_number("trail_time", overlay_plan->trail_time, text);
    if (scene->render.pass == PASS_DEPTH)
        describe_number("far", overlay_plan->far, text);
}

void overlay_plan_paint(const OverlayPlan *overlay_plan, const Input *input, Frame *frame) {
    coloring_paint(&overlay_plan->coloring, &overlay_plan->captions.key, frame);
    for (size_t i = 0; render_hides_planes(&input->scene.render) && i < frame->states.count; i++)
        if (input->model.bodies.items[frame->states.items[i].id].shape.kind == SHAPE_PLANE)
            frame->states.items[i].tint = (Tint){.add = vec3_splat(PAPER_GREY)};
}
