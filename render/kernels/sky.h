// What a ray that hits nothing shows, and the haze on the way to what it does hit.
#pragma once

#include "render/kernels/picture.h"

KERNEL_INLINE Real squared(Real a) { return a * a; }

KERNEL_INLINE Real3 gradient_value(const Heavens *heavens, const Gradient *gradient,
                                   Real3 direction) {
    if (gradient->uniform)
        return real3_all(gradient->horizon);
    Real height = real3_dot(direction, real3_all(heavens->up));
    Real3 far = real3_select(real_positive(height), real3_all(gradient->zenith),
                             real3_all(gradient->ground));
    Real lowness = squared(squared(1 - real_below(real_abs(height), 1)));
    if (gradient->aureole.x == 0)
        return real3_lerp(far, real3_all(gradient->horizon), lowness);
    // Daylight turns blue within a few degrees of the horizon.
    Real3 value = real3_lerp(far, real3_all(gradient->horizon),
                             0.35f * lowness + 0.65f * squared(squared(lowness)));
    Real sunward = squared(
        squared(squared(0.5f + 0.5f * real3_dot(direction, real3_all(gradient->toward_sun)))));
    return real3_add_scaled(value, real3_all(gradient->aureole),
                            (sunward + 2 * squared(squared(squared(sunward)))) *
                                (0.5f + 0.5f * lowness));
}

KERNEL_INLINE Axes map_axes(const Heavens *heavens) {
    return (Axes){real3_all(heavens->right), real3_all(heavens->up), real3_all(heavens->front)};
}

KERNEL_INLINE Real2 map_place(const Heavens *heavens, Real3 direction) {
    Axes axes = map_axes(heavens);
    return globe_place(into_axes(&axes, direction));
}

KERNEL_INLINE Real3 map_value(const Heavens *heavens, Real2 place, Mask active) {
    return real3_mul(real3_all(heavens->light.horizon),
                     levels_at(heavens->map, real_all(0), place, WRAP_ACROSS, active));
}

// The light that comes from that way.
KERNEL_INLINE Real3 sky_light(const Heavens *heavens, Real3 direction, Mask active) {
    return heavens->map ? map_value(heavens, map_place(heavens, direction), active)
                        : gradient_value(heavens, &heavens->light, direction);
}

// What the camera sees that way, directly or in a mirror.
KERNEL_FUNCTION Real3 sky_seen(const Heavens *heavens, Real3 direction, Mask active) {
    return heavens->has_backdrop ? gradient_value(heavens, &heavens->backdrop, direction)
                                 : sky_light(heavens, direction, active);
}

// The share of a thing's own light that crosses the distance. The depth is squared, so that what is
// near stays clear.
KERNEL_INLINE Real haze_clarity(const Heavens *heavens, Real distance) {
    return real_exp2(-squared(real_below(distance * heavens->haze_per_metre, 8)));
}

// That of the horizon beyond, which a distant floor then joins with no seam.
KERNEL_INLINE Real3 haze_color(const Heavens *heavens, Real3 direction, Mask active) {
    if (heavens->has_backdrop)
        return real3_all(heavens->backdrop.horizon);
    Real3 level = real3_unit(real3_across(direction, real3_all(heavens->up)));
    return heavens->map ? real3_all(heavens->ambient) : sky_light(heavens, level, active);
}
