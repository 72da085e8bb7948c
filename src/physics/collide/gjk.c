// The distance between two cores, by Gilbert, Johnson and Keerthi's method (1988): a simplex of
// differences between their points walks toward the origin. Overlaps go by separating axes.
#include "physics/collide/convex.h"

enum { MAX_MOVES = 48, MAX_AXES = 8 };

// As shares of the distance, and of the radii.
#define ACCURACY 1e-10
#define TOUCHING 1e-6

typedef struct {
    int count;
    Facet on_a, differences;
    Vec3 shares, nearest;
} Simplex;

// From the simplex's corners at these places, and a new one. Unused corners are dropped.
static Simplex simplex_with(const Simplex *old, int first, int second, Vec3 on_a, Vec3 difference) {
    Facet sources = {{on_a, old->on_a.at[first], old->on_a.at[second]}};
    Facet facet = {{difference, old->differences.at[first], old->differences.at[second]}};
    Vec3 shares = facet_nearest_shares(&facet, vec3_all(0));
    Simplex simplex = {.nearest = facet_point(&facet, shares)};
    for (int k = 0; k < 3; k++) {
        if (vec3_at(shares, k) == 0)
            continue;
        simplex.shares =
            vec3_add_scaled(simplex.shares, vec3_axis(simplex.count), vec3_at(shares, k));
        simplex.on_a.at[simplex.count] = sources.at[k];
        simplex.differences.at[simplex.count++] = facet.at[k];
    }
    return simplex;
}

static bool surrounds_origin(const Facet *base, Vec3 apex) {
    double volumes[4] = {-vec3_dot(base->at[0], vec3_cross(base->at[1], base->at[2]))};
    for (int k = 0; k < 3; k++)
        volumes[k + 1] = vec3_dot(apex, vec3_cross(base->at[k], base->at[(k + 1) % 3]));
    return volumes[0] * volumes[1] > 0 && volumes[0] * volumes[2] > 0 &&
           volumes[0] * volumes[3] > 0;
}

static Simplex grow(const Simplex *old, Vec3 on_a, Vec3 difference) {
    Simplex best = simplex_with(old, 0, old->count > 1, on_a, difference);
    for (int k = 1; k < 3 && old->count == 3; k++) {
        Simplex other = simplex_with(old, k, (k + 1) % 3, on_a, difference);
        if (vec3_dot(other.nearest, other.nearest) < vec3_dot(best.nearest, best.nearest))
            best = other;
    }
    return best;
}

static Vec3 any_point(const Convex *convex) {
    return convex->kind <= CONVEX_TRIANGLE ? convex->corners.at[0] : convex->centre;
}

bool convex_gap(const Convex *a, const Convex *b, double reach, Gap *gap) {
    Vec3 start = vec3_sub(any_point(b), any_point(a));
    Simplex simplex = {1, {{any_point(a)}}, {{start}}, {1, 0, 0}, start};
    double square = vec3_dot(start, start), least = TOUCHING * (a->radius + b->radius), bound = 0;
    for (int move = 0; move < MAX_MOVES && square > least * least; move++) {
        Vec3 on_a = convex_support(a, simplex.nearest);
        Vec3 difference = vec3_sub(convex_support(b, vec3_negate(simplex.nearest)), on_a);
        bound = vec3_dot(difference, simplex.nearest); // on the distance, times the nearest's
        if (bound > 0 && bound * bound > reach * reach * square)
            return false;
        if (square - bound <= ACCURACY * square)
            break;
        if (simplex.count == 3 && bound <= 0 &&
            surrounds_origin(&simplex.differences, difference)) {
            square = 0;
            break;
        }
        Simplex next = grow(&simplex, on_a, difference);
        if (vec3_dot(next.nearest, next.nearest) >= square)
            break;
        simplex = next;
        square = vec3_dot(next.nearest, next.nearest);
    }
    Vec3 on_a = facet_point(&simplex.on_a, simplex.shares);
    *gap = (Gap){square > least * least ? sqrt(square) : 0, vec3_unit(simplex.nearest), on_a,
                 vec3_add(on_a, simplex.nearest)};
    return gap->distance <= reach;
}

Gap convex_overlap_along(const Convex *a, const Convex *b, Vec3 normal) {
    Vec3 on_a = convex_support(a, normal), on_b = convex_support(b, vec3_negate(normal));
    return (Gap){vec3_dot(vec3_sub(on_b, on_a), normal), normal, on_a, on_b};
}

typedef struct {
    int faces, edges;
    Vec3 normals[MAX_AXES], ways[3];
} Bearings;

static Bearings bearings_of(const Convex *convex, const Convex *other) {
    const Vec3 *at = convex->corners.at, *axes = convex->axes.column;
    switch (convex->kind) {
    case CONVEX_POINT:
        return (Bearings){1, 0, {PLANE_NORMAL}};
    case CONVEX_SEGMENT:
        return (Bearings){1,
                          1,
                          {vec3_perpendicular(vec3_unit(vec3_sub(at[1], at[0])))},
                          {vec3_sub(at[1], at[0])}};
    case CONVEX_TRIANGLE:
        return (Bearings){1,
                          3,
                          {facet_normal(&convex->corners)},
                          {vec3_sub(at[1], at[0]), vec3_sub(at[2], at[1]), vec3_sub(at[0], at[2])}};
    case CONVEX_BOX:
        return (Bearings){3, 3, {axes[0], axes[1], axes[2]}, {axes[0], axes[1], axes[2]}};
    default:
        break;
    }
    Bearings bearings = {2, 1, {axes[1], axes[0]}, {axes[1]}};
    Vec3 toward = vec3_sub(any_point(other), convex->centre);
    for (int k = 0; k < 3; k++) {
        toward = vec3_unit(vec3_across(toward, axes[1]));
        bearings.normals[bearings.faces++] = toward;
        toward = vec3_sub(convex_support(other, vec3_negate(toward)), convex->centre);
    }
    return bearings;
}

static void try_axis(const Convex *a, const Convex *b, Vec3 axis, Gap *best) {
    axis = vec3_unit(axis);
    for (int side = 0; side < 2 && !vec3_is_zero(axis); side++, axis = vec3_negate(axis)) {
        Gap gap = convex_overlap_along(a, b, axis);
        // The earlier axes are faces, and win a tie.
        if (gap.distance > best->distance + TOUCHING * (a->radius + b->radius))
            *best = gap;
    }
}

Gap convex_overlap(const Convex *a, const Convex *b) {
    Bearings of_a = bearings_of(a, b), of_b = bearings_of(b, a);
    Gap best = {-INFINITY, PLANE_NORMAL};
    for (int i = 0; i < of_a.faces; i++)
        try_axis(a, b, of_a.normals[i], &best);
    for (int i = 0; i < of_b.faces; i++)
        try_axis(a, b, of_b.normals[i], &best);
    for (int i = 0; i < of_a.edges; i++)
        for (int k = 0; k < of_b.edges; k++)
            try_axis(a, b, vec3_cross(of_a.ways[i], of_b.ways[k]), &best);
    return isinf(best.distance) ? convex_overlap_along(a, b, PLANE_NORMAL) : best;
}
