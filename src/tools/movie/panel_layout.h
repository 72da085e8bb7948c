// Divides a side-by-side film's picture among its panels, its chart and its shared captions.
#pragma once

#include "core/model/scene.h"
#include "draw/pen.h"

// In whole pixels.
typedef struct {
    int width, height; // of every panel
    int columns, rows, gutter;
    int top;                       // of the grid
    int spare_width, spare_height; // that the panels and gutters leave
    size_t count;
    Rect chart; // it has no size if there is none
} PanelLayout;

// The captions of `page` take their margins, and any chart a strip below the panels. The grid
// has `usual_columns`, unless that makes the panels much smaller.
bool panel_layout_compute(PanelLayout *layout, const Scene *page, size_t count, int usual_columns,
                          bool has_chart, Error *error);

// A panel's top left corner. A short last row is centred.
void panel_layout_corner(const PanelLayout *layout, size_t index, int *x, int *y);
