// The light that comes from far away, as the kernels want it.
#pragma once

#include "core/model/scene.h"
#include "render/scene/camera_view.h"
#include "render/scene/environment_map.h"

// Linear light by direction. If it is uniform, only `horizon` counts.
typedef struct {
    bool uniform;
    Float3 horizon, zenith, ground;
    Float3 aureole, toward_sun; // the glow that daylight has round the sun
} Gradient;

typedef struct {
    Gradient light; // with a map, a uniform tint for it
    SkyMap map;
    float clouds; // the share of daylight's sky that they cover; they are seen, but light nothing
    Float3 cloud_color;
    bool has_backdrop;
    Gradient backdrop;
    Float3 right, up, front; // `front` is where the middle of a map lies
    Float3 ambient;          // what lights every surface in Phong mode
    double haze;             // as the scene gives it, m; 0 for none
    bool softens_horizon;    // daylight's own haze, when the scene gives none
} Heavens;

// In one frame.
typedef struct {
    float start;     // m
    float per_metre; // beyond that; things half fade at its inverse; 0 for none
    bool planes_only;
} Haze;

Haze haze_for(const Heavens *heavens, const Scene *scene, const View *home, Vec3 camera);

void heavens_make(Heavens *heavens, const Scene *scene, const Assets *assets, const View *home);
void heavens_free(Heavens *heavens);
