// GGX (Trowbridge-Reitz) microfacet distribution and Fresnel terms (Walter et al., "Microfacet
// models for refraction through rough surfaces", 2007).
// Directions point away from the surface, whose normal is +z on wo's side; wm is the microfacet
// normal. `eta` is the index of refraction beyond the surface over that on wo's side.
#pragma once

#include "render/sampling/kernels/warp.h"

// A perfect mirror, as near as floats can tell.
#define MIN_ALPHA 1e-4f

KERNEL_INLINE Real roughness_to_alpha(Real roughness) {
    return real_maxf(roughness * roughness, MIN_ALPHA);
}

KERNEL_INLINE Real smith_root(Real alpha, Real cosine) {
    return real_sqrt(alpha * alpha + (1 - alpha * alpha) * cosine * cosine);
}

// Height-correlated Smith masking-shadowing over masking: the weight of a visible-normal sample.
KERNEL_INLINE Real smith_g2_over_g1(Real alpha, Real cos_o, Real cos_i) {
    Real root = smith_root(alpha, cos_o);
    return cos_i * (cos_o + root) / (cos_o * smith_root(alpha, cos_i) + cos_i * root);
}

// VNDF sampling (Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023).
KERNEL_INLINE Real3 sample_visible_normal(Real alpha, Real3 wo, Real2 u) {
    Real3 stretched = real3_normalize((Real3){alpha * wo.x, alpha * wo.y, wo.z});
    Real3 sum = real3_add(stretched, sample_uniform_cone(u, 1 + stretched.z));
    return real3_normalize((Real3){alpha * sum.x, alpha * sum.y, real_maxf(sum.z, 1e-7f)});
}

// The pdf of sample_visible_normal, divided by dot(wo, wm).
KERNEL_INLINE Real visible_normal_pdf(Real alpha, Real3 wo, Real3 wm) {
    Real denominator = (wm.x * wm.x + wm.y * wm.y) / alpha + alpha * wm.z * wm.z;
    return 2 / (FLOAT_PI * denominator * denominator * (wo.z + smith_root(alpha, wo.z)));
}

// These two are solid-angle pdfs of wi.

KERNEL_INLINE Real reflection_pdf(Real alpha, Real3 wo, Real3 wm) {
    return 0.25f * visible_normal_pdf(alpha, wo, wm);
}

KERNEL_INLINE Real refraction_pdf(Real alpha, Real eta, Real3 wo, Real3 wm, Real3 wi) {
    Real cos_om = real3_dot(wo, wm), cos_im = real3_dot(wi, wm), sum = cos_om + eta * cos_im;
    return visible_normal_pdf(alpha, wo, wm) * cos_om * eta * eta * -cos_im /
           real_maxf(sum * sum, 1e-12f);
}

KERNEL_INLINE Real3 reflect(Real3 wo, Real3 wm) {
    return real3_sub(real3_scale(wm, 2 * real3_dot(wo, wm)), wo);
}

// 0 under total internal reflection.
KERNEL_INLINE Real refracted_cosine(Real cosine, Real eta) {
    return real_sqrt(real_maxf(1 - (1 - cosine * cosine) / (eta * eta), 0));
}

KERNEL_INLINE Real3 refract(Real3 wo, Real3 wm, Real eta) {
    Real cosine = real3_dot(wo, wm);
    return real3_add_scaled(real3_scale(wo, -1 / eta), wm,
                            cosine / eta - refracted_cosine(cosine, eta));
}

// Reflectance for unpolarized light.
KERNEL_INLINE Real fresnel_dielectric(Real cosine, Real eta) {
    Real cos_i = real_maxf(cosine, 1e-7f), cos_t = refracted_cosine(cos_i, eta);
    Real r_perpendicular = (cos_i - eta * cos_t) / (cos_i + eta * cos_t),
         r_parallel = (eta * cos_i - cos_t) / (eta * cos_i + cos_t);
    return real_where(real_positive(real_abs(eta - 1)),
                      0.5f * (r_perpendicular * r_perpendicular + r_parallel * r_parallel));
}

// Schlick's approximation: the weight of F90 against F0.
KERNEL_INLINE Real schlick_weight(Real cosine) {
    Real m = real_clamp(1 - cosine, 0, 1), square = m * m;
    return square * square * m;
}
