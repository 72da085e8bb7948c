// The colours of an imported surface, which its vertices give.
#pragma once

#include "core/geom/mesh.h"
#include "core/model/color_scale.h"

// The ramp's steps fall on the colour map's own stops.
enum { RAMP_STEPS = 8 * (COLOR_MAP_STOPS - 1) };

// It has no padding.
typedef struct {
    Float3 color; // linear
    float level;  // see SurfaceFace
    // Colours are blended only among vertices of one category. Otherwise the nearest one's is
    // taken, since a blend would be in no legend.
    float category; // NaN is like no other
} PaintedVertex;

typedef struct VertexPaint {
    ARRAY(PaintedVertex) vertices;
    const Triangle *corners; // by the mesh's triangle: indices of those vertices; borrowed
    Float3 ramp[RAMP_STEPS + 1];
} VertexPaint;

void vertex_paint_set_ramp(VertexPaint *paint, ColorMap map);

// Linear. Levels are interpolated, and not their colours, so each point has its own value's.
Float3 vertex_paint_at(const VertexPaint *paint, uint32_t triangle, Vec3 barycentrics);

static inline int nearest_corner(Vec3 barycentrics) {
    return barycentrics.x == vec3_max_component(barycentrics) ? 0
           : barycentrics.y >= barycentrics.z                 ? 1
                                                              : 2;
}
