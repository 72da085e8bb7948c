// Ear clipping: a corner that juts out, and whose triangle holds no other corner, can be cut off.
#include "io/mesh/mesh_polygon.h"

// The sine below which a corner is taken as straight. Files round their numbers.
#define MIN_TURN 1e-7

typedef struct PolygonCorner {
    double x, y;
    uint32_t before, after;
    bool juts, is_ear, is_cut;
} Corner;

// Twice the signed area.
static double turn(const Corner *a, const Corner *b, const Corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double apart(const Corner *a, const Corner *b) {
    return fabs(a->x - b->x) + fabs(a->y - b->y);
}

// 1 if c is clearly left of the line from a to b, -1 if clearly right, and otherwise 0.
static int side(const Corner *a, const Corner *b, const Corner *c) {
    double area = turn(a, b, c), doubt = MIN_TURN * apart(a, b) * apart(b, c);
    return (area > doubt) - (area < -doubt);
}

static bool juts(const Corner *corners, uint32_t at) {
    return side(&corners[corners[at].before], &corners[at], &corners[corners[at].after]) > 0;
}

// Seen from the side where it runs anticlockwise.
static void flatten(Corner *corners, const Vec3 *points, const uint32_t *face, uint32_t count) {
    Vec3 origin = points[face[0]], area = {0};
    for (uint32_t i = 2; i < count; i++)
        area = vec3_add(area, vec3_cross(vec3_sub(points[face[i - 1]], origin),
                                         vec3_sub(points[face[i]], origin)));
    Vec3 size = vec3_abs(area);
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    double mirror = vec3_at(area, axis) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 point = vec3_sub(points[face[i]], origin);
        corners[i] = (Corner){.x = vec3_at(point, (axis + 1) % 3),
                              .y = vec3_at(point, (axis + 2) % 3) * mirror,
                              .before = (i + count - 1) % count,
                              .after = (i + 1) % count};
    }
}

// If any corner is in the way of a cut, then one that does not jut is.
static bool is_ear(const Polygon *polygon, uint32_t at) {
    const Corner *corners = polygon->corners.items;
    const Corner *b = &corners[at], *a = &corners[b->before], *c = &corners[b->after];
    if (!b->juts)
        return false;
    for (size_t i = 0; i < polygon->dents.count; i++) {
        const Corner *dent = &corners[polygon->dents.items[i]];
        if (!dent->is_cut && side(c, a, dent) >= 0 && side(a, b, dent) >= 0 &&
            side(b, c, dent) >= 0 && apart(dent, a) > 0 && apart(dent, b) > 0 && apart(dent, c) > 0)
            return false;
    }
    return true;
}

static void cut_off(Polygon *polygon, uint32_t at) {
    Corner *corners = polygon->corners.items;
    uint32_t before = corners[at].before, after = corners[at].after;
    ARRAY_PUSH(polygon->triangles, (Triangle){{before, at, after}});
    corners[at].is_cut = true;
    corners[before].after = after;
    corners[after].before = before;
    const uint32_t neighbours[] = {before, after};
    for (int i = 0; i < 2; i++) {
        Corner *corner = &corners[neighbours[i]];
        bool jutted = corner->juts;
        corner->juts = juts(corners, neighbours[i]);
        if (jutted && !corner->juts)
            ARRAY_PUSH(polygon->dents, neighbours[i]);
    }
    for (int i = 0; i < 2; i++)
        corners[neighbours[i]].is_ear = is_ear(polygon, neighbours[i]);
}

// A repeated corner, or the tip of a spike with no width.
static bool doubles_back(const Corner *corners, uint32_t at) {
    const Corner *b = &corners[at], *a = &corners[b->before], *c = &corners[b->after];
    return side(a, b, c) == 0 && (a->x - b->x) * (c->x - b->x) + (a->y - b->y) * (c->y - b->y) >= 0;
}

// A face that crosses itself may have no ear. It then loses its smallest corner.
static uint32_t next_to_cut(const Corner *corners, uint32_t first) {
    uint32_t at = first, smallest = first;
    double least = INFINITY;
    do {
        if (corners[at].is_ear)
            return at;
        double area =
            fabs(turn(&corners[corners[at].before], &corners[at], &corners[corners[at].after]));
        if (area < least)
            least = area, smallest = at;
        at = corners[at].after;
    } while (at != first);
    return smallest;
}

// Corners that double back hide which side is inside, so they go before any ear.
static uint32_t next_doubling_back(const Corner *corners, uint32_t first) {
    uint32_t at = first;
    do {
        if (!corners[at].juts && doubles_back(corners, at))
            return at;
        at = corners[at].after;
    } while (at != first);
    return UINT32_MAX;
}

void polygon_cut(Polygon *polygon, const Vec3 *points, const uint32_t *face, uint32_t count) {
    polygon->triangles.count = polygon->dents.count = 0;
    ARRAY_RESIZE(polygon->corners, count);
    Corner *corners = polygon->corners.items;
    if (count > 3) {
        flatten(corners, points, face, count);
        for (uint32_t i = 0; i < count; i++) {
            corners[i].juts = juts(corners, i);
            if (!corners[i].juts)
                ARRAY_PUSH(polygon->dents, i);
        }
    }
    if (count <= 4 && !polygon->dents.count) {
        for (uint32_t i = 2; i < count; i++)
            ARRAY_PUSH(polygon->triangles, (Triangle){{0, i - 1, i}});
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        corners[i].is_ear = is_ear(polygon, i);
    // Skipping a corner after each cut makes fewer slivers than a fan would.
    for (uint32_t left = count, at = 1; left > 2; left--) {
        uint32_t doubling = polygon->dents.count ? next_doubling_back(corners, at) : UINT32_MAX;
        at = doubling != UINT32_MAX ? doubling : next_to_cut(corners, at);
        cut_off(polygon, at);
        at = corners[corners[at].after].after;
    }
}

void polygon_free(Polygon *polygon) {
    free(polygon->corners.items);
    free(polygon->dents.items);
    free(polygon->triangles.items);
}
