// The points of the solids' surfaces that are looked up in other bodies' signed distances.
#pragma once

#include "tools/figure/slice_rect.h"

// Later kinds are drawn over earlier ones.
typedef enum {
    SPECK_OFF_PLANE, // a box's sample, projected
    SPECK_VERTEX,    // of another shape's mesh, in the plane or close to it
    SPECK_SAMPLE,    // a box's, in the plane
    SPECK_INSIDE,    // a box's sample that is inside another body
    SPECK_KINDS
} SpeckKind;

typedef struct {
    Points kinds[SPECK_KINDS]; // in the window's coordinates
} Specks;

// Of the solids that the window cuts. There are none if most of those are under `least_size`
// across, or they are very many.
Specks specks_find(const Window *window, const Solids *solids, double least_size);
void specks_free(Specks *specks);
