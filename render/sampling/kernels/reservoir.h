// Weighted reservoir sampling: keeps one of a stream of candidates, in proportion to its weight.
#pragma once

#include "render/base/kernels/kernel.h"

// Returns the lanes in which the candidate replaces the one kept. `u`, in [0, 1), is rescaled for
// the next choice.
KERNEL_INLINE Mask reservoir_select(Real *weight_sum, Real *u, Real weight, Mask valid) {
    *weight_sum = real_select(valid, *weight_sum + weight, *weight_sum);
    Real prob = weight / *weight_sum;
    Mask selected = valid & real_less(*u, prob);
    Real rescaled = real_select(selected, *u / prob, (*u - prob) / (1 - prob));
    *u = real_select(valid, real_minf(rescaled, 0.999999f), *u);
    return selected;
}
