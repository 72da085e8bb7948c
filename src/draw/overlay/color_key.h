// The key to the bodies' colours: a colour bar, or a legend of categories.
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
    TextList categories;        // if there are any, they take the bar's place
} ColorKey;

// Right-aligned and vertically centred in the area.
void color_key_draw(cairo_t *cr, const ColorKey *key, Rect area, Theme theme);

// Draws a caption's backing card, or erases what is under it, as the theme says.
void card_draw(cairo_t *cr, Rect rect, Theme theme);
