// The scene's render settings, with every default resolved.
#pragma once

#include "core/model/scene.h"
#include "render/scene/camera_view.h"

typedef struct {
    RenderMode mode;
    int width, height, depth;
    int samples;
    int grid; // in Phong mode, the samples per pixel side
    uint32_t seed;
    bool transparent, denoise, caustics, soft_shadows;
    bool adaptive;            // in Phong mode, smooth regions may take one sample per pixel
    float occlusion_distance; // m; 0 for no ambient occlusion
    float firefly_clamp;      // upper limit on one sample's indirect or highlight radiance
    bool filmic, dither, is_16bit;
    bool hides_planes; // planes are hidden from the camera; the shadow catcher shows their shadows
    bool on_white;     // traced as transparent, and then composited over white
} ResolvedSettings;

ResolvedSettings settings_resolve(const Scene *scene, const View *home_view);
