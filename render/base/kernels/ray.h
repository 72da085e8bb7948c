// A packet of rays, one per SIMD lane.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/base/ray_epsilon.h"

typedef struct {
    Real3 origin, direction; // the direction has length 1
    Real time;               // in slices since the shutter opened; valid even in inactive lanes
} Rays;
