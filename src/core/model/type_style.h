// How the bodies of one type, element, group, material or name are drawn: an item of display.types.
#pragma once

#include "core/model/scene.h"

typedef enum {
    STYLE_SHAPE_UNSET = -1,
    STYLE_SPHERE,
    STYLE_BOX,
    STYLE_CYLINDER,
    STYLE_CAPSULE,
    STYLE_ELLIPSOID,
} StyleShape;

// What it leaves unset stays as the bodies have it.
typedef struct TypeStyle {
    const char *name;
    MaterialChoice choice;
    Switch hidden;
    StyleShape shape;
    double radius, scale, opacity;
    Vec3 size, color;
} TypeStyle;

#define TYPE_STYLE_UNSET                                                                           \
    .shape = STYLE_SHAPE_UNSET, .radius = NAN, .scale = NAN, .opacity = NAN,                       \
    .size = {NAN, NAN, NAN}, .color = {NAN, NAN, NAN}

static inline bool type_style_has_material(const TypeStyle *style) {
    return style->choice.name || style->choice.material;
}

static inline bool type_style_has_size(const TypeStyle *style) {
    return !isnan(style->radius) || vec3_is_given(style->size);
}

static inline bool type_style_has_geometry(const TypeStyle *style) {
    return style->shape != STYLE_SHAPE_UNSET || !isnan(style->scale) || type_style_has_size(style);
}
