// The keys of an item of display.types.
#pragma once

#include "core/model/type_style.h"
#include "scene/fields/fields.h"

extern const FieldTable TYPE_STYLE_TABLE;

// Indexed by StyleShape, and ended by NULL.
extern const char *const STYLE_SHAPE_NAMES[];

// Its own, the scene's or a preset. NULL if it has none, or names an unknown one.
const Material *type_style_material(const TypeStyle *style, const Scene *scene);
