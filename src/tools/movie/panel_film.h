// A side-by-side film, planned from its runs: a camera animation for each panel, with one clock,
// camera and colour scale, and the captions and chart that they share.
#pragma once

#include "animation/camera_animation.h"
#include "animation/edit.h"
#include "draw/overlay/layer.h"
#include "tools/movie/panel_plan.h"

// Read-only once it is planned. It must not move.
typedef struct PanelFilm {
    PanelPlan plan;
    Run runs[MAX_FILM_PANELS];
    CameraAnimation animations[MAX_FILM_PANELS];
    Captions captions; // it borrows the first panel's colour key
    Chart chart;
    long still; // the one frame that the camera is to frame, or -1
    Arena arena;
    // For a shot: that, and the film with no shots, from which it borrows all but its animations.
    const ShotDesc *shot;
    const struct PanelFilm *uncut;
} PanelFilm;

// Every source must have its run. Free it even on failure.
bool panel_film_plan(PanelFilm *film, const FilmSources *sources, const Timeline *timeline,
                     long still, const ExecContext *exec, Error *error);
bool panel_film_plan_shot(PanelFilm *film, const PanelFilm *uncut, const EditShot *shot,
                          Error *error);
void panel_film_free(PanelFilm *film);

// A panel's picture of one frame.
typedef struct {
    const Image *image;
    RowSpan changed;
} PanelImage;

// Lays the panels into `page`, and draws the shared captions and chart. `changed` gets the rows
// that may differ from the last time that this page was composed.
bool panel_film_compose(const PanelFilm *film, const PanelImage *panels, double frame, Layer *layer,
                        Image *page, RowSpan *changed, Error *error);
