// Under soft boxes alone every penumbra is wide, so the filter can smooth more of the direct
// light's noise, and fewer shadow rays are needed.
#pragma once

#include "render/film/kernels/row_buffer_access.h"

// Factors on the standard error that shadows are refined to, and on the filter's tolerance.
#define SOFT_LIGHT_ERROR 1.6f
#define SOFT_LIGHT_TOLERANCE 7.f

static inline bool has_only_soft_boxes(const FrameScene *scene) {
    const RenderLights *lights = &scene->lights;
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++)
        if (!light_is_soft_box(light))
            return false;
    return lights->count > 0;
}
