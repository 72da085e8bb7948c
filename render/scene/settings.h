// How a film is drawn: the scene's render settings, with all that was left out decided.
#pragma once

#include "core/model/scene.h"
#include "render/scene/camera_view.h"

typedef struct {
    RenderMode mode;
    int width, height, depth;
    int samples;
    int grid; // in Phong mode, the samples along a pixel's side
    uint32_t seed;
    bool transparent, denoise, caustics, soft_shadows;
    bool adaptive;            // in Phong mode, smooth parts of the picture may take one sample
    float occlusion_distance; // m; 0 for no ambient occlusion
    float brightest;          // the most that one sample's bounced light or highlight may show
    bool filmic, dither, deep;
    bool hides_planes; // from the camera; retouch.c lays their shadows under the picture
    bool on_white;     // it is traced as transparent, and then laid on white
} ResolvedSettings;

ResolvedSettings plan_for(const Scene *scene, const View *home);
