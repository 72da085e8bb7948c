// Takes out of two pictures whatever depends on how they were stored, or is not to count.
#pragma once

#include "tools/compare/metrics.h"

// Afterwards they have the lesser of their two depths, alpha only if either is anywhere less than
// opaque, black under alpha 0, and opaque grey in the ignored areas.
void align_pictures(Image pictures[2], const Areas *ignored);

// The part of `area` that lies within `bounds`. Its sides are 0 if there is none.
Area area_within(Area area, Area bounds);

// Writes a run of a row into one array for each channel, from 0 to 255, with colours multiplied by
// alpha. Places outside the picture repeat its edge.
void align_read_row(const Image *picture, int y, int first, int count, float *const channels[4]);
