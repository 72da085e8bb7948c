// A box's shape on a curtain. Seen at a slant, a box fills little of the rectangle round it.
#pragma once

#include "math/vec3.h"

// Corner k has bit a set if it is at the high end of axis a. On a curtain, z is not used.
typedef struct {
    Vec3 corners[8];
} Corners;

// The points whose x - slope * y lies from `least` to `most`.
typedef struct {
    double slope, least, most;
} Strip;

// What three strips share.
typedef struct {
    Strip strips[3];
} Outline;

// An empty one, whose strips run along the box's edges.
Outline outline_along(const Corners *box);

// Takes in the corners, and whatever is within `margin` of them along x and y.
void outline_add(Outline *outline, const Corners *box, double margin);

// Narrows a stretch of x to what the outline has between two values of y. It may become empty.
void outline_clip(const Outline *outline, double top, double bottom, double *left, double *right);
