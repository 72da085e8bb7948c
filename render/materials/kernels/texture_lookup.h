// Equirectangular coordinates, and bilinear lookups in environment maps.
#pragma once

#include "core/model/texture.h"
#include "render/base/kernels/kernel.h"

static inline Float3 float3_lerp(Float3 a, Float3 b, float t) {
    return (Float3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

// `u` and `v` go from 0 to 1, rightward and downward. Only `u` wraps round.
static inline Float3 equirect_pixel(const LinearImage *image, float u, float v) {
    float x = u * (float)image->width + 0.5f, y = v * (float)image->height + 0.5f;
    int column = (int)x, row = (int)y;
    int left = (column > 0 ? column : image->width) - 1, right = column < image->width ? column : 0;
    const Float3 *upper = image->pixels + (size_t)(row - (row > 0)) * (size_t)image->width,
                 *lower = image->pixels + (size_t)(row < image->height ? row : image->height - 1) *
                                              (size_t)image->width;
    return float3_lerp(float3_lerp(upper[left], upper[right], x - (float)column),
                       float3_lerp(lower[left], lower[right], x - (float)column), y - (float)row);
}

KERNEL_FUNCTION Real3 equirect_lookup(const LinearImage *image, Real2 uv, Mask active) {
    float u[LANES], v[LANES], channels[3][LANES] = {0};
    real_store_unaligned(u, real_clamp(uv.x, 0, 1));
    real_store_unaligned(v, real_clamp(uv.y, 0, 1));
    for (unsigned remaining = mask_bits(active); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        Float3 color = equirect_pixel(image, u[lane], v[lane]);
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
