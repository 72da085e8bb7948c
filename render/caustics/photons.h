// Light tracing: the photons that carry caustics, from the lights to the rough surfaces.
#pragma once

#include "render/caustics/beams.h"

enum { PHOTONS_PER_TASK = 512 };

// The places where some photons landed; see kernels/photon_hits.h.
typedef struct {
    float *values; // by field, then by hit
    size_t count, capacity;
} PhotonHits;

// The pilot map is a rough first estimate; for the others, see Caustics.
typedef enum { MAP_SHARP, MAP_SMOOTH, MAP_BLURRED, MAP_PILOT } PhotonMapKind;

// Traces the frame's photons from number `first` up to `end`, at most PHOTONS_PER_TASK of them.
typedef void PhotonKernel(const FrameScene *scene, const Beams *beams, uint32_t first, uint32_t end,
                          PhotonHits *hits);

// Sets the widths of their kernels, which all but the pilot map need.
typedef void PhotonCellKernel(const FrameScene *scene, const PhotonMap *pilot, PhotonHits *hits);

typedef void PhotonMapKernel(const FrameScene *scene, const PhotonHits *lists, size_t count,
                             PhotonMapKind kind, PhotonMap *map);

// Fills the frame's photon maps.
void photons_build(Cpu cpu, FrameScene *frame_scene);
