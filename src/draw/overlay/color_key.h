// The key to the bodies' colours: a colour bar, or a legend of categories.
#pragma once

#include "core/base/text.h"
#include "draw/axis_unit.h"
#include "draw/overlay/color_map.h"
#include "draw/overlay/theme.h"

// A legend has this many rows at most, and then one that counts the rest.
enum { MAX_LEGEND_ROWS = 20 };

typedef struct {
    double code; // the value that stands for its category
    Vec3 color;
    bool is_own;    // the colour is the bodies' own, and not the palette's
    uint32_t place; // among the categories
} Swatch;

// A zeroed one has no name, and is not drawn.
typedef struct ColorKey {
    char *name;
    const char *unit;    // NULL if it is not known
    AxisUnit given_unit; // the user's; its size is 0 if there is none
    ColorMap map;
    double low, high;
    double min, max;              // of the values
    double given_low, given_high; // the user's ends; NaN if unset
    bool has_lower, has_higher;   // values beyond the range occur, or categories beyond the list
    // A legend takes the bar's place if it is categorical.
    bool is_categorical;
    bool has_numbered_colors; // a category's colour follows from its number, as for molecules
    TextList categories;
    ARRAY(Swatch) swatches; // by ascending code
    struct ColorKey *next;  // another that goes below it, and that it owns; or NULL
} ColorKey;

// Right-aligned and vertically centred in the area.
void color_key_draw(cairo_t *cr, const ColorKey *first, Rect area, Theme theme);

void color_key_free(ColorKey *key);

// Draws a caption's backing card, or erases what is under it, as the theme says.
void card_draw(cairo_t *cr, Rect rect, Theme theme);
