// Checks a film's sources, and counts its frames, with no simulation.
#include "animation/camera_animation.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/panel_clock.h"
#include "tools/movie/panel_plan.h"

bool movie_plan_edit(Edit *edit, const Source *source, Error *error) {
    if (!source_has_run(source))
        return edit_plan_ahead(edit, &source->desc, error);
    Run run = source_peek_run(source);
    return edit_plan(edit, &run, error);
}

bool movie_check_source(const Source *source, long *frames, Error *error) {
    Edit edit = {0};
    bool ok = animation_check(&source->desc, error) && movie_plan_edit(&edit, source, error);
    *frames = edit.frames;
    edit_free(&edit);
    return ok;
}

bool movie_check_sources(const FilmSources *sources, long *frames, Error *error) {
    if (sources->count == 1)
        return movie_check_source(sources->items, frames, error);
    PanelPlan plan;
    Edit edit = {0};
    bool ok = panel_plan_make(&plan, sources, error) && panel_plan_check(&plan, error) &&
              panel_clock_plan(sources, &edit, error);
    *frames = edit.frames;
    edit_free(&edit);
    return ok;
}
