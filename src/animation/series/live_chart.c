#include "animation/series/live_chart.h"

#include "animation/series/histogram.h"
#include "animation/series/time_series.h"
#include "core/base/number_text.h"
#include "run/modifiers/modifiers.h"

// The request points into it.
typedef struct {
    char digits[NUMBER_TEXT_BYTES];
    const char *body;
} InsetBody;

static ChartRequest request_of(const Overlay *overlay, InsetBody *inset) {
    number_to_text(overlay->inset_body.number, inset->digits);
    inset->body = overlay->inset_body.name ? overlay->inset_body.name : inset->digits;
    return (ChartRequest){overlay->histogram ? overlay->histogram : overlay->inset,
                          {&inset->body, overlay->inset_body.given},
                          overlay_chart_style(overlay)};
}

static bool fail_at_key(const Overlay *overlay, Error *error) {
    return FAIL_PREFIXED(error, "overlay.%s: ", overlay->histogram ? "histogram" : "inset");
}

bool live_chart_check(const RunDesc *desc, size_t run_count, Error *error) {
    const Overlay *overlay = &desc->scene.overlay;
    InsetBody body;
    ChartRequest request = request_of(overlay, &body);
    return !overlay_has_chart(overlay) ||
           (overlay->histogram ? histogram_check(desc, &request, error)
                               : time_series_check(desc, &request, run_count, error)) ||
           fail_at_key(overlay, error);
}

static bool plan_histogram(Chart *chart, ChartRuns runs, const ChartRequest *request,
                           const ExecContext *exec, Error *error) {
    Histogram histogram = {.is_live = true};
    for (size_t i = 0; i < runs.count; i++) {
        const Run *run = runs.runs[i];
        Distribution distribution = {run, chart_runs_label(runs, i)};
        for (size_t k = 0; k < run->tpk->keyframes.count; k++)
            ARRAY_PUSH(distribution.times, run->tpk->keyframes.items[k].time);
        ARRAY_PUSH(histogram.distributions, distribution);
    }
    bool ok = histogram_measure(&histogram, request, exec, error);
    if (ok)
        histogram_chart(&histogram, request, chart);
    histogram_free(&histogram);
    return ok;
}

static bool plan_plot(Chart *chart, ChartRuns runs, const ChartRequest *request,
                      const ExecContext *exec, Error *error) {
    TimeSeriesList list = {0};
    bool ok = time_series_measure(&list, runs, request, exec, error);
    if (ok)
        time_series_chart(&list, request, chart);
    time_series_list_free(&list);
    return ok && chart_drop_nonpositive(chart, error);
}

bool live_chart_plan(Chart *chart, ChartRuns runs, Vec3 background, Error *error) {
    const Overlay *overlay = &runs.runs[0]->desc.scene.overlay;
    InsetBody body;
    ChartRequest request = request_of(overlay, &body);
    request.background = background;
    ExecContext exec = {.progress = &(Progress){0}};
    *chart = (Chart){0};
    Run *measured = memory_new(runs.count, sizeof *measured);
    const Run **pointers = (const Run **)memory_new(runs.count, sizeof(const Run *));
    for (size_t i = 0; i < runs.count; i++) {
        measured[i] = run_view(runs.runs[i], VIEW_MEASURED);
        pointers[i] = &measured[i];
    }
    runs.runs = pointers;
    bool ok =
        (overlay->histogram ? plan_histogram : plan_plot)(chart, runs, &request, &exec, error);
    free((void *)pointers);
    free(measured);
    return ok || fail_at_key(overlay, error);
}
