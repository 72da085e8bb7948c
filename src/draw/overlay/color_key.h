// What the bodies' colours mean: a colour bar, or a list of kinds.
#pragma once

#include "core/base/text.h"
#include "draw/overlay/color_map.h"
#include "draw/overlay/theme.h"

typedef struct {
    char *name;
    const char *unit; // NULL if it is not known
    ColorMap map;
    double low, high;
    bool has_lower, has_higher; // values beyond the range occur
    Texts kinds;                // if there are any, they take the bar's place
} ColorKey;

// Against the right side of the room, and in the middle of its height.
void color_key_draw(cairo_t *cr, const ColorKey *key, Rect room, Theme theme);

// Clears the way for a caption, as the theme has it.
void card_draw(cairo_t *cr, Rect rect, Theme theme);
