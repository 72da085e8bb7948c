// The last steps for an image with alpha: compositing on white, or alpha bleeding.
#pragma once

#include "core/model/image.h"

// Composites it on white in place, keeping its depth, and drops its alpha.
void image_composite_on_white(Image *image);

// Alpha bleeding: transparent pixels take the colour of their most opaque neighbour. A viewer that
// filters colour and alpha separately would otherwise draw a dark fringe there.
void image_bleed_alpha(Image *image);
