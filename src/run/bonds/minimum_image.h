// The minimum-image convention, for points any number of cells apart, and for any skew.
#pragma once

#include "core/model/cell.h"

typedef struct {
    Cell cell;
    Vec3 reciprocals[3]; // zero along an edge that is not periodic
    double safe_square;  // no other image is nearer than one within this squared distance
} MinimumImage;

MinimumImage minimum_image_of(const Cell *cell);

// The shortest way from one point to any periodic image of another.
Vec3 minimum_image_span(const MinimumImage *images, Vec3 from, Vec3 to);
