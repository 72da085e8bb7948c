// Rough surfaces as fields of tiny mirrors, with the GGX distribution (Walter et al., "Microfacet
// models for refraction through rough surfaces", 2007).
//
// Directions point away from the surface, whose normal is +z on the viewer's side. `eta` is the
// index of refraction beyond the surface, over that on the viewer's side.
#pragma once

#include "render/integrators/kernels/sobol_sampler.h"

// A perfect mirror, as near as floats can tell.
#define MIN_ALPHA 1e-4f

KERNEL_INLINE Real alpha_of(Real roughness) { return real_above(roughness * roughness, MIN_ALPHA); }

KERNEL_INLINE Real masking_root(Real alpha, Real cosine) {
    return real_sqrt(alpha * alpha + (1 - alpha * alpha) * cosine * cosine);
}

// Of the light that leaves a facet which the viewer sees, the share that no other facet stops.
KERNEL_INLINE Real unshadowed(Real alpha, Real view_cosine, Real cosine) {
    Real root = masking_root(alpha, view_cosine);
    return cosine * (view_cosine + root) /
           (view_cosine * masking_root(alpha, cosine) + cosine * root);
}

// A facet's normal, chosen by how much of the view it fills (Dupuy and Benyoub, "Sampling visible
// GGX normals with spherical caps", 2023).
KERNEL_INLINE Real3 visible_facet(Real alpha, Real3 view, Real2 random) {
    Real3 stretched = real3_unit((Real3){alpha * view.x, alpha * view.y, view.z});
    Real3 sum = real3_add(stretched, in_cone(random, 1 + stretched.z));
    return real3_unit((Real3){alpha * sum.x, alpha * sum.y, real_above(sum.z, 1e-7f)});
}

// That with which visible_facet chooses this facet, over the facet's cosine to the viewer.
KERNEL_INLINE Real facet_density(Real alpha, Real3 view, Real3 facet) {
    Real spread = (facet.x * facet.x + facet.y * facet.y) / alpha + alpha * facet.z * facet.z;
    return 2 / (FLOAT_PI * spread * spread * (view.z + masking_root(alpha, view.z)));
}

// These two are densities of the direction in which the light then goes.

KERNEL_INLINE Real reflection_density(Real alpha, Real3 view, Real3 facet) {
    return 0.25f * facet_density(alpha, view, facet);
}

KERNEL_INLINE Real refraction_density(Real alpha, Real eta, Real3 view, Real3 facet,
                                      Real3 direction) {
    Real near = real3_dot(view, facet), far = real3_dot(direction, facet), sum = near + eta * far;
    return facet_density(alpha, view, facet) * near * eta * eta * -far /
           real_above(sum * sum, 1e-12f);
}

KERNEL_INLINE Real3 reflected(Real3 view, Real3 facet) {
    return real3_sub(real3_scale(facet, 2 * real3_dot(view, facet)), view);
}

// 0 if no light gets through.
KERNEL_INLINE Real refracted_cosine(Real cosine, Real eta) {
    return real_sqrt(real_above(1 - (1 - cosine * cosine) / (eta * eta), 0));
}

KERNEL_INLINE Real3 refracted(Real3 view, Real3 facet, Real eta) {
    Real cosine = real3_dot(view, facet);
    return real3_add_scaled(real3_scale(view, -1 / eta), facet,
                            cosine / eta - refracted_cosine(cosine, eta));
}

// The share that glass reflects, by Fresnel's equations.
KERNEL_INLINE Real glass_reflectance(Real cosine, Real eta) {
    Real near = real_above(cosine, 1e-7f), far = refracted_cosine(near, eta);
    Real across = (near - eta * far) / (near + eta * far),
         along = (eta * near - far) / (eta * near + far);
    return 0.5f * (across * across + along * along);
}

// Schlick's: how far a surface's reflectance has gone from its value head-on to that at grazing.
KERNEL_INLINE Real grazing_share(Real cosine) {
    Real rest = real_clamp(1 - cosine, 0, 1), square = rest * rest;
    return square * square * rest;
}
