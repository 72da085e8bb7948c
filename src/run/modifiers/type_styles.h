// display.types and display.radius_scale: other shapes, sizes and materials, and hidden bodies.
#pragma once

#include "run/bonds/bonds.h"

typedef struct TypeStyler TypeStyler;

// Points `shown` at restyled bodies and descriptions, which the styler owns. Styles are matched
// against `plain`, which has the same ids, and is borrowed. `*styler` is NULL if there is nothing
// to do. Close it even on failure. It needs no keyframes. `bonds` is NULL unless they are drawn.
bool type_styles_open(TypeStyler **styler, const RunDesc *plain, const Bonds *bonds, RunDesc *shown,
                      Error *error);
void type_styles_close(TypeStyler *styler);

// NULL is allowed.
bool type_styles_hide_any(const TypeStyler *styler);

// Sets radii and tints, and a byte for each state that says whether it is drawn. The frame may be
// a part of one, and several threads may call it at once.
void type_styles_apply(const TypeStyler *styler, Frame *frame, Bytes *is_drawn);
