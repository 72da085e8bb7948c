// The palette for categories, in sRGB.
#pragma once

#include "core/model/color_scale.h"

enum { MAX_CATEGORIES = 12 };

// Categories from MAX_CATEGORIES on share one grey, which also marks a missing value.
Vec3 color_map_category(size_t category);
