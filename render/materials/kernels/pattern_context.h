// Where a pattern or a picture is evaluated.
#pragma once

#include "render/materials/kernels/texture_filter.h"

// Texture evaluation context, in object space and in units of the pattern's size.
typedef struct {
    Real3 point;
    Real3 filter_width; // along each axis
    Real3 normal;       // outward
    Real3 half;         // the body's half extents
    Real scale;         // these units in a metre
    Real pixel_width;   // the cone's, but no finer than a pixel shows; only for relief
    Uints id;
    RayCone cone;
    Mask is_sphere, is_plane, is_box;
    Mask is_cylindrical;      // the side of a capsule or a cylinder
    Mask is_axial;            // a capsule or a cylinder, so wood grain runs along y
    Mask is_flat[3];          // this coordinate is constant on the surface
    Mask has_size;            // else an image covers each face once, and the unit is the metre
    Mask has_uv;              // a picture follows the mesh's texture coordinates
    const UvMapping *mesh_uv; // per metre
} PatternContext;

// Further out, floats could not count a pattern's cells.
KERNEL_INLINE Real3 clamp_pattern_point(Real3 point) {
    return real3_min(real3_max(point, real3_splat(-2e5f)), real3_splat(2e5f));
}

KERNEL_INLINE Real middle_component(Real3 a) {
    return real_max(real_min(a.x, a.y), real_min(real_max(a.x, a.y), a.z));
}
