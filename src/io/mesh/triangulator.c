// Ear clipping: an ear is a convex corner whose triangle contains no other corner.
#include "io/mesh/triangulator.h"

// The sine below which a corner counts as collinear, since files round their numbers.
#define COLLINEAR_SINE 1e-7

typedef struct PolygonCorner {
    double x, y;
    uint32_t prev, next;
    bool is_convex, is_ear, is_clipped;
} PolygonCorner;

// Twice the signed area.
static double signed_area2(const PolygonCorner *a, const PolygonCorner *b, const PolygonCorner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double manhattan_distance(const PolygonCorner *a, const PolygonCorner *b) {
    return fabs(a->x - b->x) + fabs(a->y - b->y);
}

// 1 if c is clearly left of the line from a to b, -1 if clearly right, and otherwise 0.
static int orientation(const PolygonCorner *a, const PolygonCorner *b, const PolygonCorner *c) {
    double area = signed_area2(a, b, c),
           tolerance = COLLINEAR_SINE * manhattan_distance(a, b) * manhattan_distance(b, c);
    return (area > tolerance) - (area < -tolerance);
}

static bool corner_is_convex(const PolygonCorner *corners, uint32_t at) {
    return orientation(&corners[corners[at].prev], &corners[at], &corners[corners[at].next]) > 0;
}

// Projects along the normal's dominant axis, so that the winding is anticlockwise.
static void project_to_2d(PolygonCorner *corners, const Vec3 *points, const uint32_t *face,
                          uint32_t count) {
    Vec3 origin = points[face[0]], area = {0};
    for (uint32_t i = 2; i < count; i++)
        area = vec3_add(area, vec3_cross(vec3_sub(points[face[i - 1]], origin),
                                         vec3_sub(points[face[i]], origin)));
    Vec3 size = vec3_abs(area);
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    double mirror = vec3_at(area, axis) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 point = vec3_sub(points[face[i]], origin);
        corners[i] = (PolygonCorner){.x = vec3_at(point, (axis + 1) % 3),
                                     .y = vec3_at(point, (axis + 2) % 3) * mirror,
                                     .prev = (i + count - 1) % count,
                                     .next = (i + 1) % count};
    }
}

// If any corner lies in the triangle then a reflex one does, so only those are tested.
static bool is_ear(const Triangulator *triangulator, uint32_t at) {
    const PolygonCorner *corners = triangulator->corners.items;
    const PolygonCorner *b = &corners[at], *a = &corners[b->prev], *c = &corners[b->next];
    if (!b->is_convex)
        return false;
    for (size_t i = 0; i < triangulator->reflex_corners.count; i++) {
        const PolygonCorner *reflex = &corners[triangulator->reflex_corners.items[i]];
        if (!reflex->is_clipped && orientation(c, a, reflex) >= 0 &&
            orientation(a, b, reflex) >= 0 && orientation(b, c, reflex) >= 0 &&
            manhattan_distance(reflex, a) > 0 && manhattan_distance(reflex, b) > 0 &&
            manhattan_distance(reflex, c) > 0)
            return false;
    }
    return true;
}

static void clip_corner(Triangulator *triangulator, uint32_t at) {
    PolygonCorner *corners = triangulator->corners.items;
    uint32_t prev = corners[at].prev, next = corners[at].next;
    ARRAY_PUSH(triangulator->triangles, (Triangle){{prev, at, next}});
    corners[at].is_clipped = true;
    corners[prev].next = next;
    corners[next].prev = prev;
    const uint32_t neighbours[] = {prev, next};
    for (int i = 0; i < 2; i++) {
        PolygonCorner *corner = &corners[neighbours[i]];
        bool was_convex = corner->is_convex;
        corner->is_convex = corner_is_convex(corners, neighbours[i]);
        if (was_convex && !corner->is_convex)
            ARRAY_PUSH(triangulator->reflex_corners, neighbours[i]);
    }
    for (int i = 0; i < 2; i++)
        corners[neighbours[i]].is_ear = is_ear(triangulator, neighbours[i]);
}

// A repeated corner, or the tip of a zero-width spike.
static bool is_degenerate(const PolygonCorner *corners, uint32_t at) {
    const PolygonCorner *b = &corners[at], *a = &corners[b->prev], *c = &corners[b->next];
    return orientation(a, b, c) == 0 &&
           (a->x - b->x) * (c->x - b->x) + (a->y - b->y) * (c->y - b->y) >= 0;
}

// A self-intersecting face may have no ear. Then the corner of smallest area is clipped.
static uint32_t find_ear(const PolygonCorner *corners, uint32_t first) {
    uint32_t at = first, smallest = first;
    double min_area = INFINITY;
    do {
        if (corners[at].is_ear)
            return at;
        double area = fabs(
            signed_area2(&corners[corners[at].prev], &corners[at], &corners[corners[at].next]));
        if (area < min_area)
            min_area = area, smallest = at;
        at = corners[at].next;
    } while (at != first);
    return smallest;
}

// Degenerate corners hide which side is inside, so they are clipped before any ear.
static uint32_t find_degenerate(const PolygonCorner *corners, uint32_t first) {
    uint32_t at = first;
    do {
        if (!corners[at].is_convex && is_degenerate(corners, at))
            return at;
        at = corners[at].next;
    } while (at != first);
    return UINT32_MAX;
}

void triangulator_run(Triangulator *triangulator, const Vec3 *points, const uint32_t *face,
                      uint32_t count) {
    triangulator->triangles.count = triangulator->reflex_corners.count = 0;
    ARRAY_RESIZE(triangulator->corners, count);
    PolygonCorner *corners = triangulator->corners.items;
    if (count > 3) {
        project_to_2d(corners, points, face, count);
        for (uint32_t i = 0; i < count; i++) {
            corners[i].is_convex = corner_is_convex(corners, i);
            if (!corners[i].is_convex)
                ARRAY_PUSH(triangulator->reflex_corners, i);
        }
    }
    if (count <= 4 && !triangulator->reflex_corners.count) {
        for (uint32_t i = 2; i < count; i++)
            ARRAY_PUSH(triangulator->triangles, (Triangle){{0, i - 1, i}});
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        corners[i].is_ear = is_ear(triangulator, i);
    // Skipping a corner after each cut makes fewer slivers than a fan would.
    for (uint32_t remaining = count, at = 1; remaining > 2; remaining--) {
        uint32_t degenerate =
            triangulator->reflex_corners.count ? find_degenerate(corners, at) : UINT32_MAX;
        at = degenerate != UINT32_MAX ? degenerate : find_ear(corners, at);
        clip_corner(triangulator, at);
        at = corners[corners[at].next].next;
    }
}

void triangulator_free(Triangulator *triangulator) {
    free(triangulator->corners.items);
    free(triangulator->reflex_corners.items);
    free(triangulator->triangles.items);
}
