// Depth-tested 3D annotations: cell wireframes, arrows, trails and contact points. They are drawn
// as vector paths, in pixel coordinates.
#pragma once

#include "draw/overlay/depth_buffer.h"
#include "draw/overlay/theme.h"

// Set the first three in a zeroed MarkContext. Its owner frees `visible_line.parts.items`.
typedef struct {
    cairo_t *cr;
    const DepthBuffer *depth_buffer;
    Theme theme;
    VisibleLine visible_line;
} MarkContext;

// With finer lines that divide it into so many cells along each edge.
void mark_cell(MarkContext *marks, const Cell *cell, Vec3 divisions);

// `radius` is the body's, m. A small body gets a finer mark.
void mark_arrow(MarkContext *marks, Vec3 from, Vec3 to, double radius);

// A point that is NaN leaves a gap. `width` scales the default.
void mark_trail(MarkContext *marks, const Vec3 *points, size_t count, Vec3 color, double radius,
                double width);

// A dot, or a ring if it lies behind one of the two bodies that touch there.
void mark_contact(MarkContext *marks, Vec3 point, uint32_t a, uint32_t b, double radius);

// Adds a part of a flat arrow's outline to the path. `head` is its head's full length, in pixels.
void mark_arrow_path(cairo_t *cr, Point from, Point to, double head, VisibleSpan part);
