// The part of retouch.h that draws outlines: wherever two neighbouring samples show different
// bodies, a crease, or a step in depth, a round pen is put down between them.
#include "core/model/pixel.h"
#include "render/post/postprocess.h"
#include "render/scene/color.h"

enum { FINENESS = 2 };

// Of the angle between two faces that makes a crease.
#define CREASE_COSINE 0.8

// A body whose radius is under this many line widths would be all ink. The line fades from twice
// that.
#define MIN_INKED_RADIUS 1.5

#define INK_GREY 0.08f

typedef struct {
    Image *image;
    const FrameScene *stage;
    double width; // pixels
} Inking;

// In pixels.
static double outline_width_for(const RenderScene *render_scene) {
    double given = render_scene->scene->render.outline_width;
    return given > 0 ? given : scalar_clamp(render_scene->plan.height / 550.0, 1, 16);
}

// Within one body.
static bool is_break(const Inking *inking, const GBufferSample *a, const GBufferSample *b) {
    Vec3 normal = vec3_from(a->normal), other = vec3_from(b->normal);
    if (vec3_dot(normal, other) < CREASE_COSINE)
        return true;
    const FrameScene *stage = inking->stage;
    double pixel = stage->lenses.items->pixel * (stage->orthographic ? 1 : a->depth);
    Vec3 step = vec3_sub(vec3_from(b->point), vec3_from(a->point));
    return fabs(vec3_dot(step, vec3_add(normal, other))) > 4 * pixel;
}

// The links of a cord count as one.
static bool are_on_one_body(const FrameScene *stage, const GBufferSample *a,
                            const GBufferSample *b) {
    if (a->body == b->body || a->body < 0 || b->body < 0)
        return a->body == b->body;
    uint32_t id = stage->surfaces.items[a->body].id;
    return id >= stage->render_scene->props.first && id == stage->surfaces.items[b->body].id;
}

// How much ink lies between two samples, from 0 to 1. The nearer body's size decides.
static double ink_between(const Inking *inking, const GBufferSample *a, const GBufferSample *b) {
    float size = a->size == 0 || (b->size > 0 && b->depth < a->depth) ? b->size : a->size;
    if (size == 0 || (are_on_one_body(inking->stage, a, b) && !is_break(inking, a, b)))
        return 0;
    return scalar_clamp(size / (MIN_INKED_RADIUS * inking->width) - 1, 0, 1);
}

// `x` and `y` are in pixels from the part's corner. Each sample keeps the most ink that it gets.
static void dab(const Inking *inking, Raster pixels, double x, double y, double strength,
                float *ink) {
    double radius = FINENESS * inking->width / 2 + 0.5;
    int columns = FINENESS * pixels.width, rows = FINENESS * pixels.height;
    x *= FINENESS;
    y *= FINENESS;
    for (int row = (int)scalar_max(y - radius, 0); row < rows && row < y + radius; row++) {
        for (int column = (int)scalar_max(x - radius, 0); column < columns && column < x + radius;
             column++) {
            double across = column + 0.5 - x, down = row + 0.5 - y;
            double cover = scalar_min(radius - sqrt(across * across + down * down), 1) * strength;
            float *own = &ink[row * columns + column];
            *own = (float)scalar_max(*own, cover);
        }
    }
}

static void lay_ink(Image *image, Raster pixels, const float *ink) {
    for (int y = 0; y < pixels.height; y++) {
        for (int x = 0; x < pixels.width; x++) {
            float alpha = 0;
            for (int k = 0; k < FINENESS * FINENESS; k++)
                alpha += ink[((y * FINENESS + k / FINENESS) * pixels.width + x) * FINENESS +
                             k % FINENESS];
            if (alpha == 0)
                continue;
            alpha /= FINENESS * FINENESS;
            size_t pixel =
                (size_t)(pixels.top + y) * (size_t)image->width + (size_t)(pixels.left + x);
            Paint pen = {{INK_GREY * alpha, INK_GREY * alpha, INK_GREY * alpha, alpha}};
            paint_put(image, pixel, paint_over(pen, paint_at(image, pixel)));
        }
    }
}

static void ink_part(void *context, Raster pixels, Raster samples, const GBufferSample *soundings) {
    const Inking *inking = context;
    float *ink =
        memory_new((size_t)pixels.width * (size_t)pixels.height * FINENESS * FINENESS, sizeof *ink);
    for (int row = 0; row + 1 < samples.height; row++) {
        for (int column = 0; column + 1 < samples.width; column++) {
            const GBufferSample *own = &soundings[row * samples.width + column];
            for (int down = 0; down < 2; down++) {
                double strength = ink_between(inking, own, own + (down ? samples.width : 1));
                if (strength > 0)
                    dab(inking, pixels,
                        (samples.left + column + (down ? 0.5 : 1)) / FINENESS - pixels.left,
                        (samples.top + row + (down ? 1 : 0.5)) / FINENESS - pixels.top, strength,
                        ink);
            }
        }
    }
    lay_ink(inking->image, pixels, ink);
    free(ink);
}

void postprocess_outlines(Cpu cpu, const FrameScene *stage, Image *image) {
    Inking inking = {image, stage, outline_width_for(stage->render_scene)};
    soundings_visit(cpu, stage, FINENESS, (int)(FINENESS * inking.width / 2) + 3, ink_part,
                    &inking);
}
