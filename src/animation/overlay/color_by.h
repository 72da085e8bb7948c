// render.color_by: maps a scalar or a category of each moving body to its colour.
#pragma once

#include "animation/series/quantity.h"
#include "draw/overlay/color_key.h"
#include "run/run.h"

typedef enum {
    COLOR_BY_NONE,
    COLOR_BY_QUANTITY,
    COLOR_BY_MASS,
    COLOR_BY_CODE, // a column's numbers stand for categories
    COLOR_BY_ENTRY // a body's scene entry decides its category
} ColorByMode;

// A zeroed ColorBy changes nothing.
typedef struct {
    const RunDesc *desc;
    ColorByMode mode;
    Quantity quantity;
    Indices categories;  // by entry
    ARRAY(double) codes; // those that occur, rising
    double min, max;
} ColorBy;

// Checks the name, which needs no simulation. Free both even on failure.
bool color_by_begin(ColorBy *mapping, ColorKey *key, const RunDesc *desc, Error *error);

// Whether every keyframe must be added before it is finished.
bool color_by_needs_run(const ColorBy *mapping);
void color_by_add(ColorBy *mapping, const Frame *frame);
void color_by_finish(ColorBy *mapping, ColorKey *key);

// Gives two runs' keys the union of their ranges.
void color_by_merge_ranges(ColorKey *a, ColorKey *b);

void color_by_apply(const ColorBy *mapping, const ColorKey *key, Frame *frame);

void color_by_free(ColorBy *mapping, ColorKey *key);
