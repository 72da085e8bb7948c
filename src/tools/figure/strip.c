// The strip figure (a film strip): one panel for each time, with its letter and time. Each run
// starts a new row.
#include "animation/series/shown_units.h"
#include "tools/figure/figure.h"
#include "tools/figure/panel_renderer.h"

enum { DEFAULT_TIME_COUNT = 4 };

// Every run gets the same times, so that a column compares like with like.
static bool choose_default_times(const FigureRequest *request, FigureRuns *runs, Error *error) {
    FigureRun *first = runs->items;
    RunActivity activity;
    bool ok = activity_measure(&activity, &first->run, &first->selection, error), is_shared = true;
    for (FigureRun *figure_run = first + 1; ok && figure_run < first + runs->count; figure_run++) {
        RunActivity other;
        ok = activity_measure(&other, &figure_run->run, &figure_run->selection, error);
        is_shared &= figure_run->run.desc.start_time == first->run.desc.start_time &&
                     figure_run->run.desc.end_time == first->run.desc.end_time;
        if (is_shared) {
            double *rest = &activity.event_times[RUN_EVENT_REST],
                   other_rest = other.event_times[RUN_EVENT_REST];
            *rest = isnan(other_rest + *rest) ? NAN : fmax(other_rest, *rest);
            activity.settled = scalar_max(activity.settled, other.settled);
        }
        time_selection_uniform(
            &figure_run->run, time_selection_span(request, &figure_run->run, &other),
            request->count ? request->count : DEFAULT_TIME_COUNT, &figure_run->times);
        free(other.travel.items);
    }
    if (ok && (request->count || request->time.is_given || !is_shared ||
               !time_selection_key_events(&first->run, &activity, &first->times)))
        time_selection_uniform(&first->run, time_selection_span(request, &first->run, &activity),
                               request->count ? request->count : DEFAULT_TIME_COUNT, &first->times);
    free(activity.travel.items);
    // One run's event names do not apply to the others.
    for (size_t i = 0; runs->count > 1 && i < first->times.count; i++)
        first->times.items[i].event = NULL;
    for (FigureRun *figure_run = first + 1; ok && is_shared && figure_run < first + runs->count;
         figure_run++) {
        figure_run->times.count = 0;
        for (size_t i = 0; i < first->times.count; i++)
            ARRAY_PUSH(figure_run->times, first->times.items[i]);
    }
    return ok;
}

static bool select_times(ParameterSweep *sweep, FigureRuns *runs, Error *error) {
    if (!time_selection_is_explicit(sweep->request))
        return choose_default_times(sweep->request, runs, error);
    for (size_t i = 0; i < runs->count; i++)
        if (!time_selection_resolve(sweep, &runs->items[i].run, &runs->items[i].times, error))
            return false;
    return true;
}

// With one time each, the runs go side by side and their labels go in the captions.
static void list_panels(PageLayout *layout, const FigureRuns *runs, PanelGrid *grid) {
    bool in_rows = false;
    int decimals = 0;
    for (size_t i = 0; i < runs->count; i++) {
        int needed = time_selection_decimals(&runs->items[i].times);
        decimals = needed > decimals ? needed : decimals;
        in_rows |= runs->items[i].times.count > 1;
    }
    for (const FigureRun *figure_run = runs->items; figure_run < runs->items + runs->count;
         figure_run++)
        for (size_t i = 0; i < figure_run->times.count; i++) {
            SelectedTime selected = figure_run->times.items[i];
            const char *label = in_rows ? "" : figure_run->label;
            FigurePanel panel = {
                .letter = page_layout_panel_letter(layout, grid->panels.count),
                .caption = sweep_format(layout->sweep, "%s%s%s%s", label, *label ? ", " : "",
                                        shown_time_prefix(&figure_run->run.desc),
                                        time_selection_format(layout->sweep, &figure_run->run,
                                                              selected.time, decimals)),
                .subcaption = selected.event,
                .heading = in_rows && !i ? figure_run->label : NULL,
            };
            // A lone snapshot, such as a crystal's, has no time to tell.
            if (figure_run->run.desc.keyframe_count == 1)
                panel = (FigurePanel){.letter = panel.letter,
                                      .caption = runs->count > 1 ? label : NULL,
                                      .heading = panel.heading};
            ARRAY_PUSH(grid->panels, panel);
        }
}

static bool draw_run(PageLayout *layout, PanelRenderer *renderer, const FigureRun *figure_run,
                     const PanelGrid *grid, size_t *drawn, Error *error) {
    for (size_t i = 0; i < figure_run->times.count; i++) {
        Rect image_rect = grid->panels.items[*drawn].image_rect;
        if (!panel_renderer_render(renderer, figure_run->times.items[i].time, error))
            return false;
        pen_image(layout->page.cr, &renderer->image, image_rect);
        if (!panel_renderer_draw_overlays(renderer, layout->page.cr, image_rect, error) ||
            !progress_update(renderer->exec->progress, "rendering", (long)++*drawn,
                             (long)grid->panels.count, error))
            return false;
    }
    return true;
}

static bool draw(PageLayout *layout, Error *error) {
    FigureRuns runs = {0};
    PanelGrid grid = {0};
    PanelRenderer renderer = {0};
    bool ok =
        figure_runs_init(layout->sweep, &runs, error) && select_times(layout->sweep, &runs, error);
    if (ok)
        list_panels(layout, &runs, &grid);
    ok = ok && (grid.panels.count > 1 || page_layout_plan(layout, COLUMN_WIDTH, error)) &&
         panel_renderer_open(&renderer, &grid, layout, &runs, (Limits){true, 0.75, 2}, error);
    for (size_t i = 0, drawn = 0; ok && i < runs.count; i++) {
        panel_renderer_select(&renderer, i);
        ok = draw_run(layout, &renderer, &runs.items[i], &grid, &drawn, error);
    }
    panel_renderer_close(&renderer);
    free(grid.panels.items);
    figure_runs_free(&runs);
    return ok;
}

const FigureType STRIP_FIGURE = {PAGE_WIDTH, true, panel_renderer_check, draw};
