// Chooses the overlays' scales, theme and timestamp precision from one pass over the run.
#include "animation/overlay/overlay_plan.h"

#include "animation/series/time_series.h"
#include "core/base/number_text.h"
#include "draw/overlay/depth_buffer.h"
#include "render/scene/environment.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"

// Fractions of the view's shorter side: the longest arrow, and many bodies' trails at typical
// speed.
#define LONGEST_ARROW 0.2
#define TYPICAL_TRAIL 0.2

// Up to this many bodies keep their whole trails.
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

bool overlay_plan_needs_depth(const Scene *scene) {
    return scene->render.pass == PASS_DEPTH && scene->render.far == 0;
}

bool overlay_plan_needs_whole_run(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return scene->render.color_by || overlay->arrows || overlay->trails || overlay->contacts ||
           overlay->inset || overlay_plan_needs_depth(scene);
}

static const char *name_of(NumberOrName key, char digits[NUMBER_TEXT_BYTES]) {
    number_to_text(key.number, digits);
    return key.name ? key.name : digits;
}

static bool begin(OverlayPlan *overlay_plan, TimeSeries *time_series, const RunDesc *desc,
                  Error *error) {
    const Scene *scene = &desc->scene;
    const Overlay *overlay = &scene->overlay;
    char digits[NUMBER_TEXT_BYTES];
    *overlay_plan = (OverlayPlan){.subject = TARGET_ANY, .far = scene->render.far};
    if (!color_by_begin(&overlay_plan->color_by, &overlay_plan->captions.key, desc, error))
        return false;
    if (overlay->body.given &&
        !time_series_find_body(desc, name_of(overlay->body, digits), &overlay_plan->subject, error))
        return FAIL_PREFIXED(error, "overlay.body: ");
    const char *body = name_of(overlay->inset_body, digits);
    if (overlay->inset && !time_series_plan(time_series, desc, overlay->inset,
                                            (Names){&body, overlay->inset_body.given}, error))
        return FAIL_PREFIXED(error, "overlay.inset: ");
    return !(overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene)) ||
           cairo_loader_init(error);
}

bool overlay_plan_check(const RunDesc *desc, Error *error) {
    OverlayPlan overlay_plan;
    TimeSeries time_series = {0};
    bool ok = begin(&overlay_plan, &time_series, desc, error);
    time_series_free(&time_series);
    overlay_plan_free(&overlay_plan);
    return ok;
}

typedef struct {
    OverlayPlan *overlay_plan;
    double max_speed;
    double speed_sum, speed_square_sum; // sums over the subject's states
} RunStatistics;

static void add_part(void *context, const Frame *frame, bool is_last) {
    (void)is_last;
    RunStatistics *statistics = context;
    OverlayPlan *overlay_plan = statistics->overlay_plan;
    color_by_add(&overlay_plan->color_by, &overlay_plan->captions.key, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double speed =
            target_has(overlay_plan->subject, state->id) ? vec3_length(state->motion.velocity) : 0;
        statistics->max_speed = scalar_max(statistics->max_speed, speed);
        statistics->speed_sum += speed;
        statistics->speed_square_sum += speed * speed;
    }
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    (void)error;
    RunStatistics *statistics = context;
    trails_add(&statistics->overlay_plan->trails, frame);
    add_part(statistics, frame, true);
    return true;
}

// Trails need whole keyframes, and so may a quantity of joints or soft bodies.
static bool scan_run(RunStatistics *statistics, const Run *run, Error *error) {
    return frame_stream_suits(run) && !run->desc.scene.overlay.trails &&
                   !color_by_needs_whole_frames(&statistics->overlay_plan->color_by)
               ? frame_stream_scan(run, run->tpk->keyframes.count, add_part, statistics, error)
               : interpolator_scan(run, add_keyframe, statistics, error);
}

// The typical speed is weighted by distance, so that bodies at rest do not lower it.
static void choose_scales(OverlayPlan *overlay_plan, const Overlay *overlay,
                          const OverlayCamera *camera, const RunStatistics *statistics) {
    const View *reference_view = &camera->reference_view;
    double height = 2 * scalar_min(reference_view->half_height, reference_view->half_width) *
                    reference_view->distance;
    overlay_plan->captions.arrow_time = overlay->arrow_time > 0 ? overlay->arrow_time
                                        : statistics->max_speed > 0
                                            ? LONGEST_ARROW * height / statistics->max_speed
                                            : 0;
    overlay_plan->trail_time =
        overlay->trail_time > 0 ? overlay->trail_time
        : overlay_plan->trails.selected.count > MAX_WHOLE_TRAILS && statistics->speed_square_sum > 0
            ? TYPICAL_TRAIL * height * statistics->speed_sum / statistics->speed_square_sum
            : INFINITY;
    if (overlay_plan->far == 0)
        overlay_plan->far =
            ticks_round_up(scalar_max(camera->max_depth, 2 * reference_view->distance));
}

// Light text suits a night sky.
static Theme theme_for(const Run *run, const View *view) {
    Theme theme = {layout_compute(&run->desc.scene).em, FOREGROUND_COLOR, BACKGROUND_COLOR,
                   run->desc.scene.render.background == BACKGROUND_SKY};
    Environment environment;
    environment_build(&environment, &run->desc.scene, &run->desc.assets, view);
    Float3 behind = environment.has_backdrop   ? environment.backdrop.horizon
                    : run->desc.scene.sky.file ? environment.ambient
                                               : environment.light.horizon;
    if (theme.has_cards && behind.x + behind.y + behind.z < 3 * DARK_SKY) {
        theme.foreground = vec3_splat(0.94);
        theme.background = vec3_splat(0.08);
    }
    environment_free(&environment);
    return theme;
}

// Two decimals of a second, or as many as tell neighbouring frames apart.
void overlay_plan_timestamp(Captions *captions, const OverlayCamera *camera) {
    double step = captions->units.is_si || camera->frames < 2 ? 0.01 : INFINITY;
    step = scalar_min(step, 1.001 * camera->min_frame_step);
    // Another program's step, such as 0.25, may need one more digit.
    double unit = pow(10, floor(log10(step)));
    if (!captions->units.is_si && isfinite(step) &&
        fabs(remainder(step / 1.001, unit)) > unit / 1000)
        step = unit / 10;
    captions->time_step = isfinite(step) ? step : 0.01;
}

static bool plan_inset(OverlayPlan *overlay_plan, TimeSeries *time_series, const Run *run,
                       Error *error) {
    if (!time_series_read(time_series, run, &(ExecContext){.progress = &(Progress){0}}, error))
        return false;
    overlay_plan->captions.inset = time_series_chart(time_series, NULL, 1);
    return true;
}

bool overlay_plan_build(OverlayPlan *overlay_plan, const Run *run, const OverlayCamera *camera,
                        Error *error) {
    const Scene *scene = &run->desc.scene;
    TimeSeries time_series = {0};
    RunStatistics statistics = {overlay_plan};
    bool ok = begin(overlay_plan, &time_series, &run->desc, error);
    const View *reference_view = &camera->reference_view;
    if (ok && scene->overlay.trails)
        trails_begin(&overlay_plan->trails, run, overlay_plan->subject,
                     0.2 / view_pixels_per_metre(reference_view, scene->render.height,
                                                 reference_view->distance));
    bool needs_scan = color_by_needs_run(&overlay_plan->color_by) || scene->overlay.arrows ||
                      scene->overlay.trails;
    ok = ok && (!needs_scan || scan_run(&statistics, run, error)) &&
         (!scene->overlay.inset || plan_inset(overlay_plan, &time_series, run, error));
    time_series_free(&time_series);
    if (!ok)
        return false;
    color_by_finish(&overlay_plan->color_by, &overlay_plan->captions.key);
    choose_scales(overlay_plan, &scene->overlay, camera, &statistics);
    overlay_plan->captions.scene = scene;
    overlay_plan->captions.units = run_units(&run->desc.model);
    overlay_plan->captions.first = run->desc.start_time;
    overlay_plan->captions.last = run->desc.end_time;
    overlay_plan_timestamp(&overlay_plan->captions, camera);
    if (overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene))
        overlay_plan->captions.theme = theme_for(run, reference_view);
    return true;
}

void overlay_plan_free(OverlayPlan *overlay_plan) {
    color_by_free(&overlay_plan->color_by, &overlay_plan->captions.key);
    chart_free(&overlay_plan->captions.inset);
    trails_free(&overlay_plan->trails);
}

static void warn_of_missing_glyph(const char *text, const Run *run, const Progress *progress) {
    uint32_t missing = text ? text_missing_glyph(text) : 0;
    if (missing)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: no font has the character U+%04X, so a box stands for it",
                      run->desc.name, missing);
}

void overlay_plan_warn(const OverlayPlan *overlay_plan, const Run *run, const Progress *progress) {
    const Scene *scene = &run->desc.scene;
    if (overlay_plan_has_marks(scene) &&
        overlay_plan->trails.selected.count < overlay_plan->trails.candidates)
        progress_warn(
            progress, WARNING_ORDINARY,
            "%s: only %zu of the %zu bodies get trails; overlay.body picks a body or a group",
            run->desc.name, overlay_plan->trails.selected.count, overlay_plan->trails.candidates);
    FrameStream stream = {0};
    Error ignored;
    if (scene->overlay.bounds && !scene->physics.bounds &&
        frame_stream_open_keyframe(&stream, run, 0, &ignored) && !cell_exists(&stream.head.cell))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: overlay.bounds: the run has no physics.bounds and no cell to draw",
                      run->desc.name);
    frame_stream_free(&stream);
    if (!overlay_plan_has_captions(scene))
        return;
    const Captions *captions = &overlay_plan->captions;
    warn_of_missing_glyph(scene->overlay.title, run, progress);
    warn_of_missing_glyph(captions->key.name, run, progress);
    warn_of_missing_glyph(captions->inset.y_name, run, progress);
    for (size_t i = 0; i < captions->key.categories.count && i < MAX_LEGEND_ROWS; i++)
        warn_of_missing_glyph(captions->key.categories.items[i], run, progress);
}

static void add_if_finite(cJSON *object, const char *key, double number) {
    if (isfinite(number))
        cJSON_AddNumberToObject(object, key, number);
}

void overlay_plan_describe(const OverlayPlan *overlay_plan, const Scene *scene, cJSON *object) {
    const ColorKey *key = &overlay_plan->captions.key;
    if (scene->render.color_by && !key->is_categorical) {
        add_if_finite(object, "color_min", key->low);
        add_if_finite(object, "color_max", key->high);
    }
    if (scene->overlay.arrows)
        add_if_finite(object, "arrow_time", overlay_plan->captions.arrow_time);
    if (scene->overlay.trails)
        add_if_finite(object, "trail_time", overlay_plan->trail_time);
    if (scene->render.pass == PASS_DEPTH)
        add_if_finite(object, "far", overlay_plan->far);
}

void overlay_plan_paint(const OverlayPlan *overlay_plan, const Run *run, Frame *frame) {
    color_by_apply(&overlay_plan->color_by, &overlay_plan->captions.key, frame);
    for (size_t i = 0; render_hides_planes(&run->desc.scene.render) && i < frame->states.count; i++)
        if (run->desc.model.bodies.items[frame->states.items[i].id].shape.kind == SHAPE_PLANE)
            frame->states.items[i].tint = (Tint){.add = vec3_splat(PAPER_GREY)};
}
