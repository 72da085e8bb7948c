// Analytic lights (sun, point or sphere, spot, and rectangle), as the kernels read them.
#pragma once

#include "core/model/frame.h"
#include "render/accel/screen_grid.h"
#include "render/scene/render_scene.h"

typedef struct {
    LightKind kind;  // a spot is a LIGHT_POINT with a cone
    Float3 position; // camera-relative; for a sun, the unit direction toward it
    Float3 color;    // times its intensity
    // A sun's 1 - cos(half its angle), or a point light's radius in metres. 0 for a delta light; 1
    // for an area light.
    float size;
    Float3 normal, half_width, half_height; // of an area light; `normal` is also a spot's axis
    // Where a spot starts to fade and where it ends, as squared distances between unit directions
    // and its axis. Both are 0 for other lights.
    float cone_inner, cone_outer;
    // A soft box is a rectangular sun, whose half sides are at a distance of 1. This is its
    // radiance over its irradiance, at its centre. It is 0 for other lights.
    float box_radiance;
    bool casts_no_shadow;   // only in Phong mode
    bool ignores_planes;    // so that no wall or ceiling can block a default sun
    const ScreenGrid *grid; // light buffer for a sun with hard shadows, or NULL
} RenderLight;

typedef ARRAY(RenderLight) RenderLights;

// Of an area light or a soft box.
static inline float light_area(const RenderLight *light) {
    Float3 a = light->half_width, b = light->half_height;
    return 4 * sqrtf(a.x * a.x + a.y * a.y + a.z * a.z) * sqrtf(b.x * b.x + b.y * b.y + b.z * b.z);
}

static inline bool light_is_spot(const RenderLight *light) { return light->cone_outer > 0; }

static inline bool light_is_soft_box(const RenderLight *light) { return light->box_radiance > 0; }

// A soft box's radiance is even, but for this fraction of each half side, where it fades.
#define SOFT_BOX_EDGE 0.12f

// With no colour yet. `direction` is a unit vector toward it.
RenderLight light_soft_box(Vec3 direction, Vec3 half_width, Vec3 half_height);

// From the axis, in radians.
typedef struct {
    double inner, outer;
} ConeAngles;

ConeAngles light_cone_angles(const RenderLight *light);

// False only for a ball that lies wholly outside a spot's beam.
bool light_may_reach(const RenderLight *light, Vec3 centre, double radius);

// A scene with no `lights` key gets suns that suit the home view.
void lights_build(RenderLights *lights, const Scene *scene, const View *home_view, Vec3 camera);

void lights_add_map_suns(RenderLights *lights, const Environment *environment);

// If a scene has only the default suns, and fixed bodies block them, adds a point light.
void lights_add_indoor_light(RenderLights *lights, const RenderScene *render_scene,
                             const Frame *frame, Vec3 camera);
