// One earlier time of a strobe, read at the figure's resolution. It may have been traced at half
// that, and is then upsampled with body ids as the guide, so its silhouettes stay sharp.
#pragma once

#include "core/model/pixel.h"
#include "render/post/gbuffer.h"

// G-buffer samples per side of the figure's pixel.
enum { GHOST_SUPERSAMPLING = 2, GHOST_SAMPLES = GHOST_SUPERSAMPLING * GHOST_SUPERSAMPLING };

#define GHOST_GBUFFER                                                                              \
    ((GBufferFormat){GHOST_SUPERSAMPLING, .skips_planes = true, .is_rotated = true})

#define NO_GHOST UINT32_MAX

// Of a G-buffer's body. Ids past the model's bodies are joint geometry.
static inline uint32_t ghost_id(const FrameScene *frame_scene, int32_t body) {
    if (body < 0)
        return NO_GHOST;
    const Model *model = frame_scene->render_scene->model;
    uint32_t id = frame_scene->shadings.items[body].id;
    return id < model->bodies.count && body_is_scenery(&model->bodies.items[id]) ? NO_GHOST : id;
}

typedef struct {
    uint32_t id; // of a dynamic body, or NO_GHOST
    float depth;
} IdSample;

typedef struct {
    const FrameScene *frame_scene;
    const Image *image;
    const Image *background; // the same with only its fixed bodies
    int width, height;       // of the figure's image
} GhostLayer;

typedef struct {
    size_t index; // in the figure's image
    FloatRgba color, background;
    IdSample samples[GHOST_SAMPLES];
} GhostPixel;

typedef void GhostPixelTask(void *context, const GhostPixel *pixels, int count);

// Passes on each pixel that the ghosts may change, in parallel.
void ghost_layer_visit(Cpu cpu, const GhostLayer *layer, GhostPixelTask *task, void *context);

// The samples of the pixel whose first one is at `x` and `y`.
void ghost_samples_read(const FrameScene *frame_scene, const GBuffer *gbuffer, int x, int y,
                        IdSample samples[GHOST_SAMPLES]);
