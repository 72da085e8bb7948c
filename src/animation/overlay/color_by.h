// render.color_by: maps a number or a category of each moving body to its colour. It also makes the
// legend of bodies that keep their own colours.
#pragma once

#include "animation/series/quantity.h"
#include "draw/overlay/color_key.h"

// A zeroed ColorBy changes nothing.
typedef struct {
    Run run;
    Quantity quantity;
    bool has_own_colors; // each category has the colour of its bodies
    bool is_ordered;     // its categories were listed before any keyframe was read
    Bytes is_seen;       // by category; the legend leaves out those that are never shown
} ColorBy;

// Checks the expression, which needs only the run's `desc`. The key gets that of any force
// chains too. Free both even on failure.
bool color_by_begin(ColorBy *mapping, ColorKey *key, const Run *run, Error *error);

// Whether every keyframe must be added before it is finished.
bool color_by_needs_run(const ColorBy *mapping);
// Whether a frame may not be added or coloured in parts.
bool color_by_needs_whole_frames(const ColorBy *mapping);
void color_by_add(ColorBy *mapping, ColorKey *key, const Frame *frame);
void color_by_finish(ColorBy *mapping, ColorKey *key);

// Gives two runs' keys the union of their ranges, or of their categories. For more runs, merge each
// with the first, twice over.
void color_by_merge_ranges(ColorKey *a, ColorKey *b);

void color_by_apply(const ColorBy *mapping, const ColorKey *key, Frame *frame);

void color_by_free(ColorBy *mapping, ColorKey *key);
