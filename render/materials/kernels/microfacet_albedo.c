// Integrates the directional albedo of the microfacet BSDFs; see AlbedoCell.
#include "render/materials/kernels/microfacet.h"
#include "render/materials/material.h"

enum { CORNERS = ALBEDO_RESOLUTION + 1, ALBEDO_SAMPLES = 256 };

AlbedoKernel KERNEL_VARIANT(integrate_albedo);

KERNEL_INLINE Real masking_weight(Real alpha, Real3 wo, Real cos_i) {
    return real_where(real_positive(cos_i), smith_g2_over_g1(alpha, wo.z, cos_i));
}

KERNEL_INLINE Real glass_albedo(Real alpha, Real eta, Real3 wo, Real3 wm) {
    return real_lerp(masking_weight(alpha, wo, -refract(wo, wm, eta).z),
                     masking_weight(alpha, wo, reflect(wo, wm).z),
                     fresnel_dielectric(real3_dot(wo, wm), eta));
}

static Real2 mean_albedos(float ior, Real cosine, Real alpha) {
    Real3 wo = {real_sqrt(1 - cosine * cosine), real_splat(0), cosine};
    Real2 sum = {real_splat(0), real_splat(0)};
    for (uint32_t k = 0; k < ALBEDO_SAMPLES; k++) {
        // A golden-ratio lattice, warped toward the few steep microfacets, which lose the most
        // energy.
        float stratum = ((float)k + 0.5f) / ALBEDO_SAMPLES, weight = 2 * stratum / ALBEDO_SAMPLES;
        Real2 u = {real_splat(1 - stratum * stratum),
                   real_splat((float)(k * 0x9e3779b9U) * 0x1p-32f)};
        Real3 wm = sample_visible_normal(alpha, wo, u);
        if (ior > 0) {
            sum.x += weight * glass_albedo(alpha, real_splat(ior), wo, wm);
            sum.y += weight * glass_albedo(alpha, real_splat(1 / ior), wo, wm);
        } else {
            Real albedo = weight * masking_weight(alpha, wo, reflect(wo, wm).z);
            sum.x += albedo;
            sum.y += albedo * schlick_weight(real3_dot(wo, wm));
        }
    }
    return sum;
}

void KERNEL_VARIANT(integrate_albedo)(float ior, AlbedoCell *cells) {
    float first[CORNERS * CORNERS + LANES], second[CORNERS * CORNERS + LANES];
    for (int start = 0; start < CORNERS * CORNERS; start += LANES) {
        Ints corner = ints_iota() + start;
        Real root = real_from_ints(corner % CORNERS) / ALBEDO_RESOLUTION;
        Real roughness = real_from_ints(corner / CORNERS) / ALBEDO_RESOLUTION;
        Real2 albedos =
            mean_albedos(ior, real_maxf(root * root, 1e-4f), roughness_to_alpha(roughness));
        real_store_unaligned(first + start, albedos.x);
        real_store_unaligned(second + start, albedos.y);
    }
    for (int cell = 0; cell < ALBEDO_CELLS; cell++) {
        for (int k = 0; k < 4; k++) {
            int corner =
                (cell / ALBEDO_RESOLUTION + k / 2) * CORNERS + cell % ALBEDO_RESOLUTION + k % 2;
            cells[cell].first[k] = first[corner];
            cells[cell].second[k] = second[corner];
        }
    }
}
