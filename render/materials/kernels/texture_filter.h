// Anisotropic texture filtering: trilinear taps along the longer axis of the ray cone's footprint
// (McCormack et al., "Feline: fast elliptical lines for anisotropic texture mapping", 1999).
#pragma once

#include "core/model/mesh_material.h"
#include "core/model/texture.h"
#include "render/base/kernels/kernel.h"

enum { MAX_TEXTURE_TAPS = 16 };

// A bilinear tap is wider than a texel, so texels are this share of the footprint.
#define TEXEL_SHARE 0.7f

// A cone that spreads by more than this, in radians, comes from a rough bounce.
#define WIDE_CONE_SPREAD 0.049f

// A ray cone where it meets a surface.
typedef struct {
    Real3 direction;
    Real width;
    Mask is_wide; // nothing sharp can show through it, so one tap will do
} RayCone;

KERNEL_INLINE RayCone ray_cone_at(Real3 direction, Real width, Real distance) {
    return (RayCone){direction, width, real_less(WIDE_CONE_SPREAD * distance, width)};
}

// Texture coordinates at a point, and their gradients in space.
typedef struct {
    Real2 uv;
    Real3 u_gradient, v_gradient;
} UvMapping;

// The footprint is the covariance of the coordinates across the cone's width.
typedef struct {
    Real2 uv;
    Real uu, u_v, vv;
    Mask is_wide;
} TextureQuery;

// How a coordinate changes on the surface as the ray moves sideways by the cone's width.
KERNEL_INLINE Real3 across_cone(Real3 gradient, Real3 normal, const RayCone *cone, Real slant) {
    return real3_scale(
        real3_add_scaled(gradient, normal, -real3_dot(gradient, cone->direction) * slant),
        cone->width);
}

KERNEL_INLINE TextureQuery texture_query(const UvMapping *mapping, Real3 normal,
                                         const RayCone *cone) {
    Real slant = real_clamp(real_safe_inverse(real3_dot(cone->direction, normal)), -1e4f, 1e4f);
    Real3 u = across_cone(mapping->u_gradient, normal, cone, slant),
          v = across_cone(mapping->v_gradient, normal, cone, slant);
    return (TextureQuery){mapping->uv, real_minf(real3_dot(u, u), 1e3f),
                          real_clamp(real3_dot(u, v), -1e3f, 1e3f),
                          real_minf(real3_dot(v, v), 1e3f), cone->is_wide};
}

typedef struct {
    TextureWrap wrap_u, wrap_v;
    bool is_nearest; // see TextureMap
} TextureSampler;

// Linear RGBA. For normals and slopes: the two parts, and their variance over the footprint.
typedef struct {
    Real channel[4];
} TexelLanes;

KERNEL_INLINE Real3 texel_color(TexelLanes texel) {
    return (Real3){texel.channel[0], texel.channel[1], texel.channel[2]};
}

// The two texels to interpolate between, along one axis.
typedef struct {
    Ints before, after;
    Real t;
} TexelPair;

// `sharpness` narrows the step from one texel to the next.
KERNEL_INLINE TexelPair texel_pair(Real u, Ints count, TextureWrap wrap, Real sharpness) {
    u = real_clamp(u, -1e6f, 1e6f);
    if (wrap == WRAP_REPEAT)
        u -= real_floor(u);
    else if (wrap == WRAP_MIRROR)
        u = real_abs(u - 2 * real_round(0.5f * u));
    Real shifted = real_clamp(u, 0, 1) * real_from_ints(count) + 0.5f;
    Ints after = ints_from_real(shifted), first = ints_splat(0), last = count - 1;
    Ints before = ints_select(ints_less(count, after), last, after - 1);
    return (TexelPair){
        ints_select(ints_less(before, first), wrap == WRAP_REPEAT ? last : first, before),
        ints_select(ints_less(last, after), wrap == WRAP_REPEAT ? first : last, after),
        real_clamp((shifted - real_from_ints(after) - 0.5f) * sharpness + 0.5f, 0, 1)};
}

KERNEL_INLINE Real texel_field(Uints bits, int shift, uint32_t mask) {
    return real_from_ints((Ints)(bits >> shift & mask));
}

// Adds the fields in units of their last bits; colours and deviations are squared.
KERNEL_INLINE void add_texels(TexelFormat format, Uints bits, Real weight, TexelLanes *sum) {
    if (format == TEXELS_DATA) {
        UNROLLED for (int k = 0; k < 4; k++) sum->channel[k] +=
            weight * texel_field(bits, 8 * k, 255);
    } else if (format == TEXELS_COLOR) {
        weight *= (Real)((127 + (bits >> 30 << 2)) << 23);
        UNROLLED for (int k = 0; k < 3; k++) sum->channel[k] +=
            weight * squared(texel_field(bits, 10 * k, 1023));
    } else {
        sum->channel[0] += weight * (texel_field(bits, 0, 4095) - SIGNED_TEXEL_MAX);
        sum->channel[1] += weight * (texel_field(bits, 12, 4095) - SIGNED_TEXEL_MAX);
        sum->channel[2] += weight * squared(texel_field(bits, 24, 255));
    }
}

// One level of the mipmap in each lane.
typedef struct {
    Ints start, width, height;
} LevelLanes;

KERNEL_INLINE LevelLanes level_load(const Texture *texture, Ints level, Mask active) {
    level = ints_select(active, level, ints_splat(0));
    Ints width = ints_splat(texture->width) >> level, height = ints_splat(texture->height) >> level,
         one = ints_splat(1);
    return (LevelLanes){(Ints)gather_values(texture->starts, level, active),
                        ints_select(ints_less(width, one), one, width),
                        ints_select(ints_less(height, one), one, height)};
}

// In add_texels' units. Inactive lanes get the texel of no bits.
KERNEL_INLINE TexelLanes bilinear_tap(const Texture *texture, TexelFormat format,
                                      TextureSampler sampler, const LevelLanes *level, Real2 uv,
                                      Real sharpness, Mask active) {
    TexelPair x = texel_pair(uv.x, level->width, sampler.wrap_u, sharpness),
              y = texel_pair(uv.y, level->height, sampler.wrap_v, sharpness);
    Ints upper = level->start + y.before * level->width,
         lower = level->start + y.after * level->width;
    const Ints indices[4] = {upper + x.before, upper + x.after, lower + x.before, lower + x.after};
    Uints bits[4] = {0};
    for (unsigned remaining = mask_bits(active); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        UNROLLED for (int k = 0; k < 4; k++)((uint32_t *)&bits[k])[lane] =
            texture->texels[((const int32_t *)&indices[k])[lane]];
    }
    TexelLanes sum = {0};
    UNROLLED for (int k = 0; k < 4; k++)
        add_texels(format, bits[k], (k & 1 ? x.t : 1 - x.t) * (k & 2 ? y.t : 1 - y.t), &sum);
    return sum;
}

// Where a footprint's taps lie.
typedef struct {
    Real count;
    Real2 first, step;
    Real level;
    Real sharpness; // see texel_pair
} TapLine;

KERNEL_INLINE TapLine plan_taps(const Texture *texture, TextureSampler sampler,
                                const TextureQuery *query) {
    float width = (float)texture->width, height = (float)texture->height;
    Real xx = query->uu * (width * width), xy = query->u_v * (width * height),
         yy = query->vv * (height * height);
    Real mean = 0.5f * (xx + yy), gap = real_sqrt(squared(0.5f * (xx - yy)) + xy * xy);
    Real major = real_sqrt(mean + gap), minor = real_sqrt(real_maxf(mean - gap, 0));
    Real size = real_select(query->is_wide, real_max(minor, 0.5f * major),
                            real_max(minor, major * (1.f / MAX_TEXTURE_TAPS)));
    size = real_maxf(size, 1);
    Real count = real_clamp(real_round(major / size + 0.25f), 1, MAX_TEXTURE_TAPS);
    count = real_select(query->is_wide, real_splat(1), count);
    Mask is_flat = real_less(yy, xx);
    Real2 axis = {real_select(is_flat, mean + gap - yy, xy),
                  real_select(is_flat, xy, mean + gap - xx)};
    Real span = real_where(real_less(real_splat(1), count),
                           (major - size) / real_sqrt(squared(axis.x) + squared(axis.y) + 1e-20f));
    axis = (Real2){axis.x * span / width, axis.y * span / height};
    Real step = 1 / real_maxf(count - 1, 1);
    return (TapLine){count,
                     {query->uv.x - 0.5f * axis.x, query->uv.y - 0.5f * axis.y},
                     {axis.x * step, axis.y * step},
                     real_clamp(real_log2(real_clamp(TEXEL_SHARE * size, 1, 1e9f)), 0,
                                (float)texture->levels - 1),
                     sampler.is_nearest ? 1 / real_clamp(major, 1e-3f, 1) : real_splat(1)};
}

KERNEL_INLINE void add_tap_line(const Texture *texture, TexelFormat format, TextureSampler sampler,
                                const TapLine *line, Ints level_index, Real weight, Mask active,
                                TexelLanes *sum) {
    LevelLanes level = level_load(texture, level_index, active);
    weight /= line->count;
    for (int tap = 0; mask_any(active &= real_less(real_splat((float)tap), line->count)); tap++) {
        Real2 uv = {line->first.x + (float)tap * line->step.x,
                    line->first.y + (float)tap * line->step.y};
        TexelLanes texel =
            bilinear_tap(texture, format, sampler, &level, uv, line->sharpness, active);
        if (format == TEXELS_NORMAL)
            texel.channel[3] = squared(texel.channel[0]) + squared(texel.channel[1]);
        UNROLLED for (int k = 0; k < 4; k++) sum->channel[k] +=
            real_where(active, weight * texel.channel[k]);
    }
}

KERNEL_INLINE TexelLanes sum_taps(const Texture *texture, TexelFormat format,
                                  TextureSampler sampler, const TapLine *line, Mask active) {
    Ints finer = ints_from_real(line->level);
    Real t = line->level - real_from_ints(finer);
    TexelLanes sum = {0};
    for (int k = 0; k < 2 && mask_any(active); k++, active &= real_positive(t))
        add_tap_line(texture, format, sampler, line, finer + k, k ? t : 1 - t, active, &sum);
    return sum;
}

// Inactive lanes get 0.
KERNEL_FUNCTION TexelLanes texture_filter(const Texture *texture, TextureSampler sampler,
                                          const TextureQuery *query, Mask active) {
    TapLine line = plan_taps(texture, sampler, query);
    if (texture->format == TEXELS_NORMAL || texture->format == TEXELS_SLOPE) {
        TexelLanes sum = sum_taps(texture, TEXELS_NORMAL, sampler, &line, active);
        const Real *c = sum.channel;
        Real between_taps = real_maxf(c[3] - squared(c[0]) - squared(c[1]), 0);
        const float unit = 1.f / SIGNED_TEXEL_MAX;
        return (TexelLanes){
            {c[0] * unit, c[1] * unit, c[2] * (1.f / (255 * 255)) + between_taps * (unit * unit)}};
    }
    bool is_color = texture->format == TEXELS_COLOR;
    TexelLanes sum = is_color ? sum_taps(texture, TEXELS_COLOR, sampler, &line, active)
                              : sum_taps(texture, TEXELS_DATA, sampler, &line, active);
    UNROLLED for (int k = 0; k < 4; k++) sum.channel[k] *=
        is_color ? 1.f / (COLOR_TEXEL_MAX * COLOR_TEXEL_MAX) : 1.f / 255;
    Mask is_mean = active & mask_if(is_color) &
                   real_less_equal(real_splat((float)texture->levels - 1), line.level);
    const float mean[] = {texture->mean.x, texture->mean.y, texture->mean.z};
    UNROLLED for (int k = 0; k < 3; k++) sum.channel[k] =
        real_select(is_mean, real_splat(mean[k]), sum.channel[k]);
    return sum;
}

// One channel of a data texture at a point, with no footprint.
KERNEL_INLINE Real texture_point(const Texture *texture, TextureSampler sampler, int channel,
                                 Real2 uv, Mask active) {
    LevelLanes level = {ints_splat(0), ints_splat(texture->width), ints_splat(texture->height)};
    return bilinear_tap(texture, TEXELS_DATA, sampler, &level, uv,
                        real_splat(sampler.is_nearest ? 1e6f : 1), active)
               .channel[channel] *
           (1.f / 255);
}
