// A side-by-side film before its runs exist: what each panel takes from the first, and what is
// drawn once for all of them.
#pragma once

#include "tools/movie/film_sources.h"
#include "tools/movie/panel_layout.h"

typedef struct {
    const FilmSources *sources;
    Scene page; // the first source's, with only the shared captions
    PanelLayout layout;
    bool shares_clock, shares_color_key, has_chart;
} PanelPlan;

// It borrows from the sources, and needs no freeing.
bool panel_plan_make(PanelPlan *plan, const FilmSources *sources, Error *error);

// Makes the checks that need no simulation.
bool panel_plan_check(const PanelPlan *plan, Error *error);

// The panel whose camera this one has: the first, unless the camera is varied or another axis is
// up.
size_t panel_plan_camera_leader(const PanelPlan *plan, size_t index);

// Gives a copy of a source's scene its panel's size and label, and the look that it shares.
void panel_plan_adapt(const PanelPlan *plan, size_t index, Scene *scene);
