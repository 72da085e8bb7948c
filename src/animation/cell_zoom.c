// Zoom keys from the size of the cell at each keyframe, interpolated linearly.
#include "animation/cell_zoom.h"

// As fractions of the cell's largest size: the camera zooms only if it is ever below the first, and
// then holds still above the second, so that the change is seen.
#define ZOOM_THRESHOLD 0.5
#define STILL_FRACTION 0.8

double cell_zoom_largest_body(const Model *model, const Frame *frame) {
    if (!cell_exists(&frame->cell))
        return INFINITY;
    double radius = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (body->fixed) // scenery should not seem to move
            return INFINITY;
        radius = scalar_max(radius, body->shape.kind == SHAPE_SPHERE
                                        ? state->radius
                                        : shape_bounding_radius(body->shape));
    }
    return radius;
}

void cell_zoom_add(CellZoom *zoom, const Frame *frame, double radius) {
    const Cell *cell = &frame->cell;
    if (isinf(radius))
        return;
    Vec3 extent = vec3_splat(2 * radius);
    for (int edge = 0; edge < 3; edge++)
        extent = vec3_add(extent, vec3_abs(cell->edges[edge]));
    ARRAY_PUSH(*zoom,
               (ZoomKey){frame->time, cell_point(cell, vec3_splat(0.5)), vec3_length(extent)});
}

void cell_zoom_finish(CellZoom *zoom, size_t keyframe_count) {
    double min = INFINITY, max = 0;
    for (size_t k = 0; k < zoom->count; k++) {
        min = scalar_min(min, zoom->items[k].scale);
        max = scalar_max(max, zoom->items[k].scale);
    }
    if (zoom->count < keyframe_count || !(min < ZOOM_THRESHOLD * max && min > 1e-6 * max))
        zoom->count = 0;
    for (size_t k = 0; k < zoom->count; k++)
        zoom->items[k].scale = scalar_min(1, zoom->items[k].scale / (STILL_FRACTION * max));
}

ZoomKey cell_zoom_at(const CellZoom *zoom, double time) {
    size_t before = 0, after = zoom->count - 1;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(zoom->items[middle].time <= time ? &before : &after) = middle;
    }
    ZoomKey from = zoom->items[before], to = zoom->items[after];
    double fraction = scalar_clamp((time - from.time) / (to.time - from.time), 0, 1);
    return (ZoomKey){time, vec3_lerp(from.centre, to.centre, fraction),
                     from.scale + (to.scale - from.scale) * fraction};
}
