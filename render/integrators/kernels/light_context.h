// What next-event estimation knows of a packet of shading points.
#pragma once

#include "render/materials/kernels/bsdf.h"
#include "render/sampling/kernels/sobol_sampler.h"
#include "render/trace/kernels/surface_interaction.h"

// The shading point that lights are sampled for.
typedef struct {
    Rays ray; // origins offset from the surface; the directions are not used
    Sampler sampler;
    Mask active;
    // In the other lanes an earlier shadow ray, going straight through, has accounted for the glass
    // lobe.
    Mask evaluates_glass;
    int bounce;
    const FrameScene *scene;
    const SurfaceInteraction *si;
    const Bsdf *bsdf;
    Mask after_rough;
    Mask is_carried;   // photons have brought what the specular lobes would send along the path
    Mask is_refracted; // of those: shadow rays have brought the rest, straight through the glass
} LightSampleContext;
