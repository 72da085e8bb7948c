// glTF materials.
#pragma once

#include "tools/export/surfaces.h"

// The material of one of a surface's primitives, on a body of that sRGB colour. If `tints` has
// keys, the material is the body's alone, and its colour is animated.
uint32_t material_write(Exporter *exporter, const Surface *surface, size_t primitive,
                        const Body *body, Vec3 color, bool is_faded, const KeyCurve *tints);
