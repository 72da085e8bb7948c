// Checks a film's sources, and counts its frames, with no simulation.
#include "animation/camera_animation.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/panel_clock.h"
#include "tools/movie/panel_plan.h"

bool movie_plan_timeline(Timeline *timeline, const Source *source, Error *error) {
    if (!source_has_run(source))
        return timeline_plan_ahead(timeline, &source->desc, error);
    Run run = source_peek_run(source);
    return timeline_plan(timeline, &run, error);
}

bool movie_check_source(const Source *source, long *frames, Error *error) {
    Timeline timeline = {0};
    bool ok =
        animation_check(&source->desc, error) && movie_plan_timeline(&timeline, source, error);
    *frames = timeline.frames;
    timeline_free(&timeline);
    return ok;
}

bool movie_check_sources(const FilmSources *sources, long *frames, Error *error) {
    if (sources->count == 1)
        return movie_check_source(sources->items, frames, error);
    PanelPlan plan;
    Timeline timeline = {0};
    bool ok = panel_plan_make(&plan, sources, error) && panel_plan_check(&plan, error) &&
              panel_clock_plan(sources, &timeline, error);
    *frames = timeline.frames;
    timeline_free(&timeline);
    return ok;
}
