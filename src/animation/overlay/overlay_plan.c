// Chooses the overlays' scales, theme and timestamp precision from one pass over the run.
#include "animation/overlay/overlay_plan.h"

#include "animation/series/live_chart.h"
#include "animation/series/shown_units.h"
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
    return scene->render.color_by || scene_has_legend(scene) || overlay->arrows ||
           overlay->trails || overlay->contacts || overlay_has_chart(overlay) ||
           overlay_plan_needs_depth(scene);
}

static bool add_subjects(Subjects *subjects, const RunDesc *desc, NumberOrName key, Error *error) {
    char digits[NUMBER_TEXT_BYTES];
    number_to_text(key.number, digits);
    return !key.given || subjects_add(subjects, desc, key.name ? key.name : digits, error);
}

static bool begin(OverlayPlan *overlay_plan, const Run *run, Error *error) {
    const RunDesc *desc = &run->desc;
    const Scene *scene = &desc->scene;
    const Overlay *overlay = &scene->overlay;
    *overlay_plan = (OverlayPlan){.far = scene->render.far};
    if (!shown_units_check(desc, error) ||
        !color_by_begin(&overlay_plan->color_by, &overlay_plan->captions.key, run, error))
        return false;
    if (!add_subjects(&overlay_plan->subjects, desc, overlay->body, error))
        return FAIL_PREFIXED(error, "overlay.body: ");
    return live_chart_check(desc, 1, error) &&
           (!(overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene)) ||
            cairo_loader_init(error));
}

bool overlay_plan_check(const RunDesc *desc, Error *error) {
    OverlayPlan overlay_plan;
    bool ok = begin(&overlay_plan, &(Run){*desc}, error);
    overlay_plan_free(&overlay_plan);
    return ok;
}

typedef struct {
    OverlayPlan *overlay_plan;
    double max_speed;
    double speed_sum, speed_square_sum; // sums over the subjects' states
} RunStatistics;

static void add_part(void *context, const Frame *frame, bool is_last) {
    (void)is_last;
    RunStatistics *statistics = context;
    OverlayPlan *overlay_plan = statistics->overlay_plan;
    color_by_add(&overlay_plan->color_by, &overlay_plan->captions.key, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double speed = subjects_have(&overlay_plan->subjects, state->id)
                           ? vec3_length(state->motion.velocity)
                           : 0;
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

// Trails need every keyframe whole, and a quantity of joints or soft bodies may need whole ones.
static bool scan_run(RunStatistics *statistics, const Run *run, Error *error) {
    if (run->desc.scene.overlay.trails)
        return interpolator_scan(run, add_keyframe, statistics, error);
    return frame_stream_suits(run) &&
                   !color_by_needs_whole_frames(&statistics->overlay_plan->color_by)
               ? frame_stream_scan(run, run->tpk->keyframes.count, add_part, statistics, error)
               : frame_stream_scan_whole(run, add_keyframe, statistics, error);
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

void overlay_plan_refine_timestamp(Captions *captions, double min_frame_step) {
    if (1.001 * min_frame_step < captions->time_step)
        overlay_plan_timestamp(captions,
                               &(OverlayCamera){.frames = 2, .min_frame_step = min_frame_step});
}

// The user's title is the whole of it, so it gets no unit and no power of ten.
static void label_color_key(OverlayPlan *overlay_plan, const Overlay *overlay) {
    ColorKey *key = &overlay_plan->captions.key;
    key->given_unit = shown_units_find(&overlay_plan->captions.shown_units,
                                       overlay_plan->color_by.quantity.si_unit);
    if (!overlay->color_label)
        return;
    free(key->name);
    key->name = text_format("%s", overlay->color_label);
    key->given_unit = (AxisUnit){key->given_unit.size > 0 ? key->given_unit.size : 1};
}

bool overlay_plan_build(OverlayPlan *overlay_plan, const Run *run, const OverlayCamera *camera,
                        Error *error) {
    const Scene *scene = &run->desc.scene;
    RunStatistics statistics = {overlay_plan};
    bool ok = begin(overlay_plan, run, error);
    const View *reference_view = &camera->reference_view;
    if (ok && scene->overlay.trails)
        ok = trails_begin(&overlay_plan->trails, run, &overlay_plan->subjects,
                          0.2 / view_pixels_per_metre(reference_view, scene->render.height,
                                                      reference_view->distance),
                          error);
    bool needs_scan = color_by_needs_run(&overlay_plan->color_by) || scene->overlay.arrows ||
                      scene->overlay.trails;
    ok = ok && (!needs_scan || scan_run(&statistics, run, error));
    if (!ok)
        return false;
    color_by_finish(&overlay_plan->color_by, &overlay_plan->captions.key);
    choose_scales(overlay_plan, &scene->overlay, camera, &statistics);
    overlay_plan->captions.scene = scene;
    overlay_plan->captions.units = run_units(&run->desc.model);
    overlay_plan->captions.shown_units = shown_units(&run->desc);
    label_color_key(overlay_plan, &scene->overlay);
    overlay_plan->captions.first = run->desc.start_time;
    overlay_plan->captions.last = run->desc.end_time;
    overlay_plan_timestamp(&overlay_plan->captions, camera);
    if (overlay_plan_has_marks(scene) || overlay_plan_has_captions(scene))
        overlay_plan->captions.theme = theme_for(run, reference_view);
    return !overlay_has_chart(&scene->overlay) ||
           live_chart_plan(&overlay_plan->captions.inset, (ChartRuns){&run, NULL, 1},
                           overlay_plan->captions.theme.background, error);
}

void overlay_plan_free(OverlayPlan *overlay_plan) {
    color_by_free(&overlay_plan->color_by, &overlay_plan->captions.key);
    chart_free(&overlay_plan->captions.inset);
    trails_free(&overlay_plan->trails);
    free(overlay_plan->subjects.items);
}

static void warn_of_missing_glyph_in(Typeface face, const char *text, const Run *run,
                                     const Progress *progress) {
    uint32_t missing = text ? text_missing_glyph(text, face) : 0;
    if (missing)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: no font has the character U+%04X, so a box stands for it",
                      run->desc.name, missing);
}

static void warn_of_missing_glyph(const char *text, const Run *run, const Progress *progress) {
    warn_of_missing_glyph_in(FACE_PLAIN, text, run, progress);
}

void overlay_plan_warn_of_title(const Title *title, const Run *run, const Progress *progress) {
    warn_of_missing_glyph_in(title_typeface(title), title->text, run, progress);
    warn_of_missing_glyph_in(title_typeface(title), title->subtitle, run, progress);
}

void overlay_plan_warn(const OverlayPlan *overlay_plan, const Run *run, const Progress *progress) {
    const Scene *scene = &run->desc.scene;
    if (overlay_plan_has_marks(scene) &&
        overlay_plan->trails.selected.count < overlay_plan->trails.candidates)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: only %zu of the %zu bodies get trails; --bodies or --select picks some",
                      run->desc.name, overlay_plan->trails.selected.count,
                      overlay_plan->trails.candidates);
    const ColorKey *key = &overlay_plan->captions.key;
    if (color_by_needs_whole_frames(&overlay_plan->color_by) && key->min > key->max)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: render.color_by never has a value; a body that it names must be drawn",
                      run->desc.name);
    FrameStream stream = {0};
    Error ignored;
    if (scene->overlay.bounds && !scene->physics.bounds &&
        frame_stream_open_keyframe(&stream, run, 0, &ignored) && !cell_exists(&stream.head.cell))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: overlay.bounds: the run has no physics.bounds and no cell to draw",
                      run->desc.name);
    frame_stream_free(&stream);
    if (scene->overlay.chart && !overlay_has_chart(&scene->overlay))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: overlay.chart, which flags such as --log and --range set, has no effect "
                      "without --inset or --histogram",
                      run->desc.name);
    if (!overlay_plan_has_captions(scene))
        return;
    const Captions *captions = &overlay_plan->captions;
    warn_of_missing_glyph(scene->overlay.title, run, progress);
    warn_of_missing_glyph(captions->key.name, run, progress);
    warn_of_missing_glyph(captions->inset.x_name, run, progress);
    warn_of_missing_glyph(captions->inset.y_name, run, progress);
    warn_of_missing_glyph(captions->shown_units.length.name, run, progress);
    warn_of_missing_glyph(captions->shown_units.time.name, run, progress);
    chart_warn(&captions->inset, run->desc.name, progress);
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
