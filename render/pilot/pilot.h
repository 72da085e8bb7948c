// Gives a frame that is set indoors its path guide and, if it is to be denoised, a radiance cache.
#pragma once

#include "render/pilot/interior.h"

// A zeroed Pilot is ready. It keeps its memory from frame to frame, but nothing else.
typedef struct Pilot {
    PathGuide guide;
    RadianceCache cache;
    PilotWaves waves;
} Pilot;

// Sets the scene's `guide` and `cache`, which last until the next call. Its RenderScene must have
// an Interior.
void pilot_train(Pilot *pilot, Cpu cpu, FrameScene *scene);

// About how much memory a Pilot takes.
size_t pilot_bytes_per_frame(const RenderScene *render_scene);

// Frees the Pilot itself too. It may be NULL.
void pilot_free(Pilot *pilot);
