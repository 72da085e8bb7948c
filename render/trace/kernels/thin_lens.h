// Phong mode's stand-in for the caustic of a glass ball: a thin lens with a blurred focus.
#pragma once

#include "render/base/kernels/kernel.h"

// Irradiance gain behind a glass sphere, at `offset` from its centre.
KERNEL_INLINE Real thin_lens_gain(Real3 offset, Real3 wi, Real radius, Real ior) {
    Real depth = -real3_dot(offset, wi) / radius;
    Real radial2 = real3_dot(offset, offset) / (radius * radius) - depth * depth;
    Real convergence = 1 - depth * 2 * (ior - 1) / ior;
    Real spot_radius2 = 0.8f * convergence * convergence + 0.2f * (ior - 1) / ior + 0.1f;
    Real ratio = radial2 / spot_radius2;
    return real_lerp(real_splat(1), 0.25f + 0.5f / (spot_radius2 * (1 + ratio * ratio)),
                     real_minf(4 * (ior - 1), 1));
}
