// A colour key's categories: collecting, ordering, colouring and merging them.
#pragma once

#include "draw/overlay/color_key.h"

// Those past this many still get colours, but are not listed.
enum { MAX_LISTED_CATEGORIES = 1000 };

// NULL if it is not listed.
Swatch *categories_find(const ColorKey *key, double code);

// It takes the label, and gives NULL if the list is full.
Swatch *categories_add(ColorKey *key, double code, char *label);

// Numbers by size, and words alphabetically.
void categories_sort(ColorKey *key);

// Gives the palette's colours, in order, to those that do not have their own.
void categories_assign_colors(ColorKey *key);

// Keeps the ones that are marked, by their place. Their colours stay.
void categories_keep(ColorKey *key, const uint8_t *is_kept);

// Gives both keys all the categories of either, in the same colours.
void categories_merge(ColorKey *a, ColorKey *b);

// For any code that is not NaN, listed or not.
Vec3 categories_color(const ColorKey *key, double code);
