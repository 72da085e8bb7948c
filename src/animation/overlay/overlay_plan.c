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
enum { MOST_WHOLE_TRAILS = 8 };

// In linear light.
#define DARK_SKY 0.12

// A hidden ground still lights the bodies from below, as paper would.
#define PAPER_GREY 0.8

bool markup_has_marks(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return scene->render.pass == PASS_COLOR &&
           (overlay->bounds || overlay->arrows || overlay->contacts || overlay->trails);
}

bool markup_has_captions(const Scene *scene) {
    Layout layout = layout_of(scene);
    return scene->render.pass == PASS_COLOR &&
           layout.left + layout.right + layout.top + layout.bottom > 0;
}

static bool needs_far(const Scene *scene) {
    return scene->render.pass == PASS_DEPTH && scene->render.far == 0;
}

bool markup_needs_whole_run(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return scene->render.color_by || overlay->arrows || overlay->trails || overlay->contacts ||
           overlay->inset || needs_far(scene);
}

static const char *name_of(NumberOrName key, char digits[NUMBER_TEXT_BYTES]) {
    text_from_number(key.number, digits);
    return key.name ? key.name : digits;
}

static bool begin(Markup *markup, History *history, const Input *input, Error *error) {
    const Scene *scene = &input->scene;
    const Overlay *overlay = &scene->overlay;
    char digits[NUMBER_TEXT_BYTES];
    *markup = (Markup){.subject = SUBJECT_ANY, .far = scene->render.far};
    if (!coloring_begin(&markup->coloring, &markup->captions.key, input, error))
        return false;
    if (overlay->body.given &&
        !history_find_body(input, name_of(overlay->body, digits), &markup->subject, error))
        return FAIL_WITHIN(error, "overlay.body: ");
    const char *body = name_of(overlay->inset_body, digits);
    if (overlay->inset && !history_plan(history, input, overlay->inset,
                                        (Names){&body, overlay->inset_body.given}, error))
        return FAIL_WITHIN(error, "overlay.inset: ");
    return !(markup_has_marks(scene) || markup_has_captions(scene)) || drawing_load(error);
}

bool markup_check(const Input *input, Error *error) {
    Markup markup;
    History history = {0};
    bool ok = begin(&markup, &history, input, error);
    history_free(&history);
    markup_free(&markup);
    return ok;
}

typedef struct {
    Markup *markup;
    const Director *director;
    double fastest, farthest;
    double speeds, squares; // sums over the subject's states
} Review;

static void measure_depth(Review *review, const Frame *frame) {
    const Director *director = review->director;
    View view = director_view(director, timeline_frame(&director->timeline, frame->time));
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = state_shape(state, &director->input->cast.bodies.items[state->id]);
        if (shape.kind != SHAPE_PLANE)
            review->farthest =
                scalar_max(review->farthest,
                           vec3_dot(vec3_sub(state->pose.position, view.position), view.forward) +
                               shape_outer_radius(shape));
    }
}

static bool see(void *context, const Frame *frame, Error *error) {
    (void)error;
    Review *review = context;
    Markup *markup = review->markup;
    coloring_add(&markup->coloring, frame);
    tracks_add(&markup->tracks, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        double speed =
            subject_has(markup->subject, state->id) ? vec3_length(state->motion.velocity) : 0;
        review->fastest = scalar_max(review->fastest, speed);
        review->speeds += speed;
        review->squares += speed * speed;
    }
    if (needs_far(&review->director->input->scene))
        measure_depth(review, frame);
    return true;
}

// The usual speed is weighted by distance, so that bodies at rest do not lower it.
static void choose_scales(Markup *markup, const Review *review) {
    const View *home = &review->director->home;
    const Overlay *overlay = &review->director->input->scene.overlay;
    double height = 2 * scalar_min(home->half_height, home->half_width) * home->distance;
    markup->captions.arrow_time = overlay->arrow_time > 0 ? overlay->arrow_time
                                  : review->fastest > 0   ? LONGEST_ARROW * height / review->fastest
                                                          : 0;
    markup->trail_time = overlay->trail_time > 0 ? overlay->trail_time
                         : markup->tracks.chosen.count > MOST_WHOLE_TRAILS && review->squares > 0
                             ? USUAL_TRAIL * height * review->speeds / review->squares
                             : INFINITY;
    if (markup->far == 0)
        markup->far = ticks_round_up(scalar_max(review->farthest, 2 * home->distance));
}

// Light ink suits a night sky.
static Theme theme_for(const Director *director) {
    const Input *input = director->input;
    Theme theme = {layout_of(&input->scene).em, INK, PAPER,
                   input->scene.render.background == BACKGROUND_SKY};
    Heavens heavens;
    heavens_make(&heavens, &input->scene, &input->assets, &director->home);
    Float3 behind = heavens.has_backdrop    ? heavens.backdrop.horizon
                    : input->scene.sky.file ? heavens.ambient
                                            : heavens.light.horizon;
    if (theme.has_cards && behind.x + behind.y + behind.z < 3 * DARK_SKY) {
        theme.ink = vec3_all(0.94);
        theme.paper = vec3_all(0.08);
    }
    heavens_free(&heavens);
    return theme;
}

// Two decimals of a second, or as many as tell neighbouring frames apart.
static void plan_stamp(Captions *captions, const Director *director) {
    const Timeline *timeline = &director->timeline;
    captions->first = director->input->start_time;
    captions->last = director->input->end_time;
    double step = captions->has_units || timeline->frames < 2 ? 0.01 : INFINITY;
    for (long frame = 1; captions->scene->overlay.time && frame < timeline->frames; frame++) {
        double gap =
            timeline_time(timeline, (double)frame) - timeline_time(timeline, (double)frame - 1);
        step = gap > 0 ? scalar_min(step, 1.001 * gap) : step;
    }
    // Another program's step, such as 0.25, may need one more digit.
    double unit = pow(10, floor(log10(step)));
    if (!captions->has_units && isfinite(step) && fabs(remainder(step / 1.001, unit)) > unit / 1000)
        step = unit / 10;
    captions->time_step = isfinite(step) ? step : 0.01;
}

static bool plan_inset(Markup *markup, History *history, const Input *input, Error *error) {
    if (!history_read(history, input, &(Studio){.reporter = &(Reporter){0}}, error))
        return false;
    markup->captions.inset = history_chart(history, NULL, 1);
    return true;
}

bool markup_plan(Markup *markup, const Director *director, Error *error) {
    const Input *input = director->input;
    const Scene *scene = &input->scene;
    History history = {0};
    Review review = {markup, director};
    bool ok = begin(markup, &history, input, error);
    const View *home = &director->home;
    if (ok && scene->overlay.trails)
        tracks_begin(&markup->tracks, input, markup->subject,
                     0.2 / view_pixels_a_metre(home, scene->render.height, home->distance));
    bool reviews = coloring_needs_run(&markup->coloring) || scene->overlay.arrows ||
                   scene->overlay.trails || needs_far(scene);
    ok = ok && (!reviews || sampler_scan(input, see, &review, error)) &&
         (!scene->overlay.inset || plan_inset(markup, &history, input, error));
    history_free(&history);
    if (!ok)
        return false;
    coloring_finish(&markup->coloring, &markup->captions.key);
    choose_scales(markup, &review);
    markup->captions.scene = scene;
    markup->captions.has_units = cast_has_si_units(&input->cast);
    plan_stamp(&markup->captions, director);
    if (markup_has_marks(scene) || markup_has_captions(scene))
        markup->captions.theme = theme_for(director);
    return true;
}

void markup_free(Markup *markup) {
    coloring_free(&markup->coloring, &markup->captions.key);
    chart_free(&markup->captions.inset);
    tracks_free(&markup->tracks);
}

static void warn_of_letters(const char *text, const Input *input, const Reporter *reporter) {
    uint32_t missing = text ? lettering_missing(text) : 0;
    if (missing)
        reporter_warn(reporter, WARNING_SHORT_RESULT,
                      "%s: no font has the character U+%04X, so a box stands for it", input->name,
                      missing);
}

void markup_warn(const Markup *markup, const Input *input, const Reporter *reporter) {
    const Scene *scene = &input->scene;
    if (markup_has_marks(scene) && markup->tracks.chosen.count < markup->tracks.candidates)
        reporter_warn(
            reporter, WARNING_ORDINARY,
            "%s: only %zu of the %zu bodies get trails; overlay.body picks a body or a group",
            input->name, markup->tracks.chosen.count, markup->tracks.candidates);
    Sampler sampler = {0};
    Error ignored;
    if (scene->overlay.bounds && !scene->physics.bounds &&
        sampler_read_keyframe(&sampler, input, 0, &ignored) &&
        cell_volume(&sampler.frame.cell) == 0)
        reporter_warn(reporter, WARNING_ORDINARY,
                      "%s: overlay.bounds: the run has no physics.bounds and no cell to draw",
                      input->name);
    sampler_free(&sampler);
    if (!markup_has_captions(scene))
        return;
    const Captions *captions = &markup->captions;
    warn_of_letters(scene->overlay.title, input, reporter);
    warn_of_letters(captions->key.name, input, reporter);
    warn_of_letters(captions->inset.y_name, input, reporter);
    for (size_t i = 0; i < captions->key.kinds.count && i < MOST_KINDS; i++)
        warn_of_letters(captions->key.kinds.items[i], input, reporter);
}

static void describe_number(const char *key, double number, Bytes *text) {
    char digits[NUMBER_TEXT_BYTES];
    text_from_number(number, digits);
    if (isfinite(number))
        text_append(text, ", \"%s\": %s", key, digits);
}

void markup_describe(const Markup *markup, const Scene *scene, Bytes *text) {
    const ColorKey *key = &markup->captions.key;
    if (scene->render.color_by && !key->kinds.count) {
        describe_number("color_min", key->low, text);
        describe_number("color_max", key->high, text);
    }
    if (scene->overlay.arrows)
        describe_number("arrow_time", markup->captions.arrow_time, text);
    if (scene->overlay.trails)
        describe_number("trail_time", markup->trail_time, text);
    if (scene->render.pass == PASS_DEPTH)
        describe_number("far", markup->far, text);
}

void markup_paint(const Markup *markup, const Input *input, Frame *frame) {
    coloring_paint(&markup->coloring, &markup->captions.key, frame);
    for (size_t i = 0; render_hides_planes(&input->scene.render) && i < frame->states.count; i++)
        if (input->cast.bodies.items[frame->states.items[i].id].shape.kind == SHAPE_PLANE)
            frame->states.items[i].tint = (Tint){.add = vec3_all(PAPER_GREY)};
}
