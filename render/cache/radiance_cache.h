// World-space radiance cache: a spatial hash of the indirect light on diffuse surfaces. Its cells
// are cubes in each body's own axes, split by the normal, so they follow the body and not the
// camera. A path that has had a diffuse bounce can end at a cell.
#pragma once

#include "render/base/aligned_array.h"
#include "render/cache/pilot_vertex.h"

// A path's later vertices have fewer bounces left, so each of its first few has its own table.
enum { CACHE_TABLES = 3 };

// Cell coordinates wrap at this.
enum { CACHE_PERIOD = 1024 };

typedef struct {
    uint32_t key; // never 0
    Float3 light; // the radiance of a white surface, less its next-event estimation
} CacheEntry;

// A cell that finds its bucket full is left out.
typedef struct {
    CacheEntry entries[2];
} CacheBucket;

// What is known of a cell while the cache is built.
typedef struct {
    uint32_t key, samples;
    Float3 light, sum, peak;    // the last is the brightest sample
    const PilotVertex *blocker; // the nearest surface that a ray from the cell met
    float blocker_distance;     // m
    bool is_usable;
} CacheCell;

// A zeroed one is empty. Building again reuses its memory.
typedef struct RadianceCache {
    float cell_size;       // m
    float min_distance;    // a shorter ray would resolve the cells, so it does not use them; m
    Float3 world_offset;   // the camera's position in cells, modulo CACHE_PERIOD
    uint32_t bucket_count; // in each table; a power of two
    ALIGNED_ARRAY(CacheBucket) buckets;
    ARRAY(CacheCell) cells;
    Indices slots; // scratch: one more than a cell's index, by key
} RadianceCache;

// Call it before tracing the pilot paths. `cell_size` and `min_distance` are in metres.
void radiance_cache_set_grid(RadianceCache *cache, Vec3 camera, double cell_size,
                             double min_distance);

// Fills the cells for paths of that depth.
void radiance_cache_build(RadianceCache *cache, PilotWaves *waves, int depth);

void radiance_cache_free(RadianceCache *cache);
