// Plot axes: the frame, grid, ticks, tick labels and axis titles.
#pragma once

#include "draw/text.h"
#include "draw/ticks.h"

// SCALE_WHOLE is linear, with ticks only at whole numbers.
typedef enum { SCALE_LINEAR, SCALE_WHOLE, SCALE_LOG } AxisScale;

typedef struct {
    Rect area;
    Ticks x, y;
    const char *x_name, *y_name;
    AxisScale x_scale, y_scale;
    StringList categories; // borrowed; if there are any, they label x in place of ticks
    bool hides_x_labels;   // a plot below it has them
    double font_size;
    Vec3 foreground;
} Axes;

typedef struct {
    double left, right, top, bottom;
} Margins;

// The space that the text needs around the area. The y title wraps to the area's height.
Margins axes_margins(const Axes *axes);

// Once the area is set, chooses as many ticks as their labels allow.
void axes_choose_x_ticks(Axes *axes, double low, double high, bool extend);
void axes_choose_y_ticks(Axes *axes, double low, double high, bool extend);

// From data coordinates to the page.
Point axes_to_page(const Axes *axes, Point value);

void axes_draw_grid(cairo_t *cr, const Axes *axes);

// The y title starts at `left`.
void axes_draw(cairo_t *cr, const Axes *axes, double left);

static inline Rect rect_inside(Rect rect, Margins margins) {
    return (Rect){rect.x + margins.left, rect.y + margins.top,
                  scalar_max(rect.width - margins.left - margins.right, 1),
                  scalar_max(rect.height - margins.top - margins.bottom, 1)};
}
