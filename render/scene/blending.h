// Alpha-blended instances: those with an opacity under 1, and the faded ones. They are kept out of
// the FrameScene's own acceleration structures, so a ray first finds what lies behind them, and
// then gathers them as layers; see render/trace/kernels/layers.h.
#pragma once

#include "render/scene/frame_scene.h"

// The most layers that a ray keeps. They are the nearest.
enum { MAX_LAYERS = 128 };

// Layers behind those that leave less of the picture than this are not drawn.
#define MIN_LAYER_TRANSMITTANCE 0x1p-10f

typedef struct BlendedSets {
    // By Blending. Each is a shallow copy of the FrameScene, whose `opaque`, `grids` and lights'
    // grids hold just that set, so that the usual traversals serve.
    FrameScene sets[BLENDED_SETS];
    int max_layers; // enough to reach MIN_LAYER_TRANSMITTANCE, or MAX_LAYERS
} BlendedSets;

// NULL if it is empty.
static inline const FrameScene *blended_set(const FrameScene *frame_scene, Blending blending) {
    const FrameScene *set = frame_scene->blended ? &frame_scene->blended->sets[blending] : NULL;
    return set && !set->opaque.is_empty ? set : NULL;
}

static inline const RenderMaterial *instance_material(const FrameScene *frame_scene, size_t index) {
    return &frame_scene->render_scene->materials.table
                .items[frame_scene->shadings.items[index].material];
}

// Whether the denoiser has the signals of lit layers to filter.
static inline bool has_lit_layers(const FrameScene *frame_scene) {
    return blended_set(frame_scene, BLENDING_LIT) != NULL;
}

Vec3 faded_color(Vec3 linear);

// Gives the instances of the frame's faded bodies their pale colour and their material.
// `extended` is the frame with its extra instances.
void blending_fade(FrameScene *frame_scene, const Frame *frame, const Frame *extended);

// Once the sets' Accels and the FrameScene's own grids are built.
void blending_finish(FrameScene *frame_scene, Pool *pool);
