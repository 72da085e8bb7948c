// Multiple importance sampling: the light sample that a BSDF is weighted against, and the weight.
#pragma once

#include "render/base/kernels/kernel.h"

// A sampled direction to a light.
typedef struct {
    Real3 direction; // toward the light
    Real t_max;      // distance to it, m
    Real3 weight;    // radiance / (pi * pdf): the radiance of a white diffuse surface facing it
    Real pdf;        // per steradian; 0 for a delta light
    Mask valid;
} LightSample;

// MIS weight of one of two sampling techniques (Veach and Guibas, "Optimally combining sampling
// techniques for Monte Carlo rendering", 1995). A pdf of 0 marks a delta distribution, whose weight
// is 1.
KERNEL_INLINE Real power_heuristic(Real pdf, Real other_pdf) {
    Real ratio = real_minf(other_pdf / pdf, 1e9f);
    return real_select(real_positive(pdf), 1 / (1 + ratio * ratio), real_splat(1));
}
