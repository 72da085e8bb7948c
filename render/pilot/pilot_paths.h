// Pilot paths: a few thousand camera paths that train the path guide and the radiance cache.
// They start from views spread over the whole film, so they stay put when the camera moves.
#pragma once

#include "render/cache/radiance_cache.h"
#include "render/scene/frame_scene.h"

enum { PILOT_WAVE_PATHS = 512, PILOT_DEPTH = 64, PILOT_VIEWS = 32 };

// What to trace.
typedef struct {
    const FrameScene *scene; // it must have no cache
    const View *views;       // PILOT_VIEWS of them
    uint32_t round;          // each has its own random numbers
    double paths;            // rounded up to whole wavefronts
} PilotPass;

// Replaces the contents of `waves`, and reuses their memory. The vertices get their cells from
// `grid`.
void pilot_paths_trace(PilotWaves *waves, Cpu cpu, PilotPass pass, const RadianceCache *grid);

// Traces one wavefront. The scene's depth must be PILOT_DEPTH.
typedef void PilotWaveKernel(const PilotPass *pass, const RadianceCache *grid, size_t wave,
                             PilotVertices *vertices);

// The size of a cell that gets some sixty samples in a cubic room, m.
static inline double pilot_cell_size(double free_path, double paths) {
    return 17 * free_path / sqrt(paths);
}

static inline double image_samples(const ResolvedSettings *settings) {
    return (double)settings->width * settings->height * settings->samples;
}
