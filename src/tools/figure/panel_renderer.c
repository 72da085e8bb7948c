// Adapts each run's scene to its panel, and drives the movie's frame renderer.
#include "tools/figure/panel_renderer.h"

// In ems of the figure.
#define KEY_WIDTH 6.5
#define CAPTION_SIZE 0.8

bool panel_renderer_check(ParameterSweep *sweep, Error *error) {
    for (size_t i = 0; i < sweep->cases.count; i++) {
        const RunDesc *desc = &sweep->cases.items[i].source.desc;
        if (!animation_check(desc, error))
            return false;
        if (sweep->request->kind == FIGURE_STROBE && desc->scene.render.pass != PASS_COLOR)
            return FAIL(error,
                        "%s: render.pass: a strobe blends its moments, so it cannot hold data",
                        desc->name);
    }
    return time_selection_check(sweep, error);
}

// Runs coloured by the same quantity share one colour key, beside the grid. Returns whether they
// do, and if so turns off their own.
static bool use_shared_key(FigureRuns *runs) {
    const Scene *first = &runs->items->run.desc.scene;
    for (size_t i = 0; i < runs->count; i++) {
        const Scene *scene = &runs->items[i].run.desc.scene;
        if (!layout_has_color_key(scene) || scene->render.pass != PASS_COLOR)
            return false;
        if (runs->count > 1 && (!layout_key_can_be_shared(scene) ||
                                strcmp(scene->render.color_by, first->render.color_by) != 0 ||
                                scene->render.color_map != first->render.color_map))
            return false;
    }
    for (size_t i = 0; i < runs->count; i++)
        runs->items[i].run.desc.scene.overlay.color_bar = SWITCH_OFF;
    return true;
}

// A movie's captions scale with its frame, but a figure's must be legible in print.
static void fit_scene_to_panel(Scene *scene, const PageLayout *layout, Rect image_rect) {
    double density = layout->size.density, text_scale = scene->overlay.text_scale;
    scene->render.width = (int)lround(image_rect.width * density);
    scene->render.height = (int)lround(image_rect.height * density);
    scene->render.shutter = 0;
    // The font size is linear in text_scale, but with one slope near 0 and another past 2.
    double em = text_scale * CAPTION_SIZE * layout->em * density;
    scene->overlay.text_scale = 2;
    scene->overlay.text_scale = em > layout_compute(scene).em ? 2 : 1e-3;
    scene->overlay.text_scale *= em / layout_compute(scene).em;
}

static void share_scales(PanelRenderer *renderer, bool shares_key) {
    Captions *first = &renderer->animations.items->overlay_plan.captions;
    // The first pass merges all the scales into the first run's, and the second copies that back.
    for (size_t i = 0, count = renderer->animations.count; i < 2 * count; i++) {
        Captions *other =
            &renderer->animations.items[i < count ? i : i - count].overlay_plan.captions;
        if (shares_key)
            color_by_merge_ranges(&first->key, &other->key);
        if (first->arrow_time > 0 && other->arrow_time > 0 &&
            other->scene->overlay.arrow_time == 0 && first->scene->overlay.arrow_time == 0)
            first->arrow_time = other->arrow_time =
                scalar_min(first->arrow_time, other->arrow_time);
    }
}

bool panel_renderer_open(PanelRenderer *renderer, PanelGrid *grid, PageLayout *layout,
                         FigureRuns *runs, Limits aspects, Error *error) {
    *renderer = (PanelRenderer){layout->sweep->exec};
    bool shares_key = use_shared_key(runs);
    grid->sidebar_width = shares_key ? KEY_WIDTH * layout->em : 0;
    if (!panel_grid_open(grid, layout, runs, aspects, error))
        return false;
    for (size_t i = 0; i < runs->count; i++)
        fit_scene_to_panel(&runs->items[i].run.desc.scene, layout, grid->panels.items->image_rect);
    if (!figure_camera_place(runs, error))
        return false;
    ARRAY_EXTEND(renderer->animations, runs->count);
    for (size_t i = 0; i < runs->count; i++) {
        CameraAnimation *animation = &renderer->animations.items[i];
        if (!animation_plan(animation, &runs->items[i].run, error))
            return false;
        overlay_plan_warn(&animation->overlay_plan, animation->run, renderer->exec->progress);
        // Holding bodies still between frames is only for movies.
        animation->initial_poses.count = 0;
    }
    share_scales(renderer, shares_key);
    for (size_t i = 0; i < runs->count; i++) {
        SweepCase *sweep_case = &layout->sweep->cases.items[i];
        time_selection_describe(layout->sweep, sweep_case, &runs->items[i].times);
        overlay_plan_describe(&renderer->animations.items[i].overlay_plan,
                              &runs->items[i].run.desc.scene, sweep_case->metadata);
    }
    if (shares_key)
        color_key_draw(layout->page.cr, &renderer->animations.items->overlay_plan.captions.key,
                       grid->sidebar, (Theme){layout->em, FOREGROUND_COLOR, BACKGROUND_COLOR});
    return true;
}

static void unload(PanelRenderer *renderer) {
    frame_renderer_free(&renderer->frame_renderer);
    if (renderer->movie_context.run)
        movie_context_free(&renderer->movie_context);
    free(renderer->image.pixels.items);
    renderer->frame_renderer = (FrameRenderer){0};
    renderer->movie_context = (MovieContext){0};
    renderer->image = (Image){0};
}

void panel_renderer_close(PanelRenderer *renderer) {
    unload(renderer);
    for (size_t i = 0; i < renderer->animations.count; i++)
        animation_free(&renderer->animations.items[i]);
    free(renderer->animations.items);
}

void panel_renderer_select(PanelRenderer *renderer, size_t run_index) {
    const CameraAnimation *animation = &renderer->animations.items[run_index];
    unload(renderer);
    movie_context_init(&renderer->movie_context, animation->run, animation, renderer->exec->cpu);
}

// A movie may end up to half a frame before its run, so the time is not rounded to a frame.
bool panel_renderer_render(PanelRenderer *renderer, double time, Error *error) {
    const CameraAnimation *animation = renderer->movie_context.animation;
    FrameRenderer *frame_renderer = &renderer->frame_renderer;
    if (!interpolator_read_time(&frame_renderer->builder.interpolator, animation->run, time, error))
        return false;
    frame_renderer->frame = timeline_frame(&animation->timeline, time);
    View view = animation_view(animation, frame_renderer->frame);
    frame_renderer_trace(frame_renderer, &renderer->movie_context, &view,
                         &frame_renderer->builder.interpolator.frame, &renderer->image);
    return true;
}

bool panel_renderer_draw_overlays(PanelRenderer *renderer, cairo_t *cr, Rect image_rect,
                                  Error *error) {
    cairo.save(cr);
    pen_rectangle(cr, image_rect);
    cairo.clip(cr);
    cairo.translate(cr, image_rect.x, image_rect.y);
    cairo.scale(cr, image_rect.width / renderer->image.width,
                image_rect.height / renderer->image.height);
    bool ok =
        frame_renderer_draw_marks(&renderer->frame_renderer, &renderer->movie_context, cr, error);
    frame_renderer_draw_captions(&renderer->frame_renderer, &renderer->movie_context, cr);
    cairo.restore(cr);
    return ok;
}
