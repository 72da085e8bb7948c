// Where a pattern or a picture is evaluated.
#pragma once

#include "render/materials/kernels/texture_filter.h"

// Texture evaluation context, in object space and in units of the pattern's size.
typedef struct {
    Real3 point;
    Real3 filter_width; // along each axis
    Real3 normal;       // outward
    Real3 half;         // the body's half extents
    Mask is_sphere, is_plane;
    Mask is_cylindrical; // the side of a capsule or a cylinder
    Mask is_axial;       // a capsule or a cylinder, so wood grain runs along y
    Mask is_flat[3];     // this coordinate is constant on the surface
    Mask has_size;       // else an image covers each face once, and the unit is the metre
    Mask has_uv;         // it is a mesh with texture coordinates
    Uints id;
    RayCone cone;
    const UvMapping *mesh_uv; // per metre
} PatternContext;
