// Samples the signed distance field on a regular grid over a slice.
#pragma once

#include "draw/contour.h"
#include "tools/figure/sdf_slice.h"

// The field of the bodies' union (the minimum), from edge to edge, bottom row first. The caller
// frees `values`.
ScalarGrid sdf_grid_sample(const SdfSlice *slice, const SdfBodies *bodies, int columns, Pool *pool);
