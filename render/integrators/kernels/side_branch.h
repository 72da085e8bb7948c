// Paths that branch off a camera ray, of which one is kept and traced.
#pragma once

#include "render/integrators/kernels/path_state.h"

// Reservoir of the paths that branch off a camera ray, of which one is traced.
typedef struct {
    PathState paths;
    Rays rays;
    Real weight, weight_sum; // of the selected branch, and of all
    Real u;                  // in [0, 1); rescaled after each choice for reuse
} SideBranch;

// `paths` has the throughput from the camera.
KERNEL_INLINE void side_branch_add(SideBranch *side, const PathState *paths, const Rays *rays,
                                   Mask valid) {
    Real weight = real3_sum(paths->throughput);
    Mask selected =
        reservoir_select(&side->weight_sum, &side->u, weight, valid & real_positive(weight));
    side->weight = real_select(selected, weight, side->weight);
    SELECT_FIELDS(selected, paths, &side->paths);
    SELECT_FIELDS(selected, rays, &side->rays);
}
