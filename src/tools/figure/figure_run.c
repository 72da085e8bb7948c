// Creates and frees the runs of a ray-traced figure.
#include "tools/figure/figure_run.h"

// A figure's pictures are too small to share with a full-height chart.
static void keep_chart_small(ParameterSweep *sweep, Overlay *overlay) {
    if (!overlay->chart)
        return;
    ChartStyle *style = arena_new(&sweep->texts, 1, sizeof *style);
    *style = *overlay->chart;
    style->panel = false;
    overlay->chart = style;
}

bool figure_runs_init(ParameterSweep *sweep, FigureRuns *runs, Error *error) {
    ARRAY_EXTEND(*runs, sweep->cases.count);
    for (size_t i = 0; i < runs->count; i++) {
        FigureRun *figure_run = &runs->items[i];
        *figure_run = (FigureRun){sweep->cases.items[i].run, sweep->cases.items[i].label};
        keep_chart_small(sweep, &figure_run->run.desc.scene.overlay);
        if (!body_selection_find(sweep, &figure_run->run.desc, &figure_run->selection, error))
            return false;
    }
    return true;
}

void figure_runs_free(FigureRuns *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        free(runs->items[i].selection.items);
        free(runs->items[i].times.items);
        free(runs->items[i].framed_times.items);
    }
    free(runs->items);
}

bool figure_runs_share_bodies(const FigureRun *first, const FigureRun *second) {
    const Model *a = &first->run.desc.model, *b = &second->run.desc.model;
    for (size_t id = 0; a->bodies.count == b->bodies.count && id < a->bodies.count; id++)
        if (strcmp(a->bodies.items[id].name, b->bodies.items[id].name) != 0)
            return false;
    return a->bodies.count == b->bodies.count;
}
