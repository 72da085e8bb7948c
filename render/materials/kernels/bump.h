// The relief that a normal map or a height map describes.
#pragma once

#include "render/materials/kernels/texture_filter.h"

typedef struct {
    Real3 gradient; // of the outward height; its part along the normal is ignored
    Real variance;  // the mean square slope of the relief that was filtered away
} Bump;

// `right` and `up` are the image's unit axes on the surface.
KERNEL_INLINE Bump bump_from_normal(TexelLanes texel, Real3 right, Real3 up, Real strength) {
    Real x = texel.channel[0], y = texel.channel[1];
    Real scale = -strength / real_sqrt(real_maxf(1 - x * x - y * y, 0.01f));
    return (Bump){real3_add_scaled(real3_scale(right, x * scale), up, y * scale),
                  squared(strength) * texel.channel[2]};
}

// White is `depth` above black.
KERNEL_INLINE Bump bump_from_height(const Texture *texture, TexelLanes texel,
                                    const UvMapping *mapping, Real depth) {
    depth *= texture->slope_unit;
    Real3 right = real3_scale(mapping->u_gradient, depth * (float)texture->width),
          down = real3_scale(mapping->v_gradient, depth * (float)texture->height);
    return (Bump){real3_add_scaled(real3_scale(right, texel.channel[0]), down, texel.channel[1]),
                  0.5f * (real3_dot(right, right) + real3_dot(down, down)) * texel.channel[2]};
}
