// The signed distance across a window.
#pragma once

#include "draw/contour.h"
#include "tools/figure/slice_rect.h"

// The least signed distance to any of the solids, from edge to edge, with the lowest row first. The
// caller frees `values`.
Relief window_sample(const Window *window, const Solids *solids, int columns, Pool *pool);
