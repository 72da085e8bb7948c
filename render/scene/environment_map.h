// An environment map, split into its suns and the rest of its light.
//
// A sun in a picture is a few fierce pixels. As a lamp it gets a shadow ray from every sample, and
// casts as clean a shadow as any other sun.
#pragma once

#include "core/model/assets.h"
#include "render/scene/distribution1d.h"

enum { MAX_MAP_SUNS = 4 };

// Directions are in the map's axes: +z at its middle, +x to the right of that, +y at its top.
typedef struct {
    Vec3 toward;
    Vec3 light;  // what a white matte surface facing it shows
    double size; // 1 - cos(half its angle)
} MapSun;

typedef struct {
    const Picture *whole; // borrowed; NULL if the sky is no map
    Picture rest;         // its pixels are the whole's if there is no sun
    Vec3 mean;            // of the rest
    Lots lots;            // of the rest's pixels, by the light that each gives
    MapSun suns[MAX_MAP_SUNS];
    int sun_count;
} SkyMap;

SkyMap sky_map_make(const Picture *picture, bool deal_lots);
void sky_map_free(SkyMap *map);
