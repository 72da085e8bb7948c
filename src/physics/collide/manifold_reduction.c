// Manifold reduction, and the lever arm of twisting friction. The points' convex hull is built
// greedily, largest triangle first, so that its first few vertices span the most area.
#include "physics/collide/patch.h"

enum { MAX_OUTLINE = 32, FEW_POINTS = 4 };

// Four points are enough if they span this fraction of the area.
#define ENOUGH_AREA 0.8

// A vertex that adds less than this fraction of the area is left out.
#define NEGLIGIBLE_AREA 1e-3

// A patch at rest may be tilted by this much, rad.
#define RESTING_SLOPE 2e-3

typedef struct {
    const ManifoldPoint *point;
    int next;                     // anticlockwise
    const ManifoldPoint *outside; // the furthest point beyond the edge to the next
    double gain;                  // twice the area that it would add
} OutlineVertex;

typedef struct {
    const ManifoldPoint *first, *end;
    Vec3 normal;
    int count;
    double area, area_of_few; // twice each
    OutlineVertex vertices[MAX_OUTLINE];
} Outline;

static const ManifoldPoint *deepest_of(const ManifoldPoint *points, size_t count) {
    const ManifoldPoint *deepest = points;
    for (size_t i = 1; i < count; i++)
        deepest = points[i].gap < deepest->gap ? &points[i] : deepest;
    return deepest;
}

static double distance_squared(Vec3 a, Vec3 b) { return vec3_dot(vec3_sub(a, b), vec3_sub(a, b)); }

static const ManifoldPoint *furthest_from(const Outline *outline, const ManifoldPoint *from) {
    const ManifoldPoint *furthest = from;
    double most = 0;
    for (const ManifoldPoint *point = outline->first; point < outline->end; point++) {
        double square = distance_squared(point->position, from->position);
        furthest = square > most ? point : furthest;
        most = scalar_max(most, square);
    }
    return furthest;
}

static void look_outside(Outline *outline, OutlineVertex *vertex) {
    Vec3 from = vertex->point->position, to = outline->vertices[vertex->next].point->position,
         outward = vec3_cross(vec3_sub(to, from), outline->normal);
    const ManifoldPoint *outside = vertex->point;
    double most = 0;
    for (const ManifoldPoint *point = outline->first; point < outline->end; point++) {
        double gain = vec3_dot(vec3_sub(point->position, from), outward);
        outside = gain > most ? point : outside;
        most = scalar_max(most, gain);
    }
    vertex->outside = outside;
    vertex->gain = most;
}

static void outline_build(Outline *outline, const ManifoldPoint *points, size_t count, Vec3 normal,
                          double slop) {
    OutlineVertex *vertices = outline->vertices;
    outline->first = points;
    outline->end = points + count;
    outline->normal = normal;
    outline->area = outline->area_of_few = 0;
    vertices[0] = (OutlineVertex){furthest_from(outline, points), 1};
    vertices[1] = (OutlineVertex){furthest_from(outline, vertices[0].point), 0};
    double length = vec3_distance(vertices[0].point->position, vertices[1].point->position);
    outline->count = length > 4 * slop ? 2 : 1;
    OutlineVertex *split = vertices;
    while (outline->count > 1 && outline->count < MAX_OUTLINE && outline->count < (int)count) {
        look_outside(outline, split);
        look_outside(outline, &vertices[outline->count - 1]);
        for (int k = 0; k < outline->count; k++)
            split = vertices[k].gain > split->gain ? &vertices[k] : split;
        if (split->gain <= (2 * slop + 1e-9 * length) * length + NEGLIGIBLE_AREA * outline->area)
            break;
        outline->area += split->gain;
        vertices[outline->count] = (OutlineVertex){split->outside, split->next};
        split->next = outline->count++;
        outline->area_of_few = outline->count <= FEW_POINTS ? outline->area : outline->area_of_few;
    }
}

// Of a convex polygon's area from its centroid. That is its radius of gyration times 0.866 for a
// strip and 0.94 for a square or a disc, and the fit between them goes by the ratio of the
// geometric to the arithmetic mean of its principal moments. Area beyond its sides enlarges it
// evenly.
static double mean_distance(const ManifoldPoint *corners, int count, Vec3 normal, double rim_area) {
    Vec3 u = vec3_reject(vec3_sub(corners[count / 2].position, corners->position), normal),
         v = vec3_cross(normal, u);
    double area = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, x0 = 0, y0 = 0, square = vec3_dot(u, u);
    for (int k = 1; k < count; k++) { // over a fan of triangles
        Vec3 arm = vec3_sub(corners[k].position, corners->position);
        double x1 = vec3_dot(arm, u), y1 = vec3_dot(arm, v), part = fabs(x0 * y1 - x1 * y0);
        area += part;
        x += part * (x0 + x1);
        y += part * (y0 + y1);
        xx += part * (x0 * (x0 + x1) + x1 * x1);
        yy += part * (y0 * (y0 + y1) + y1 * y1);
        xy += part * (x0 * (y0 + y1 / 2) + x1 * (y1 + y0 / 2));
        x0 = x1;
        y0 = y1;
    }
    if (area <= 1e-12 * square * square)
        return sqrt(square) / 4;
    double share = 1 / (3 * area);
    xx = (xx / 2 - x * x * share) * share;
    yy = (yy / 2 - y * y * share) * share;
    xy = (xy / 2 - x * y * share) * share;
    double roundness = 2 * sqrt(scalar_max(xx * yy - xy * xy, 0)) / (xx + yy);
    return (0.866 + roundness * (0.034 + 0.041 * roundness)) *
           sqrt((xx + yy) * (1 / square + scalar_clamp(6 * rim_area * share, 0, 0.2 / square)));
}

static double spread(const Manifold *manifold) {
    Vec3 sum = {0};
    double squares = 0, share = 1.0 / manifold->count;
    for (int k = 1; k < manifold->count; k++) {
        Vec3 arm = vec3_sub(manifold->points[k].position, manifold->points[0].position);
        sum = vec3_add(sum, arm);
        squares += vec3_dot(arm, arm);
    }
    return sqrt(scalar_max((squares - vec3_dot(sum, sum) * share) * share, 1e-300));
}

void manifold_measure_twist(Manifold *manifold) {
    manifold->twist_ratio = manifold->count < 3 ? 0.5
                                                : mean_distance(manifold->points, manifold->count,
                                                                manifold->normal, 0) /
                                                      spread(manifold);
}

// Takes the outline's first vertices, and the deepest point if none of them is as deep.
static void keep_outline(Manifold *manifold, const Outline *outline, double slop) {
    int count =
        outline->area_of_few >= ENOUGH_AREA * outline->area ? FEW_POINTS : MANIFOLD_MAX_POINTS;
    count = count < outline->count ? count : outline->count;
    for (int k = 0; k < count; k++)
        manifold->points[k] = *outline->vertices[k].point;
    const ManifoldPoint *deepest =
        deepest_of(outline->first, (size_t)(outline->end - outline->first));
    if (deepest_of(manifold->points, (size_t)count)->gap > deepest->gap + 0.1 * slop) {
        count += count > 1 && count < MANIFOLD_MAX_POINTS;
        manifold->points[count - 1] = *deepest;
    }
    manifold->count = count;
}

void manifold_reduce(Manifold *manifold, const ManifoldPoint *points, size_t count, double rim_area,
                     double slop) {
    manifold->twist_ratio = 0.5;
    if (count <= 2) {
        const ManifoldPoint *last = points + count - 1;
        bool are_two = distance_squared(points->position, last->position) > 16 * slop * slop;
        manifold->count = 1 + are_two;
        manifold->points[0] = are_two || points->gap <= last->gap ? *points : *last;
        manifold->points[1] = *last;
        return;
    }
    Outline outline;
    outline_build(&outline, points, count, manifold->normal, slop);
    keep_outline(manifold, &outline, slop);
    if (manifold->count < 3)
        return;
    ManifoldPoint corners[MAX_OUTLINE];
    for (int k = 0, vertex = 0; k < outline.count; k++, vertex = outline.vertices[vertex].next)
        corners[k] = *outline.vertices[vertex].point;
    manifold->twist_ratio =
        mean_distance(corners, outline.count, manifold->normal, rim_area) / spread(manifold);
}

// Moves to the front the points that rise from the deepest by at most a slope, and counts them.
static size_t gather_below(ManifoldPoint *points, size_t count, double slope, double slop) {
    ManifoldPoint deepest = *deepest_of(points, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        ManifoldPoint point = points[i];
        double rise = scalar_max(point.gap - deepest.gap - slop, 0);
        if (rise * rise > slope * slope * distance_squared(point.position, deepest.position))
            continue;
        points[i] = points[kept];
        points[kept++] = point;
    }
    return kept;
}

void manifold_reduce_curved(Manifold *manifold, ManifoldPoint *points, size_t count,
                            double rim_area, ContactQuery query) {
    count = gather_below(points, count, FLAT_ANGLE + query.max_rotation, query.slop);
    size_t touching = gather_below(points, count, RESTING_SLOPE, query.slop);
    manifold_reduce(manifold, points, touching, rim_area, query.slop);
    if (touching == count)
        return;
    Outline outline;
    outline_build(&outline, points, count, manifold->normal, query.slop);
    double arm = manifold->twist_ratio * spread(manifold);
    int limit = outline.area_of_few >= ENOUGH_AREA * outline.area ? FEW_POINTS : outline.count;
    bool is_point = manifold->count == 1;
    for (int k = 0; k < outline.count && k < limit; k++) {
        const ManifoldPoint *point = outline.vertices[k].point;
        if (point >= points + touching)
            manifold_add(manifold, point->position, point->gap, query.margin);
    }
    manifold->twist_ratio = is_point ? 0.5 : arm / spread(manifold);
}
