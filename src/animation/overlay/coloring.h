// render.color_by: each moving body takes the colour of a number, or of its kind.
#pragma once

#include "animation/quantity.h"
#include "draw/overlay/color_key.h"
#include "run/input.h"

typedef enum {
    COLORING_NONE,
    COLORING_QUANTITY,
    COLORING_MASS,
    COLORING_CODES,  // a column's numbers stand for kinds
    COLORING_ENTRIES // the scene's description of a body decides its kind
} ColoringMethod;

// A zeroed Coloring changes nothing.
typedef struct {
    const Input *input;
    ColoringMethod method;
    Quantity quantity;
    Indices categories;  // by entry
    ARRAY(double) codes; // those that occur, rising
    double least, greatest;
} Coloring;

// Checks the name, which needs no simulation. Free both even on failure.
bool coloring_begin(Coloring *coloring, ColorKey *key, const Input *input, Error *error);

// Whether every keyframe must be added before it is finished.
bool coloring_needs_run(const Coloring *coloring);
void coloring_add(Coloring *coloring, const Frame *frame);
void coloring_finish(Coloring *coloring, ColorKey *key);

// Gives two runs' keys one range, which holds both.
void coloring_share(ColorKey *a, ColorKey *b);

void coloring_paint(const Coloring *coloring, const ColorKey *key, Frame *frame);

void coloring_free(Coloring *coloring, ColorKey *key);
