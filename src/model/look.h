// The sky, the lights and the render settings, as a scene describes them. docs/lighting.md and
// docs/rendering.md explain each key.
#pragma once

#include "model/camera.h"
#include "model/rate.h"

typedef struct {
    Vec3 horizon, zenith;
    double haze;
} Backdrop;

typedef enum { SKY_LEFT_OUT = -1, SKY_UNIFORM, SKY_GRADIENT, SKY_DAYLIGHT, SKY_MAP } SkyKind;

typedef struct {
    SkyKind type;
    Vec3 color, horizon, zenith, ground;
    double intensity, rotation, haze, clouds;
    const char *file;
    const Backdrop *backdrop;
} Sky;

typedef enum { LIGHT_SUN, LIGHT_POINT, LIGHT_AREA } LightKind;

typedef struct {
    LightKind type;
    Vec3 direction, position, look_at, color;
    double intensity, angle, radius, width, height;
} Light;

typedef enum { MODE_PHONG, MODE_PATH } RenderMode;
typedef enum { TONE_LEFT_OUT = -1, TONE_NONE, TONE_FILMIC } ToneCurve;
typedef enum { BACKGROUND_SKY, BACKGROUND_TRANSPARENT } Background;

// Indexed by RenderMode, and ended by NULL.
extern const char *const MODE_NAMES[];

enum { DEPTH_LEFT_OUT = -1 };

typedef struct {
    int width, height, samples, depth, seed, bits;
    RenderMode mode;
    ToneCurve tone;
    Background background;
    Switch denoise, dither, adaptive;
    bool caustics, soft_shadows, ambient_occlusion;
    double occlusion_distance, exposure;
    double shutter, speed;
    Rate fps;
    LIST(Ramp) ramps;
} RenderSettings;
