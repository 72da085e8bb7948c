// GJK distance between two cores (Gilbert, Johnson and Keerthi, 1988): a simplex in their Minkowski
// difference moves toward the origin. Overlapping cores use the separating axis test (SAT).
#include "physics/collide/convex.h"

enum { MAX_ITERATIONS = 48, MAX_AXES = 8 };

// As fractions of the distance, and of the radii.
#define RELATIVE_TOLERANCE 1e-10
#define OVERLAP_TOLERANCE 1e-6

typedef struct {
    int count;
    Facet point_a, differences;
    Vec3 weights, closest;
} Simplex;

// The closest point of the triangle of two old vertices and a new one. Unused vertices are dropped.
static Simplex simplex_solve(const Simplex *old, int first, int second, Vec3 point_a,
                             Vec3 difference) {
    Facet sources = {{point_a, old->point_a.at[first], old->point_a.at[second]}};
    Facet facet = {{difference, old->differences.at[first], old->differences.at[second]}};
    Vec3 weights = facet_closest_barycentrics(&facet, vec3_splat(0));
    Simplex simplex = {.closest = facet_point(&facet, weights)};
    for (int k = 0; k < 3; k++) {
        if (vec3_at(weights, k) == 0)
            continue;
        simplex.weights =
            vec3_add_scaled(simplex.weights, vec3_axis(simplex.count), vec3_at(weights, k));
        simplex.point_a.at[simplex.count] = sources.at[k];
        simplex.differences.at[simplex.count++] = facet.at[k];
    }
    return simplex;
}

static bool contains_origin(const Facet *base, Vec3 apex) {
    double volumes[4] = {-vec3_dot(base->at[0], vec3_cross(base->at[1], base->at[2]))};
    for (int k = 0; k < 3; k++)
        volumes[k + 1] = vec3_dot(apex, vec3_cross(base->at[k], base->at[(k + 1) % 3]));
    return volumes[0] * volumes[1] > 0 && volumes[0] * volumes[2] > 0 &&
           volumes[0] * volumes[3] > 0;
}

static Simplex simplex_add(const Simplex *old, Vec3 point_a, Vec3 difference) {
    Simplex best = simplex_solve(old, 0, old->count > 1, point_a, difference);
    for (int k = 1; k < 3 && old->count == 3; k++) {
        Simplex other = simplex_solve(old, k, (k + 1) % 3, point_a, difference);
        if (vec3_dot(other.closest, other.closest) < vec3_dot(best.closest, best.closest))
            best = other;
    }
    return best;
}

static Vec3 any_point(const Convex *convex) {
    return convex->kind <= CONVEX_TRIANGLE ? convex->vertices.at[0] : convex->centre;
}

bool gjk_distance(const Convex *a, const Convex *b, double max_distance, Separation *result) {
    Vec3 start = vec3_sub(any_point(b), any_point(a));
    Simplex simplex = {1, {{any_point(a)}}, {{start}}, {1, 0, 0}, start};
    double distance_squared = vec3_dot(start, start),
           min_distance = OVERLAP_TOLERANCE * (a->radius + b->radius), bound = 0;
    for (int iteration = 0;
         iteration < MAX_ITERATIONS && distance_squared > min_distance * min_distance;
         iteration++) {
        Vec3 point_a = convex_support(a, simplex.closest);
        Vec3 difference = vec3_sub(convex_support(b, vec3_negate(simplex.closest)), point_a);
        bound = vec3_dot(difference, simplex.closest); // a lower bound on the distance, scaled
        if (bound > 0 && bound * bound > max_distance * max_distance * distance_squared)
            return false;
        if (distance_squared - bound <= RELATIVE_TOLERANCE * distance_squared)
            break;
        if (simplex.count == 3 && bound <= 0 && contains_origin(&simplex.differences, difference)) {
            distance_squared = 0;
            break;
        }
        Simplex next = simplex_add(&simplex, point_a, difference);
        if (vec3_dot(next.closest, next.closest) >= distance_squared)
            break;
        simplex = next;
        distance_squared = vec3_dot(next.closest, next.closest);
    }
    Vec3 point_a = facet_point(&simplex.point_a, simplex.weights);
    *result =
        (Separation){distance_squared > min_distance * min_distance ? sqrt(distance_squared) : 0,
                     vec3_normalize(simplex.closest), point_a, vec3_add(point_a, simplex.closest)};
    return result->distance <= max_distance;
}

Separation sat_separation_along(const Convex *a, const Convex *b, Vec3 normal) {
    Vec3 point_a = convex_support(a, normal), point_b = convex_support(b, vec3_negate(normal));
    return (Separation){vec3_dot(vec3_sub(point_b, point_a), normal), normal, point_a, point_b};
}

typedef struct {
    int face_count, edge_count;
    Vec3 normals[MAX_AXES], edge_directions[3];
} SatAxes;

static SatAxes sat_axes(const Convex *convex, const Convex *other) {
    const Vec3 *at = convex->vertices.at, *axes = convex->axes.column;
    switch (convex->kind) {
    case CONVEX_POINT:
        return (SatAxes){1, 0, {PLANE_NORMAL}};
    case CONVEX_SEGMENT:
        return (SatAxes){1,
                         1,
                         {vec3_perpendicular(vec3_normalize(vec3_sub(at[1], at[0])))},
                         {vec3_sub(at[1], at[0])}};
    case CONVEX_TRIANGLE:
        return (SatAxes){1,
                         3,
                         {facet_normal(&convex->vertices)},
                         {vec3_sub(at[1], at[0]), vec3_sub(at[2], at[1]), vec3_sub(at[0], at[2])}};
    case CONVEX_BOX:
        return (SatAxes){3, 3, {axes[0], axes[1], axes[2]}, {axes[0], axes[1], axes[2]}};
    case CONVEX_CYLINDER:
        break;
    }
    SatAxes candidates = {2, 1, {axes[1], axes[0]}, {axes[1]}};
    Vec3 toward = vec3_sub(any_point(other), convex->centre);
    for (int k = 0; k < 3; k++) {
        toward = vec3_normalize(vec3_reject(toward, axes[1]));
        candidates.normals[candidates.face_count++] = toward;
        toward = vec3_sub(convex_support(other, vec3_negate(toward)), convex->centre);
    }
    return candidates;
}

static void test_axis(const Convex *a, const Convex *b, Vec3 axis, Separation *best) {
    axis = vec3_normalize(axis);
    for (int side = 0; side < 2 && !vec3_is_zero(axis); side++, axis = vec3_negate(axis)) {
        Separation result = sat_separation_along(a, b, axis);
        // The earlier axes are face normals, and win a tie.
        if (result.distance > best->distance + OVERLAP_TOLERANCE * (a->radius + b->radius))
            *best = result;
    }
}

Separation sat_penetration(const Convex *a, const Convex *b) {
    SatAxes axes_a = sat_axes(a, b), axes_b = sat_axes(b, a);
    Separation best = {-INFINITY, PLANE_NORMAL};
    for (int i = 0; i < axes_a.face_count; i++)
        test_axis(a, b, axes_a.normals[i], &best);
    for (int i = 0; i < axes_b.face_count; i++)
        test_axis(a, b, axes_b.normals[i], &best);
    for (int i = 0; i < axes_a.edge_count; i++)
        for (int k = 0; k < axes_b.edge_count; k++)
            test_axis(a, b, vec3_cross(axes_a.edge_directions[i], axes_b.edge_directions[k]),
                      &best);
    return isinf(best.distance) ? sat_separation_along(a, b, PLANE_NORMAL) : best;
}
