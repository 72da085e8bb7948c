#include "tools/movie/panel_film.h"

#include "animation/series/live_chart.h"
#include "core/model/layout.h"
#include "run/source_run.h"
#include "tools/movie/panel_clock.h"

static ClockMap clock_of(const PanelFilm *film, size_t index) {
    const Source *sources = film->plan.sources->items;
    return panel_clock_map(&sources->desc, &sources[index].desc);
}

static CameraKey *own_keys(PanelFilm *film, Camera *camera) {
    CameraKey *keys = arena_new(&film->arena, camera->path.count, sizeof *keys);
    for (size_t i = 0; i < camera->path.count; i++)
        keys[i] = camera->path.items[i];
    return camera->path.items = keys;
}

static double widen_fov(double fov, double factor) {
    return 360 / PI * scalar_atan2(factor * camera_pose_tan_half_fov((CameraPose){.fov = fov}), 1);
}

// A camera that the user has placed shows in a narrow panel all that it would in the whole picture.
static void keep_field_of_view(PanelFilm *film, Camera *camera) {
    const RenderSettings *page = &film->plan.page.render;
    const PanelLayout *layout = &film->plan.layout;
    double factor = (double)page->width * layout->height / page->height / layout->width;
    bool is_placed = vec3_is_given(camera->position) || camera->height > 0 ||
                     (camera->path.count && vec3_is_given(camera->path.items->position));
    if (factor <= 1 || !is_placed)
        return;
    camera->fov = widen_fov(camera->fov, factor);
    camera->height *= factor;
    CameraKey *keys = own_keys(film, camera);
    for (size_t i = 0; i < camera->path.count; i++) {
        keys[i].fov = isnan(keys[i].fov) ? NAN : widen_fov(keys[i].fov, factor);
        keys[i].height *= factor;
    }
}

// The leader has framed them all, and its keys are in its own time unless it is frozen.
static void copy_camera(PanelFilm *film, size_t index, size_t leader) {
    const CameraAnimation *animation = &film->animations[leader];
    Camera *camera = &film->runs[index].desc.scene.camera;
    CameraPose pose = animation->keys.items[0].pose;
    *camera = film->runs[leader].desc.scene.camera;
    camera->position = pose.position;
    camera->look_at = pose.look_at;
    camera->up = pose.up;
    camera->fov = pose.fov;
    camera->height = pose.height;
    camera->travel = animation->is_tracking ? SWITCH_ON : SWITCH_OFF;
    ClockMap from = clock_of(film, leader), to = clock_of(film, index);
    CameraKey *keys = own_keys(film, camera);
    for (size_t i = 0; !animation->timeline.hold && i < camera->path.count; i++)
        keys[i].time = to.offset + to.scale * (keys[i].time - from.offset) / from.scale;
}

// A shot's camera is the first run's, and does not suit one in which another axis is up.
static bool takes_shot_camera(const PanelFilm *film, size_t leader) {
    const Source *sources = film->plan.sources->items;
    return film->shot->camera &&
           vec3_dot(vec3_normalize(sources->desc.scene.camera.up),
                    vec3_normalize(sources[leader].desc.scene.camera.up)) >= 0.5;
}

static bool plan_animation(PanelFilm *film, size_t index, const Timeline *timeline, Error *error) {
    const Run *others[MAX_FILM_PANELS];
    RunList framed = {others, 0};
    for (size_t i = index + 1; i < film->plan.layout.count; i++)
        if (panel_plan_camera_leader(&film->plan, i) == index)
            others[framed.count++] = &film->runs[i];
    size_t leader = panel_plan_camera_leader(&film->plan, index);
    Run *run = &film->runs[index];
    bool has_camera = !film->shot || takes_shot_camera(film, leader);
    if (film->shot && has_camera)
        animation_adapt_scene(&run->desc.scene, film->shot);
    if (has_camera && leader == index)
        keep_field_of_view(film, &run->desc.scene.camera);
    else if (has_camera)
        copy_camera(film, index, leader);
    ClockMap map = clock_of(film, index);
    Timeline own = timeline_convert(timeline, map.offset, map.scale);
    CameraAnimation *animation = &film->animations[index];
    return film->shot ? animation_plan_shot(animation, &film->uncut->animations[index], run, own,
                                            has_camera, framed, error)
                      : animation_plan_panel(animation, run, own, framed, film->still, error);
}

// Every panel is framed as if it had the longest label, so that their margins agree.
static bool plan_animations(PanelFilm *film, const Timeline *timeline, Error *error) {
    size_t count = film->plan.layout.count;
    const char *labels[MAX_FILM_PANELS], *longest = NULL;
    for (size_t i = 0; i < count; i++) {
        labels[i] = film->runs[i].desc.scene.overlay.title;
        if (labels[i] && (!longest || strlen(labels[i]) > strlen(longest)))
            longest = labels[i];
    }
    for (size_t i = 0; i < count; i++)
        film->runs[i].desc.scene.overlay.title = longest;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = plan_animation(film, i, timeline, error);
    for (size_t i = 0; i < count; i++)
        film->runs[i].desc.scene.overlay.title = labels[i];
    return ok;
}

static double min_positive(double a, double b) { return a > 0 && (a < b || b == 0) ? a : b; }

// Afterwards a colour, an arrow's length and a trail's mean the same in both.
static void share_scales(PanelFilm *film, size_t first, size_t second) {
    CameraAnimation *a = &film->animations[first], *b = &film->animations[second];
    OverlayPlan *own = &a->overlay_plan, *other = &b->overlay_plan;
    const FilmSources *sources = film->plan.sources;
    if (film->runs[first].desc.scene.render.color_by &&
        film_sources_leader(sources, first, "render.color_") ==
            film_sources_leader(sources, second, "render.color_"))
        color_by_merge_ranges(&own->captions.key, &other->captions.key);
    if (panel_plan_camera_leader(&film->plan, first) !=
        panel_plan_camera_leader(&film->plan, second))
        return;
    a->reference_view.floor_height = b->reference_view.floor_height =
        scalar_min(a->reference_view.floor_height, b->reference_view.floor_height);
    if (film_sources_leader(sources, first, "overlay") !=
        film_sources_leader(sources, second, "overlay"))
        return;
    double scale = clock_of(film, second).scale / clock_of(film, first).scale;
    own->captions.arrow_time =
        min_positive(own->captions.arrow_time, other->captions.arrow_time / scale);
    other->captions.arrow_time = scale * own->captions.arrow_time;
    own->trail_time = scalar_min(own->trail_time, other->trail_time / scale);
    other->trail_time = scale * own->trail_time;
}

// The first panel's captions, at the page's size. They lie on a plain band, and need no cards.
static void plan_captions(PanelFilm *film, const Timeline *timeline) {
    Captions *captions = &film->captions;
    *captions = film->animations->overlay_plan.captions;
    captions->scene = &film->plan.page;
    if (captions->theme.em == 0)
        captions->theme = (Theme){0, FOREGROUND_COLOR, BACKGROUND_COLOR};
    captions->theme.em = layout_compute(&film->plan.page).em;
    captions->theme.has_cards = false;
    captions->first = timeline_time(timeline, 0);
    captions->last = timeline->end_time;
    overlay_plan_timestamp(captions,
                           &(OverlayCamera){.frames = timeline->frames,
                                            .min_frame_step = timeline_min_step(timeline)});
}

static bool plan_chart(PanelFilm *film, const Progress *progress, Error *error) {
    const FilmSources *sources = film->plan.sources;
    Run charted[MAX_FILM_PANELS];
    const Run *runs[MAX_FILM_PANELS];
    const char *labels[MAX_FILM_PANELS];
    for (size_t i = 0; i < sources->count; i++) {
        charted[i] = film->runs[i];
        charted[i].desc.scene.overlay = sources->items->desc.scene.overlay;
        runs[i] = &charted[i];
        labels[i] = sources->cases.items[i].label;
    }
    if (!live_chart_plan(&film->chart, (ChartRuns){runs, labels, sources->count},
                         film->captions.theme.background, error))
        return false;
    chart_warn(&film->chart, film->runs->desc.name, progress);
    return true;
}

static void warn(const PanelFilm *film, const Progress *progress) {
    const FilmSources *sources = film->plan.sources;
    for (size_t i = 0; i < sources->count; i++) {
        const char *name = film->runs[i].desc.name, *first = film->runs->desc.name;
        overlay_plan_warn(&film->animations[i].overlay_plan, &film->runs[i], progress);
        if (!clock_of(film, i).is_exact)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: its time is not in the unit of %s, so each plays at its own speed; "
                          "--timestep gives a file's steps a time",
                          name, first);
        if (panel_plan_camera_leader(&film->plan, i) == i &&
            film_sources_leader(sources, i, "camera") != i)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: another axis is up than in %s, so it keeps its own camera", name,
                          first);
    }
}

bool panel_film_plan(PanelFilm *film, const FilmSources *sources, const Timeline *timeline,
                     long still, const ExecContext *exec, Error *error) {
    *film = (PanelFilm){.still = still};
    if (!panel_plan_make(&film->plan, sources, error))
        return false;
    for (size_t i = 0; i < sources->count; i++) {
        film->runs[i] = source_peek_run(&sources->items[i]);
        if (!source_show(&sources->items[i], VIEW_PICTURE, exec, &film->runs[i], error))
            return false;
        panel_plan_adapt(&film->plan, i, &film->runs[i].desc.scene);
        for (size_t other = 0; other < i; other++)
            runs_share_force_scale(&film->runs[other], &film->runs[i]);
    }
    bool ok = plan_animations(film, timeline, error);
    for (size_t first = 0; ok && first < sources->count; first++)
        for (size_t second = first + 1; second < sources->count; second++)
            share_scales(film, first, second);
    if (ok) {
        plan_captions(film, timeline);
        warn(film, exec->progress);
    }
    return ok && (!film->plan.has_chart || plan_chart(film, exec->progress, error));
}

bool panel_film_plan_shot(PanelFilm *film, const PanelFilm *uncut, const EditShot *shot,
                          Error *error) {
    *film = *uncut;
    memset(film->animations, 0, sizeof film->animations);
    film->arena = (Arena){0};
    film->shot = shot->desc;
    film->uncut = uncut;
    overlay_plan_refine_timestamp(&film->captions, timeline_min_step(&shot->timeline));
    return plan_animations(film, &shot->timeline, error);
}

void panel_film_free(PanelFilm *film) {
    for (size_t i = 0; i < MAX_FILM_PANELS; i++)
        animation_free(&film->animations[i]);
    if (!film->uncut)
        chart_free(&film->chart);
    arena_free(&film->arena);
}
