// Bilinear and trilinear lookups in textures and environment maps.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/materials/texture.h"

static inline Float3 float3_lerp(Float3 a, Float3 b, float t) {
    return (Float3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

// The two texels to interpolate between, along one axis.
typedef struct {
    size_t before, after;
    float t;
} TexelPair;

static inline TexelPair texel_pair(float u, int count, bool wraps) {
    float shifted = u * (float)count + 0.5f;
    int after = (int)shifted, first = 0, last = count - 1;
    return (TexelPair){(size_t)(after > 0 ? after - 1
                                : wraps   ? last
                                          : first),
                       (size_t)(after < count ? after
                                : wraps       ? first
                                              : last),
                       shifted - (float)after};
}

// Which axes repeat; the others clamp.
typedef enum { WRAP_NONE, WRAP_U, WRAP_BOTH } Wrap;

// `u` and `v` go from 0 to 1, rightward and downward.
static inline Float3 bilinear_lookup(const LinearImage *image, float u, float v, Wrap wrap) {
    TexelPair x = texel_pair(u, image->width, wrap != WRAP_NONE);
    TexelPair y = texel_pair(v, image->height, wrap == WRAP_BOTH);
    const Float3 *upper = image->pixels + y.before * (size_t)image->width;
    const Float3 *lower = image->pixels + y.after * (size_t)image->width;
    return float3_lerp(float3_lerp(upper[x.before], upper[x.after], x.t),
                       float3_lerp(lower[x.before], lower[x.after], x.t), y.t);
}

// Trilinear filtering. `level` must be within the mipmap.
KERNEL_FUNCTION Real3 mipmap_lookup(const LinearImage *levels, Real level, Real2 uv, Wrap wrap,
                                    Mask active) {
    float u[LANES], v[LANES], lod[LANES], channels[3][LANES] = {0};
    real_store_unaligned(u, real_clamp(uv.x, 0, 1));
    real_store_unaligned(v, real_clamp(uv.y, 0, 1));
    real_store_unaligned(lod, level);
    for (unsigned remaining = mask_bits(active); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining), finer = (int)lod[lane];
        Float3 color = bilinear_lookup(&levels[finer], u[lane], v[lane], wrap);
        if (lod[lane] > (float)finer)
            color = float3_lerp(color, bilinear_lookup(&levels[finer + 1], u[lane], v[lane], wrap),
                                lod[lane] - (float)finer);
        channels[0][lane] = color.x;
        channels[1][lane] = color.y;
        channels[2][lane] = color.z;
    }
    return (Real3){real_load_unaligned(channels[0]), real_load_unaligned(channels[1]),
                   real_load_unaligned(channels[2])};
}

// Equirectangular coordinates of a direction. The centre is +z, the right of it +x, and the top +y.
KERNEL_INLINE Real2 equirect_uv(Real3 direction) {
    Real horizontal = real_sqrt(direction.x * direction.x + direction.z * direction.z);
    return (Real2){0.5f + real_angle_turns(direction.z, direction.x),
                   2 * real_angle_turns(direction.y, horizontal)};
}
