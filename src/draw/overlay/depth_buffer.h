// A depth buffer of the rendered frame: projection, depth tests and hidden-line removal for
// overlays.
#pragma once

#include "draw/pen.h"
#include "render/scene/frame_scene.h"

// The first hit at a pixel's centre.
typedef struct {
    float depth; // along the camera's axis, m
    uint32_t id; // of the body, or DEPTH_ID_PLANE
} DepthSample;

#define DEPTH_ID_PLANE UINT32_MAX

// A zeroed DepthBuffer is ready to be set.
typedef struct {
    View view;
    int width, height;
    ClipPlane cut;
    ARRAY(DepthSample) samples;
} DepthBuffer;

// Glass and shadow-catcher planes occlude nothing.
void depth_buffer_set(DepthBuffer *depth_buffer, Cpu cpu, const FrameScene *scene,
                      const View *view);

// In pixels from the top left corner. The depth is not above 0 for a point behind the camera.
typedef struct {
    Point at;
    double depth;
} ScreenPoint;

ScreenPoint depth_buffer_project(const DepthBuffer *depth_buffer, Vec3 point);

// How many pixels a metre covers at that depth.
double view_pixels_per_metre(const View *view, int height, double depth);

// NULL if nothing is in front of it.
const DepthSample *depth_buffer_occluder(const DepthBuffer *depth_buffer, ScreenPoint projected,
                                         bool planes_occlude);

// A visible part of a line, as parameters from 0 at `from` to 1 at `to`.
typedef struct {
    double start, end;
} VisibleSpan;

typedef struct {
    Point from, to; // the line's ends, or where it crosses the near plane
    ARRAY(VisibleSpan) parts;
} VisibleLine;

void depth_buffer_clip_line(const DepthBuffer *depth_buffer, Vec3 from, Vec3 to,
                            bool planes_occlude, VisibleLine *visible_line);

static inline Point visible_line_point(const VisibleLine *visible_line, double t) {
    return (Point){visible_line->from.x + t * (visible_line->to.x - visible_line->from.x),
                   visible_line->from.y + t * (visible_line->to.y - visible_line->from.y)};
}
