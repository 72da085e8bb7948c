// Many moments in one picture for each run, with a key that gives their times.
#include "animation/follow_path.h"
#include "tools/figure/figure.h"
#include "tools/figure/onion_skin.h"

enum { FEW_ACTORS = 12, MIN_MOMENTS = 6, MAX_CHOSEN = 16, CROWD_MOMENTS = 4 };
enum { MAX_TRAJECTORIES = 200, FRAMED_TIMES = 120 };

// In ems.
#define KEY_HEIGHT 1.4
#define KEY_DOT 0.36

// Enough that a body's images nearly touch at the speed that it has over most of its way. A crowd
// would be a blur, so it gets few.
static int choose_count(const Story *story, Limits span) {
    if (story->actors > FEW_ACTORS)
        return CROWD_MOMENTS;
    const Point *at = story->progress.items;
    double diameters = 0, weighted = 0;
    for (size_t i = 1; i < story->progress.count; i++)
        if (at[i].x > span.low && at[i - 1].x < span.high && at[i].x > at[i - 1].x) {
            double step = at[i].y - at[i - 1].y;
            diameters += step;
            weighted += step * step / (at[i].x - at[i - 1].x);
        }
    double speed = diameters > 0 ? weighted / diameters : 0;
    return (int)scalar_clamp(1 + speed * (span.high - span.low) / 0.9, MIN_MOMENTS, MAX_CHOSEN);
}

// A round interval matters more than the count or the very end, unless those were asked for.
static void spread_roundly(const FigureRequest *request, const Input *input, Limits span, int count,
                           Moments *moments) {
    static const double round_numbers[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    if (!request->count && !span.is_given && span.high > span.low &&
        model_has_si_units(&input->model)) {
        double wanted = (span.high - span.low) / (count - 1), decade = ticks_decade(wanted);
        size_t i = 0;
        while (i + 1 < COUNT_OF(round_numbers) && round_numbers[i + 1] * decade <= 1.03 * wanted)
            i++;
        double interval = round_numbers[i] * decade,
               start = decade / 10 * floor(span.low / decade * 10);
        span.low = scalar_max(start, input->start_time);
        count = 1 + (int)((span.high - span.low) / interval + 1e-6);
        span = (Limits){true, span.low, span.low + interval * (count - 1)};
    }
    moments_spread(input, span, count, moments);
}

// Images pile up while bodies settle, and a crowd's also while it waits for the blow.
static Limits trim_span(const Input *input, const Story *story, Limits span) {
    bool is_crowd = story->actors > FEW_ACTORS;
    double calm =
        story_time_of(story, (is_crowd ? 0.95 : 0.9) * story_progress_at(story, span.high));
    if (is_crowd && span.high < input->end_time) {
        span.low = story->times[BEAT_BEFORE];
        span.high = scalar_max(span.low, calm);
    } else if (calm > span.low && calm - span.low < 0.7 * (span.high - span.low)) {
        span.high = calm;
    }
    return span;
}

static bool spread_moments(const FigureRequest *request, Takes *takes, Error *error) {
    Limits span = {0};
    int count = 0;
    bool is_shared = true;
    for (FigureRun *take = takes->items; take < takes->items + takes->count; take++) {
        Story story;
        bool ok = story_read(&story, take->input, &take->subjects, error);
        Limits own = moments_span(request, take->input, &story);
        if (ok && !own.is_given)
            own = trim_span(take->input, &story, own);
        int wanted = !ok || request->count ? request->count : choose_count(&story, own);
        free(story.progress.items);
        if (!ok)
            return false;
        spread_roundly(request, take->input, own, wanted, &take->moments);
        is_shared &= take->input->start_time == takes->items->input->start_time &&
                     take->input->end_time == takes->items->input->end_time;
        span = count ? (Limits){own.is_given, scalar_min(span.low, own.low),
                                scalar_max(span.high, own.high)}
                     : own;
        count = wanted > count ? wanted : count;
    }
    for (size_t i = 0; is_shared && i < takes->count; i++)
        spread_roundly(request, takes->items[i].input, span, count, &takes->items[i].moments);
    return true;
}

static int compare_moments(const void *a, const void *b) {
    double first = ((const Moment *)a)->time, second = ((const Moment *)b)->time;
    return (first > second) - (first < second);
}

static Limits span_of(const Moments *moments) {
    return (Limits){true, moments->items->time, moments->items[moments->count - 1].time};
}

static bool find_moments(Study *study, Takes *takes, Error *error) {
    bool are_named = moments_are_named(study->request);
    if (!are_named && !spread_moments(study->request, takes, error))
        return false;
    for (FigureRun *take = takes->items; take < takes->items + takes->count; take++) {
        if (are_named && !moments_named(study, take->input, &take->moments, error))
            return false;
        take->wants_side_view = true;
        qsort(take->moments.items, take->moments.count, sizeof(Moment), compare_moments);
        if (!study->request->trajectories)
            continue;
        moments_spread(take->input, span_of(&take->moments), FRAMED_TIMES, &take->framed);
        for (size_t i = 0; i < take->moments.count; i++)
            ARRAY_PUSH(take->framed, take->moments.items[i]);
    }
    return true;
}

static const char *describe_times(Study *study, const FigureRun *take) {
    const Moments *moments = &take->moments;
    Limits span = span_of(moments);
    int decimals = moments_decimals(moments);
    const char *last = moment_text(study, take->input, span.high, decimals);
    if (moments->count == 1)
        return study_text(study, "t = %s", last);
    double interval = (span.high - span.low) / (double)(moments->count - 1);
    bool is_even = moments->count > 2;
    for (size_t i = 1; i < moments->count; i++)
        is_even &=
            fabs(moments->items[i].time - moments->items[i - 1].time - interval) < 1e-4 * interval;
    if (is_even)
        return study_text(study, "t = %s to %s, every %.3g%s",
                          moment_text(study, take->input, span.low, decimals), last, interval,
                          model_has_si_units(&take->input->model) ? " s" : "");
    Bytes list = {0};
    for (size_t i = 0; i < moments->count; i++)
        text_append(&list, "%s%s", i ? ", " : "",
                    moment_text(study, take->input, moments->items[i].time, decimals));
    const char *text = study_text(study, "t = %s", list.items);
    free(list.items);
    return text;
}

// A row of dots that fade as the moments do.
static void draw_key(cairo_t *cr, size_t count, Rect room, double em) {
    TextStyle style = {0.9 * em, FAINT_INK, ALIGN_RIGHT};
    double words = lettering_width("earlier", style) + 0.6 * em;
    double pitch = scalar_min(2.5 * KEY_DOT * em, (room.width - 2 * words) / (double)count);
    double left = room.x + (room.width - pitch * (double)count) / 2, y = room.y + 0.8 * em;
    if (pitch <= 0 || count < 2)
        return;
    for (size_t i = 0; i < count; i++)
        pen_dot(cr, (Point){left + pitch * ((double)i + 0.5), y}, pitch / 2.5,
                vec3_lerp(PAPER, INK, ghost_opacity(i, count)), 0, PAPER);
    y += style.size * 0.3;
    lettering_draw(cr, "earlier", (Point){left - 0.4 * em, y}, style);
    style.align = ALIGN_LEFT;
    lettering_draw(cr, "later", (Point){left + pitch * (double)count + 0.4 * em, y}, style);
}

static Point place_in(Rect picture, const View *view, Vec3 point) {
    const double reach = 20; // pictures; cairo's coordinates overflow at a few million
    Point at = viewpoint_project(view, point);
    return fabs(at.x) < reach && fabs(at.y) < reach
               ? (Point){picture.x + at.x * picture.width, picture.y + at.y * picture.height}
               : (Point){NAN, NAN};
}

// Through every keyframe and bounce, and smoothly between them.
static void trace_route(cairo_t *cr, const Route *route, Limits span, const View *view,
                        Rect picture) {
    enum { MIN_PIECES = 300 };
    Points points = {0};
    double longest = (span.high - span.low) / MIN_PIECES;
    double time = scalar_max(span.low, route->points.items->time);
    double end = scalar_min(span.high, route->points.items[route->points.count - 1].time);
    for (size_t next = 0; time <= end;) {
        ARRAY_PUSH(points, place_in(picture, view, route_position(route, time)));
        while (next < route->points.count && route->points.items[next].time <= time)
            next++;
        if (time == end || time + longest == time)
            break;
        time = scalar_min(scalar_min(time + longest, end), route->points.items[next].time);
    }
    pen_trace(cr, points.items, points.count);
    free(points.items);
}

static void choose_routes(const FigureRun *take, const Progress *progress, Routes *routes) {
    const Model *model = &take->input->model;
    size_t count = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        count += subjects_have(&take->subjects, model, id);
    size_t stride = count / (MAX_TRAJECTORIES + 1) + 1;
    for (uint32_t id = 0, seen = 0; id < model->bodies.count; id++)
        if (subjects_have(&take->subjects, model, id) && seen++ % stride == 0)
            ARRAY_PUSH(*routes, (Route){.subject = {id, id + 1}});
    if (stride > 1)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: only %zu of the %zu bodies get trajectories; --body picks some",
                      take->input->name, routes->count, count);
}

static bool draw_trajectories(Plate *plate, const FigureRun *take, const View *view, Rect picture,
                              Error *error) {
    cairo_t *cr = plate->sheet.cr;
    Routes routes = {0};
    choose_routes(take, plate->study->exec->progress, &routes);
    bool ok = routes_read(&routes, take->input, error);
    double width = plate->em * (routes.count > FEW_ACTORS ? 0.04 : 0.09);
    cairo.save(cr);
    pen_rectangle(cr, picture);
    cairo.clip(cr);
    for (size_t i = 0; i < routes.count; i++) {
        const Route *route = &routes.items[i];
        if (ok && route->points.count) {
            // A dark line with a pale rim shows against any scene.
            Vec3 color = take->input->model.bodies.items[route->subject.first].color;
            trace_route(cr, route, span_of(&take->moments), view, picture);
            pen_set(cr, PAPER, 2 * width, DASH_NONE);
            cairo.set_source_rgba(cr, 1, 1, 1, plate->sheet.is_transparent ? 0 : 0.55);
            cairo.stroke_preserve(cr);
            pen_set(cr, vec3_scale(color, 0.5), width, DASH_NONE);
            cairo.stroke(cr);
        }
    }
    cairo.restore(cr);
    routes_free(&routes);
    return ok;
}

static bool draw_take(Plate *plate, Darkroom *darkroom, const FigureRun *take, size_t index,
                      Rect picture, Error *error) {
    Image image = {0};
    bool ok = ghosts_blend(darkroom, take, index, &image, error);
    if (ok)
        pen_image(plate->sheet.cr, &image, picture);
    free(image.pixels.items);
    return ok &&
           (!plate->study->request->trajectories ||
            draw_trajectories(plate, take, &darkroom->exposure.view, picture, error)) &&
           darkroom_annotate(darkroom, plate->sheet.cr, picture, error);
}

static bool draw(Plate *plate, Error *error) {
    Study *study = plate->study;
    Takes takes = {0};
    Gallery gallery = {0};
    Darkroom darkroom = {0};
    bool ok = takes_begin(study, &takes, error) && find_moments(study, &takes, error) &&
              (takes.count == 1 || plate_plan(plate, PAGE_WIDTH, error));
    for (size_t i = 0; ok && i < takes.count; i++) {
        const FigureRun *take = &takes.items[i];
        ARRAY_PUSH(gallery.panels,
                   (Panel){takes.count > 1 ? plate_panel_letter(plate, i) : NULL,
                           study_text(study, "%s%s%s", take->label, *take->label ? "\n" : "",
                                      describe_times(study, take))});
    }
    gallery.footer_height = KEY_HEIGHT * plate->em;
    ok = ok && darkroom_open(&darkroom, &gallery, plate, &takes,
                             (Limits){true, takes.count > 1 ? 0.75 : 1.3, 3}, error);
    for (size_t i = 0; ok && i < takes.count; i++)
        ok =
            draw_take(plate, &darkroom, &takes.items[i], i, gallery.panels.items[i].picture, error);
    if (ok)
        draw_key(plate->sheet.cr, takes.items->moments.count, gallery.footer, plate->em);
    darkroom_close(&darkroom);
    free(gallery.panels.items);
    takes_free(&takes);
    return ok;
}

const FigureMaker STROBE_MAKER = {MIDDLING_WIDTH, true, darkroom_check, draw};
