// The slice of an SDF figure: choosing the cutting plane, and the rectangle of it to show.
#pragma once

#include "tools/figure/sdf_bodies.h"

// An axis-aligned rectangle in space.
typedef struct {
    int normal, x_axis, y_axis; // axes
    double offset;
    Limits x, y;
    bool has_one_body; // it shows one body, so it leaves more space for the field around it
} SdfSlice;

// The requested plane, or else one through as many bodies as possible. Its limits are unset.
SdfSlice sdf_slice_choose(const SdfBodies *bodies, SliceSpec requested, Vec3 up);

bool sdf_slice_cuts(const SdfSlice *slice, const SdfBody *body);

// Grows the limits to hold the bodies that the plane cuts.
void sdf_slice_include(SdfSlice *slice, const SdfBodies *bodies);

// Clips the limits to a body's AABB plus a margin. Returns false if nothing is left.
bool sdf_slice_clip(SdfSlice *slice, const SdfBody *body, double margin);

// Adds margins, and limits the aspect ratio.
void sdf_slice_pad(SdfSlice *slice);
