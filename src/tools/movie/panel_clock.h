// The one clock of a side-by-side film: it spans every run, at the first one's speed.
#pragma once

#include "animation/edit.h"
#include "tools/movie/film_sources.h"

// A run's own time is `offset` + `scale` * the first run's.
typedef struct {
    double offset, scale;
    bool is_exact; // false if they have no unit in common, and so only play together
} ClockMap;

ClockMap panel_clock_map(const RunDesc *first, const RunDesc *run);

// Makes a copy of the first run's description start and end with the film.
void panel_clock_widen(const FilmSources *sources, RunDesc *desc);

// In the first run's time. As movie_plan_edit, it has no frames if they depend on a run that is
// not there yet. Free it even on failure.
bool panel_clock_plan(const FilmSources *sources, Edit *edit, Error *error);
