// The signed distance between two convex cores. GJK converges slowly on curves, so for boxes,
// cylinders, ellipsoids and capsules, likely pairs of features are solved first. The answer stands
// if the gap along its normal bears it out, and no other axis tried has a wider one.
#include "physics/collide/closest_points.h"
#include "physics/collide/gjk.h"

enum { MAX_EDGES_TRIED = 4 };

// Deeper overlaps, as a fraction of the least half extent, may have many local optima.
#define MAX_SHALLOW_DEPTH 0.1

// So may one that is within this many times its depth of two corners that face each other.
#define CORNER_DEPTHS 3

typedef struct {
    const Convex *a, *b;
    double max_distance, tolerance;
    Separation best; // the axis with the widest gap so far
    bool is_rim_to_rim;
} AxisSearch;

static void try_axis(AxisSearch *search, Vec3 axis) {
    axis = vec3_scale(axis,
                      copysign(1, vec3_dot(axis, vec3_sub(search->b->centre, search->a->centre))));
    double gap = separation_along(search->a, search->b, axis);
    if (gap > search->best.distance) {
        search->best.distance = gap;
        search->best.normal = axis;
    }
}

static void try_cross_product(AxisSearch *search, Vec3 first, Vec3 second) {
    Vec3 axis = vec3_cross(first, second);
    double square = vec3_dot(axis, axis);
    if (square > 1e-8)
        try_axis(search, vec3_scale(axis, 1 / sqrt(square)));
}

static bool is_out_of_range(const AxisSearch *search) {
    return search->best.distance > search->max_distance;
}

// Returns whether the search is over.
static bool try_features(AxisSearch *search, Separation features) {
    if (vec3_is_zero(features.normal))
        return false;
    double gap = separation_along(search->a, search->b, features.normal);
    bool is_confirmed =
        gap >= scalar_max(features.distance, search->best.distance) - search->tolerance;
    if (is_confirmed || gap > search->best.distance)
        search->best = (Separation){gap, features.normal, features.witness};
    return is_confirmed || is_out_of_range(search);
}

static Separation to_point(const Convex *convex, Vec3 point) {
    return convex->kind == CONVEX_BOX        ? box_to_point(convex, point)
           : convex->kind == CONVEX_CYLINDER ? cylinder_to_point(convex, point)
                                             : ellipsoid_to_point(convex, point);
}

static Separation to_segment(const Convex *convex, const Segment *segment) {
    return convex->kind == CONVEX_BOX        ? box_to_segment(convex, segment)
           : convex->kind == CONVEX_CYLINDER ? cylinder_to_segment(convex, segment)
                                             : ellipsoid_to_segment(convex, segment);
}

static bool try_support_of_b(AxisSearch *search) {
    return try_features(
        search, to_point(search->a, convex_support(search->b, vec3_negate(search->best.normal))));
}

static bool try_support_of_a(AxisSearch *search) {
    return try_features(search, separation_flipped(to_point(
                                    search->b, convex_support(search->a, search->best.normal))));
}

// Walks over the edges of the box b, from the one that best faces a. Across a face, the direction
// cannot choose, and a's support point does.
static bool try_edges_of_b(AxisSearch *search) {
    const Convex *box = search->b;
    const Vec3 *axes = box->axes.column;
    const double half[3] = {box->half.x, box->half.y, box->half.z};
    Vec3 near = vec3_sub(convex_support(search->a, search->best.normal), box->centre);
    double corner[3], least = INFINITY, tie = 1e-9 / box->size;
    int along = 0;
    for (int k = 0; k < 3; k++) {
        double facing = -vec3_dot(search->best.normal, axes[k]), at = vec3_dot(near, axes[k]);
        double rank = fabs(facing) + tie * (fabs(at) - half[k]);
        corner[k] = copysign(half[k], facing + tie * at);
        along = rank < least ? k : along;
        least = scalar_min(least, rank);
    }
    for (int tried = 0; tried < MAX_EDGES_TRIED; tried++) {
        int i = (along + 1) % 3, j = (along + 2) % 3;
        Segment edge = {
            vec3_add_scaled(vec3_add_scaled(box->centre, axes[i], corner[i]), axes[j], corner[j]),
            axes[along], half[along]};
        Separation features = to_segment(search->a, &edge);
        if (try_features(search, features))
            return true;
        Vec3 on_edge = vec3_sub(separation_flipped(features).witness, box->centre);
        corner[along] = copysign(half[along], vec3_dot(on_edge, axes[along]));
        along = corner[i] * vec3_dot(features.normal, axes[i]) >
                        corner[j] * vec3_dot(features.normal, axes[j])
                    ? i
                    : j;
    }
    return false;
}

static void try_faces(AxisSearch *search, const Convex *box) {
    for (int k = 0; k < 3; k++)
        try_axis(search, box->axes.column[k]);
}

static bool search_curved_and_box(AxisSearch *search) {
    Vec3 axis = search->a->axes.column[1];
    try_faces(search, search->b);
    if (is_out_of_range(search) || try_support_of_a(search))
        return true;
    if (search->a->kind == CONVEX_CYLINDER) {
        try_axis(search, axis);
        for (int k = 0; k < 3; k++)
            try_cross_product(search, axis, search->b->axes.column[k]);
    }
    return is_out_of_range(search) || try_edges_of_b(search);
}

// The side of one cylinder against the other, as if it had no ends. Returns whether the witness is
// between them.
static bool side_to_cylinder(const Convex *side, const Convex *other, Separation *found) {
    Segment axis = convex_axis(side);
    double along;
    *found = cylinder_to_line(other, &axis, &along);
    found->distance -= side->half.x;
    return fabs(along) <= axis.half;
}

static bool search_cylinders(AxisSearch *search) {
    const Convex *a = search->a, *b = search->b;
    try_axis(search, a->axes.column[1]);
    double cap_a = search->best.distance;
    try_axis(search, b->axes.column[1]);
    if (is_out_of_range(search))
        return true;
    bool is_cap_of_a = search->best.distance == cap_a;
    Separation side_a, side_b;
    bool on_side_b = side_to_cylinder(b, a, &side_b);
    if ((on_side_b ? side_b.distance > 0 : side_b.distance > search->max_distance) &&
        try_features(search, side_b))
        return true;
    bool on_side_a = side_to_cylinder(a, b, &side_a);
    Vec3 near;
    if (search->best.distance > scalar_max(side_a.distance, side_b.distance)) {
        near = is_cap_of_a ? convex_support(b, vec3_negate(search->best.normal))
                           : convex_support(a, search->best.normal);
        if (is_cap_of_a ? try_support_of_b(search) : try_support_of_a(search))
            return true;
    } else {
        bool is_side_of_a = side_a.distance > side_b.distance;
        Separation side = is_side_of_a ? separation_flipped(side_a) : side_b;
        near = is_side_of_a ? side_a.witness : side_b.witness;
        if (!(is_side_of_a ? on_side_a : on_side_b))
            try_axis(search, side.normal);
        else if (try_features(search, side))
            return true;
    }
    search->is_rim_to_rim = true;
    return is_out_of_range(search) || try_features(search, rim_to_rim(a, b, near));
}

// The face, if a's support point lies over it, and otherwise the edges that it lies beyond.
static bool search_curved_and_triangle(AxisSearch *search) {
    const Facet *facet = &search->b->facet;
    Vec3 front = vec3_normalize(facet_normal(facet));
    if (vec3_is_zero(front))
        return false;
    try_axis(search, front);
    if (is_out_of_range(search))
        return true;
    Vec3 support = search->best.witness = convex_support(search->a, search->best.normal);
    bool is_over_face = true;
    for (int k = 0; k < 3; k++) {
        Vec3 edge = vec3_sub(facet->at[(k + 1) % 3], facet->at[k]);
        if (vec3_dot(vec3_cross(edge, vec3_sub(support, facet->at[k])), front) >= 0)
            continue;
        is_over_face = false;
        double length = vec3_length(edge);
        Segment segment = {vec3_add_scaled(facet->at[k], edge, 0.5), vec3_scale(edge, 1 / length),
                           length / 2};
        if (try_features(search, to_segment(search->a, &segment)))
            return true;
    }
    return is_over_face;
}

// `a` is a box, a cylinder or an ellipsoid.
static bool search_features(AxisSearch *search, Vec3 guess) {
    const Convex *a = search->a, *b = search->b;
    if (b->kind <= CONVEX_SEGMENT) {
        Segment segment = convex_axis(b);
        search->best = to_segment(a, &segment);
        if (search->best.distance > search->tolerance && a->kind == CONVEX_BOX)
            return true;
        Separation features = search->best;
        search->best.distance = -INFINITY;
        return try_features(search, features) && search->best.distance > 0;
    }
    if (b->kind == CONVEX_TRIANGLE)
        return a->kind != CONVEX_BOX && search_curved_and_triangle(search);
    if (a->kind != CONVEX_BOX && b->kind == CONVEX_BOX)
        return search_curved_and_box(search);
    if (a->kind != CONVEX_BOX)
        return a->kind == b->kind &&
               (a->kind == CONVEX_CYLINDER
                    ? search_cylinders(search)
                    : try_features(search, ellipsoid_to_ellipsoid(a, b, guess)));

    if (b->kind == CONVEX_BOX) {
        try_axis(search, guess);
        return search->best.distance > 0 && try_edges_of_b(search);
    }
    try_faces(search, a);
    return is_out_of_range(search) || try_support_of_b(search);
}

// The unit direction in which a box's vertex or a cylinder's rim points, or zero if the point is
// not within reach of one.
static Vec3 corner_near(const Convex *convex, Vec3 point, double reach) {
    Vec3 local = mat3_apply_transposed(&convex->axes, vec3_sub(point, convex->centre)),
         size = vec3_abs(local);
    if (convex->kind == CONVEX_CYLINDER)
        size.x = size.z = sqrt(local.x * local.x + local.z * local.z);
    if (vec3_max_component(vec3_sub(convex->half, size)) >= reach)
        return vec3_splat(0);
    return vec3_normalize(mat3_apply(&convex->axes, vec3_div(local, convex->half)));
}

// Whether an overlap may have a shorter way out.
static bool may_be_local_optimum(const AxisSearch *search) {
    const Convex *a = search->a, *b = search->b;
    double depth = -search->best.distance;
    if (depth <= 0)
        return false;
    if (depth > MAX_SHALLOW_DEPTH * vec3_min_component(vec3_min(a->half, b->half)))
        return true;
    if (a->kind != CONVEX_CYLINDER || search->is_rim_to_rim)
        return false;
    Vec3 corner = corner_near(a, search->best.witness, CORNER_DEPTHS * depth);
    return !vec3_is_zero(corner) &&
           vec3_dot(corner, corner_near(b, separation_flipped(search->best).witness,
                                        CORNER_DEPTHS * depth)) < -0.3;
}

Separation convex_separation(const Convex *a, const Convex *b, double max_distance, Vec3 guess) {
    if (a->kind < b->kind)
        return separation_flipped(convex_separation(b, a, max_distance, vec3_negate(guess)));
    if (a->kind <= CONVEX_SEGMENT) {
        Segment first = convex_axis(a), second = convex_axis(b);
        return segment_to_segment(&first, &second);
    }
    if (a->kind == CONVEX_CONE && b->kind == CONVEX_POINT)
        return cone_to_point(a, b->centre);
    if (a->kind == CONVEX_TRIANGLE && b->kind == CONVEX_POINT) {
        Vec3 witness = facet_point(&a->facet, facet_closest_barycentrics(&a->facet, b->centre));
        double distance = vec3_distance(b->centre, witness);
        if (distance > separation_tolerance(a, b))
            return (Separation){distance, vec3_scale(vec3_sub(b->centre, witness), 1 / distance),
                                witness};
    }
    if (a->kind < CONVEX_BOX)
        return gjk_separation(a, b, max_distance, guess);
    AxisSearch search = {a, b, max_distance, separation_tolerance(a, b), {-INFINITY}};
    if (search_features(&search, guess) && !may_be_local_optimum(&search))
        return search.best;
    return gjk_separation(a, b, max_distance, vec3_is_zero(guess) ? search.best.normal : guess);
}
