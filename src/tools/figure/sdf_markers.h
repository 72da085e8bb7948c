// Markers on an SDF slice: the surface points that collision detection looks up in other bodies'
// signed distance fields.
#pragma once

#include "tools/figure/sdf_slice.h"

// Later kinds are drawn over earlier ones.
typedef enum {
    SDF_MARKER_OFF_PLANE, // a box's sample, projected
    SDF_MARKER_VERTEX,    // of another shape's mesh, in the plane or close to it
    SDF_MARKER_SAMPLE,    // a box's, in the plane
    SDF_MARKER_INSIDE,    // a box's sample that is inside another body
    SDF_MARKER_KINDS
} SdfMarkerKind;

typedef struct {
    Points kinds[SDF_MARKER_KINDS]; // in the slice's coordinates
} SdfMarkers;

// For the bodies that the slice cuts. There are none if most of those are under `min_size` across,
// or there are very many.
SdfMarkers sdf_markers_find(const SdfSlice *slice, const SdfBodies *bodies, double min_size);
void sdf_markers_free(SdfMarkers *markers);
