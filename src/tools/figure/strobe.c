// The strobe figure (a multiple exposure): many times in one image for each run, with optional
// trajectories and a key. strobe_composite.c blends the image.
#include "animation/overlay/trails.h"
#include "animation/series/reported_unit.h"
#include "animation/series/shown_units.h"
#include "tools/figure/figure.h"
#include "tools/figure/strobe_composite.h"

enum { MAX_FEW_BODIES = 12, MIN_DEFAULT_TIMES = 6, MAX_DEFAULT_TIMES = 16, MANY_BODY_TIMES = 4 };
enum { MAX_TRAJECTORIES = 200, FRAMED_TIMES = 120 };

// From the true path, as a fraction of the picture's height.
#define TRAJECTORY_TOLERANCE 2e-5

// In ems.
#define KEY_HEIGHT 1.4
#define KEY_DOT 0.36

// Enough that a body's ghosts nearly touch at its distance-weighted mean speed. Many bodies would
// blur together, so they get few.
static int choose_count(const RunActivity *activity, Limits span) {
    if (activity->moving_count > MAX_FEW_BODIES)
        return MANY_BODY_TIMES;
    const Point *at = activity->travel.items;
    double diameters = 0, weighted = 0;
    for (size_t i = 1; i < activity->travel.count; i++)
        if (at[i].x > span.low && at[i - 1].x < span.high && at[i].x > at[i - 1].x) {
            double step = at[i].y - at[i - 1].y;
            diameters += step;
            weighted += step * step / (at[i].x - at[i - 1].x);
        }
    double speed = diameters > 0 ? weighted / diameters : 0;
    return (int)scalar_clamp(1 + speed * (span.high - span.low) / 0.9, MIN_DEFAULT_TIMES,
                             MAX_DEFAULT_TIMES);
}

// A round interval matters more than the count or the exact end, unless those were requested.
static void space_at_round_interval(const FigureRequest *request, const Run *run, Limits span,
                                    int count, TimeSelection *times) {
    static const double round_numbers[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    if (!request->count && !span.is_given && span.high > span.low &&
        run_units(&run->desc.model).is_si) {
        double wanted = (span.high - span.low) / (count - 1), decade = ticks_decade(wanted);
        size_t i = 0;
        while (i + 1 < COUNT_OF(round_numbers) && round_numbers[i + 1] * decade <= 1.03 * wanted)
            i++;
        double interval = round_numbers[i] * decade,
               start = decade / 10 * floor(span.low / decade * 10);
        span.low = scalar_max(start, run->desc.start_time);
        count = 1 + (int)((span.high - span.low) / interval + 1e-6);
        span = (Limits){true, span.low, span.low + interval * (count - 1)};
    }
    time_selection_uniform(run, span, count, times);
}

// Ghosts pile up while bodies settle and, with many bodies, also before the first impact.
static Limits trim_span(const Run *run, const RunActivity *activity, Limits span) {
    bool has_many_bodies = activity->moving_count > MAX_FEW_BODIES;
    double settled_time = activity_time_at_travel(
        activity, (has_many_bodies ? 0.95 : 0.9) * activity_travel_at(activity, span.high));
    if (has_many_bodies && span.high < run->desc.end_time) {
        span.low = activity->event_times[RUN_EVENT_BEFORE];
        span.high = scalar_max(span.low, settled_time);
    } else if (settled_time > span.low && settled_time - span.low < 0.7 * (span.high - span.low)) {
        span.high = settled_time;
    }
    return span;
}

static bool choose_default_times(const FigureRequest *request, FigureRuns *runs, Error *error) {
    Limits span = {0};
    int count = 0;
    bool is_shared = true;
    for (FigureRun *figure_run = runs->items; figure_run < runs->items + runs->count;
         figure_run++) {
        RunActivity activity;
        bool ok = activity_measure(&activity, &figure_run->run, &figure_run->selection, error);
        Limits run_span = time_selection_span(request, &figure_run->run, &activity);
        if (ok && !run_span.is_given)
            run_span = trim_span(&figure_run->run, &activity, run_span);
        int wanted = !ok || request->count ? request->count : choose_count(&activity, run_span);
        free(activity.travel.items);
        if (!ok)
            return false;
        space_at_round_interval(request, &figure_run->run, run_span, wanted, &figure_run->times);
        is_shared &= figure_run->run.desc.start_time == runs->items->run.desc.start_time &&
                     figure_run->run.desc.end_time == runs->items->run.desc.end_time;
        span = count ? (Limits){run_span.is_given, scalar_min(span.low, run_span.low),
                                scalar_max(span.high, run_span.high)}
                     : run_span;
        count = wanted > count ? wanted : count;
    }
    for (size_t i = 0; is_shared && i < runs->count; i++)
        space_at_round_interval(request, &runs->items[i].run, span, count, &runs->items[i].times);
    return true;
}

static int compare_times(const void *a, const void *b) {
    double first = ((const SelectedTime *)a)->time, second = ((const SelectedTime *)b)->time;
    return (first > second) - (first < second);
}

static Limits span_of(const TimeSelection *times) {
    return (Limits){true, times->items->time, times->items[times->count - 1].time};
}

static bool select_times(ParameterSweep *sweep, FigureRuns *runs, Error *error) {
    bool is_explicit = time_selection_is_explicit(sweep->request);
    if (!is_explicit && !choose_default_times(sweep->request, runs, error))
        return false;
    for (FigureRun *figure_run = runs->items; figure_run < runs->items + runs->count;
         figure_run++) {
        if (is_explicit &&
            !time_selection_resolve(sweep, &figure_run->run, &figure_run->times, error))
            return false;
        figure_run->wants_side_view = true;
        qsort(figure_run->times.items, figure_run->times.count, sizeof(SelectedTime),
              compare_times);
        if (!sweep->request->trajectories)
            continue;
        time_selection_uniform(&figure_run->run, span_of(&figure_run->times), FRAMED_TIMES,
                               &figure_run->framed_times);
        for (size_t i = 0; i < figure_run->times.count; i++)
            ARRAY_PUSH(figure_run->framed_times, figure_run->times.items[i]);
    }
    return true;
}

static const char *describe_times(ParameterSweep *sweep, const FigureRun *figure_run) {
    const TimeSelection *times = &figure_run->times;
    Limits span = span_of(times);
    int decimals = time_selection_decimals(times);
    RunUnits units = run_units(&figure_run->run.desc.model);
    const char *prefix = shown_time_prefix(&figure_run->run.desc);
    AxisUnit unit = reported_time_unit(&figure_run->run.desc).base;
    const char *last = time_selection_format(sweep, &figure_run->run, span.high, decimals);
    if (times->count == 1)
        return sweep_format(sweep, "%s%s", prefix, last);
    double interval = (span.high - span.low) / (double)(times->count - 1);
    bool is_even = times->count > 2;
    for (size_t i = 1; i < times->count; i++)
        is_even &=
            fabs(times->items[i].time - times->items[i - 1].time - interval) < 1e-4 * interval;
    if (is_even)
        return sweep_format(sweep, "%s%s to %s, every %.*g%s%s", prefix,
                            time_selection_format(sweep, &figure_run->run, span.low, decimals),
                            last, units.counter ? 9 : 3, interval * units.clock_rate / unit.size,
                            *unit.name ? " " : "", unit.name);
    Bytes list = {0};
    for (size_t i = 0; i < times->count; i++)
        text_append(&list, "%s%s", i ? ", " : "",
                    time_selection_format(sweep, &figure_run->run, times->items[i].time, decimals));
    const char *text = sweep_format(sweep, "%s%s", prefix, list.items);
    free(list.items);
    return text;
}

// A row of dots that fade as the ghosts do.
static void draw_key(cairo_t *cr, size_t count, Rect bounds, double em) {
    TextStyle style = {0.9 * em, MUTED_COLOR, ALIGN_RIGHT};
    double label_width = text_width("earlier", style) + 0.6 * em;
    double pitch = scalar_min(2.5 * KEY_DOT * em, (bounds.width - 2 * label_width) / (double)count);
    double left = bounds.x + (bounds.width - pitch * (double)count) / 2, y = bounds.y + 0.8 * em;
    if (pitch <= 0 || count < 2)
        return;
    for (size_t i = 0; i < count; i++)
        pen_dot(cr, (Point){left + pitch * ((double)i + 0.5), y}, pitch / 2.5,
                vec3_lerp(BACKGROUND_COLOR, FOREGROUND_COLOR, strobe_composite_opacity(i, count)),
                0, BACKGROUND_COLOR);
    y += style.size * 0.3;
    text_draw(cr, "earlier", (Point){left - 0.4 * em, y}, style);
    style.align = ALIGN_LEFT;
    text_draw(cr, "later", (Point){left + pitch * (double)count + 0.4 * em, y}, style);
}

static Point project_to_panel(Rect image_rect, const View *view, Vec3 point) {
    const double limit = 20; // image sizes; cairo's coordinates overflow at a few million
    Point at = figure_camera_project(view, point);
    return fabs(at.x) < limit && fabs(at.y) < limit
               ? (Point){image_rect.x + at.x * image_rect.width,
                         image_rect.y + at.y * image_rect.height}
               : (Point){NAN, NAN};
}

static void trace_trajectory(cairo_t *cr, const Trail *trail, Limits span, const View *view,
                             Rect image_rect) {
    Polyline line = {0};
    Points points = {0};
    trail_between(trail, span.low, span.high, NULL, &line);
    for (size_t i = 0; i < line.count; i++)
        ARRAY_PUSH(points, project_to_panel(image_rect, view, line.items[i]));
    pen_polyline(cr, points.items, points.count);
    free(points.items);
    free(line.items);
}

static bool add_to_trails(void *trails, const Frame *frame, Error *error) {
    (void)error;
    trails_add(trails, frame);
    return true;
}

static bool read_trajectories(const FigureRun *figure_run, const View *view,
                              const Progress *progress, Trails *trails, Error *error) {
    const Run *run = &figure_run->run;
    double tolerance = TRAJECTORY_TOLERANCE * 2 * view->half_height * view->distance;
    if (!trails_begin(trails, run, &figure_run->selection, tolerance, error))
        return false;
    size_t stride = trails->selected.count / (MAX_TRAJECTORIES + 1) + 1;
    trails->selected.count = pool_range_count(trails->selected.count, stride);
    for (size_t i = 0; i < trails->selected.count; i++)
        trails->selected.items[i] = trails->selected.items[i * stride];
    if (trails->selected.count < trails->candidates)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: only %zu of the %zu bodies get trajectories; --body picks some",
                      run->desc.name, trails->selected.count, trails->candidates);
    return interpolator_scan(run, add_to_trails, trails, error);
}

static bool draw_trajectories(PageLayout *layout, const FigureRun *figure_run, const View *view,
                              Rect image_rect, Error *error) {
    cairo_t *cr = layout->page.cr;
    Trails trails;
    bool ok = read_trajectories(figure_run, view, layout->sweep->exec->progress, &trails, error);
    double width = layout->em * (trails.selected.count > MAX_FEW_BODIES ? 0.04 : 0.09);
    cairo.save(cr);
    pen_rectangle(cr, image_rect);
    cairo.clip(cr);
    for (size_t i = 0; ok && i < trails.selected.count; i++) {
        // A dark line with a pale halo shows against any scene.
        const Trail *trail = &trails.selected.items[i];
        Vec3 color = *figure_run->run.desc.model.bodies.items[trail->id].color;
        trace_trajectory(cr, trail, span_of(&figure_run->times), view, image_rect);
        pen_set(cr, BACKGROUND_COLOR, 2 * width, DASH_NONE);
        cairo.set_source_rgba(cr, 1, 1, 1, layout->page.is_transparent ? 0 : 0.55);
        cairo.stroke_preserve(cr);
        pen_set(cr, vec3_scale(color, 0.5), width, DASH_NONE);
        cairo.stroke(cr);
    }
    cairo.restore(cr);
    trails_free(&trails);
    return ok;
}

static bool draw_run(PageLayout *layout, PanelRenderer *renderer, const FigureRun *figure_run,
                     size_t index, Rect image_rect, Error *error) {
    Image image = {0};
    bool ok = strobe_composite(renderer, figure_run, index, &image, error);
    if (ok)
        pen_image(layout->page.cr, &image, image_rect);
    free(image.pixels.items);
    return ok &&
           (!layout->sweep->request->trajectories ||
            draw_trajectories(layout, figure_run, &renderer->frame_renderer.builder.view,
                              image_rect, error)) &&
           panel_renderer_draw_overlays(renderer, layout->page.cr, image_rect, error);
}

static bool draw(PageLayout *layout, Error *error) {
    ParameterSweep *sweep = layout->sweep;
    FigureRuns runs = {0};
    PanelGrid grid = {0};
    PanelRenderer renderer = {0};
    bool ok = figure_runs_init(sweep, &runs, error) && select_times(sweep, &runs, error) &&
              (runs.count == 1 || page_layout_plan(layout, PAGE_WIDTH, error));
    for (size_t i = 0; ok && i < runs.count; i++) {
        const FigureRun *figure_run = &runs.items[i];
        ARRAY_PUSH(grid.panels,
                   (FigurePanel){runs.count > 1 ? page_layout_panel_letter(layout, i) : NULL,
                                 sweep_format(sweep, "%s%s%s", figure_run->label,
                                              *figure_run->label ? "\n" : "",
                                              describe_times(sweep, figure_run))});
    }
    grid.footer_height = KEY_HEIGHT * layout->em;
    ok = ok && panel_renderer_open(&renderer, &grid, layout, &runs,
                                   (Limits){true, runs.count > 1 ? 0.75 : 1.3, 3}, error);
    for (size_t i = 0; ok && i < runs.count; i++)
        ok = draw_run(layout, &renderer, &runs.items[i], i, grid.panels.items[i].image_rect, error);
    if (ok)
        draw_key(layout->page.cr, runs.items->times.count, grid.footer, layout->em);
    panel_renderer_close(&renderer);
    free(grid.panels.items);
    figure_runs_free(&runs);
    return ok;
}

const FigureType STROBE_FIGURE = {MEDIUM_WIDTH, true, panel_renderer_check, draw};
