#include "tools/movie/panel_plan.h"

#include "animation/camera_animation.h"
#include "animation/series/live_chart.h"
#include "core/model/chart_style.h"
#include "core/model/layout.h"
#include "tools/movie/panel_clock.h"

// A panel's text, over the page's.
#define PANEL_TEXT_SCALE 0.8

static const Scene *scene_of(const PanelPlan *plan, size_t index) {
    return &plan->sources->items[index].desc.scene;
}

static const Scene *leader_scene(const PanelPlan *plan, size_t index, const char *prefix) {
    return scene_of(plan, film_sources_leader(plan->sources, index, prefix));
}

bool panel_plan_make(PanelPlan *plan, const FilmSources *sources, Error *error) {
    const RunDesc *first = &sources->items->desc;
    const Overlay *overlay = &first->scene.overlay;
    *plan = (PanelPlan){sources, first->scene, .shares_clock = true,
                        .shares_color_key = layout_key_can_be_shared(&first->scene),
                        .has_chart = overlay_has_chart(overlay)};
    for (size_t i = 1; i < sources->count; i++) {
        plan->shares_clock &= panel_clock_map(first, &sources->items[i].desc).is_exact;
        plan->shares_color_key &=
            film_sources_leader(sources, i, "render.color_") == 0 &&
            layout_explains_forces(scene_of(plan, i)) == layout_explains_forces(&first->scene);
    }
    plan->page.overlay =
        (Overlay){overlay->title, overlay->time && plan->shares_clock,
                  .color_bar = plan->shares_color_key ? overlay->color_bar : SWITCH_OFF,
                  .color_label = overlay->color_label, .text_scale = overlay->text_scale};
    // With two things varied, each has a direction.
    int columns = sources->cases.values < sources->count ? (int)sources->cases.values : 0;
    return panel_layout_compute(&plan->layout, &plan->page, sources->count, columns,
                                plan->has_chart, error);
}

size_t panel_plan_camera_leader(const PanelPlan *plan, size_t index) {
    Vec3 up = vec3_normalize(scene_of(plan, index)->camera.up);
    size_t group = film_sources_leader(plan->sources, index, "camera"), leader = group;
    while (film_sources_leader(plan->sources, leader, "camera") != group ||
           vec3_dot(vec3_normalize(scene_of(plan, leader)->camera.up), up) < 0.5)
        leader++;
    return leader == index ? index : panel_plan_camera_leader(plan, leader);
}

static void adapt_overlay(const PanelPlan *plan, size_t index, Scene *scene) {
    Overlay *overlay = &scene->overlay;
    *overlay = leader_scene(plan, index, "overlay")->overlay;
    const char *label = plan->sources->cases.items[index].label;
    overlay->title = *label ? label : NULL;
    overlay->time &= !plan->shares_clock;
    overlay->color_bar = plan->shares_color_key ? SWITCH_OFF : overlay->color_bar;
    overlay->inset = overlay->histogram = NULL;
    overlay->chart = NULL;
    overlay->text_scale = 1;
    overlay->text_scale =
        PANEL_TEXT_SCALE * layout_compute(&plan->page).em / layout_compute(scene).em;
}

void panel_plan_adapt(const PanelPlan *plan, size_t index, Scene *scene) {
    const RenderSettings *first = &scene_of(plan, 0)->render,
                         *colors = &leader_scene(plan, index, "render.color_")->render;
    RenderSettings *render = &scene->render;
    ClockMap map = panel_clock_map(&plan->sources->items->desc, &plan->sources->items[index].desc);
    render->width = plan->layout.width;
    render->height = plan->layout.height;
    render->fps = scene_movie_rate(scene_of(plan, 0));
    render->speed = map.scale * first->speed;
    render->ramps.count = 0; // the shared timeline has them
    scene->shots = scene_of(plan, 0)->shots;
    render->color_by = colors->color_by;
    render->color_map = colors->color_map;
    render->color_min = colors->color_min;
    render->color_max = colors->color_max;
    scene->camera = scene_of(plan, panel_plan_camera_leader(plan, index))->camera;
    adapt_overlay(plan, index, scene);
}

bool panel_plan_check(const PanelPlan *plan, Error *error) {
    const FilmSources *sources = plan->sources;
    for (size_t i = 0; i < sources->count; i++) {
        RunDesc desc = sources->items[i].desc;
        if (desc.scene.render.pass != PASS_COLOR)
            return FAIL(error, "--pass gives data, which panels and their labels would spoil");
        desc.scene.overlay = scene_of(plan, 0)->overlay;
        if (plan->has_chart && !live_chart_check(&desc, sources->count, error))
            return false;
        panel_plan_adapt(plan, i, &desc.scene);
        if (!animation_check(&desc, error))
            return false;
    }
    return cairo_loader_init(error);
}
