// A box's shape on a curtain. Seen at a slant, a box fills little of the rectangle round it.
#pragma once

#include "core/math/vec3.h"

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
} Silhouette;

// An empty one, whose strips run along the box's edges.
Silhouette silhouette_along(const Corners *box);

// Takes in the corners, and whatever is within `margin` of them along x and y.
void silhouette_add(Silhouette *silhouette, const Corners *box, double margin);

// Narrows a stretch of x to what the silhouette has between two values of y. It may become empty.
void silhouette_clip(const Silhouette *silhouette, double top, double bottom, double *left,
                     double *right);
