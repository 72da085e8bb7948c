// Bilinear lookup in the directional albedo tables, for microfacet energy compensation.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/materials/material.h"

KERNEL_INLINE Real bilinear(const Real corners[4], Real2 t) {
    return real_lerp(real_lerp(corners[0], corners[1], t.x), real_lerp(corners[2], corners[3], t.x),
                     t.y);
}

// The two values of an AlbedoCell.
KERNEL_INLINE Real2 albedo_lookup(const AlbedoCell *cells, Ints first, Real cosine, Real alpha,
                                  Mask active) {
    const float last = ALBEDO_RESOLUTION - 1e-3f;
    Real x = real_clamp(real_sqrt(cosine) * ALBEDO_RESOLUTION, 0, last);
    Real y = real_clamp(real_sqrt(alpha) * ALBEDO_RESOLUTION, 0, last);
    Ints column = ints_from_real(x), row = ints_from_real(y);
    RecordLanes cell = record_load(cells, first + row * ALBEDO_RESOLUTION + column, active);
    Real2 t = {x - real_from_ints(column), y - real_from_ints(row)};
    return (Real2){bilinear(cell.field, t), bilinear(cell.field + 4, t)};
}
