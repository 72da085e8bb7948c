// Brick, stone, concrete and marble. At their natural size, the unit is 0.1 m.
#pragma once

#include "render/materials/kernels/paving.h"

// The octaves that they share, named for what they are at that size: from 46 cm to 2 mm.
enum { STAIN, PATCH, LUMP, DENT, GRIT, SAND, MASONRY_OCTAVES };
static const float MASONRY_FREQUENCIES[MASONRY_OCTAVES] = {0.25f, 0.75f, 2.25f, 7, 20, 56};

typedef struct {
    SolidPoint at;
    Paving paving;
    Noise noise[MASONRY_OCTAVES];
    Real edge_scale; // of wear, which must suit a thin body too
    Real inset;      // of a piece's edges, by the mortar
} Masonry;

KERNEL_INLINE Noise masonry_sum(const Masonry *m, const float weights[MASONRY_OCTAVES]) {
    return noise_sum(m->noise, MASONRY_FREQUENCIES, weights, MASONRY_OCTAVES);
}

KERNEL_INLINE Real masonry_value(const Masonry *m, const float weights[MASONRY_OCTAVES]) {
    return masonry_sum(m, weights).value;
}

#define OCTAVES(...) ((const float[MASONRY_OCTAVES]){__VA_ARGS__})

KERNEL_INLINE void add_masonry_bumps(SolidSample *sample, const Masonry *m,
                                     const float steepness[MASONRY_OCTAVES], Real factor) {
    UNROLLED for (int k = 0; k < MASONRY_OCTAVES; k++)
        add_bumps(sample, &m->noise[k], steepness[k] * factor);
}

// A broken face is rougher, and paler than the weathered one.
KERNEL_INLINE void chip_edges(SolidSample *sample, const Masonry *m, Real least, float most,
                              float paleness) {
    Noise damage = masonry_sum(m, OCTAVES(0, 0.6f, 0.8f, 0.35f, 0.1f));
    Real worn = wear_edges(sample, &m->paving, &m->at, &damage, m->inset + least * m->edge_scale,
                           most * m->edge_scale);
    // Dirt collects where a chip meets the face.
    sample->shade +=
        paleness * worn - 0.7f * worn * (1 - worn) * real_clamp(4 * damage.value, 0, 1);
    sample->roughness += worn;
    sample->slope = real3_add_scaled(
        sample->slope, real3_add(m->noise[DENT].gradient, m->noise[GRIT].gradient), 0.14f * worn);
}

// Fired clay: scorched in patches, creased by the mould, pitted, and flecked with grit.
KERNEL_INLINE SolidSample brick_sample(const Masonry *m) {
    const Noise *n = m->noise;
    SolidSample sample = {.second = masonry_value(m, OCTAVES(0.45f, 0.45f, 0.25f, 0.15f, 0.1f)) +
                                    0.6f * m->paving.tone,
                          .shade = masonry_value(m, OCTAVES(0, -0.05f, 0.18f, 0.22f, 0.3f, 0.34f)),
                          .warmth = 0.07f * n[PATCH].gradient.x - 0.14f * n[LUMP].value -
                                    0.1f * n[DENT].value + 0.1f * m->paving.hue,
                          .roughness = n[PATCH].value};
    add_masonry_bumps(&sample, m, OCTAVES(0.03f, 0.06f, 0.08f, 0.11f, 0.15f, 0.2f),
                      1 + 0.9f * n[PATCH].value);
    Noise fold = masonry_sum(m, OCTAVES(0, 0.5f, -0.5f, 0.13f, 0.03f));
    Real depth = real_clamp(2.5f * n[LUMP].gradient.y - 1, 0, 1) * n[DENT].fade;
    Real width = change_across(&m->at, fold.gradient) + 0.03f,
         crease = depth * band_coverage(real_abs(fold.value), real_splat(0.02f), width);
    sample.shade -= 0.35f * crease;
    sample.slope =
        real3_add_scaled(sample.slope, fold.gradient, 0.6f * crease * fold.value / width);
    Spot pit = spot_at(&m->at, 5, 0.3f + 0.6f * n[PATCH].value,
                       real3_scale(n[GRIT].gradient, real_splat(0.09f))),
         grain = spot_at(&m->at, 17, real_splat(0.5f), real3_splat(0));
    add_pits(&sample, &pit, 0.5f);
    sample.shade += 0.7f * grain.tone;
    sample.warmth -= 0.3f * grain.coverage;
    chip_edges(&sample, m, real_splat(0.03f), 0.26f, 0.1f);
    return sample;
}

// Riven stone: it flakes in thin layers, each of its own tone, and has grains and rust stains.
KERNEL_INLINE SolidSample stone_sample(const Masonry *m) {
    const Noise *n = m->noise;
    SolidSample sample = {.second = masonry_value(m, OCTAVES(0.35f, 0.3f, 0.25f, 0.22f, 0.15f)) +
                                    0.5f * m->paving.tone,
                          .shade = masonry_value(m, OCTAVES(0, 0, 0, 0.05f, 0.2f, 0.3f)),
                          .warmth = 0.06f * n[STAIN].gradient.z + 0.035f * n[PATCH].gradient.x +
                                    0.04f * m->paving.hue,
                          .roughness = n[PATCH].value + n[DENT].value};
    add_masonry_bumps(&sample, m, OCTAVES(0.06f, 0.1f, 0.09f, 0.09f, 0.11f, 0.14f), real_splat(1));
    Noise layers = masonry_sum(m, OCTAVES(2.6f, 1.5f, 0.55f, 0.2f, 0.06f));
    Real width = change_across(&m->at, layers.gradient) + 0.04f,
         offset = layers.value - real_round(layers.value);
    Real height = real_clamp(0.6f + n[PATCH].gradient.y, 0, 1) * real_clamp(2 - 3 * width, 0, 1) *
                  n[LUMP].fade;
    Real ledge = height * band_coverage(real_abs(offset), real_splat(0.05f), width);
    sample.slope = real3_add_scaled(sample.slope, layers.gradient,
                                    0.7f * ledge / (real3_length(layers.gradient) + 0.5f));
    // Dirt gathers at the foot of a ledge, and its top is rubbed clean.
    sample.shade +=
        height * 0.4f * (real_clamp(offset / width, -0.5f, 0.5f) - offset) - 0.14f * ledge;
    Spot pit = spot_at(&m->at, 6, 0.1f + 0.8f * n[LUMP].value,
                       real3_scale(n[GRIT].gradient, real_splat(0.12f))),
         grain =
             spot_at(&m->at, 19, real_splat(0.9f), real3_scale(n[SAND].gradient, real_splat(0.1f)));
    add_pits(&sample, &pit, 0.35f);
    sample.shade += 0.6f * grain.tone;
    sample.roughness -= 2 * grain.coverage;
    chip_edges(&sample, m, real_splat(0.04f), 0.42f, 0.08f);
    return sample;
}

// Cast concrete: cloudy, with air holes, and aggregate where its skin is worn.
KERNEL_INLINE SolidSample concrete_sample(const Masonry *m) {
    const Noise *n = m->noise;
    Real bare =
        real_clamp(0.4f + 2.5f * masonry_value(m, OCTAVES(-0.6f, 0.5f, 0.3f, 0.2f, 0.1f)), 0, 1);
    SolidSample sample = {.second = masonry_value(m, OCTAVES(0.35f, 0.22f, 0.2f, 0.16f, 0.1f)) +
                                    0.16f * (bare - 0.4f),
                          .shade =
                              masonry_value(m, OCTAVES(0, 0, 0, 0, 0.12f, 0.22f)) * (0.6f + bare),
                          .warmth = 0.025f * n[STAIN].gradient.x,
                          .roughness = 1.6f * bare - 0.64f};
    add_masonry_bumps(&sample, m, OCTAVES(0.012f, 0.015f, 0.022f, 0.045f, 0.09f, 0.14f),
                      0.6f + bare);
    Real3 warp = real3_scale(n[GRIT].gradient, real_splat(0.05f));
    Spot hole = spot_at(&m->at, 5, 0.13f + 0.45f * n[PATCH].value, warp),
         pebble = spot_at(&m->at, 12, 0.3f + 0.6f * bare, real3_add(warp, warp));
    add_pits(&sample, &hole, 0.6f);
    sample.shade += 0.4f * pebble.tone - 0.12f * pebble.coverage;
    sample.slope = real3_add_scaled(sample.slope, pebble.outward, 0.4f * pebble.tone);
    chip_edges(&sample, m, real_splat(0.012f), 0.2f, -0.1f);
    return sample;
}

// Polished marble: veins along the level sets of turbulence, each in a haze of its own colour.
KERNEL_INLINE SolidSample marble_sample(const Masonry *m) {
    const Noise *n = m->noise;
    Uints bits = scramble_bits(m->at.seed + 1);
    Real3 bedding = real3_scale(real3_normalize((Real3){unit_from_byte(bits, 0) - 0.5f,
                                                        0.3f + 0.3f * unit_from_byte(bits, 1),
                                                        unit_from_byte(bits, 2) - 0.5f}),
                                real_splat(0.55f));
    Noise main = masonry_sum(m, OCTAVES(0.7f, 0.24f, 0.085f, 0.03f, 0.011f, 0.004f)),
          branch = masonry_sum(m, OCTAVES(-1.2f, 0.55f, -0.15f, 0.05f, -0.015f));
    Real level = real3_dot(m->at.point, bedding),
         phase = level + main.value + unit_from_byte(bits, 3);
    Real width = change_across(&m->at, real3_add(main.gradient, bedding)),
         distance = real_abs(phase - real_round(phase)),
         resolved = real_clamp(1.6f - 3 * width, 0, 1) * m->paving.resolved;
    Real strength = real_clamp(0.7f + 0.4f * n[STAIN].gradient.x + 0.35f * n[LUMP].value, 0.15f, 1);
    Real vein = band_coverage(distance, 0.02f * strength, EDGE_FILTER * width + 0.035f),
         haze = real_maxf(1 - 2.6f * distance, 0);
    haze *= haze * haze * (0.8f + 0.7f * n[DENT].value + 0.5f * n[GRIT].value);
    phase = 1.3f * level + branch.value;
    Real hairline =
        band_coverage(real_abs(phase - real_round(phase)), real_splat(0.008f),
                      EDGE_FILTER * change_across(&m->at, real3_add_scaled(branch.gradient, bedding,
                                                                           real_splat(1.3f))) +
                          0.015f);
    Real veins =
        resolved * (strength * (0.4f * vein + 0.6f * haze) +
                    hairline * real_clamp(0.5f + 0.45f * n[STAIN].gradient.z, 0, 1) - 0.085f);
    SolidSample sample = {.second =
                              real_minf(veins, 0.62f) +
                              masonry_value(m, OCTAVES(0.1f, 0.12f, 0.12f, 0.08f, 0.06f, 0.05f)) +
                              0.07f * m->paving.tone,
                          .warmth = 0.012f * n[STAIN].gradient.y + 0.01f * m->paving.hue,
                          .roughness = veins + 0.4f * n[PATCH].value};
    add_masonry_bumps(&sample, m, OCTAVES(0.003f, 0.002f), real_splat(1));
    return sample;
}
