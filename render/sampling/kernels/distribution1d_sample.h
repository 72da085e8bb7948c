// Samples a Distribution1D in each lane.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/sampling/distribution1d.h"

// Returns an item's index. The table's size is a power of two.
KERNEL_INLINE Ints distribution1d_sample(const Distribution1D *distribution, Uints bits,
                                         Mask active) {
    Ints entry = (Ints)(bits >> (32 - __builtin_ctzl(distribution->inverse_cdf.count)));
    return (Ints)gather_values(distribution->inverse_cdf.items, entry, active);
}
