#include "draw/overlay/color_map.h"

#include "draw/pen.h"

Vec3 color_map_category(size_t category) {
    // The plots' palette comes first, without its grey.
    enum { SHARED = SERIES_COLORS - 1 };
    static const uint32_t extra_colors[MAX_CATEGORIES - SHARED] = {0xf0e442, 0x5b3a9b, 0x8c2d4f,
                                                                   0x9ad08f, 0x7a5230, 0x1f2f3f};
    return category < SHARED
               ? pen_series_color(category)
               : color_unpack(category < MAX_CATEGORIES ? extra_colors[category - SHARED]
                                                        : 0xb0b0b0);
}
