// Contour lines (isolines) of a sampled scalar field, by marching squares.
#pragma once

#include "draw/pen.h"

typedef struct {
    int columns, rows;
    double *values; // row by row
} ScalarGrid;

// Replaces `loops` with the outlines of where the field is below the level, in units of columns
// and rows. Each is closed, outside the grid if need be, and is followed by a point that is NaN.
void contour_trace(const ScalarGrid *grid, double level, Points *loops);
