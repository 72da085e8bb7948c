// The sRGB transfer function (IEC 61966-2-1), in which scenes and pictures give their colours.
#pragma once

#include "core/math/vec3.h"

// 0xrrggbb, as an initialiser of a Vec3.
#define SRGB(hex)                                                                                  \
    { ((hex) >> 16) / 255.0, ((hex) >> 8 & 255) / 255.0, ((hex)&255) / 255.0 }

static inline double linear_from_srgb_channel(double value) {
    return value <= 0.04045 ? value / 12.92 : scalar_pow((value + 0.055) / 1.055, 2.4);
}

static inline double srgb_from_linear_channel(double value) {
    return value <= 0.0031308 ? 12.92 * value : 1.055 * scalar_pow(value, 1 / 2.4) - 0.055;
}

static inline Vec3 srgb_from_linear(Vec3 color) {
    return (Vec3){srgb_from_linear_channel(color.x), srgb_from_linear_channel(color.y),
                  srgb_from_linear_channel(color.z)};
}

static inline Vec3 linear_from_srgb(Vec3 color) {
    return (Vec3){linear_from_srgb_channel(color.x), linear_from_srgb_channel(color.y),
                  linear_from_srgb_channel(color.z)};
}
