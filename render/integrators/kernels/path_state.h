// State of a packet of paths, and the radiance that they collect.
#pragma once

#include "render/integrators/kernels/emitter_lighting.h"

enum {
    AFTER_DIFFUSE = 1,
    AFTER_ROUGH = 2,
    SKIP_LIGHTS = 4,      // add_highlights has already accounted for analytic lights along this ray
    AFTER_CASTER = 8,     // photons have brought the light that this ray would find
    AFTER_REFRACTOR = 16, // and shadow rays the rest, straight through that caster
    CHAIN_STEP = 256,     // not a bit: it is added for each smooth surface before the first vertex
};

// Every member is one SIMD register, so that paths can be compacted field by field.
typedef struct {
    Real3 throughput, radiance; // both relative to the sample's demodulated signal
    Real albedo;                // the first hit's, which scales that signal in the image
    Real pdf;         // of the last direction, if light sampling could have found it too; else 0
    Real guide_boost; // of that direction; see guided_mis.h
    Real cone_width;  // of the ray cone, m
    Ints flags;       // AFTER_DIFFUSE and the like
    Ints sample;      // its index in the wavefront
    Uints sobol_index;
} PathState;

// Paths that have hit something.
typedef struct {
    PathState paths;
    Rays rays;
    Real distance;
    Ints body;
} PathHits;

// The samples that nearly every packet needs are generated ahead; see generate_camera_packets.
typedef struct {
    Uints sobol_index;
    Real2 u_light, u_bsdf;
} PathSamples;

// How many bounces lie between the camera and the vertex that is `bounce` after the first.
KERNEL_INLINE Ints bounces_from_camera(const PathState *paths, int bounce) {
    return bounce + (Ints)((Uints)paths->flags / CHAIN_STEP);
}

// The lanes of that vertex that have bounces left.
KERNEL_INLINE Mask is_above_depth(const FrameScene *scene, const PathState *paths, int bounce) {
    return ints_less(bounces_from_camera(paths, bounce),
                     ints_splat(scene->render_scene->settings.depth));
}

KERNEL_INLINE Real3 demodulate(Real3 radiance, Real3 albedo) {
    albedo = real3_max(albedo, real3_splat(1e-6f));
    return (Real3){radiance.x / albedo.x, radiance.y / albedo.y, radiance.z / albedo.z};
}

KERNEL_INLINE void add_radiance(PathState *paths, Mask mask, Real3 radiance) {
    paths->radiance = real3_select(
        mask, real3_add(paths->radiance, real3_mul(paths->throughput, radiance)), paths->radiance);
}
