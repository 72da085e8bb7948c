// Environment light (sky gradient, daylight or map), backdrop and fog, as the kernels read them.
#pragma once

#include "core/model/scene.h"
#include "render/scene/camera_view.h"
#include "render/scene/environment_map.h"

// Radiance by direction. If it is uniform, only `horizon` counts.
typedef struct {
    bool uniform;
    Float3 horizon, zenith, ground;
    Float3 aureole, sun_direction; // daylight's glow around the sun, or that of a studio's ceiling
} SkyGradient;

typedef struct {
    SkyGradient light; // with a map, a uniform tint for it
    EnvironmentMap map;
    float clouds; // cloud cover of a daylight sky, 0 to 1; clouds are visible but light nothing
    Float3 cloud_color;
    bool has_backdrop;
    SkyGradient backdrop;
    Float3 right, up, front; // `front` is the direction of a map's centre
    Float3 ambient;          // Phong mode's ambient term
    double fog_distance;     // the scene's `haze`, m; 0 for none
    bool has_default_fog;    // daylight softens the horizon when the scene gives no `haze`
    bool is_studio;
    float centre_gain, edge_gain; // a studio's; see Vignette
} Environment;

// Scales the radiance of a studio's planes and backdrop, by direction. All zero for none.
typedef struct {
    Float3 axis;
    float falloff; // halvings, for each unit of squared distance between a direction and the axis
    float centre_gain, edge_gain;
    float ceiling_start; // the sine of an elevation that is above the image
} Vignette;

// Distance fog in one frame.
typedef struct {
    float start;   // m
    float density; // 1/m, beyond `start`; transmittance is one half at its inverse; 0 for none
    Vignette vignette;
    bool planes_only;
} Fog;

Fog fog_for_frame(const Environment *environment, const Scene *scene, const View *home_view,
                  const View *view);

void environment_build(Environment *environment, const Scene *scene, const Assets *assets,
                       const View *home_view);
void environment_free(Environment *environment);
