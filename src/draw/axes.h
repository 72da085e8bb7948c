// The frame of a plot: its ticks, their numbers, and the names of its axes.
#pragma once

#include "draw/text.h"
#include "draw/ticks.h"

typedef struct {
    Rect area;
    Ticks x, y;
    const char *x_name, *y_name;
    bool hides_x_numbers; // a plot below it has them
    double font_size;
    Vec3 ink;
} Scales;

typedef struct {
    double left, right, top, bottom;
} Margins;

// What the lettering takes round the area. The name of y wraps to the area's height.
Margins scales_margins(const Scales *scales);

// For an area that is set: as many ticks as have room for their numbers.
void scales_choose_x(Scales *scales, double low, double high, bool widen);
void scales_choose_y(Scales *scales, double low, double high, bool widen);

Point scales_place(const Scales *scales, Point value);

void scales_draw_grid(cairo_t *cr, const Scales *scales);

// The name of y starts at `left`.
void scales_draw(cairo_t *cr, const Scales *scales, double left);

static inline Rect rect_inside(Rect rect, Margins margins) {
    return (Rect){rect.x + margins.left, rect.y + margins.top,
                  scalar_max(rect.width - margins.left - margins.right, 1),
                  scalar_max(rect.height - margins.top - margins.bottom, 1)};
}
