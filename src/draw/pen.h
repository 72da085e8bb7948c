// 2D drawing primitives on a cairo context: colours, lines, dots and images. y points down.
#pragma once

#include "core/math/vec3.h"
#include "core/model/image.h"
#include "draw/cairo_loader.h"

typedef struct {
    double x, y;
} Point;

typedef ARRAY(Point) Points;

typedef struct {
    double x, y, width, height;
} Rect;

// Colours are sRGB.
#define FOREGROUND_COLOR ((Vec3){0.1, 0.1, 0.1})
#define MUTED_COLOR ((Vec3){0.4, 0.4, 0.4})
#define BACKGROUND_COLOR ((Vec3){1, 1, 1})

// The Okabe-Ito palette, whose colours stay distinct under each kind of colour blindness. It
// repeats.
enum { SERIES_COLORS = 7 };
Vec3 pen_series_color(size_t index);

typedef enum { DASH_NONE, DASH_LONG, DASH_DOTS, DASH_MIXED, DASH_COUNT } Dash;

void pen_color(cairo_t *cr, Vec3 color);

// For the strokes that follow.
void pen_set(cairo_t *cr, Vec3 color, double width, Dash dash);

void pen_line(cairo_t *cr, Point from, Point to);

// Adds to the path. A point that is not finite leaves a gap.
void pen_polyline(cairo_t *cr, const Point *points, size_t count);

void pen_rectangle(cairo_t *cr, Rect rect);

// Filled, with an outline of another colour if `outline` is above 0.
void pen_dot(cairo_t *cr, Point centre, double radius, Vec3 color, double outline,
             Vec3 outline_color);

// Stretches an image, with or without alpha, over the rectangle.
void pen_image(cairo_t *cr, const Image *image, Rect rect);
