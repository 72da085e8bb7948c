// The scene's colours and lights, in linear light.
#pragma once

#include "render/stage.h"

Vec3 linear_from_srgb(Vec3 color);

// Sets the stage's lights and sky. A scene with no `lights` key gets two suns placed for the view.
void lighting_set(Stage *stage, const Scene *scene, const View *view);
