// A film that is ready to render: its edit, and the camera animations of its shots.
#pragma once

#include "animation/shot_animation.h"
#include "tools/movie/panel_film.h"

// One shot, or a whole film that has none.
typedef struct {
    ShotAnimation single;
    PanelFilm *panels; // takes the place of that, unless it is NULL
} Take;

static inline const CameraAnimation *take_animations(const Take *take) {
    return take->panels ? take->panels->animations : &take->single.animation;
}

static inline size_t take_panel_count(const Take *take) {
    return take->panels ? take->panels->plan.layout.count : 1;
}

// A zeroed Film is empty. It must not move once it is planned.
typedef struct {
    Edit edit;
    Take uncut;
    Take *takes; // by shot, if the scene has any
} Film;

// `still` is the one frame that the automatic camera is for, or -1. Free the film even on failure.
bool film_plan(Film *film, const Run *shown, long still, Error *error);
// The same for several sources, which must have their runs.
bool film_plan_panels(Film *film, const FilmSources *sources, long still, const ExecContext *exec,
                      Error *error);

// Plans the shots that those frames show, or all if it is NULL. Only they may be rendered.
// With a NULL `progress`, it gives no warnings.
bool film_plan_shots(Film *film, const Indices *frames, const Progress *progress, Error *error);

static inline const Take *film_take(const Film *film, const EditShot *shot) {
    return shot->desc ? &film->takes[shot - film->edit.shots.items] : &film->uncut;
}

// That of the whole picture, with the scene's own camera.
static inline const Scene *film_page(const Film *film) {
    return film->uncut.panels ? &film->uncut.panels->plan.page : &film->uncut.single.run.desc.scene;
}

// Titles keep clear of the panels' first labels and their chart.
TitlePage film_title_page(const Film *film);

// For a film with no panels.
void film_set_samples(Film *film, int samples);

void film_free(Film *film);
