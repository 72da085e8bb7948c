// The colours and sizes that all of a film's marks and captions share.
#pragma once

#include "draw/overlay/layer.h"

typedef struct {
    double em; // pixels
    Vec3 ink, paper;
    // Over scenery, captions lie on cards of paper and marks have a rim of it. On a clear
    // background either would be a fringe.
    bool has_cards;
    Layer *layer; // if it is not NULL, captions without cards rub out what is under them
} Theme;
