// Pilot paths: a few thousand camera paths, traced before a frame's tiles, that train its path
// guide and its radiance cache.
#pragma once

#include "render/guiding/path_guide.h"
#include "render/scene/frame_scene.h"

enum { PILOT_WAVE_PATHS = 512, PILOT_DEPTH = 64 };

// A zeroed Pilot is ready. It keeps its memory from frame to frame, but nothing else.
typedef struct Pilot {
    PathGuide guide;
    RadianceCache cache;
    PilotWaves waves;
    Accel scenery[2]; // opaque and glass
} Pilot;

// Traces one wavefront. `grid` gives the vertices their cells; the scene must have no cache itself,
// and a depth of PILOT_DEPTH.
typedef void PilotWaveKernel(const FrameScene *scene, const RadianceCache *grid, size_t wave,
                             PilotVertices *vertices);

// Sets the scene's `guide` and `cache`, if they would pay. They last until the next call.
void pilot_train(Pilot *pilot, Cpu cpu, FrameScene *scene);

// Frees the Pilot itself too. It may be NULL.
void pilot_free(Pilot *pilot);
