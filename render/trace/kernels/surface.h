// SurfaceInteraction: position, normals, material and textured colour at a packet's hits.
#pragma once

#include "render/trace/kernels/instance.h"

enum { FACE_CLIPPED = 3 };

// An InstanceShading in lanes.
typedef struct {
    Real3 color;
    Real pattern_scale;
    Ints material, handle;
    Mask is_sphere, is_plane;
    Mask is_generic;
    Uints id;
} ShadingLanes;

KERNEL_INLINE ShadingLanes shading_load(const FrameScene *scene, Ints body, Mask active) {
    RecordLanes record = record_load(scene->shadings.items, body, active);
    Ints kind = (Ints)record.field[6];
    Mask is_sphere = ints_equal(kind, ints_splat(SHAPE_SPHERE)),
         is_plane = ints_equal(kind, ints_splat(SHAPE_PLANE));
    Mask is_basic = is_sphere | is_plane | ints_equal(kind, ints_splat(SHAPE_BOX));
    return (ShadingLanes){
        record_vector(&record, 0),      record.field[3],       (Ints)record.field[4],
        (Ints)record.field[5],          active & is_sphere,    active & is_plane,
        mask_and_not(active, is_basic), (Uints)record.field[7]};
}

// The first half of a RenderMaterial, in lanes.
typedef struct {
    Real specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
} MaterialLanes;

KERNEL_INLINE MaterialLanes material_load(const FrameScene *scene, Ints material, Mask active) {
    RecordLanes record =
        record_load(scene->render_scene->materials.table.items, 2 * material, active);
    const Real *f = record.field;
    return (MaterialLanes){f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]};
}

typedef struct {
    Real3 point;
    Real ray_offset;      // spawned rays start this far from the surface, m
    Real3 normal;         // geometric, on the ray's side; on a mesh, the interpolated one
    Real3 shading_normal; // with bevelled edges and bumps
    Ints face;            // from 0 to 3; it differs across a body's sharp edges
    Real3 color;          // textured
    Real3 emission_color;
    Real highlight_share; // that fine bumps leave of a highlight in Phong mode
    Real alpha;           // of a model's blended layer, and not set elsewhere
    ShadingLanes shading;
    InstanceLanes instance;
    MaterialLanes material;
    Mask inside;  // the ray came from inside the body
    Mask is_thin; // the body has no thickness, so transmitted rays do not bend
    Mask on_bond; // it is on one of a sphere's halves of bonds, whose radius is in `instance.half`
    Mask has_pattern;
    Mask is_prefiltered; // its texture is filtered over a pixel, so more rays would find no more
    Mask is_bumped;
    // The rest is set by compute_interaction. Without glass, the factors are 1.
    Mask has_neighbours;     // it is glass, and other glass may touch it
    Real3 transmittance;     // of the medium, from the ray's origin to here
    Real incident_ior;       // of that medium
    Real eta;                // the index beyond the surface over that; 1 at a false interface
    Real3 tint;              // of light that the surface transmits
    Real transmitted_offset; // like `ray_offset`, but also past a face that touches this one
} SurfaceInteraction;

// Origin for a spawned ray: on the incident side, or on the other where `transmitted`.
KERNEL_INLINE Real3 offset_ray_origin(const SurfaceInteraction *si, Mask transmitted) {
    return real3_add_scaled(si->point, si->normal,
                            real_select(transmitted, -si->transmitted_offset, si->ray_offset));
}

KERNEL_INLINE Real3 emitted_radiance(const SurfaceInteraction *si) {
    return real3_scale(si->emission_color, si->material.emission);
}
