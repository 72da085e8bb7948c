// Panel layout: a grid of equally sized images, with their captions.
#pragma once

#include "tools/figure/figure_camera.h"
#include "tools/figure/page_layout.h"

typedef struct {
    const char *letter;     // in bold, or NULL
    const char *caption;    // after the letter
    const char *subcaption; // fainter, or NULL
    const char *heading;    // if not NULL, the panel starts a row under this heading
    Rect image_rect;        // set by panel_grid_open
} FigurePanel;

typedef struct {
    ARRAY(FigurePanel) panels;
    double footer_height, sidebar_width; // reserved under the grid, and on its right
    Rect footer, sidebar;                // set by panel_grid_open
} PanelGrid;

// Lays out the panels, opens the page and draws the captions. With an automatic camera, the images'
// aspect ratio is chosen within `aspects`.
bool panel_grid_open(PanelGrid *grid, PageLayout *layout, const FigureRuns *runs, Limits aspects,
                     Error *error);
