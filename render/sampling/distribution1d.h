// Discrete distribution, sampled in O(1) through a quantized inverse CDF.
// Unlike an alias table it keeps the items' order, so stratified samples give stratified choices.
// An item whose weight rounds to no entry is never chosen, and its pmf is 0.
#pragma once

#include "core/base/memory.h"

// A zeroed Distribution1D is empty.
typedef struct {
    Indices inverse_cdf; // item indices; empty if every weight is 0
    ARRAY(float) pmf; // by item: its weight before distribution1d_build, and its probability after
} Distribution1D;

void distribution1d_build(Distribution1D *distribution);
void distribution1d_free(Distribution1D *distribution);
