// Shadow catcher: planes that the camera does not see, but that still show the shadows on them.
#pragma once

#include "core/model/image.h"
#include "render/scene/frame_scene.h"

// The shadow is the sum of the last two.
typedef enum {
    SHADOW_PROBE,  // one ray to each light's centre, which shows where shadows have edges
    SHADOW_LIGHTS, // less what caustics give back
    SHADOW_SKY,
} ShadowTerm;

// A fraction of all the light on the planes, from -1 to 1, in fixed point.
typedef int16_t Shadow;
enum { FULL_SHADOW = 1 << 13 };

// Pixels that are traced together. The capacity is a whole number of packets.
enum { SHADOW_BATCH = 1024 };
typedef struct {
    int32_t x[SHADOW_BATCH], y[SHADOW_BATCH];
    int count;
} ShadowPixels;

// Sets those pixels of `shadows`, which has rows of `pitch`, to the light that bodies occlude.
typedef void ShadowCatcherKernel(const FrameScene *frame_scene, ShadowTerm term,
                                 const ShadowPixels *pixels, Shadow *shadows, size_t pitch);

// How far bodies occlude the sky, m; 0 if they do not.
float shadow_catcher_sky_range(const RenderScene *render_scene);

// Does nothing unless the settings hide the planes.
void shadow_catcher_composite(Cpu cpu, const FrameScene *frame_scene, Image *image);
