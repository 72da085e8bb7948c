#include "tools/movie/film.h"

#include "tools/movie/panel_clock.h"
#include "tools/movie/shot_effects.h"

bool film_plan(Film *film, const Run *shown, long still, Error *error) {
    *film = (Film){.uncut.single.run = *shown};
    ShotAnimation *uncut = &film->uncut.single;
    return edit_plan(&film->edit, shown, error) &&
           animation_plan_panel(&uncut->animation, &uncut->run,
                                timeline_convert(&film->edit.uncut, 0, 1), (RunList){0}, still,
                                error);
}

bool film_plan_panels(Film *film, const FilmSources *sources, long still, const ExecContext *exec,
                      Error *error) {
    *film = (Film){.uncut.panels = memory_new(1, sizeof(PanelFilm))};
    return panel_clock_plan(sources, &film->edit, error) &&
           panel_film_plan(film->uncut.panels, sources, &film->edit.uncut, still, exec, error);
}

static bool plan_take(Film *film, const EditShot *shot, const Progress *progress, Error *error) {
    Take *take = shot ? &film->takes[shot - film->edit.shots.items] : NULL;
    if (!take || take->panels || take->single.animation.run)
        return true;
    const CameraAnimation *uncut = take_animations(&film->uncut);
    if (shot_effects_have_text(film_page(film), shot->desc)) {
        if (!cairo_loader_init(error))
            return false;
        for (size_t i = 0; progress && i < shot->desc->titles.count; i++)
            overlay_plan_warn_of_title(&shot->desc->titles.items[i], uncut->run, progress);
    }
    if (!film->uncut.panels)
        return shot_animation_plan(&take->single, uncut, &film->edit, shot, error);
    take->panels = memory_new(1, sizeof(PanelFilm));
    return panel_film_plan_shot(take->panels, film->uncut.panels, shot, error) ||
           shot_animation_blame(&uncut->run->desc, &film->edit, shot, error);
}

bool film_plan_shots(Film *film, const Indices *frames, const Progress *progress, Error *error) {
    const Edit *edit = &film->edit;
    if (!edit_has_shots(edit))
        return true;
    film->takes = film->takes ? film->takes : memory_new(edit->shots.count, sizeof(Take));
    bool ok = true;
    for (size_t i = 0; ok && !frames && i < edit->shots.count; i++)
        ok = plan_take(film, &edit->shots.items[i], progress, error);
    for (size_t i = 0; ok && frames && i < frames->count; i++) {
        ShotFrame at = edit_locate(edit, frames->items[i]);
        ok = plan_take(film, edit_outgoing(at).shot, progress, error) &&
             plan_take(film, at.shot, progress, error);
    }
    return ok;
}

TitlePage film_title_page(const Film *film) {
    TitlePage page = title_page(film_page(film));
    const PanelFilm *panels = film->uncut.panels;
    if (!panels)
        return page;
    page.top = panels->plan.layout.top + title_page(&panels->runs->desc.scene).top;
    if (panels->plan.has_chart)
        page.bottom = page.scene->render.height - panels->plan.layout.chart.y;
    return page;
}

void film_set_samples(Film *film, int samples) {
    film->uncut.single.run.desc.scene.render.samples = samples;
    for (size_t i = 0; film->takes && i < film->edit.shots.count; i++)
        film->takes[i].single.run.desc.scene.render.samples = samples;
}

static void take_free(Take *take) {
    animation_free(&take->single.animation);
    if (take->panels)
        panel_film_free(take->panels);
    free(take->panels);
}

void film_free(Film *film) {
    for (size_t i = 0; film->takes && i < film->edit.shots.count; i++)
        take_free(&film->takes[i]);
    free(film->takes);
    take_free(&film->uncut);
    edit_free(&film->edit);
    *film = (Film){0};
}
