// Contact patches: the features with which two convex shapes face each other are clipped together,
// and the points are then reduced to a manifold.
#pragma once

#include "physics/collide/convex.h"

enum { FEATURE_MAX_VERTICES = 24, PATCH_MAX_POINTS = 3 * FEATURE_MAX_VERTICES + 1 };

// Features within this angle of each other are parallel even if they are not rotating, rad.
#define FLAT_ANGLE 1e-2

// A face, an edge or a vertex.
typedef struct {
    int count;
    double padding;                      // how far the surface lies beyond the vertices, m
    Vec3 normal;                         // a face's
    Vec3 centre;                         // a disc's; its vertices are on its rim
    double radius;                       // a disc's; otherwise 0
    Vec3 vertices[FEATURE_MAX_VERTICES]; // a face's wind anticlockwise
} Feature;

// The sines of the greatest angles by which a face and an edge may slope away.
typedef struct {
    double face, edge;
} Slopes;

// Those that the query's rotation could level. A face slopes more than either of its edges.
static inline Slopes slopes_within_reach(ContactQuery query) {
    double edge = scalar_min(FLAT_ANGLE + query.max_rotation, 0.6);
    return (Slopes){M_SQRT2 * edge, edge};
}

// The support feature along a unit direction. Where only a vertex is in reach, the vertex.
void convex_feature(const Convex *convex, Vec3 direction, Slopes slopes, Feature *feature);

typedef struct {
    int count;
    double rim_area; // of the contact area that lies between the points and a curved rim, m^2
    ManifoldPoint points[PATCH_MAX_POINTS];
} Patch;

static inline void patch_clear(Patch *patch) {
    patch->count = 0;
    patch->rim_area = 0;
}

// Adds the corners of the overlap of two features, seen along the unit normal from a toward b, in
// no order. One must be a face.
void patch_clip(Patch *patch, const Feature *a, const Feature *b, Vec3 normal, ContactQuery query);

// Whether two edges cross at under a tenth of a radian, besides their rotation.
static inline bool lie_side_by_side(Vec3 edge, Vec3 other, ContactQuery query) {
    double span = vec3_dot(edge, other), sine = scalar_min(0.1 + query.max_rotation, 0.7);
    return span * span > (1 - sine * sine) * vec3_dot(edge, edge) * vec3_dot(other, other);
}

// Adds the ends of the overlap of two edges that lie side by side. It leaves out an end of b that
// lies to the `excluded` side of a, which may be zero.
void patch_add_edges(Patch *patch, const Feature *a, const Feature *b, Vec3 normal, Vec3 excluded,
                     ContactQuery query);

static inline ManifoldPoint closest_point(const Convex *a, const Convex *b,
                                          const Separation *closest) {
    double gap = closest->distance - a->radius - b->radius;
    return (ManifoldPoint){vec3_add_scaled(closest->witness, closest->normal, a->radius + gap / 2),
                           gap};
}

// Adds that point, unless the patch has one that is as close.
void patch_add_closest(Patch *patch, const Convex *a, const Convex *b, const Separation *closest,
                       ContactQuery query);

// Manifold reduction: sets the manifold's points and twist ratio, given its normal. It keeps the
// deepest point, and those that span the most area.
void manifold_reduce(Manifold *manifold, const ManifoldPoint *points, size_t count, double rim_area,
                     double slop);

// The same for a curved patch, which keeps both the points that touch and those round them. It
// reorders the points.
void manifold_reduce_curved(Manifold *manifold, ManifoldPoint *points, size_t count,
                            double rim_area, ContactQuery query);

// Sets the twist ratio of a manifold whose points go in order round a convex polygon.
void manifold_measure_twist(Manifold *manifold);
