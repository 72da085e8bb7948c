// Mixes images with colours and with each other, in premultiplied sRGB as video editors do.
#pragma once

#include "core/model/pixel.h"
#include "core/model/scene.h"

static inline FloatRgba blend_opaque(Vec3 color) {
    return (FloatRgba){{(float)color.x, (float)color.y, (float)color.z, 1}};
}

// What an empty picture holds: black, or a white or transparent background.
static inline FloatRgba blend_blank(Background background) {
    return background == BACKGROUND_TRANSPARENT
               ? (FloatRgba){0}
               : blend_opaque(vec3_splat(background == BACKGROUND_WHITE));
}

// `share` is the colour's, from 0 to 1.
void blend_rows(Image *image, RowSpan rows, FloatRgba color, double share);

// `share` is that of `other`, which has the same size and format.
void blend_images(Image *image, const Image *other, double share);
