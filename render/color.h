// From a scene's sRGB colours to linear light.
#pragma once

#include "model/scene.h"

static inline double linear_from_srgb_channel(double value) {
    return value <= 0.04045 ? value / 12.92 : scalar_pow((value + 0.055) / 1.055, 2.4);
}

static inline Vec3 linear_from_srgb(Vec3 color) {
    return (Vec3){linear_from_srgb_channel(color.x), linear_from_srgb_channel(color.y),
                  linear_from_srgb_channel(color.z)};
}

static inline Vec3 radiance_of(Vec3 srgb, double intensity) {
    return vec3_scale(linear_from_srgb(srgb), intensity);
}

// Exposure scales every source of light, so that the kernels work in light as it is shown. The
// limit keeps their products within a float.
static inline Vec3 exposed(const Scene *scene, Vec3 light) {
    return vec3_min(vec3_scale(light, scalar_pow(2, scene->render.exposure)), vec3_all(1e20));
}

static inline Vec3 vec3_from(Float3 a) { return (Vec3){a.x, a.y, a.z}; }
