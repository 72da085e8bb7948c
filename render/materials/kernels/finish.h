// A surface's appearance at a point, as a pattern gives it.
#pragma once

#include "render/materials/kernels/bump.h"

typedef struct {
    Real3 color;
    Bump bump;      // in object space
    Real roughness; // before the bump's variance is added
} Finish;
