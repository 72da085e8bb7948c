// Colour maps for scalars, in sRGB.
#pragma once

#include "core/model/render_desc.h"

// A map is linear between so many evenly spaced colours.
enum { COLOR_MAP_STOPS = 33 };

// `t` is clamped to the range from 0 to 1.
Vec3 color_map_at(ColorMap map, double t);

// From 0xrrggbb.
static inline Vec3 color_unpack(uint32_t code) {
    return vec3_scale((Vec3){code >> 16, code >> 8 & 255, code & 255}, 1.0 / 255);
}
