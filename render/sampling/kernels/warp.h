// Warps uniform samples of the unit square onto a disc, a cosine-weighted hemisphere or a cone.
#pragma once

#include "render/base/kernels/kernel.h"

// Polar mapping.

KERNEL_INLINE Real2 sample_uniform_disc(Real2 u) {
    Real2 circle = real_cos_sin_turns(u.y);
    Real radius = real_sqrt(u.x);
    return (Real2){radius * circle.x, radius * circle.y};
}

// About +z, with a pdf of cos(theta) / pi.
KERNEL_INLINE Real3 sample_cosine_hemisphere(Real2 u) {
    Real2 disc = sample_uniform_disc(u);
    return (Real3){disc.x, disc.y, real_sqrt(1 - u.x)};
}

// About +z. `size` is 1 - cos(the cone's half angle).
KERNEL_INLINE Real3 sample_uniform_cone(Real2 u, Real size) {
    Real2 circle = real_cos_sin_turns(u.y);
    Real one_minus_cos = u.x * size, sine = real_sqrt(one_minus_cos * (2 - one_minus_cos));
    return (Real3){sine * circle.x, sine * circle.y, 1 - one_minus_cos};
}

KERNEL_INLINE Real uniform_cone_pdf(Real size) {
    return 1 / (2 * FLOAT_PI * real_maxf(size, 1e-14f));
}

// 1 - cos(theta) of the cone that a sphere subtends, from (radius / distance)^2.
KERNEL_INLINE Real sphere_cone_size(Real sin2_theta) {
    return sin2_theta / (1 + real_sqrt(real_maxf(1 - sin2_theta, 0)));
}

KERNEL_INLINE Real3 sample_cone_about(Real3 axis, Real size, Real2 u) {
    Onb frame = onb_from_z(axis);
    return onb_from_local(&frame, sample_uniform_cone(u, size));
}
