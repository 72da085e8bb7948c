// Path mode's BSDF, with four lobes: Lambertian diffuse, GGX microfacet reflection (a coat or
// metal), a perfect mirror, and rough dielectric glass. A bounce samples one lobe, and MIS weights
// light samples against each lobe separately. The diffuse lobe's results omit its albedo, so that
// the denoiser can filter demodulated light.
#pragma once

#include "render/materials/kernels/albedo_lookup.h"
#include "render/materials/kernels/microfacet.h"
#include "render/sampling/kernels/mis.h"

// Path regularization: after a rough bounce no surface is smoother than this, or the sun's
// reflection would make fireflies.
#define REGULARIZED_ALPHA 0.3f
#define ROUGH_ALPHA 0.1f

// A delta light would leave no highlight on anything smoother.
#define HIGHLIGHT_ALPHA 0.02f

// The `specular` at which F0 reaches 1.
#define WHITE_SPECULAR 12.5f

typedef struct {
    Real3 color;
    Real specular, reflect, roughness, metallic, transmission;
    Real eta;         // of glass: the index beyond the surface over that on wo's side
    Real3 glass_tint; // of transmitted light
    Mask regularized; // see REGULARIZED_ALPHA
} BsdfParams;

typedef struct {
    Onb frame; // shading frame: z is the normal
    // At a bevelled edge a sampled direction may point into the body, and is mirrored out again.
    // This is the shading normal under that mirroring.
    Real3 folded_normal;
    Real3 wo;                              // in the shading frame
    Real3 diffuse_albedo, specular_albedo; // specular is the other three lobes together
    Mask has_specular, has_glass;
    Mask is_index_matched; // the glass lobe is a delta that goes straight on
    Real alpha, glass_alpha, eta;
    Real3 f0, f90;      // the microfacets' reflectance at normal and at grazing incidence
    Real mirror, glass; // those lobes' weights
    Real3 glass_tint;
    Real diffuse_prob, microfacet_prob, mirror_prob, glass_prob;
    Real min_reflection_prob; // for glass
} Bsdf;

// Adds a reflector to the microfacet lobe, and returns its albedo. Energy lost to multiple
// scattering is restored in proportion to F0 (Turquin, "Practical multiple scattering compensation
// for microfacet models", 2019).
KERNEL_INLINE Real add_reflector(Real *f0, Real *f90, Real weight, Real reflector_f0,
                                 Real reflector_f90, Real2 albedo) {
    weight *= 1 + reflector_f0 * (1 / albedo.x - 1);
    *f0 += weight * reflector_f0;
    *f90 += weight * reflector_f90;
    return weight * (reflector_f0 * (albedo.x - albedo.y) + reflector_f90 * albedo.y);
}

// Returns the microfacet lobe's albedo. `plastic` loses what its coat reflects.
KERNEL_INLINE Real3 set_microfacet_lobe(Bsdf *bsdf, const BsdfParams *params, Real2 albedo,
                                        Real metal, Real *plastic) {
    Real one = real_splat(1), f0 = real_splat(0), f90 = real_splat(0);
    Real coat = real_minf(params->specular / WHITE_SPECULAR, 1);
    Real dielectric = add_reflector(&f0, &f90, *plastic, coat, real_minf(50 * coat, 1), albedo);
    *plastic = real_maxf(*plastic - dielectric, 0);
    dielectric += add_reflector(&f0, &f90, real_where(params->regularized, params->reflect), one,
                                one, albedo);
    bsdf->f0 = real3_from_real(f0);
    bsdf->f90 = real3_from_real(f90);
    return (Real3){
        dielectric + add_reflector(&bsdf->f0.x, &bsdf->f90.x, metal, params->color.x, one, albedo),
        dielectric + add_reflector(&bsdf->f0.y, &bsdf->f90.y, metal, params->color.y, one, albedo),
        dielectric + add_reflector(&bsdf->f0.z, &bsdf->f90.z, metal, params->color.z, one, albedo)};
}

// At a primary hit each lobe gets a minimum probability, however faint it is.
KERNEL_INLINE void set_lobe_probs(Bsdf *bsdf, Real microfacet, Real glass, bool is_primary) {
    Real diffuse = real3_max_component(bsdf->diffuse_albedo),
         specular = microfacet + bsdf->mirror + glass;
    Mask sharp = real_less(bsdf->alpha, real_splat(ROUGH_ALPHA)) | real_positive(bsdf->mirror);
    Real min_prob =
        is_primary ? real_select(sharp, real_splat(0.5f), real_splat(0.25f)) : real_splat(0.05f);
    Real prob = real_min(real_max(specular / (specular + diffuse), min_prob), 1 - min_prob);
    prob = real_where(bsdf->has_specular, real_select(real_positive(diffuse), prob, real_splat(1)));
    Real scale = real_where(bsdf->has_specular, prob / specular);
    bsdf->diffuse_prob = 1 - prob;
    bsdf->microfacet_prob = real_where(bsdf->has_specular, microfacet * scale);
    bsdf->mirror_prob = real_where(bsdf->has_specular, bsdf->mirror * scale);
    bsdf->glass_prob = real_where(bsdf->has_glass, glass * scale);
    bsdf->min_reflection_prob =
        real_where(mask_and_not(mask_if(is_primary), bsdf->is_index_matched), real_splat(0.25f));
}

// Rough glass is scaled up by what multiple scattering would add.
KERNEL_INLINE void set_glass_lobe(Bsdf *bsdf, const AlbedoCell *albedos, const BsdfParams *params,
                                  Real weight) {
    Real eta = bsdf->eta = params->eta;
    bsdf->is_index_matched = bsdf->has_glass & real_less_equal(real_abs(eta - 1), real_splat(0));
    bsdf->glass = weight;
    bsdf->glass_alpha = roughness_to_alpha(params->roughness);
    bsdf->glass_tint = params->glass_tint;
    Mask rough =
        mask_and_not(bsdf->has_glass, bsdf->is_index_matched) & real_positive(params->roughness);
    if (!mask_any(rough))
        return;
    Ints step = ints_from_real(IOR_STEPS * real_sqrt(0.5f * (real_max(eta, 1 / eta) - 1)) + 0.5f);
    Real2 albedo =
        albedo_lookup(albedos, (1 + step) * ALBEDO_CELLS, bsdf->wo.z, bsdf->glass_alpha, rough);
    bsdf->glass = real_select(
        rough, weight / real_select(real_less(eta, real_splat(1)), albedo.y, albedo.x), weight);
}

// `wo` must be in the normal's hemisphere.
KERNEL_INLINE void bsdf_init(Bsdf *bsdf, const AlbedoCell *albedos, const BsdfParams *params,
                             Real3 normal, Real3 wo, bool is_primary, Mask active) {
    bsdf->frame = onb_from_z(normal);
    bsdf->folded_normal = real3_scale(normal, real_splat(-1));
    bsdf->has_specular =
        active & real_less(real_splat(1e-6f), params->specular + params->reflect +
                                                  params->metallic + params->transmission);
    bsdf->has_glass = bsdf->is_index_matched = mask_none();
    bsdf->diffuse_albedo = params->color;
    bsdf->specular_albedo = real3_splat(0);
    bsdf->diffuse_prob = real_splat(1);
    if (!mask_any(bsdf->has_specular))
        return;
    bsdf->wo = onb_to_local(&bsdf->frame, wo);
    bsdf->wo.z = real_maxf(bsdf->wo.z, 1e-4f);
    bsdf->alpha = real_max(roughness_to_alpha(params->roughness),
                           real_where(params->regularized, real_splat(REGULARIZED_ALPHA)));
    bsdf->mirror = real_select(params->regularized, real_splat(0), params->reflect);
    Real metal = (1 - params->reflect) * params->metallic, nonmetal = 1 - params->reflect - metal;
    Real glass = nonmetal * params->transmission, plastic = nonmetal - glass;
    Real3 microfacet = set_microfacet_lobe(
        bsdf, params,
        albedo_lookup(albedos, ints_splat(0), bsdf->wo.z, bsdf->alpha, bsdf->has_specular), metal,
        &plastic);
    bsdf->diffuse_albedo =
        real3_select(bsdf->has_specular, real3_scale(params->color, plastic), params->color);
    bsdf->specular_albedo = real3_where(
        bsdf->has_specular, real3_max(real3_add(microfacet, real3_from_real(bsdf->mirror + glass)),
                                      real3_splat(1e-6f)));
    bsdf->has_glass = bsdf->has_specular & real_positive(glass);
    if (mask_any(bsdf->has_glass))
        set_glass_lobe(bsdf, albedos, params, glass);
    set_lobe_probs(bsdf, real3_max_component(microfacet), glass, is_primary);
}

KERNEL_INLINE Real3 fresnel_schlick(const Bsdf *bsdf, Real3 wm) {
    return real3_lerp(bsdf->f0, bsdf->f90, schlick_weight(real3_dot(bsdf->wo, wm)));
}

KERNEL_INLINE Real reflection_prob(const Bsdf *bsdf, Real reflectance) {
    return real_max(reflectance, bsdf->min_reflection_prob);
}

// One lobe for one direction: f * cos(theta), and the pdf of sampling it.
typedef struct {
    Real3 value;
    Real pdf;
} BsdfEval;

KERNEL_INLINE BsdfEval eval_where(Mask mask, Real3 value, Real pdf) {
    return (BsdfEval){real3_where(mask, value), real_where(mask, pdf)};
}

KERNEL_INLINE BsdfEval eval_microfacet_lobe(const Bsdf *bsdf, Real alpha, Real3 wi) {
    Real3 wm = real3_normalize(real3_add(bsdf->wo, wi));
    Real pdf = reflection_pdf(alpha, bsdf->wo, wm);
    return eval_where(
        bsdf->has_specular & real_positive(wi.z),
        real3_scale(fresnel_schlick(bsdf, wm), pdf * smith_g2_over_g1(alpha, bsdf->wo.z, wi.z)),
        pdf * bsdf->microfacet_prob);
}

KERNEL_INLINE BsdfEval eval_glass_lobe(const Bsdf *bsdf, Real alpha, Real3 wi) {
    Mask reflects = real_positive(wi.z);
    Real3 wm = real3_normalize(
        real3_add_scaled(bsdf->wo, wi, real_select(reflects, real_splat(1), bsdf->eta)));
    wm = real3_scale(wm, real_with_sign_of(real_splat(1), wm.z));
    Real cosine = real3_dot(bsdf->wo, wm), reflectance = fresnel_dielectric(cosine, bsdf->eta);
    Real prob = reflection_prob(bsdf, reflectance);
    Real pdf = real_select(reflects, reflection_pdf(alpha, bsdf->wo, wm),
                           refraction_pdf(alpha, bsdf->eta, bsdf->wo, wm, wi));
    Real3 color = real3_select(reflects, real3_from_real(reflectance),
                               real3_scale(bsdf->glass_tint, 1 - reflectance));
    return eval_where(
        mask_and_not(bsdf->has_glass, bsdf->is_index_matched) & real_positive(cosine) &
            real_positive(pdf),
        real3_scale(color, bsdf->glass * pdf * smith_g2_over_g1(alpha, bsdf->wo.z, real_abs(wi.z))),
        pdf * bsdf->glass_prob * real_select(reflects, prob, 1 - prob));
}

// For a world-space direction, including the part that is mirrored onto it.
KERNEL_INLINE Real diffuse_cosine(const Bsdf *bsdf, Real3 wi) {
    Real cosine = real3_dot(wi, bsdf->frame.z);
    return real_where(real_positive(cosine),
                      cosine + real_maxf(real3_dot(wi, bsdf->folded_normal), 0));
}

// MIS-weighted radiance from a light sample, if it is unoccluded.
typedef struct {
    Real3 diffuse, specular;
} Contribution;

// Only the lanes of `evaluates_glass` include the glass lobe.
KERNEL_INLINE Contribution bsdf_eval_light(const Bsdf *bsdf, const LightSample *ls,
                                           Mask evaluates_glass) {
    Real cosine = diffuse_cosine(bsdf, ls->direction);
    Real mis_weight = power_heuristic(ls->pdf, bsdf->diffuse_prob * cosine * (1 / FLOAT_PI));
    Contribution contribution = {real3_scale(ls->weight, cosine * mis_weight), real3_splat(0)};
    if (!mask_any(bsdf->has_specular))
        return contribution;
    Real3 wi = onb_to_local(&bsdf->frame, ls->direction);
    Real min_alpha =
        real_select(real_positive(ls->pdf), real_splat(0), real_splat(HIGHLIGHT_ALPHA));
    BsdfEval lobe = eval_microfacet_lobe(bsdf, real_max(bsdf->alpha, min_alpha), wi);
    Real3 sum = real3_scale(lobe.value, power_heuristic(ls->pdf, lobe.pdf));
    if (mask_any(bsdf->has_glass & evaluates_glass)) {
        lobe = eval_glass_lobe(bsdf, real_max(bsdf->glass_alpha, min_alpha), wi);
        sum = real3_select(evaluates_glass,
                           real3_add_scaled(sum, lobe.value, power_heuristic(ls->pdf, lobe.pdf)),
                           sum);
    }
    contribution.specular = real3_mul(real3_scale(sum, real_splat(FLOAT_PI)), ls->weight);
    return contribution;
}

typedef struct {
    Real3 direction; // in the shading frame
    Real3 weight;    // f * cos(theta) / pdf; 0 if the path is absorbed
    Real pdf;        // 0 for a delta distribution
    Mask diffuse, mirror, glass;
    Real choice_prob; // of reflection or refraction, whichever glass chose; else 1
} BsdfSample;

KERNEL_INLINE void bsdf_sample_select(BsdfSample *bs, Mask mask, Real3 wi, Real3 weight, Real pdf) {
    bs->direction = real3_select(mask, wi, bs->direction);
    bs->weight = real3_select(mask, weight, bs->weight);
    bs->pdf = real_select(mask, pdf, bs->pdf);
}

KERNEL_INLINE void sample_microfacet_lobe(const Bsdf *bsdf, Real2 u, Mask mask, BsdfSample *bs) {
    Real3 wm = sample_visible_normal(bsdf->alpha, bsdf->wo, u), wi = reflect(bsdf->wo, wm);
    Real masking = real_where(real_positive(wi.z), smith_g2_over_g1(bsdf->alpha, bsdf->wo.z, wi.z));
    bsdf_sample_select(bs, mask, wi,
                       real3_scale(fresnel_schlick(bsdf, wm), masking / bsdf->microfacet_prob),
                       reflection_pdf(bsdf->alpha, bsdf->wo, wm) * bsdf->microfacet_prob);
}

KERNEL_INLINE void sample_glass_lobe(const Bsdf *bsdf, Real2 u, Real u_reflect, BsdfSample *bs) {
    Real alpha = bsdf->glass_alpha;
    Real3 wm = sample_visible_normal(alpha, bsdf->wo, u);
    Real reflectance = fresnel_dielectric(real3_dot(bsdf->wo, wm), bsdf->eta);
    Real prob = reflection_prob(bsdf, reflectance);
    Mask reflects = real_less(u_reflect, prob);
    Real3 wi = real3_select(reflects, reflect(bsdf->wo, wm), refract(bsdf->wo, wm, bsdf->eta));
    Real3 color = real3_select(reflects, real3_from_real(reflectance),
                               real3_scale(bsdf->glass_tint, 1 - reflectance));
    Real cos_theta = real_select(reflects, wi.z, -wi.z);
    Real masking =
        real_where(real_positive(cos_theta), smith_g2_over_g1(alpha, bsdf->wo.z, cos_theta));
    prob = real_select(reflects, prob, 1 - prob);
    bs->choice_prob = real_select(bs->glass, prob, bs->choice_prob);
    prob *= bsdf->glass_prob;
    Real pdf = real_select(reflects, reflection_pdf(alpha, bsdf->wo, wm),
                           refraction_pdf(alpha, bsdf->eta, bsdf->wo, wm, wi));
    bsdf_sample_select(bs, bs->glass, wi, real3_scale(color, bsdf->glass * masking / prob),
                       pdf * prob);
    if (mask_any(bs->glass & bsdf->is_index_matched))
        bsdf_sample_select(
            bs, bs->glass & bsdf->is_index_matched, real3_scale(bsdf->wo, real_splat(-1)),
            real3_scale(bsdf->glass_tint, bsdf->glass / bsdf->glass_prob), real_splat(0));
}

// `u_lobe` picks the lobe, and is read only if some lane has a specular one.
KERNEL_INLINE BsdfSample bsdf_sample(const Bsdf *bsdf, Real2 u, Real2 u_lobe) {
    Real3 wi = sample_cosine_hemisphere(u);
    BsdfSample bs = {wi,
                     real3_from_real(1 / bsdf->diffuse_prob),
                     bsdf->diffuse_prob * wi.z * (1 / FLOAT_PI),
                     mask_all(),
                     mask_none(),
                     mask_none(),
                     real_splat(1)};
    if (!mask_any(bsdf->has_specular))
        return bs;
    Mask specular = bsdf->has_specular & real_less(u_lobe.x, 1 - bsdf->diffuse_prob);
    bs.diffuse = mask_and_not(mask_all(), specular);
    bs.glass = specular & real_less(u_lobe.x, bsdf->glass_prob);
    bs.mirror = mask_and_not(specular, bs.glass) &
                real_less(u_lobe.x, bsdf->glass_prob + bsdf->mirror_prob);
    Mask microfacet = mask_and_not(specular, bs.glass | bs.mirror);
    if (mask_any(microfacet))
        sample_microfacet_lobe(bsdf, u, microfacet, &bs);
    if (mask_any(bs.glass))
        sample_glass_lobe(bsdf, u, u_lobe.y, &bs);
    if (mask_any(bs.mirror))
        bsdf_sample_select(&bs, bs.mirror, (Real3){-bsdf->wo.x, -bsdf->wo.y, bsdf->wo.z},
                           real3_from_real(bsdf->mirror / bsdf->mirror_prob), real_splat(0));
    return bs;
}
