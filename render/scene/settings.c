// Resolves the defaults of the render settings.
#include "render/scene/settings.h"

#include "core/model/input_limits.h"

// A ray that enters a pane's edge is reflected dozens of times before it gets out.
enum { DEFAULT_DEPTH = 4, DEPTH_WITH_GLASS = MAX_BOUNCES };

// Times white, for one sample per pixel. It rises with the square root of the count, so its bias
// fades.
#define FIREFLY_CLAMP 16

// A small image is cheap, and much of its detail is finer than a pixel.
enum { MIN_ADAPTIVE_PIXELS = 300000 };

static int depth_for(const Scene *scene) {
    if (scene->render.depth != DEPTH_UNSET)
        return scene->render.depth;
    return scene_has_glass(scene) ? DEPTH_WITH_GLASS : DEFAULT_DEPTH;
}

ResolvedSettings settings_resolve(const Scene *scene, const View *home_view) {
    const RenderSettings *render = &scene->render;
    bool is_path = render->mode == MODE_PATH;
    bool is_unbiased = is_path && render->caustics && !switch_is_on(render->denoise, true);
    bool filmic = render_is_filmic(render), is_studio = scene_has_studio(scene);
    double occlusion_distance =
        number_or(render->occlusion_distance, home_view->distance * home_view->half_height / 2);
    int grid = 1;
    while (grid * grid < render->samples)
        grid++;
    return (ResolvedSettings){
        .mode = render->mode,
        .width = render->width,
        .height = render->height,
        .depth = depth_for(scene),
        .samples = is_path ? render->samples : grid * grid,
        .grid = grid,
        .seed = (uint32_t)render->seed,
        .transparent = render->background != BACKGROUND_SKY,
        .denoise = is_path && switch_is_on(render->denoise, true),
        .caustics = is_unbiased,
        .soft_shadows = is_path || switch_is_on(render->soft_shadows, is_studio),
        .adaptive =
            switch_is_on(render->adaptive, render->width * render->height >= MIN_ADAPTIVE_PIXELS),
        .occlusion_distance =
            switch_is_on(render->ambient_occlusion, is_studio) ? (float)occlusion_distance : 0,
        .firefly_clamp = (float)(is_unbiased ? 1e30 : FIREFLY_CLAMP * sqrt(render->samples)),
        .filmic = filmic,
        .dither = switch_is_on(render->dither, filmic || is_studio),
        .is_16bit = render->bits == 16,
        .hides_planes = render_hides_planes(render),
        .on_white = render->background == BACKGROUND_WHITE,
    };
}
