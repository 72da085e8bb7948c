// The part of retouch.h that goes over the picture with unshaded rays.
#include "core/model/pixel.h"
#include "render/post/postprocess.h"

KERNEL_BUILDS(SoundingKernel, sound_raster);

enum { PART_SIDE = 64 };

// Odd, so that it can be undone, and it sends neighbouring ids to unlike colours.
#define ID_SCRAMBLE 0x9e3779U

typedef struct {
    Isa isa;
    int fineness, margin;
    const FrameScene *stage;
    SoundingTask *task;
    void *context;
} Visit;

static void visit_part(void *context, size_t part) {
    const Visit *visit = context;
    const ResolvedSettings *plan = &visit->stage->render_scene->plan;
    size_t across = piece_count((size_t)plan->width, PART_SIDE);
    int left = (int)(part % across) * PART_SIDE, top = (int)(part / across) * PART_SIDE;
    Raster pixels = {left, top, plan->width - left < PART_SIDE ? plan->width - left : PART_SIDE,
                     plan->height - top < PART_SIDE ? plan->height - top : PART_SIDE, 1};
    int fine = visit->fineness, margin = visit->margin;
    Raster samples = {left * fine - margin, top * fine - margin, pixels.width * fine + 2 * margin,
                      pixels.height * fine + 2 * margin, fine};
    GBufferSample *soundings =
        memory_require(malloc((size_t)samples.width * (size_t)samples.height * sizeof *soundings));
    sound_raster[visit->isa](visit->stage, samples, soundings);
    visit->task(visit->context, pixels, samples, soundings);
    free(soundings);
}

void soundings_visit(Cpu cpu, const FrameScene *stage, int fineness, int margin, SoundingTask *task,
                     void *context) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    pool_run(cpu.pool,
             piece_count((size_t)plan->width, PART_SIDE) *
                 piece_count((size_t)plan->height, PART_SIDE),
             visit_part, &(Visit){cpu.isa, fineness, margin, stage, task, context});
}

typedef struct {
    const FrameScene *stage;
    Image *image;
    double far;
} Pass;

static void put_pass(const Pass *work, size_t pixel, const GBufferSample *sounding) {
    const FrameScene *stage = work->stage;
    RenderPass pass = stage->render_scene->scene->render.pass;
    double full = work->image->deep ? UINT16_MAX : UINT8_MAX;
    bool found = sounding->body >= 0;
    uint32_t code = found ? (stage->surfaces.items[sounding->body].id + 1) * ID_SCRAMBLE : 0;
    const float normal[] = {sounding->normal.x, sounding->normal.y, sounding->normal.z};
    for (size_t k = 0; k < 3; k++) {
        double share = pass == PASS_DEPTH ? (found ? sounding->depth / work->far : 1)
                                          : (found ? 0.5 + 0.5 * normal[k] : 0);
        image_set_value(work->image, 3 * pixel + k,
                        pass == PASS_ID ? code >> (16 - 8 * k) & 255
                                        : (unsigned)(scalar_clamp(share, 0, 1) * full + 0.5));
    }
}

static void pass_part(void *context, Raster pixels, Raster samples,
                      const GBufferSample *soundings) {
    (void)samples;
    const Pass *work = context;
    size_t width = (size_t)work->stage->render_scene->plan.width;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++)
            put_pass(work, (size_t)y * width + (size_t)x, soundings++);
}

void pass_draw(Cpu cpu, const FrameScene *stage, double far, Image *image) {
    const RenderScene *render_scene = stage->render_scene;
    RenderPass pass = render_scene->scene->render.pass;
    image->deep = pass == PASS_DEPTH || (pass == PASS_NORMAL && render_scene->plan.deep);
    image_reshape(image, render_scene->plan.width, render_scene->plan.height, 3);
    soundings_visit(cpu, stage, 1, 0, pass_part, &(Pass){stage, image, far});
}
