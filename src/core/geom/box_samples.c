// The table of a box's surface samples.
#include "core/geom/box_samples.h"

// clang-format off
const Vec3 BOX_SAMPLES[BOX_SAMPLE_COUNT] = {
    {-1, -1, -1}, {1, -1, 1}, {1, -1, -1}, {-1, -1, 1},
    {-1, 1, -1},  {1, 1, 1},  {1, 1, -1},  {-1, 1, 1},

    {0, -1, -1}, {0, 1, 1}, {0, 1, -1}, {0, -1, 1},
    {-1, 0, -1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, 1},
    {-1, -1, 0}, {1, 1, 0}, {1, -1, 0}, {-1, 1, 0},

    {-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1},
};
// clang-format on
