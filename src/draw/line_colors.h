// Colours for lines that stand for coloured things: as near to theirs as stays readable.
#pragma once

#include "draw/pen.h"

// Replaces each wanted colour, which is NaN if there is none, by its line's. One that is too near
// the background is darkened or lightened. Two or three that match become shades of their colour;
// more of them, matching greys and those with none take the palette's.
void line_colors_choose(Vec3 *colors, size_t count, Vec3 background);
