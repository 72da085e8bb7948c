// Reading textures and environment maps.
#pragma once

#include "render/kernel.h"

static inline Float3 float3_lerp(Float3 a, Float3 b, float share) {
    return (Float3){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                    a.z + (b.z - a.z) * share};
}

// The two pixels that a place lies between, along one side.
typedef struct {
    size_t before, after;
    float share;
} Between;

static inline Between between_pixels(float place, int count, bool wraps) {
    float shifted = place * (float)count + 0.5f;
    int after = (int)shifted, first = 0, last = count - 1;
    return (Between){(size_t)(after > 0 ? after - 1
                              : wraps   ? last
                                        : first),
                     (size_t)(after < count ? after
                              : wraps       ? first
                                            : last),
                     shifted - (float)after};
}

// Which sides of a picture join their opposites.
typedef enum { WRAP_NONE, WRAP_ACROSS, WRAP_BOTH } Wrap;

// `u` and `v` go from 0 to 1, rightward and downward.
static inline Float3 picture_between(const Picture *picture, float u, float v, Wrap wrap) {
    Between x = between_pixels(u, picture->width, wrap != WRAP_NONE);
    Between y = between_pixels(v, picture->height, wrap == WRAP_BOTH);
    const Float3 *upper = picture->pixels + y.before * (size_t)picture->width;
    const Float3 *lower = picture->pixels + y.after * (size_t)picture->width;
    return float3_lerp(float3_lerp(upper[x.before], upper[x.after], x.share),
                       float3_lerp(lower[x.before], lower[x.after], x.share), y.share);
}

// Blends the two levels on either side of `level`, which must be among them.
KERNEL_FUNCTION Real3 levels_at(const Picture *levels, Real level, Real2 place, Wrap wrap,
                                Mask active) {
    float u[LANES], v[LANES], depth[LANES], channels[3][LANES] = {0};
    real_write(u, real_clamp(place.x, 0, 1));
    real_write(v, real_clamp(place.y, 0, 1));
    real_write(depth, level);
    for (unsigned left = mask_bits(active); left; left &= left - 1) {
        int lane = __builtin_ctz(left), finer = (int)depth[lane];
        Float3 color = picture_between(&levels[finer], u[lane], v[lane], wrap);
        if (depth[lane] > (float)finer)
            color = float3_lerp(color, picture_between(&levels[finer + 1], u[lane], v[lane], wrap),
                                depth[lane] - (float)finer);
        channels[0][lane] = color.x;
        channels[1][lane] = color.y;
        channels[2][lane] = color.z;
    }
    return (Real3){real_read(channels[0]), real_read(channels[1]), real_read(channels[2])};
}

// Where a direction lies in a picture of the whole sphere. The middle is +z, the right of it +x,
// and the top +y.
KERNEL_INLINE Real2 globe_place(Real3 direction) {
    Real level = real_sqrt(direction.x * direction.x + direction.z * direction.z);
    return (Real2){0.5f + real_turns_to(direction.z, direction.x),
                   2 * real_turns_to(direction.y, level)};
}
