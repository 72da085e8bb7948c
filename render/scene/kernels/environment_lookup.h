// What a ray that hits nothing shows, and the haze on the way to what it does hit.
#pragma once

#include "render/scene/kernels/noise.h"
#include "render/scene/kernels/texture_lookup.h"

KERNEL_INLINE Real squared(Real a) { return a * a; }

// From the cosine of the angle to the sun.
KERNEL_INLINE Real aureole_at(Real cosine) {
    Real sunward = squared(squared(squared(0.5f + 0.5f * cosine)));
    return sunward + 2 * squared(squared(squared(sunward)));
}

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
                             0.25f * lowness + 0.75f * squared(squared(lowness)));
    return real3_add_scaled(value, real3_all(gradient->aureole),
                            aureole_at(real3_dot(direction, real3_all(gradient->toward_sun))) *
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
                     levels_at(&heavens->map.rest, real_all(0), place, WRAP_ACROSS, active));
}

// The light that comes from that way.
KERNEL_INLINE Real3 sky_light(const Heavens *heavens, Real3 direction, Mask active) {
    return heavens->map.whole ? map_value(heavens, map_place(heavens, direction), active)
                              : gradient_value(heavens, &heavens->light, direction);
}

// A flat layer, which thins out toward the horizon before its detail could shimmer.
KERNEL_INLINE Real3 with_clouds(const Heavens *heavens, Real3 direction, Real3 clear) {
    static const float strengths[] = {1, 0.42f, 0.17f, 0.07f};
    Axes axes = map_axes(heavens);
    Real3 way = into_axes(&axes, direction);
    Real presence = real_clamp(9 * way.y - 0.15f, 0, 1);
    if (!mask_any(real_positive(presence)))
        return clear;
    Real range = 1 / (real_above(way.y, 0) + 0.14f);
    Real3 place = {1.1f * way.x * range + 7.3f, real_all(0.4f), 1.1f * way.z * range + 2.6f};
    Real thickness = layered_noise(place, 0.0008f * range * range, (Words)ints_all(1), strengths,
                                   COUNT_OF(strengths)) +
                     (1.8f * heavens->clouds - 0.9f);
    Real cover = real_clamp(1.5f * thickness, 0, 1);
    Real3 lit = real3_add_scaled(real3_scale(real3_all(heavens->cloud_color),
                                             1 - 0.4f * real_clamp(thickness - 0.35f, 0, 1)),
                                 clear, real_all(0.25f));
    return real3_lerp(clear, lit, presence * cover * cover * (3 - 2 * cover));
}

// What a reflection shows that way.
KERNEL_FUNCTION Real3 sky_seen(const Heavens *heavens, Real3 direction, Mask active) {
    if (heavens->has_backdrop)
        return gradient_value(heavens, &heavens->backdrop, direction);
    Real3 light = sky_light(heavens, direction, active);
    return heavens->clouds > 0 ? with_clouds(heavens, real3_where(active, direction), light)
                               : light;
}

// For rays that meet no lamps, and so need a map's own suns.
KERNEL_INLINE Real3 sky_with_suns(const Heavens *heavens, Real3 direction, Mask active) {
    if (!heavens->map.sun_count || heavens->has_backdrop)
        return sky_seen(heavens, direction, active);
    return real3_mul(real3_all(heavens->light.horizon),
                     levels_at(heavens->map.whole, real_all(0), map_place(heavens, direction),
                               WRAP_ACROSS, active));
}

// The share of a thing's own light that crosses the distance. The depth is squared, so that what is
// near stays clear.
KERNEL_INLINE Real haze_clarity(const Haze *haze, Real distance, Mask on_plane) {
    Real depth = real_clamp((distance - haze->start) * haze->per_metre, 0, 8);
    return real_exp2(-squared(real_where(on_plane | mask_if(!haze->planes_only), depth)));
}

// That of the horizon beyond, which a distant floor then joins with no seam.
KERNEL_INLINE Real3 haze_color(const Heavens *heavens, Real3 direction) {
    if (heavens->has_backdrop)
        return real3_all(heavens->backdrop.horizon);
    const Gradient *gradient = &heavens->light;
    if (heavens->map.whole || gradient->aureole.x == 0)
        return real3_all(heavens->map.whole ? heavens->ambient : gradient->horizon);
    Real3 level = real3_across(direction, real3_all(heavens->up));
    Real cosine =
        real3_dot(level, real3_all(gradient->toward_sun)) / real_above(real3_length(level), 1e-6f);
    return real3_add_scaled(real3_all(gradient->horizon), real3_all(gradient->aureole),
                            aureole_at(cosine));
}
