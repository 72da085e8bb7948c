// Approximate pictures: the film's own sky, lights and tone, but no motion blur, and any size,
// integrator and sample count. A large frame's BVHs are kept while only the camera changes.
#pragma once

#include "tools/view/pictures/shot_plan.h"

typedef struct {
    RenderMode mode;
    int samples;
    // Of the shot's width and height, and at most 1: as it is traced, and as the screen shows it.
    double scale, screen_scale;
} PreviewSettings;

// A zeroed Preview is ready. It must not move.
typedef struct {
    MovieContext context; // a shallow copy of the plan's, with the preview's settings
    FrameRenderer renderer;
    Image traced, enlarged;
    double screen_scale;
    // Of the frame scene.
    unsigned long plan_serial; // 0 if there is none
    double time, build_seconds, build_distance;
    RenderMode mode;
} Preview;

// Makes the renderer's frame scene that frame's.
bool preview_prepare(Preview *preview, const ShotPlan *plan, long frame, PreviewSettings settings,
                     Error *error);

// Points the prepared scene's camera elsewhere, for an image of that size.
void preview_aim(Preview *preview, const View *view, int width, int height);

// Draws the prepared frame. With captions, it is enlarged to the screen's size, to keep them sharp.
// The image lasts until the next call.
bool preview_draw(Preview *preview, const Image **image, Error *error);

void preview_free(Preview *preview);
