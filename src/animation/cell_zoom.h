// Lets the automatic camera zoom with a simulation cell that shrinks or grows severalfold, as under
// compression. No fixed view could show both ends of such a run.
#pragma once

#include "core/model/frame.h"

// The camera's points are scaled by `scale`, then moved by `centre`.
typedef struct {
    double time;
    Vec3 centre;
    double scale;
} ZoomKey;

// By keyframe. An empty one changes nothing.
typedef ARRAY(ZoomKey) CellZoom;

// Its bounding radius, in a keyframe or a part of one. It is infinite if there is to be no zoom.
double cell_zoom_largest_body(const Model *model, const Frame *frame);

// Add every keyframe in order, with that radius, then finish. That empties it unless the cell
// changes enough.
void cell_zoom_add(CellZoom *zoom, const Frame *frame, double radius);
void cell_zoom_finish(CellZoom *zoom, size_t keyframe_count);

// It must not be empty.
ZoomKey cell_zoom_at(const CellZoom *zoom, double time);
