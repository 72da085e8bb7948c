// The vertices of pilot paths, which train the radiance cache and the path guide.
#pragma once

#include "core/base/memory.h"
#include "core/math/vec3.h"

enum { NO_NEXT = 0 }; // as the index of a next vertex, which is never the first

// A vertex, and the ray that leaves it. If that ray is from the diffuse lobe, `weight`, `light` and
// `value` omit the albedo, and are a sample of what the vertex's cell holds.
typedef struct {
    Float3 point, normal, direction;
    float length;  // of the ray, m
    Float3 albedo; // of the diffuse lobe
    Float3 weight; // the throughput from here to the next vertex
    Float3 light;  // weighted: what the ray met by itself
    Float3 direct; // next-event estimation here
    Float3 value;  // weighted: all the light along the ray; radiance_cache_build sets it
    float scale;   // 1 / the probability of the lobe and of Russian roulette; 0 if there is no ray
    uint32_t cell; // its key, until radiance_cache_build replaces that by its index
    uint16_t next; // in the same wavefront, or NO_NEXT
    bool is_diffuse; // there is a ray, from the diffuse lobe
} PilotVertex;

// One wavefront's, in the order of their bounces.
typedef ARRAY(PilotVertex) PilotVertices;

typedef ARRAY(PilotVertices) PilotWaves;

static inline double float3_sum(Float3 a) { return (double)(a.x + a.y + a.z); }
