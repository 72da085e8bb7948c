// Where points of the world fall in a traced picture, and which of them its bodies hide.
#pragma once

#include "draw/pen.h"
#include "render/scene/frame_scene.h"

// What a pixel's centre shows.
typedef struct {
    float depth; // along the camera's axis, m
    uint32_t id; // of the body, or COVER_PLANE
} Cover;

#define COVER_PLANE UINT32_MAX

// A zeroed DepthBuffer is ready to be set.
typedef struct {
    View view;
    int width, height;
    Section cut;
    ARRAY(Cover) covers;
} DepthBuffer;

// Glass hides nothing, and nor do planes that show only their shadows.
void depth_buffer_set(DepthBuffer *depth_buffer, Cpu cpu, const FrameScene *stage,
                      const View *view);

// In pixels from the top left corner. The depth is not above 0 for a point behind the camera.
typedef struct {
    Point at;
    double depth;
} Sighting;

Sighting depth_buffer_sight(const DepthBuffer *depth_buffer, Vec3 point);

// How many pixels a metre covers at that depth.
double view_pixels_a_metre(const View *view, int height, double depth);

// NULL if nothing is in front of it.
const Cover *depth_buffer_cover(const DepthBuffer *depth_buffer, Sighting sighting,
                                bool planes_hide);

// The parts of a straight line that can be seen, as shares of the way from `from` to `to`.
typedef struct {
    double start, end;
} Glimpse;

typedef struct {
    Point from, to; // the line's ends, or where it passes behind the camera
    ARRAY(Glimpse) parts;
} Glimpses;

void depth_buffer_glimpse(const DepthBuffer *depth_buffer, Vec3 from, Vec3 to, bool planes_hide,
                          Glimpses *glimpses);

static inline Point glimpses_point(const Glimpses *glimpses, double share) {
    return (Point){glimpses->from.x + share * (glimpses->to.x - glimpses->from.x),
                   glimpses->from.y + share * (glimpses->to.y - glimpses->from.y)};
}
