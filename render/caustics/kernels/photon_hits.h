// Stores and loads packets of photon hits, a field at a time.
#pragma once

#include "render/caustics/kernels/photon_splat.h"
#include "render/caustics/photons.h"
#include "render/scene/kernels/camera.h"

// Every member is one SIMD register. Lengths are in metres.
typedef struct {
    Landings landings;
    Real spacing, caster_size, patch_size; // see Beam
    Real distance;                         // since they met the caster
    Real blur;        // how far a soft light, a rough surface or chance may have moved them
    Real irradiance;  // that their beams would give there, summed over the channels
    Real pilot_share; // the coarse maps take only some photons, with their flux times this
    Real sharp_share; // the sharp and smooth maps take this much
    Real cell;        // see splat_photons
    Real dilution;    // that irradiance over the pilot map's
} HitPacket;

enum { HIT_FIELDS = sizeof(HitPacket) / sizeof(Real) };

#define HIT_FIELD(member) (offsetof(HitPacket, member) / sizeof(Real))

KERNEL_INLINE float *hit_field(const PhotonHits *hits, size_t first, size_t field) {
    return hits->values + field * hits->capacity + first;
}

KERNEL_INLINE void hit_field_store(PhotonHits *hits, size_t first, size_t field, Real values) {
    real_store_unaligned(hit_field(hits, first, field), values);
}

// Returns the lanes that have a hit.
KERNEL_INLINE Mask hit_packet_load(const PhotonHits *hits, size_t first, HitPacket *packet) {
    _Pragma("GCC unroll 32") for (size_t field = 0; field < HIT_FIELDS; field++)
        real_store_unaligned((Real *)packet + field,
                             real_load_unaligned(hit_field(hits, first, field)));
    return mask_below((int)(hits->count - first));
}

// Gives it room for that many hits and one more packet, and no more.
KERNEL_FUNCTION void hits_resize(PhotonHits *hits, size_t count) {
    PhotonHits resized = {memory_new(HIT_FIELDS * (count + LANES), sizeof(float)), hits->count,
                          count + LANES};
    for (size_t field = 0; hits->count && field < HIT_FIELDS; field++)
        memcpy(hit_field(&resized, 0, field), hit_field(hits, 0, field),
               hits->count * sizeof(float));
    free(hits->values);
    *hits = resized;
}

KERNEL_INLINE void hits_append(PhotonHits *hits, const HitPacket *packet, Mask active) {
    if (hits->count + 2 * LANES > hits->capacity)
        hits_resize(hits, hits->count + PHOTONS_PER_TASK / 2);
    for (size_t field = 0; field < HIT_FIELDS; field++)
        hit_field_store(hits, hits->count, field,
                        real_compress(active, real_load_unaligned((const Real *)packet + field)));
    hits->count += mask_count(active);
}
