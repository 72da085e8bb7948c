// Gives scenes that are already built another camera, for previews. The image is nearly that of
// scenes built for it: the origin, a studio's floor and the media around the camera stay.
#pragma once

#include "render/scene/frame_scene.h"

// Sets all that follows from the home view but the settings. It allocates nothing, so it may be
// given a shallow copy.
void render_scene_set_home_view(RenderScene *render_scene, const View *home_view);

// Keeps the instances and their BVHs, and takes up a new image size. The scene must have no motion
// blur, and the mode that it was built in. `frame` is the one that it was built from. Photons
// are aimed from the origin, so a scene with casters is good only for a G-buffer afterwards.
void frame_scene_set_view(FrameScene *frame_scene, const View *view, const Frame *frame,
                          Pool *pool);
