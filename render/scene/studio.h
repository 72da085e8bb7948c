// The studio: a seamless backdrop and three soft boxes.
//
// The backdrop is a floor of matte paper that fades into a sky of exactly its own radiance, so no
// view has a horizon and no body can reach a wall. The soft boxes are infinitely far away, so they
// suit any scale and any camera move.
#pragma once

#include "render/scene/lights.h"

// The normal of the scene's floor; else against gravity; else the camera's up.
Vec3 studio_up(const Scene *scene);

// Whether it must bring a floor, as the scene has no plane that faces up.
bool studio_needs_floor(const Scene *scene);

// The backdrop's material.
Material studio_paper(const Scene *scene);

// `lights` holds the scene's own, relative to `camera`. Where those light the whole set, the soft
// boxes are dimmed to keep the exposure.
void studio_add_lights(RenderLights *lights, const Scene *scene, const View *home_view,
                       Vec3 camera);

// Sets the ambient light and the backdrop.
void studio_set_environment(Environment *environment, const Scene *scene, const View *home_view);

// Fades the floor into the backdrop, and both toward the image's corners.
Fog studio_fog(const Environment *environment, const View *view);
