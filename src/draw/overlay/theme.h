// The colours and sizes that all of a film's marks and captions share.
#pragma once

#include "draw/overlay/layer.h"

typedef struct {
    double em; // pixels
    Vec3 foreground, background;
    // Over scenery, captions lie on cards and marks have a halo, both in the background colour. On
    // a transparent image either would leave a fringe.
    bool has_cards;
    Layer *layer; // if it is not NULL, captions without cards erase what is under them
} Theme;
