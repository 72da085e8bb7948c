// Colours that stand for numbers and for kinds. They are sRGB.
#pragma once

#include "core/model/render_desc.h"

// A map is linear between so many evenly spaced colours.
enum { COLOR_MAP_STOPS = 33 };

// `share` is clamped to the range from 0 to 1.
Vec3 color_map_at(ColorMap map, double share);

enum { MAX_KINDS = 12 };

// Kinds from MAX_KINDS on share one grey, which also stands for a missing number.
Vec3 color_of_kind(size_t kind);
