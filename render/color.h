// From a scene's sRGB colours to linear light.
#pragma once

#include "math/vec3.h"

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

static inline Vec3 vec3_from(Float3 a) { return (Vec3){a.x, a.y, a.z}; }
