// Path guiding for the diffuse lobe. Indoors, most indirect light comes through a few openings or
// from a few bright patches. The guide is a mixture of parallelograms that cover those, shared by
// the whole film. A bounce aims at one of them or samples the cosine, and is weighted by the
// mixture's exact pdf, so a poor guide adds noise but no bias.
#pragma once

#include "render/cache/radiance_cache.h"

enum { MAX_GUIDE_QUADS = 12, MAX_GUIDE_RAYS = 2048 };

typedef struct {
    Float3 centre, normal; // it faces the points that it serves
    Float3 edges[2];       // half of each
    Float3 duals[2];       // they give a point's coordinates along the edges, from -1 to 1
    float area;            // m^2
    float strength;        // the odds of aiming at it, over its form factor
} GuideQuad;

// A zeroed one is empty.
typedef struct PathGuide {
    GuideQuad quads[MAX_GUIDE_QUADS];
    int count;
} PathGuide;

// A diffuse bounce of a pilot path.
typedef struct {
    Float3 origin, normal, direction;
    Float3 end_normal; // zero if it met nothing
    float length;      // m
    float contrast;    // its radiance, over the mean at its origin
    float moment;      // its share of the second moment, under cosine sampling
} GuideRay;

typedef struct {
    GuideRay items[MAX_GUIDE_RAYS];
    int count;
} GuideRays;

// Picks up to `wanted` rays, in proportion to the light that they bring to the image. `cache` was
// built from `waves`.
void guide_rays_select(GuideRays *rays, const PilotWaves *waves, const RadianceCache *cache,
                       double wanted);

// Adjusts, drops and adds quads to minimise the rays' second moment.
typedef void GuideFitKernel(PathGuide *guide, const GuideRays *rays);
