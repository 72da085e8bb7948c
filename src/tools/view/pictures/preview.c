#include "tools/view/pictures/preview.h"

#include "core/base/clock.h"
#include "core/base/pool_cancel.h"
#include "render/scene/view_change.h"

// A frame scene that is built faster than this is built for each camera, s.
#define CHEAP_BUILD 0.003

// Its floats are relative to the camera that it was built for, so they suit only like distances.
#define MAX_DISTANCE_RATIO 8

static int scaled(int pixels, double scale) { return (int)scalar_max(round(pixels * scale), 1); }

// Phong shading lights every surface with the whole upper sky. Paths find part of that hidden, and
// light from other surfaces in its place, which is dimmer and less blue. Chosen by eye.
static Float3 ambient_like_paths(Float3 sky) {
    Vec3 light = vec3_from(sky), grey = vec3_splat((light.x + light.y + light.z) / 3);
    return float3_from(vec3_scale(vec3_lerp(light, grey, 0.4), 0.78));
}

static void set_context(Preview *preview, const ShotPlan *plan, PreviewSettings settings) {
    preview->context = plan->context;
    preview->screen_scale = scalar_max(settings.screen_scale, settings.scale);
    RenderScene *render_scene = &preview->context.render_scene;
    const View *home_view = &plan->context.animation->reference_view;
    render_scene_set_home_view(render_scene, home_view);
    Scene scene = *render_scene->scene;
    RenderSettings *render = &scene.render;
    if (render->mode == MODE_PATH && settings.mode == MODE_PHONG) {
        render->soft_shadows = render->ambient_occlusion = SWITCH_OFF;
        render_scene->environment.ambient = ambient_like_paths(render_scene->environment.ambient);
    }
    render->adaptive = SWITCH_ON;
    render->tone = render_is_filmic(render) ? TONE_FILMIC : TONE_NONE;
    render->mode = settings.mode;
    render->samples = settings.samples;
    render->denoise = SWITCH_ON;
    render->bits = 8;
    render->width = scaled(render->width, settings.scale);
    render->height = scaled(render->height, settings.scale);
    render_scene->settings = settings_resolve(&scene, home_view);
    render_scene->slices = 0;
}

void preview_aim(Preview *preview, const View *view, int width, int height) {
    FrameRenderer *renderer = &preview->renderer;
    preview->context.render_scene.settings.width = width;
    preview->context.render_scene.settings.height = height;
    renderer->builder.view = *view;
    frame_scene_set_view(&renderer->frame_scene, view, &renderer->builder.interpolator.frame,
                         preview->context.cpu.pool);
}

static bool suits_view(const Preview *preview, const View *view) {
    const FrameScene *frame_scene = &preview->renderer.frame_scene;
    double offset = vec3_distance(view->position, frame_scene->origin);
    return !frame_scene->caustics.casters.count &&
           view->distance < MAX_DISTANCE_RATIO * preview->build_distance &&
           scalar_max(offset / 2, preview->build_distance) < MAX_DISTANCE_RATIO * view->distance;
}

bool preview_prepare(Preview *preview, const ShotPlan *plan, long frame, PreviewSettings settings,
                     Error *error) {
    if (preview->plan_serial != plan->serial)
        preview_free(preview);
    set_context(preview, plan, settings);
    View view = animation_view(plan->context.animation, (double)frame);
    double time = animation_time(plan->context.animation, (double)frame);
    if (preview->plan_serial && time == preview->time && settings.mode == preview->mode &&
        preview->build_seconds >= CHEAP_BUILD && suits_view(preview, &view)) {
        const ResolvedSettings *resolved = &preview->context.render_scene.settings;
        preview->renderer.frame = (double)frame;
        preview_aim(preview, &view, resolved->width, resolved->height);
        return true;
    }
    double start = clock_seconds();
    bool ok = frame_renderer_build(&preview->renderer, &preview->context, (double)frame, error);
    preview->plan_serial = ok ? plan->serial : 0;
    preview->build_seconds = clock_seconds() - start;
    preview->build_distance = view.distance;
    preview->time = time;
    preview->mode = settings.mode;
    return ok;
}

// Where a pixel's centre lies among a smaller image's, in 256ths of a pixel.
typedef struct {
    size_t first, second;
    unsigned weight; // of the second
} Tap;

static Tap tap_at(size_t index, int from, int to) {
    double position = scalar_clamp(((double)index + 0.5) * from / to - 0.5, 0, from - 1);
    size_t first = (size_t)position;
    return (Tap){first, first + (position > (double)first), (unsigned)(256 * position) % 256};
}

typedef struct {
    const Image *from;
    Image *to;
    const Tap *columns;
} Enlargement;

static void enlarge_row(void *context, size_t y) {
    const Enlargement *job = context;
    Tap row = tap_at(y, job->from->height, job->to->height);
    const uint8_t *upper = image_row(job->from, (int)row.first),
                  *lower = image_row(job->from, (int)row.second);
    uint8_t *out = image_row(job->to, (int)y);
    size_t channels = (size_t)job->to->channels;
    for (const Tap *column = job->columns; column < job->columns + job->to->width; column++) {
        Tap tap = *column;
        for (size_t k = 0; k < channels; k++) {
            size_t left = tap.first * channels + k, right = tap.second * channels + k;
            unsigned top = upper[left] * (256 - tap.weight) + upper[right] * tap.weight,
                     bottom = lower[left] * (256 - tap.weight) + lower[right] * tap.weight;
            *out++ = (uint8_t)((top * (256 - row.weight) + bottom * row.weight + 32768) >> 16);
        }
    }
}

// Bilinear, for 8 bits.
static void enlarge(Pool *pool, const Image *from, Image *to, int width, int height) {
    image_reshape(to, width, height, from->channels);
    Tap *columns = memory_new((size_t)width, sizeof *columns);
    for (size_t x = 0; x < (size_t)width; x++)
        columns[x] = tap_at(x, from->width, width);
    pool_run(pool, (size_t)height, enlarge_row, &(Enlargement){from, to, columns});
    free(columns);
}

// Their depth tests cost a ray a pixel, so they are drawn at the traced size.
static bool draw_marks(Preview *preview, Error *error) {
    FrameRenderer *renderer = &preview->renderer;
    MovieContext context = preview->context;
    CameraAnimation animation = *context.animation;
    animation.overlay_plan.captions.theme.em *=
        (double)preview->traced.height / context.run->desc.scene.render.height;
    context.animation = &animation;
    layer_open(&renderer->layer, &preview->traced);
    bool ok = frame_renderer_draw_marks(renderer, &context, renderer->layer.cr, error);
    return layer_composite(&renderer->layer, error) && ok;
}

static bool draw_captions(Preview *preview, const Image **result, Error *error) {
    FrameRenderer *renderer = &preview->renderer;
    const RenderSettings *render = &preview->context.run->desc.scene.render;
    Image *image = &preview->traced;
    int width = scaled(render->width, preview->screen_scale),
        height = scaled(render->height, preview->screen_scale);
    if (image->width != width || image->height != height) {
        image = &preview->enlarged;
        enlarge(preview->context.cpu.pool, &preview->traced, image, width, height);
    }
    *result = image;
    layer_open(&renderer->layer, image);
    layer_scale(&renderer->layer, preview->screen_scale);
    frame_renderer_draw_captions(renderer, &preview->context, renderer->layer.cr);
    return layer_composite(&renderer->layer, error);
}

bool preview_draw(Preview *preview, const Image **image, Error *error) {
    const Scene *scene = &preview->context.run->desc.scene;
    frame_renderer_trace_built(&preview->renderer, &preview->context, &preview->traced);
    *image = &preview->traced;
    return pool_check_cancelled(preview->context.cpu.pool, error) &&
           (!overlay_plan_has_marks(scene) || draw_marks(preview, error)) &&
           (!overlay_plan_has_captions(scene) || draw_captions(preview, image, error));
}

void preview_free(Preview *preview) {
    frame_renderer_free(&preview->renderer);
    free(preview->traced.pixels.items);
    free(preview->enlarged.pixels.items);
    *preview = (Preview){0};
}
