// The distinct surfaces that bodies show: each is a mesh and its textures, written once.
#pragma once

#include "io/gltf/primitives.h"
#include "tools/export/textures.h"

typedef struct {
    const Body *body; // the first that shows it, in the render scene's model
    Shape shape;
    const Skin *skin;   // if it is a soft body's
    const Morph *morph; // of that body, or of a cord; otherwise NULL
    double scale;       // the greatest at which it is shown
    // Linear: the brightest of its bodies' colours, in each channel. A baked texture includes it.
    Vec3 color;
    bool is_color_baked;
    // Once it is written.
    Primitives primitives;
    TextureSet *textures; // by primitive
} Surface;

// A zeroed one is empty.
typedef struct {
    ARRAY(Surface) list;
    HashIndex index;
} Surfaces;

// One body's use of a surface.
typedef struct {
    const Body *body;
    const Skin *skin;
    const Morph *morph;
    const BodyStart *owner; // NULL for a cord or a studio's floor
} Drawing;

static inline Vec3 clamp_color(Vec3 color) {
    return vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1));
}

static inline Vec3 tinted_color(Vec3 color, Tint tint) {
    return clamp_color(body_state_color(&(BodyState){.tint = tint}, &(Body){.color = &color}));
}

static inline bool drawing_is_faded(const Drawing *drawing) {
    return drawing->owner && drawing->owner->is_faded && drawing->body->shape.kind != SHAPE_PLANE;
}

// sRGB, at the start.
Vec3 drawing_color(const Exporter *exporter, const Drawing *drawing);

// Returns the surface's index.
uint32_t surfaces_add(Surfaces *surfaces, const Exporter *exporter, const Drawing *drawing);

bool surfaces_write(Surfaces *surfaces, Exporter *exporter, Error *error);
void surfaces_free(Surfaces *surfaces);
