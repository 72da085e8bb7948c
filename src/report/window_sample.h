// The signed distance across a window.
#pragma once

#include "figure/contour.h"
#include "report/window.h"

// The least signed distance to any of the solids, from edge to edge, with the lowest row first. The
// caller frees `values`.
Relief window_sample(const Window *window, const Solids *solids, int columns, Pool *pool);
