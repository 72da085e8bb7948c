// A lawn. The unit is the height of a blade. Blades are painted on leaning slices below the
// surface, which the view ray crosses, so they stand upright from any side (after Habel et al.,
// "Instant animated grass", 2007).
#pragma once

#include "core/geom/box.h"
#include "render/materials/kernels/paving.h"

enum { SLICES_CROSSED = 3, BLADE_LEVELS = 4 };
#define SLICES_PER_UNIT 2.f
#define BLADES_PER_UNIT 7.f
#define SLICE_LEAN 0.6f

// A coarser level takes over before its blades are further apart than this.
#define MAX_BLADE_PIXELS 5.2f

// Blades are all edges, so they need a wider filter than noise, or they would shimmer.
#define BLADE_FILTER 1.6f

// In the frame of the surface, with depth downward.
typedef struct {
    Real2 point, direction;
    Real descent;   // of the ray, per unit of its length
    Real width;     // across it
    Real shortness; // how far below the surface the tallest blades end
    Real darkening; // per unit of depth; more for a ray that only skims the tips
    Uints seed;
} GrassRay;

// The blades that a ray has met, blended by their coverage.
typedef struct {
    Real coverage, depth;
    Real light, dryness;
    Real2 slope;
} Blades;

// One family of parallel slices, which lean along `axis`. Its components are multiples of 1/4, to
// keep the period.
KERNEL_INLINE void cross_slices(const GrassRay *ray, float axis_x, float axis_y, uint32_t salt,
                                Blades *blades) {
    Real start = SLICES_PER_UNIT * (axis_x * ray->point.x + axis_y * ray->point.y),
         rate = axis_x * ray->direction.x + axis_y * ray->direction.y + SLICE_LEAN * ray->descent;
    Real side = axis_x * ray->point.y - axis_y * ray->point.x,
         drift = axis_x * ray->direction.y - axis_y * ray->direction.x;
    Real step = real_with_sign_of(real_splat(1), rate),
         slice = real_floor(start) + 0.5f * (step + 1);
    Real spacing = (1 / SLICES_PER_UNIT) / real_maxf(real_abs(rate), 1e-3f),
         passed = real_abs(slice - start);
    // Seen edge on, a slice's blades are too fine to show.
    Real width = BLADE_FILTER * ray->width * spacing * (SLICES_PER_UNIT * BLADES_PER_UNIT) + 0.02f,
         fade = real_clamp(2 - 1.4f * width, 0, 1), sharpness = 1 / width,
         tip_sharpness = 1 / (BLADE_FILTER * ray->width + 0.01f);
    for (int k = 0; k < SLICES_CROSSED; k++, slice += step, passed += 1) {
        Real depth = passed * spacing * ray->descent, along = side + passed * spacing * drift;
        Uints bits = scramble_bits(ray->seed + ((Uints)ints_from_real(slice) & 255) * salt);
        // Blades fan out from their tufts.
        Real fan = 1.5f * along + unit_from_byte(bits, 0);
        along = BLADES_PER_UNIT * (along + depth * (0.6f * real_abs(fan - real_round(fan)) +
                                                    1.3f * unit_from_byte(bits, 1) - 0.8f));
        Real column = real_round(along);
        bits = scramble_bits(bits + ((Uints)ints_from_real(column) & 127) * 0x8da6b343U);
        Real drop = unit_from_byte(bits, 0), lean = unit_from_byte(bits, 1) - 0.5f;
        Real below_tip = depth - 0.6f * drop * drop - ray->shortness,
             taper = real_clamp(4 * below_tip, 0, 1);
        Real offset = real_abs(along - column + lean * (0.8f - 1.2f * taper)),
             radius = 0.05f + 0.18f * taper;
        // Nothing may reach the edge of its column, where it would be cut off.
        Real across = real_min((radius - offset) * sharpness + 0.5f,
                               real_min(2 * radius, 0.5f - real_abs(along - column)) * sharpness);
        Real coverage = fade * real_clamp(below_tip * tip_sharpness, 0, 1) *
                        real_clamp(real_min(SLICES_CROSSED - passed, 4 * (1.1f - depth)), 0, 1) *
                        real_clamp(across, 0, 1);
        // It goes over what is there if it is nearer, and else under.
        Mask is_nearer = real_less(depth, blades->depth);
        Real weight = real_select(is_nearer, coverage, coverage * (1 - blades->coverage)),
             kept = real_select(is_nearer, 1 - coverage, real_splat(1));
        Real light =
            (0.55f + 0.9f * unit_from_byte(bits, 2)) * real_maxf(1 - ray->darkening * depth, 0.15f);
        Real dryness = unit_from_byte(bits, 3);
        dryness *= dryness;
        blades->coverage = blades->coverage * kept + weight;
        blades->light = blades->light * kept + weight * light;
        blades->dryness = blades->dryness * kept + weight * (dryness * dryness - 0.2f);
        blades->slope.x = blades->slope.x * kept + weight * (axis_x - 2 * lean * axis_y);
        blades->slope.y = blades->slope.y * kept + weight * (axis_y + 2 * lean * axis_x);
        blades->depth =
            real_select(is_nearer & real_less(real_splat(0.3f), coverage), depth, blades->depth);
    }
}

// Adds blades that are 2^`level` units high, by that weight.
KERNEL_FUNCTION void add_blades(SolidSample *sample, const PatternContext *ctx,
                                const SolidPoint *at, Real vigour, Real level, Real weight) {
    Real3 face = real3_abs(box_face_normal(ctx->normal, real3_splat(0)));
    Mask on_x = real_positive(face.x), on_y = real_positive(face.y);
    Real scale = (Real)((127 - ints_from_real(level)) << 23),
         descent = real_abs(real3_dot(ctx->cone.direction, ctx->normal)),
         reach = real_clamp(2.2f * descent, 0.2f, 1);
    GrassRay ray = {
        .point = face_coordinates(real3_scale(at->point, scale), on_x, on_y),
        .direction = face_coordinates(real3_reject(ctx->cone.direction, ctx->normal), on_x, on_y),
        .descent = descent,
        .width = ctx->pixel_width * scale,
        .shortness = real_maxf(-0.16f * vigour * reach * scale, 0),
        .darkening = 0.85f / reach,
        .seed = at->seed + (Uints)scale};
    Blades blades = {.depth = real_splat(REAL_FAR)};
    cross_slices(&ray, 1, 0.25f, 0xd8163841U, &blades);
    cross_slices(&ray, -0.75f, 0.75f, 0xcb1ab31fU, &blades);
    cross_slices(&ray, -0.25f, -1, 0x9e3779b9U, &blades);
    // Fitted so that the mean is about 1 at any angle. Gaps brighten as blades blur into them.
    Real soil =
        0.85f - 0.68f * reach + BLADES_PER_UNIT * ray.width * (0.5f + 1.3f * descent * descent);
    sample->shade +=
        weight * (2.1f * blades.light + real_minf(soil, 1) * (1 - blades.coverage) - 1);
    sample->warmth += weight * 0.3f * blades.dryness;
    sample->second -= weight * 0.5f * blades.dryness;
    sample->slope = real3_add_scaled(
        sample->slope, from_face(blades.slope.x, blades.slope.y, real_splat(0), on_x, on_y),
        0.2f * weight);
}

// Blades that are too fine to show give way to fainter ones of twice the size, which stand for
// tufts.
KERNEL_INLINE void add_blade_levels(SolidSample *sample, const PatternContext *ctx,
                                    const SolidPoint *at, Real vigour, Mask active) {
    Real detail = real_log2(real_clamp(ctx->pixel_width * (BLADES_PER_UNIT * MAX_BLADE_PIXELS), 1,
                                       1 << BLADE_LEVELS)),
         level = real_floor(detail), blend = real_maxf(2.5f * (detail - level) - 1.5f, 0);
    for (int k = 0; k < 2; k++, level += 1) {
        Real weight = real_where(active, (k ? blend : 1 - blend) *
                                             real_clamp((BLADE_LEVELS - level) * 0.29f, 0, 1));
        if (mask_any(real_positive(weight)))
            add_blades(sample, ctx, at, vigour, level, weight);
    }
}

// Lush and dry patches, tussocks and tufts, and then the blades.
KERNEL_INLINE SolidSample grass_sample(const PatternContext *ctx, const SolidPoint *at,
                                       Mask active) {
    enum { FIELD, DRIFT, TUSSOCK, TUFT, GRASS_OCTAVES };
    static const float frequencies[GRASS_OCTAVES] = {1.f / 32, 1.f / 8, 0.4375f, 1.5f};
    Noise n[GRASS_OCTAVES];
    noise_octaves(at, frequencies, GRASS_OCTAVES, n);
    SolidSample sample = {.second = 0.3f * n[FIELD].value + 0.35f * n[DRIFT].value +
                                    0.35f * n[TUSSOCK].value,
                          .shade = 0.15f * n[TUSSOCK].value + 0.25f * n[TUFT].value,
                          .warmth = 0.035f * (n[FIELD].gradient.x + n[DRIFT].gradient.z) +
                                    0.025f * n[TUSSOCK].gradient.x - 0.08f * n[DRIFT].value};
    add_bumps(&sample, &n[DRIFT], real_splat(0.03f));
    add_bumps(&sample, &n[TUSSOCK], real_splat(0.06f));
    add_bumps(&sample, &n[TUFT], real_splat(0.1f));
    add_blade_levels(&sample, ctx, at, n[TUFT].value, active);
    return sample;
}
