#include "tools/movie/shot_effects.h"

#include "draw/overlay/blend.h"
#include "render/post/alpha.h"

static bool has_effects(const Scene *scene, const ShotDesc *shot) {
    return shot && scene->render.pass == PASS_COLOR;
}

bool shot_effects_have_text(const Scene *scene, const ShotDesc *shot) {
    return has_effects(scene, shot) && shot->titles.count;
}

// From 0, smoothly, to 1 after so many frames.
static double rise(double frame, double frames) {
    double u = frames > 0 ? scalar_clamp(frame / frames, 0, 1) : 1;
    return u * u * (3 - 2 * u);
}

// The picture's share. It is 0 at the first frame of a fade in, and at the last of a fade out.
static double fade_level(ShotFrame at) {
    double fps = rate_value(at.shot->timeline.fps);
    return rise((double)at.frame, at.shot->desc->fade_in * fps) *
           rise((double)(at.shot->frames - 1 - at.frame), at.shot->desc->fade_out * fps);
}

// A title that starts or ends with its shot is cut with it.
static double title_opacity(const Title *title, ShotFrame at) {
    double fps = rate_value(at.shot->timeline.fps), frame = (double)at.frame,
           frames = (double)at.shot->frames, first = ceil(title->start * fps - 1e-6),
           end = ceil((title->start + number_or(title->duration, INFINITY)) * fps - 1e-6);
    end = scalar_clamp(end, first + 1, frames);
    if (frame < first || frame >= end)
        return 0;
    double fade = scalar_min(title->fade * fps, floor((end - first + 1) / 2));
    return (first > 0 ? rise(frame - first + 1, fade) : 1) *
           (end < frames ? rise(end - frame, fade) : 1);
}

Hash shot_effects_state(const Scene *scene, ShotFrame at) {
    const ShotDesc *shot = at.shot->desc;
    if (!has_effects(scene, shot))
        return (Hash){0};
    double levels[1 + MAX_TITLES] = {1 - fade_level(at)}, sum = levels[0];
    for (size_t i = 0; i < shot->titles.count; i++)
        sum += levels[1 + i] = title_opacity(&shot->titles.items[i], at);
    return sum > 0 ? hash_bytes(levels, (1 + shot->titles.count) * sizeof *levels) : (Hash){0};
}

static bool draw_effects(TitlePage page, ShotFrame at, Layer *layer, Image *image, Error *error) {
    const ShotDesc *shot = at.shot->desc;
    if (!hash_is_set(shot_effects_state(page.scene, at)))
        return true;
    for (size_t i = 0; i < shot->titles.count; i++) {
        double opacity = title_opacity(&shot->titles.items[i], at);
        if (opacity > 0 && !title_draw(layer, image, page, &shot->titles.items[i], opacity, error))
            return false;
    }
    blend_rows(image, (RowSpan){0, image->height},
               vec3_is_given(shot->fade_color) ? blend_opaque(shot->fade_color)
                                               : blend_blank(page.scene->render.background),
               1 - fade_level(at));
    image_bleed_alpha(image);
    return true;
}

bool shot_effects_compose(ShotCompositor *compositor, TitlePage page, ShotFrame at,
                          const Image *incoming, const Image *outgoing, Error *error) {
    image_copy(&compositor->image, incoming);
    if (!draw_effects(page, at, &compositor->layer, &compositor->image, error))
        return false;
    ShotFrame under = edit_outgoing(at);
    if (!outgoing || !under.shot)
        return true;
    image_copy(&compositor->outgoing, outgoing);
    if (!draw_effects(page, under, &compositor->layer, &compositor->outgoing, error))
        return false;
    blend_images(&compositor->image, &compositor->outgoing, 1 - edit_dissolve_share(at));
    image_bleed_alpha(&compositor->image);
    return true;
}

void shot_compositor_free(ShotCompositor *compositor) {
    free(compositor->image.pixels.items);
    free(compositor->outgoing.pixels.items);
    free(compositor->layer.pixels.items);
    *compositor = (ShotCompositor){0};
}
