// Equirectangular environment map, split into extracted suns and the residual light.
// A sun in a map is a few very bright pixels. As a distant light it gets a shadow ray from every
// sample, and casts as clean a shadow as any other sun.
#pragma once

#include "core/model/assets.h"
#include "render/sampling/distribution1d.h"

enum { MAX_MAP_SUNS = 4 };

// Directions are in the map's frame: +z at its centre, +x to the right of that, +y at its top.
typedef struct {
    Vec3 direction;
    Vec3 intensity; // irradiance / pi: the radiance of a white diffuse surface facing it
    double size;    // 1 - cos(half its angle)
} MapSun;

typedef struct {
    const LinearImage *original; // borrowed; NULL if the sky is no map
    LinearImage residual;        // shares the original's pixels if there is no sun
    Vec3 mean;                   // of the residual
    Distribution1D distribution; // over the residual's pixels, by power, for importance sampling
    MapSun suns[MAX_MAP_SUNS];
    int sun_count;
} EnvironmentMap;

EnvironmentMap environment_map_build(const LinearImage *image, bool needs_distribution);
void environment_map_free(EnvironmentMap *map);
