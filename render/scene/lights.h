// The scene's lamps, as the kernels want them.
#pragma once

#include "core/model/frame.h"
#include "render/accel/screen_grid.h"
#include "render/scene/render_scene.h"

typedef struct {
    LightKind kind;
    Float3 place; // the unit direction toward a sun; otherwise the position, from the camera
    Float3 color; // times its intensity
    // A sun's 1 - cos(half its angle), or a bulb's radius in metres. 0 for a point; 1 for an area.
    float size;
    Float3 facing, across, upward; // an area's normal, and half its width and height
    bool passes_planes;            // so that no wall or ceiling can shut out a default sun
    const Curtain *curtain;        // for a sharp sun's shadows, or NULL
} Lamp;

typedef ARRAY(Lamp) Lamps;

// A scene with no `lights` key gets suns that suit the home view.
void lamps_set(Lamps *lamps, const Scene *scene, const View *home, Vec3 camera);

void lamps_add_map_suns(Lamps *lamps, const Heavens *heavens);

// If the default suns are all that a scene has, and fixed bodies shut them out, adds a bulb.
void lamps_light_room(Lamps *lamps, const RenderScene *render_scene, const Frame *frame,
                      Vec3 camera);
