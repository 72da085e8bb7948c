// What this run has that glTF cannot hold, or holds only in part.
#include "core/model/layout.h"
#include "core/model/run_units.h"
#include "tools/export/exporter.h"

#include <float.h>

#define WARN(exporter, format, ...)                                                                \
    progress_warn((exporter)->exec->progress, WARNING_ORDINARY, "%s: " format,                     \
                  (exporter)->glb.name, __VA_ARGS__)

// As in "a, b and c". The caller frees the text, which is NULL if none is present.
typedef struct {
    bool is_present;
    const char *name;
} Feature;

static char *list_features(const Feature *features, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        left += features[i].is_present;
    Bytes text = {0};
    for (size_t i = 0; i < count; i++) {
        if (!features[i].is_present)
            continue;
        left--;
        text_append(&text, "%s%s", features[i].name, left > 1 ? ", " : left ? " and " : "");
    }
    return (char *)text.items;
}

static bool describes_sky(const Sky *sky) {
    return sky->type != SKY_UNSET || sky->file || sky->backdrop || !isnan(sky->intensity) ||
           !isnan(sky->clouds) || vec3_is_given(sky->color) || vec3_is_given(sky->horizon) ||
           vec3_is_given(sky->zenith) || vec3_is_given(sky->ground);
}

static bool has_overlay(const Scene *scene) {
    const Overlay *overlay = &scene->overlay;
    return overlay->title || overlay->time || overlay->scale_bar || overlay->axes ||
           overlay->bounds || overlay->arrows || overlay->contacts || overlay->trails ||
           overlay->inset || overlay->histogram;
}

static void warn_of_omissions(const Exporter *exporter) {
    const Scene *scene = &exporter->run->desc.scene;
    const RenderSettings *render = &scene->render;
    const Feature omitted[] = {
        {describes_sky(&scene->sky),
         scene_has_studio(scene) ? "the studio's walls and soft light" : "the sky and its light"},
        {exporter->render_scene.environment.fog_distance > 0, "haze"},
        {exporter->has_area_lights, "the size of area lights"},
        {scene->camera.aperture > 0 || scene->camera.f_stop > 0, "depth of field"},
        {render->shutter > 0, "motion blur"},
        {render->ramps.count || render->speed != 1, "the film's changes of speed"},
        {scene->shots.count > 0, "the order, speeds, fades and titles of the shots"},
        {render->cut != NULL, "the cut"},
        {render->background != BACKGROUND_SKY || render_hides_planes(render),
         "the plain background"},
        {render->outlines, "outlines"},
        {has_overlay(scene), "overlays"},
        {layout_has_color_key(scene), "the colour bar"},
        {exporter->colors_change && exporter->shown_count > MAX_DETAILED_BODIES,
         "changes of colour among so many bodies"},
        {exporter->fading_changes, "changes in which bodies are faded"},
    };
    char *list = list_features(omitted, COUNT_OF(omitted));
    if (list)
        WARN(exporter, "left out, as glTF cannot hold it: %s", list);
    free(list);
    const Feature optional[] = {
        {exporter->colors_change && exporter->shown_count <= MAX_DETAILED_BODIES,
         "changes of colour"},
        {exporter->lens_changes, "the camera's zoom"},
    };
    list = list_features(optional, COUNT_OF(optional));
    if (list)
        WARN(exporter, "only viewers that know KHR_animation_pointer show %s; Blender 3.4 does not",
             list);
    free(list);
}

static void warn_of_numbers(const Exporter *exporter) {
    RunUnits units = run_units(&exporter->run->desc.model);
    if (units.length && exporter->metres == 1 && strcmp(units.length, "m") != 0)
        WARN(exporter, "glTF has only metres, so 1 %s is written as 1 m", units.length);
    if (units.time && exporter->clock.seconds == 1 && strcmp(units.time, "s") != 0)
        WARN(exporter, "glTF has only seconds, so 1 %s is written as 1 s", units.time);
    if (exporter->clock.origin != 0)
        WARN(exporter, "glTF cannot hold the run's times, so its start, %.12g, is written as 0",
             exporter->clock.origin);
    Aabb3d bounds = exporter->bounds;
    double error = (double)FLT_EPSILON / 2 * exporter->metres *
                   vec3_max_component(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
    if (!aabb3d_is_empty(bounds) && error > 0.5e-3)
        WARN(exporter, "glTF has seven digits, so the farthest positions may be off by %.2g m",
             error);
}

static void warn_of_soft_bodies(const Exporter *exporter) {
    enum { TOLERANCES_THAT_SHOW = 6 };
    const Model *model = &exporter->run->desc.model;
    const Morph *morphs = exporter->soft_bodies.items, *worst = morphs;
    for (size_t i = 0; i < exporter->soft_bodies.count; i++)
        if (morphs[i].error / morphs[i].tolerance > worst->error / worst->tolerance)
            worst = &morphs[i];
    if (worst && worst->error > TOLERANCES_THAT_SHOW * worst->tolerance)
        WARN(exporter, "morph targets follow the soft body \"%s\" only to within %.2g m",
             model_name(model, model->soft_bodies.items[worst - morphs].id), worst->error);
}

void export_warn(const Exporter *exporter) {
    if (exporter->has_too_many_bonds)
        WARN(exporter,
             "the bonds and force chains are left out, as they need over %d nodes or 256 MB of "
             "keys; select fewer bodies, or export a shorter run",
             MAX_BOND_NODES);
    warn_of_omissions(exporter);
    warn_of_numbers(exporter);
    warn_of_soft_bodies(exporter);
}
