#include "draw/overlay/color_map.h"

#include "draw/pen.h"

// Samples of the published maps: viridis and plasma by van der Walt and Smith, cividis by Nuñez,
// Anderton and Renslow, and Moreland's cool to warm.
static const uint32_t STOPS[][COLOR_MAP_STOPS] = {
    [MAP_VIRIDIS] = {0x440154, 0x470d60, 0x48186a, 0x482374, 0x472d7b, 0x453681, 0x424086,
                     0x3f4989, 0x3b528b, 0x375a8d, 0x33638d, 0x2f6a8e, 0x2c728e, 0x297a8e,
                     0x26818e, 0x23898e, 0x21908c, 0x1f988b, 0x1f9f88, 0x21a685, 0x28ae80,
                     0x31b57b, 0x3ebc74, 0x4cc26c, 0x5dc963, 0x6ece58, 0x82d34c, 0x96d83f,
                     0xabdc32, 0xc0df24, 0xd5e21a, 0xeae51a, 0xfde725},
    [MAP_PLASMA] = {0x0d0887, 0x220690, 0x310596, 0x3f049c, 0x4c02a1, 0x5901a5, 0x6600a7,
                    0x7201a8, 0x7e03a8, 0x8909a6, 0x9511a2, 0x9f1a9c, 0xa92396, 0xb22c8e,
                    0xbb3587, 0xc33e80, 0xcb4778, 0xd25071, 0xd9596a, 0xe06263, 0xe66c5c,
                    0xeb7555, 0xf07f4f, 0xf48a48, 0xf89441, 0xfb9f3a, 0xfdab33, 0xfeb72d,
                    0xfdc328, 0xfcd025, 0xf9dd25, 0xf5eb27, 0xf0f921},
    [MAP_CIVIDIS] = {0x00224e, 0x00285b, 0x002e6a, 0x043371, 0x1a386f, 0x273e6e, 0x32436d,
                     0x3b496c, 0x434e6c, 0x4b546c, 0x52596d, 0x5a5f6e, 0x61656f, 0x686a71,
                     0x6f7073, 0x757676, 0x7c7b78, 0x848179, 0x8b8778, 0x938d78, 0x9b9376,
                     0xa39a75, 0xaba072, 0xb3a670, 0xbbad6c, 0xc3b469, 0xccba64, 0xd4c15f,
                     0xddc958, 0xe6d051, 0xefd748, 0xf8df3c, 0xfee838},
    [MAP_COOLWARM] = {0x3b4cc0, 0x445acc, 0x4d68d7, 0x5775e1, 0x6282ea, 0x6c8ef1, 0x779af7,
                      0x82a5fb, 0x8db0fe, 0x98b9ff, 0xa3c2ff, 0xaec9fd, 0xb8d0f9, 0xc2d5f4,
                      0xccd9ee, 0xd5dbe6, 0xdddddd, 0xe5d8d1, 0xecd3c5, 0xf1ccb9, 0xf5c4ad,
                      0xf7bba0, 0xf7b194, 0xf7a687, 0xf49a7b, 0xf18d6f, 0xec7f63, 0xe57058,
                      0xde604d, 0xd55042, 0xcb3e38, 0xc0282f, 0xb40426},
};

static Vec3 unpack(uint32_t code) {
    return vec3_scale((Vec3){code >> 16, code >> 8 & 255, code & 255}, 1.0 / 255);
}

Vec3 color_map_at(ColorMap map, double t) {
    double position = scalar_clamp(t, 0, 1) * (COLOR_MAP_STOPS - 1);
    int stop = (int)scalar_min(position, COLOR_MAP_STOPS - 2);
    return vec3_lerp(unpack(STOPS[map][stop]), unpack(STOPS[map][stop + 1]), position - stop);
}

Vec3 color_map_category(size_t category) {
    // The plots' palette comes first, without its grey.
    enum { SHARED = SERIES_COLORS - 1 };
    static const uint32_t extra_colors[MAX_CATEGORIES - SHARED] = {0xf0e442, 0x5b3a9b, 0x8c2d4f,
                                                                   0x9ad08f, 0x7a5230, 0x1f2f3f};
    return category < SHARED
               ? pen_series_color(category)
               : unpack(category < MAX_CATEGORIES ? extra_colors[category - SHARED] : 0xb0b0b0);
}
