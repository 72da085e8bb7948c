// Silhouette and crease outlines: a disc is splatted between any two neighbouring G-buffer samples
// that show different bodies, a crease, or a depth discontinuity.
#include "core/model/pixel.h"
#include "render/post/postprocess.h"

enum { SUPERSAMPLING = 2 };

// Of the angle between two faces that makes a crease.
#define CREASE_COSINE 0.8

// A body whose radius is under this many line widths would be all outline. Lines fade from twice
// that.
#define MIN_OUTLINED_RADIUS 1.5

#define OUTLINE_GREY 0.08f

typedef struct {
    Image *image;
    const FrameScene *frame_scene;
    double width; // pixels
} OutlineJob;

// In pixels.
static double outline_width_for(const RenderScene *render_scene) {
    double given = render_scene->scene->render.outline_width;
    return given > 0 ? given : scalar_clamp(render_scene->settings.height / 550.0, 1, 16);
}

// Within one body.
static bool is_discontinuity(const OutlineJob *job, const GBufferSample *a,
                             const GBufferSample *b) {
    Vec3 normal = vec3_from(a->normal), other = vec3_from(b->normal);
    if (vec3_dot(normal, other) < CREASE_COSINE)
        return true;
    const FrameScene *frame_scene = job->frame_scene;
    double pixel =
        frame_scene->cameras.items->pixel_size * (frame_scene->orthographic ? 1 : a->depth);
    Vec3 step = vec3_sub(vec3_from(b->point), vec3_from(a->point));
    return fabs(vec3_dot(step, vec3_add(normal, other))) > 4 * pixel;
}

// The links of one joint count as one body.
static bool are_on_one_body(const FrameScene *frame_scene, const GBufferSample *a,
                            const GBufferSample *b) {
    if (a->body == b->body || a->body < 0 || b->body < 0)
        return a->body == b->body;
    uint32_t id = frame_scene->shadings.items[a->body].id;
    return id >= frame_scene->render_scene->extras.first &&
           id == frame_scene->shadings.items[b->body].id;
}

// From 0 to 1. The nearer body's size decides.
static double edge_strength(const OutlineJob *job, const GBufferSample *a, const GBufferSample *b) {
    float size = a->size == 0 || (b->size > 0 && b->depth < a->depth) ? b->size : a->size;
    if (size == 0 || (are_on_one_body(job->frame_scene, a, b) && !is_discontinuity(job, a, b)))
        return 0;
    return scalar_clamp(size / (MIN_OUTLINED_RADIUS * job->width) - 1, 0, 1);
}

// `x` and `y` are in pixels from the tile's corner. Each sample keeps its maximum coverage.
static void splat_disc(const OutlineJob *job, SampleRect pixels, double x, double y,
                       double strength, float *coverage) {
    double radius = SUPERSAMPLING * job->width / 2 + 0.5;
    int columns = SUPERSAMPLING * pixels.width, rows = SUPERSAMPLING * pixels.height;
    x *= SUPERSAMPLING;
    y *= SUPERSAMPLING;
    for (int row = (int)scalar_max(y - radius, 0); row < rows && row < y + radius; row++) {
        for (int column = (int)scalar_max(x - radius, 0); column < columns && column < x + radius;
             column++) {
            double dx = column + 0.5 - x, dy = row + 0.5 - y;
            double value = scalar_min(radius - sqrt(dx * dx + dy * dy), 1) * strength;
            float *current = &coverage[row * columns + column];
            *current = (float)scalar_max(*current, value);
        }
    }
}

static void composite_outline(Image *image, SampleRect pixels, const float *coverage) {
    for (int y = 0; y < pixels.height; y++) {
        for (int x = 0; x < pixels.width; x++) {
            float alpha = 0;
            for (int k = 0; k < SUPERSAMPLING * SUPERSAMPLING; k++)
                alpha += coverage[((y * SUPERSAMPLING + k / SUPERSAMPLING) * pixels.width + x) *
                                      SUPERSAMPLING +
                                  k % SUPERSAMPLING];
            if (alpha == 0)
                continue;
            alpha /= SUPERSAMPLING * SUPERSAMPLING;
            size_t pixel =
                (size_t)(pixels.top + y) * (size_t)image->width + (size_t)(pixels.left + x);
            FloatRgba line = {
                {OUTLINE_GREY * alpha, OUTLINE_GREY * alpha, OUTLINE_GREY * alpha, alpha}};
            pixel_store(image, pixel, pixel_over(line, pixel_load(image, pixel)));
        }
    }
}

static void outline_tile_task(void *context, SampleRect pixels, SampleRect samples,
                              const GBufferSample *gbuffer) {
    const OutlineJob *job = context;
    float *coverage =
        memory_new((size_t)pixels.width * (size_t)pixels.height * SUPERSAMPLING * SUPERSAMPLING,
                   sizeof *coverage);
    for (int row = 0; row + 1 < samples.height; row++) {
        for (int column = 0; column + 1 < samples.width; column++) {
            const GBufferSample *current = &gbuffer[row * samples.width + column];
            for (int down = 0; down < 2; down++) {
                double strength = edge_strength(job, current, current + (down ? samples.width : 1));
                if (strength > 0)
                    splat_disc(job, pixels,
                               (samples.left + column + (down ? 0.5 : 1)) / SUPERSAMPLING -
                                   pixels.left,
                               (samples.top + row + (down ? 1 : 0.5)) / SUPERSAMPLING - pixels.top,
                               strength, coverage);
            }
        }
    }
    composite_outline(job->image, pixels, coverage);
    free(coverage);
}

void postprocess_outlines(Cpu cpu, const FrameScene *frame_scene, Image *image) {
    OutlineJob job = {image, frame_scene, outline_width_for(frame_scene->render_scene)};
    gbuffer_visit(cpu, frame_scene, SUPERSAMPLING, (int)(SUPERSAMPLING * job.width / 2) + 3,
                  outline_tile_task, &job);
}
