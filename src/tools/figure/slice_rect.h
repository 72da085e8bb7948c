// The part of a plane through the solids that a figure shows.
#pragma once

#include "tools/figure/sdf_bodies.h"

// A rectangle at right angles to an axis.
typedef struct {
    int normal, across, upward; // axes
    double offset;
    Limits x, y;
    bool is_lone; // it shows one solid, so the field round it is the subject
} Window;

// The plane that was asked for, or else one through as many solids as it can be. It has no limits.
Window window_choose(const Solids *solids, Slice asked, Vec3 up);

bool window_cuts(const Window *window, const Solid *solid);

// Widens its limits to hold what it cuts.
void window_include(Window *window, const Solids *solids);

// Shrinks its limits to a solid's, with a margin. Returns false if nothing is left.
bool window_narrow(Window *window, const Solid *solid, double margin);

// Adds margins, and keeps it from being very long or tall.
void window_finish(Window *window);
