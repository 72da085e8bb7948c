// The sky, the lights and the render settings, as a scene describes them.
#pragma once

#include "core/model/camera.h"
#include "core/model/rate.h"

typedef struct {
    Vec3 horizon, zenith;
    double haze;
} Backdrop;

typedef enum {
    SKY_UNSET = -1,
    SKY_UNIFORM,
    SKY_GRADIENT,
    SKY_DAYLIGHT,
    SKY_MAP,
    SKY_STUDIO
} SkyKind;

typedef struct {
    SkyKind type;
    Vec3 color, horizon, zenith, ground;
    double intensity, rotation, haze, clouds;
    const char *file;
    const Backdrop *backdrop;
    bool keep_planes;
} Sky;

typedef enum { LIGHT_SUN, LIGHT_POINT, LIGHT_AREA, LIGHT_SPOT } LightKind;

typedef struct {
    LightKind type;
    Vec3 direction, position, look_at, color;
    double intensity, angle, softness, radius, width, height;
} Light;

typedef enum { MODE_PHONG, MODE_PATH } RenderMode;
typedef enum { TONE_UNSET = -1, TONE_NONE, TONE_FILMIC } ToneCurve;
typedef enum { BACKGROUND_SKY, BACKGROUND_TRANSPARENT, BACKGROUND_WHITE } Background;
typedef enum { GROUND_UNSET = -1, GROUND_SOLID, GROUND_SHADOWS } Ground;
typedef enum { PASS_COLOR, PASS_DEPTH, PASS_NORMAL, PASS_ID } RenderPass;
typedef enum { MAP_VIRIDIS, MAP_PLASMA, MAP_CIVIDIS, MAP_COOLWARM } ColorMap;

typedef struct {
    Vec3 point, normal;
    bool flip;
} Cut;

// Indexed by RenderMode, and NULL-terminated.
extern const char *const MODE_NAMES[];

enum { DEPTH_UNSET = -1 };

typedef struct {
    int width, height, samples, depth, seed, bits;
    RenderMode mode;
    ToneCurve tone;
    Background background;
    Switch denoise, reuse, dither, adaptive, soft_shadows, ambient_occlusion;
    bool caustics;
    double occlusion_distance, exposure;
    double shutter, speed;
    Rate fps;
    LIST(Ramp) ramps;
    Ground ground;
    RenderPass pass;
    double far; // m; 0 if unset
    const Cut *cut;
    bool outlines;
    double outline_width; // pixels; 0 if unset
    const char *color_by;
    ColorMap color_map;
    double color_min, color_max;
} RenderSettings;

static inline bool render_hides_planes(const RenderSettings *render) {
    return render->ground == GROUND_UNSET ? render->background == BACKGROUND_WHITE
                                          : render->ground == GROUND_SHADOWS;
}

static inline bool render_is_filmic(const RenderSettings *render) {
    return render->tone == TONE_UNSET ? render->mode == MODE_PATH : render->tone == TONE_FILMIC;
}
