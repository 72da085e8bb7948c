// Colour maps for scalars, and the palette for categories, in sRGB.
#pragma once

#include "core/model/render_desc.h"

// A map is linear between so many evenly spaced colours.
enum { COLOR_MAP_STOPS = 33 };

// `t` is clamped to the range from 0 to 1.
Vec3 color_map_at(ColorMap map, double t);

enum { MAX_CATEGORIES = 12 };

// Categories from MAX_CATEGORIES on share one grey, which also marks a missing value.
Vec3 color_map_category(size_t category);
