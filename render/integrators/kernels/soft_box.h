// A soft box: a rectangular light at infinity, whose radiance falls linearly at its edges.
#pragma once

#include "render/sampling/kernels/mis.h"
#include "render/scene/lights.h"

// `offset` is from the centre, over the half side.
KERNEL_INLINE Real soft_box_profile(Real offset) {
    return real_clamp((1 - real_abs(offset)) * (1 / SOFT_BOX_EDGE), 0, 1);
}

// Its radiance over its colour. `cosine` gets that of the angle to its centre, kept above 0.
KERNEL_INLINE Real soft_box_along(const RenderLight *light, Real3 direction, Real *cosine) {
    Real3 half_width = real3_from_float3(light->half_width),
          half_height = real3_from_float3(light->half_height);
    *cosine = real_maxf(real3_dot(direction, real3_from_float3(light->position)), 1e-3f);
    Mask is_near = real_less(real_splat(1 - light->size), *cosine);
    if (!mask_any(is_near))
        return real_splat(0);
    Real x = real3_dot(direction, half_width) / (*cosine * real3_dot(half_width, half_width)),
         y = real3_dot(direction, half_height) / (*cosine * real3_dot(half_height, half_height));
    return real_where(is_near, light->box_radiance * soft_box_profile(x) * soft_box_profile(y));
}

// The integral of the radiance over the rectangle.
KERNEL_INLINE float soft_box_power(const RenderLight *light) {
    return light->box_radiance * light_area(light) * (1 - SOFT_BOX_EDGE / 2) *
           (1 - SOFT_BOX_EDGE / 2);
}

KERNEL_INLINE Real soft_box_pdf(const RenderLight *light, Real radiance, Real cosine) {
    return radiance / (soft_box_power(light) * cosine * cosine * cosine);
}

// Inverts the profile's distribution.
KERNEL_INLINE Real soft_box_offset(Real u) {
    Real beyond = (1 - real_abs(2 * u - 1)) * (1 - SOFT_BOX_EDGE / 2); // the profile's area
    Real inset = real_select(real_less(beyond, real_splat(SOFT_BOX_EDGE / 2)),
                             real_sqrt(2 * SOFT_BOX_EDGE * beyond), beyond + SOFT_BOX_EDGE / 2);
    return real_with_sign_of(1 - real_maxf(inset, 1e-4f), 2 * u - 1);
}

KERNEL_INLINE LightSample soft_box_sample(const RenderLight *light, Real2 u) {
    Real x = soft_box_offset(u.x), y = soft_box_offset(u.y);
    Real3 point = real3_add_scaled(real3_from_float3(light->position),
                                   real3_from_float3(light->half_width), x);
    point = real3_add_scaled(point, real3_from_float3(light->half_height), y);
    Real cosine = 1 / real3_length(point),
         radiance = light->box_radiance * soft_box_profile(x) * soft_box_profile(y);
    return (LightSample){real3_scale(point, cosine), real_splat(REAL_FAR),
                         real3_scale(real3_from_float3(light->color),
                                     soft_box_power(light) / FLOAT_PI * cosine * cosine * cosine),
                         soft_box_pdf(light, radiance, cosine), mask_all()};
}
