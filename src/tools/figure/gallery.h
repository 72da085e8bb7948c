// A grid of pictures of one size, with their captions.
#pragma once

#include "tools/figure/page_layout.h"
#include "tools/figure/viewpoint.h"

typedef struct {
    const char *letter;  // in bold, or NULL
    const char *caption; // after it
    const char *remark;  // fainter, or NULL
    const char *heading; // if it is not NULL, the panel starts a row, with this above it
    Rect picture;        // set by gallery_open
} Panel;

typedef struct {
    ARRAY(Panel) panels;
    double footer_height, sidebar_width; // kept free under the grid, and on its right
    Rect footer, sidebar;                // set by gallery_open
} Gallery;

// Lays the panels out, opens the plate and letters it. Where the camera
// is free, the pictures' width over their height is within `aspects`.
bool gallery_open(Gallery *gallery, Plate *plate, const Takes *takes, Limits aspects, Error *error);
