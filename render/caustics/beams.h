// Plans a frame's photons: which light sends how many at which part of which body.
#pragma once

#include "render/scene/casters.h"

// The photons that one light sends through one patch of a caster's bounding box. The patch is on
// the far side, where each ray leaves the box once, even from a light inside it.
typedef struct {
    const RenderLight *light; // NULL for an emissive body
    uint32_t emitter, caster; // instances
    // From the caster's centre, in its axes. A ball's are in the world's, so that its photons do
    // not turn with it.
    Float3 centre, half_width, half_height;
    Float3 inward;
    float area;        // m^2
    float depth;       // no ray crosses more of the box, m
    float size;        // the caster's radius as the light sees it, m
    float patch_size;  // its radius, if the face is split; else very large
    float travel;      // of the caster while the shutter is open, m
    float light_angle; // the light's angular radius
    float spacing;     // between photons, across the beam, m
    float overlap; // all the emissive bodies' light at the caster over this one's; 1 for a light
    uint32_t seed;
    uint32_t first, count; // among all the frame's photons
} Beam;

typedef ARRAY(Beam) Beams;

// Returns the number of photons.
uint32_t beams_plan(Beams *beams, const FrameScene *frame_scene);

// The width of a pixel at that point, whichever way the camera looks, m.
static inline double pixel_width_at(const FrameScene *frame_scene, Vec3 point) {
    double pixel_size = frame_scene->cameras.items->pixel_size;
    return frame_scene->orthographic ? pixel_size : pixel_size * vec3_length(point);
}
