// Tiled G-buffer passes, and the depth, normal and id AOVs made from them.
#include "core/model/pixel.h"
#include "render/post/postprocess.h"

DECLARE_KERNEL(GBufferKernel, gbuffer_trace);

enum { GBUFFER_TILE_SIZE = 64 };

// Odd, so that it is invertible, and it maps neighbouring ids to distinct colours.
#define ID_SCRAMBLE 0x9e3779U

typedef struct {
    Isa isa;
    int supersampling, margin;
    const FrameScene *frame_scene;
    GBufferTask *task;
    void *context;
} GBufferJob;

static void gbuffer_tile_task(void *context, size_t tile) {
    const GBufferJob *job = context;
    const ResolvedSettings *settings = &job->frame_scene->render_scene->settings;
    size_t columns = pool_range_count((size_t)settings->width, GBUFFER_TILE_SIZE);
    int left = (int)(tile % columns) * GBUFFER_TILE_SIZE,
        top = (int)(tile / columns) * GBUFFER_TILE_SIZE;
    SampleRect pixels = {
        left, top,
        settings->width - left < GBUFFER_TILE_SIZE ? settings->width - left : GBUFFER_TILE_SIZE,
        settings->height - top < GBUFFER_TILE_SIZE ? settings->height - top : GBUFFER_TILE_SIZE, 1};
    int factor = job->supersampling, margin = job->margin;
    SampleRect samples = {left * factor - margin, top * factor - margin,
                          pixels.width * factor + 2 * margin, pixels.height * factor + 2 * margin,
                          factor};
    GBufferSample *gbuffer =
        memory_require(malloc((size_t)samples.width * (size_t)samples.height * sizeof *gbuffer));
    gbuffer_trace[job->isa](job->frame_scene, samples, gbuffer);
    job->task(job->context, pixels, samples, gbuffer);
    free(gbuffer);
}

void gbuffer_visit(Cpu cpu, const FrameScene *frame_scene, int supersampling, int margin,
                   GBufferTask *task, void *context) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    pool_run(cpu.pool,
             pool_range_count((size_t)settings->width, GBUFFER_TILE_SIZE) *
                 pool_range_count((size_t)settings->height, GBUFFER_TILE_SIZE),
             gbuffer_tile_task,
             &(GBufferJob){cpu.isa, supersampling, margin, frame_scene, task, context});
}

typedef struct {
    const FrameScene *frame_scene;
    Image *image;
    double far;
} AovJob;

static void write_aov_pixel(const AovJob *job, size_t pixel, const GBufferSample *sample) {
    const FrameScene *frame_scene = job->frame_scene;
    RenderPass pass = frame_scene->render_scene->scene->render.pass;
    double max_level = job->image->is_16bit ? UINT16_MAX : UINT8_MAX;
    bool found = sample->body >= 0;
    uint32_t code = found ? (frame_scene->shadings.items[sample->body].id + 1) * ID_SCRAMBLE : 0;
    const float normal[] = {sample->normal.x, sample->normal.y, sample->normal.z};
    for (size_t k = 0; k < 3; k++) {
        double value = pass == PASS_DEPTH ? (found ? sample->depth / job->far : 1)
                                          : (found ? 0.5 + 0.5 * normal[k] : 0);
        image_set_value(job->image, 3 * pixel + k,
                        pass == PASS_ID ? code >> (16 - 8 * k) & 255
                                        : (unsigned)(scalar_clamp(value, 0, 1) * max_level + 0.5));
    }
}

static void aov_tile_task(void *context, SampleRect pixels, SampleRect samples,
                          const GBufferSample *gbuffer) {
    (void)samples;
    const AovJob *job = context;
    size_t width = (size_t)job->frame_scene->render_scene->settings.width;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++)
            write_aov_pixel(job, (size_t)y * width + (size_t)x, gbuffer++);
}

void aov_render(Cpu cpu, const FrameScene *frame_scene, double far, Image *image) {
    const RenderScene *render_scene = frame_scene->render_scene;
    RenderPass pass = render_scene->scene->render.pass;
    image->is_16bit =
        pass == PASS_DEPTH || (pass == PASS_NORMAL && render_scene->settings.is_16bit);
    image_reshape(image, render_scene->settings.width, render_scene->settings.height, 3);
    gbuffer_visit(cpu, frame_scene, 1, 0, aov_tile_task, &(AovJob){frame_scene, image, far});
}
