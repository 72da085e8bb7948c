// Measures how much light a field of microfacets gives back; see AlbedoCell.
#include "render/integrators/kernels/microfacet.h"

enum { CORNERS = ALBEDO_STEPS + 1, FACETS = 256 };

AlbedoKernel THIS_BUILD(measure_albedo);

KERNEL_INLINE Real escaping(Real alpha, Real3 view, Real rise) {
    return real_where(real_positive(rise), unshadowed(alpha, view.z, rise));
}

KERNEL_INLINE Real glass_albedo(Real alpha, Real eta, Real3 view, Real3 facet) {
    return real_lerp(escaping(alpha, view, -refracted(view, facet, eta).z),
                     escaping(alpha, view, reflected(view, facet).z),
                     glass_reflectance(real3_dot(view, facet), eta));
}

static Real2 mean_albedos(float ior, Real cosine, Real alpha) {
    Real3 view = {real_sqrt(1 - cosine * cosine), real_all(0), cosine};
    Real2 sum = {real_all(0), real_all(0)};
    for (uint32_t k = 0; k < FACETS; k++) {
        // A lattice on the golden ratio, crowded toward the few steep facets, which lose the most.
        float even = ((float)k + 0.5f) / FACETS, weight = 2 * even / FACETS;
        Real2 random = {real_all(1 - even * even), real_all((float)(k * 0x9e3779b9U) * 0x1p-32f)};
        Real3 facet = visible_facet(alpha, view, random);
        if (ior > 0) {
            sum.x += weight * glass_albedo(alpha, real_all(ior), view, facet);
            sum.y += weight * glass_albedo(alpha, real_all(1 / ior), view, facet);
        } else {
            Real kept = weight * escaping(alpha, view, reflected(view, facet).z);
            sum.x += kept;
            sum.y += kept * grazing_share(real3_dot(view, facet));
        }
    }
    return sum;
}

void THIS_BUILD(measure_albedo)(float ior, AlbedoCell *cells) {
    float first[CORNERS * CORNERS + LANES], second[CORNERS * CORNERS + LANES];
    for (int start = 0; start < CORNERS * CORNERS; start += LANES) {
        Ints corner = ints_counting() + start;
        Real root = real_from_ints(corner % CORNERS) / ALBEDO_STEPS;
        Real roughness = real_from_ints(corner / CORNERS) / ALBEDO_STEPS;
        Real2 albedos = mean_albedos(ior, real_above(root * root, 1e-4f), alpha_of(roughness));
        real_write(first + start, albedos.x);
        real_write(second + start, albedos.y);
    }
    for (int cell = 0; cell < ALBEDO_CELLS; cell++) {
        for (int k = 0; k < 4; k++) {
            int corner = (cell / ALBEDO_STEPS + k / 2) * CORNERS + cell % ALBEDO_STEPS + k % 2;
            cells[cell].first[k] = first[corner];
            cells[cell].second[k] = second[corner];
        }
    }
}
