// A scene's colours as light.
#pragma once

#include "core/math/srgb.h"
#include "core/model/scene.h"

static inline Vec3 radiance_of(Vec3 srgb, double intensity) {
    return vec3_scale(linear_from_srgb(srgb), intensity);
}

// Exposure scales every source of light, so that the kernels work in light as it is shown. The
// limit keeps their products within a float.
static inline Vec3 exposed(const Scene *scene, Vec3 light) {
    return vec3_min(vec3_scale(light, scalar_pow(2, scene->render.exposure)), vec3_all(1e20));
}
