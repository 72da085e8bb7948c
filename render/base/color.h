// Converts a scene's sRGB colours to linear radiance.
#pragma once

#include "core/math/srgb.h"
#include "core/model/scene.h"

static inline Vec3 radiance_from_srgb(Vec3 srgb, double intensity) {
    return vec3_scale(linear_from_srgb(srgb), intensity);
}

// Exposure scales every light source, so the kernels work in display-referred radiance. The limit
// keeps their products within a float.
static inline Vec3 apply_exposure(const Scene *scene, Vec3 radiance) {
    return vec3_min(vec3_scale(radiance, scalar_pow(2, scene->render.exposure)), vec3_splat(1e20));
}
