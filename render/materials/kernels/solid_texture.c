// Chooses a solid texture, lays it as paving where that suits, and turns it into a finish.
#include "render/materials/kernels/solid_texture.h"

#include "render/materials/kernels/grass.h"
#include "render/materials/kernels/masonry.h"
#include "render/materials/kernels/wood.h"

// A box of brick is a wall, rather than one brick, if two of its sides are this many units long.
#define MIN_WALL_SIDE 8.f

// Noise is filtered alike in every direction, so it is a little sharper than a long footprint.
#define ISOTROPIC_SHARE 0.7f

typedef struct {
    Bond bond;
    float joint;   // half of its width; 0 if there are no pieces
    Float3 mortar; // linear
} Laying;

static const Laying WALL = {{2.25f, 0.75f, 0.5f, 0}, 0.05f, {0.46f, 0.43f, 0.38f}};

static const struct {
    float mean;   // weight of the second colour
    Float3 shade; // the default second colour, as a linear factor on the first
    Laying floor;
} TEXTURES[] = {
    [PATTERN_WOOD] = {0.45f, {0.47f, 0.37f, 0.29f}},
    [PATTERN_BRICK] = {0.45f,
                       {0.5f, 0.52f, 0.6f},
                       {{2, 1, 0.5f, 0}, 0.035f, {0.17f, 0.15f, 0.12f}}},
    [PATTERN_STONE] = {0.5f, {0.52f, 0.54f, 0.57f}, {{8, 4, 0, 1}, 0.06f, {0.11f, 0.1f, 0.08f}}},
    [PATTERN_CONCRETE] = {0.5f, {0.58f, 0.58f, 0.57f}},
    [PATTERN_MARBLE] = {0.2f, {0.17f, 0.18f, 0.2f}, {{8, 8, 0, 0}, 0.012f, {0.25f, 0.24f, 0.22f}}},
    [PATTERN_GRASS] = {0.5f, {0.42f, 0.58f, 0.5f}},
};

KERNEL_INLINE SolidPoint solid_point(const PatternContext *ctx, Mask active) {
    Real none = real_splat(NO_EDGE),
         widening = ctx->pixel_width / real_maxf(ctx->cone.width, 1e-9f);
    Real3 width = real3_min(real3_scale(ctx->filter_width, widening), real3_splat(1e6f));
    Real isotropic = real_max(ctx->pixel_width, ISOTROPIC_SHARE * real3_max_component(width));
    return (SolidPoint){ctx->point, real3_select(active, width, real3_from_real(none)),
                        real_select(active, isotropic, none),
                        scramble_bits((ctx->id + 1) * 0x9e3779b9U)};
}

KERNEL_INLINE void add_relief(const RenderPattern *pattern, const SolidSample *sample,
                              Finish *finish) {
    finish->bump.gradient =
        real3_add_scaled(finish->bump.gradient, sample->slope, real_splat(pattern->bump));
    finish->bump.variance += pattern->bump * pattern->bump * sample->slope_variance;
    finish->roughness += pattern->roughness_variation * real_clamp(sample->roughness, -1, 1);
}

KERNEL_INLINE void apply_sample(const RenderPattern *pattern, const SolidSample *sample,
                                Finish *finish) {
    Real3 second = pattern->has_color
                       ? real3_from_float3(pattern->color)
                       : real3_mul(finish->color, real3_from_float3(TEXTURES[pattern->kind].shade));
    Real3 color =
        real3_lerp(finish->color, second,
                   real_clamp(TEXTURES[pattern->kind].mean + sample->second, -0.15f, 1.3f));
    Real shade = real_maxf(1 + sample->shade, 0.05f);
    color = real3_mul(color,
                      (Real3){shade * (1 + sample->warmth), shade, shade * (1 - sample->warmth)});
    finish->color = real3_min(real3_max(color, real3_splat(0)), real3_splat(1));
    add_relief(pattern, sample, finish);
}

// Damp and dirt, in patches far larger than one piece, so that a floor varies out to the horizon.
KERNEL_INLINE Real weathering(SolidPoint at, Mask large) {
    static const float frequencies[] = {1.f / 64, 1.f / 16};
    Noise noise[COUNT_OF(frequencies)];
    at.seed += 1;
    noise_octaves(&at, frequencies, COUNT_OF(frequencies), noise);
    return real_where(large, 0.13f * (noise[0].value + noise[1].value));
}

// Fills the joints of the `paved` lanes. Mortar is sandy, lies low, and has ragged edges.
KERNEL_INLINE void add_mortar(const Masonry *m, const Laying *laying, float raggedness, Mask paved,
                              Finish *finish) {
    Real radius =
        laying->joint * (1 + raggedness * masonry_value(m, OCTAVES(0, 0.5f, 0.7f, 0.5f, 0.2f)));
    Real coverage = joint_coverage(&m->paving, &m->at, laying->bond, radius, laying->joint);
    Real outer = joint_coverage(&m->paving, &m->at, laying->bond, radius + 0.4f * laying->joint,
                                1.4f * laying->joint);
    Real3 mortar = real3_scale(real3_from_float3(laying->mortar),
                               1 + masonry_value(m, OCTAVES(0, 0, 0.15f, 0.2f, 0.35f, 0.4f)));
    Finish filled = {
        real3_scale(real3_lerp(finish->color, mortar, coverage), 1 - 0.6f * (outer - coverage)),
        {real3_lerp(finish->bump.gradient, real3_scale(finish->bump.gradient, real_splat(0.5f)),
                    coverage),
         finish->bump.variance},
        real_lerp(finish->roughness, real_splat(1), coverage)};
    SELECT_FIELDS(paved, &filled, finish);
}

// The `paved` lanes are laid as `laying` says.
KERNEL_FUNCTION void masonry_eval(const RenderPattern *pattern, const PatternContext *ctx,
                                  const Laying *laying, Mask paved, Mask active, Finish *finish) {
    Masonry m;
    m.at = solid_point(ctx, active);
    m.paving = (Paving){box_edges(ctx), .resolved = real_splat(1)};
    m.edge_scale =
        real_select(ctx->is_plane, real_splat(1), real_minf(real3_min_component(ctx->half), 1));
    m.inset = real_where(paved, real_splat(1.2f * laying->joint));
    Mask large = (paved | ctx->is_plane) & active & mask_if(pattern->kind != PATTERN_MARBLE);
    Real dirt = mask_any(large) ? weathering(m.at, large) : real_splat(0);
    if (mask_any(paved)) {
        lay_paving(ctx, laying->bond, paved, &m.at, &m.paving);
        m.edge_scale =
            real_select(paved, real_splat(fminf(0.7f * laying->bond.breadth, 1)), m.edge_scale);
    }
    noise_octaves(&m.at, MASONRY_FREQUENCIES, MASONRY_OCTAVES, m.noise);
    // The coarsest octaves would outlast the pieces that they belong to, and alias with them.
    for (int k = STAIN; k <= PATCH && mask_any(paved); k++) {
        Real kept = real_select(paved, m.paving.resolved, real_splat(1));
        m.noise[k].value *= kept;
        m.noise[k].gradient = real3_scale(m.noise[k].gradient, kept);
    }
    SolidSample sample = pattern->kind == PATTERN_BRICK      ? brick_sample(&m)
                         : pattern->kind == PATTERN_STONE    ? stone_sample(&m)
                         : pattern->kind == PATTERN_CONCRETE ? concrete_sample(&m)
                                                             : marble_sample(&m);
    sample.shade += dirt;
    apply_sample(pattern, &sample, finish);
    if (mask_any(paved))
        add_mortar(&m, laying, pattern->kind == PATTERN_MARBLE ? 0 : 0.8f, paved, finish);
}

KERNEL_INLINE Mask is_wall(const PatternContext *ctx) {
    return ctx->is_box & real_less(real_splat(MIN_WALL_SIDE / 2), middle_component(ctx->half));
}

KERNEL_INLINE void evaluate(const RenderPattern *pattern, const PatternContext *ctx, Mask active,
                            Finish *finish) {
    if (pattern->kind == PATTERN_WOOD || pattern->kind == PATTERN_GRASS) {
        SolidPoint at = solid_point(ctx, active);
        SolidSample sample = pattern->kind == PATTERN_WOOD ? wood_sample(ctx, at, active)
                                                           : grass_sample(ctx, &at, active);
        apply_sample(pattern, &sample, finish);
        return;
    }
    const Laying *floor = &TEXTURES[pattern->kind].floor;
    Mask walls = active & is_wall(ctx) & mask_if(pattern->kind == PATTERN_BRICK),
         others = mask_and_not(active, walls);
    Finish wall = *finish;
    if (mask_any(others))
        masonry_eval(pattern, ctx, floor, others & ctx->is_plane & mask_if(floor->joint > 0),
                     others, finish);
    if (mask_any(walls)) {
        masonry_eval(pattern, ctx, &WALL, walls, walls, &wall);
        SELECT_FIELDS(walls, &wall, finish);
    }
}

void KERNEL_VARIANT(solid_texture_eval)(const RenderPattern *pattern, const PatternContext *ctx,
                                        Mask active, Finish *finish) {
    Mask wide = active & ctx->cone.is_wide, sharp = mask_and_not(active, wide);
    Finish mean = *finish;
    if (mask_any(sharp))
        evaluate(pattern, ctx, sharp, finish);
    if (mask_any(wide)) {
        apply_sample(pattern, &(SolidSample){0}, &mean);
        SELECT_FIELDS(wide, &mean, finish);
    }
}

void KERNEL_VARIANT(noise_relief_eval)(const RenderPattern *pattern, const PatternContext *ctx,
                                       Mask active, Finish *finish) {
    static const float frequencies[] = {0.25f, 1, 2.75f, 7},
                       steepness[] = {0.02f, 0.11f, 0.05f, 0.025f},
                       smudges[] = {1.3f, 0.7f, 0.5f, 0.4f};
    SolidPoint at = solid_point(ctx, active);
    Noise noise[COUNT_OF(frequencies)];
    noise_octaves(&at, frequencies, COUNT_OF(frequencies), noise);
    SolidSample sample = {0};
    for (size_t k = 0; k < COUNT_OF(frequencies); k++) {
        add_bumps(&sample, &noise[k], real_splat(steepness[k]));
        sample.roughness += smudges[k] * noise[k].value;
    }
    add_relief(pattern, &sample, finish);
}

// Each octave is folded at zero, which gives the sharp ridges and hollows of a brittle break.
void KERNEL_VARIANT(broken_face_eval)(const PatternContext *ctx, Real3 grain, Mask active,
                                      Finish *finish) {
    static const float frequencies[] = {0.75f, 2.25f, 6, 17, 48},
                       steepness[] = {0.2f, 0.22f, 0.19f, 0.16f, 0.14f},
                       shades[] = {0.04f, 0.07f, 0.11f, 0.16f, 0.2f};
    const float paleness = 0.22f, fibre_stretch = 14;
    SolidPoint at = solid_point(ctx, mask_and_not(active, ctx->cone.is_wide));
    at.point =
        real3_add_scaled(at.point, grain, (1 / fibre_stretch - 1) * real3_dot(at.point, grain));
    at.seed += 7;
    Noise noise[COUNT_OF(frequencies)];
    noise_octaves(&at, frequencies, COUNT_OF(frequencies), noise);
    Real strength = 1 + 0.5f * real3_dot(grain, grain);
    SolidSample sample = {0};
    for (size_t k = 0; k < COUNT_OF(frequencies); k++) {
        Real fold = k < 3 ? real_clamp(12 * noise[k].value, -1, 1) : real_splat(1);
        add_bumps(&sample, &noise[k], steepness[k] * strength * fold);
        sample.shade += shades[k] * strength * strength * noise[k].value;
    }
    Real3 fresh = real3_lerp(finish->color, real3_sqrt(finish->color), real_splat(paleness));
    finish->color =
        real3_min(real3_scale(fresh, real_maxf(1 + sample.shade, 0.2f)), real3_splat(1));
    finish->bump = (Bump){real3_reject(sample.slope, grain), sample.slope_variance};
}
