// A box's 2D silhouette on a screen grid. Seen at an angle, a box fills little of its bounding
// rectangle.
#pragma once

#include "core/math/vec3.h"

// Corner k has bit a set if it is at the high end of axis a. On a grid, z is not used.
typedef struct {
    Vec3 corners[8];
} BoxCorners;

// The points whose x - slope * y lies from `min` to `max`.
typedef struct {
    double slope, min, max;
} Slab;

// The intersection of three slabs.
typedef struct {
    Slab slabs[3];
} Silhouette;

// An empty one, whose slabs run along the box's edges.
Silhouette silhouette_along(const BoxCorners *box);

// Extends it to contain the corners, padded by `margin` along x and y.
void silhouette_add(Silhouette *silhouette, const BoxCorners *box, double margin);

// Clips an interval of x to the silhouette between two values of y. It may become empty.
void silhouette_clip(const Silhouette *silhouette, double top, double bottom, double *left,
                     double *right);
