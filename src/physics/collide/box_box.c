// Two boxes, by separating axes: the 6 face normals and the 9 cross products of edges. The axis
// with the widest gap is the contact normal. For a face, the other box's most opposed face is
// clipped to it; for two edges, the contact is the one point where they pass closest.
#include "physics/collide/manifold.h"

#include <string.h>

// An edge axis this close to a face's normal (about 4 degrees) is treated as that face, since
// nearly flat contact on a single point would rock.
#define NEARLY_PARALLEL 0.9975

typedef struct {
    Vec3 centre, half;
    Mat3 axes;
} Obb;

typedef struct {
    Vec3 normal; // from a toward b
    double gap;
    int first, second; // the axes of a and of b that made it
} Axis;

typedef struct {
    int count;
    Vec3 corners[MANIFOLD_MAX_POINTS + 1];
} Polygon;

static Obb obb_of(const Collider *box) {
    return (Obb){box->pose.position, box->shape.half, quat_to_mat3(box->pose.orientation)};
}

static double reach(const Obb *box, Vec3 direction) {
    return vec3_dot(vec3_abs(mat3_apply_transposed(&box->axes, direction)), box->half);
}

static void try_axis(const Obb *a, const Obb *b, Axis candidate, Axis *best) {
    double apart = vec3_dot(vec3_sub(b->centre, a->centre), candidate.normal);
    candidate.gap = fabs(apart) - reach(a, candidate.normal) - reach(b, candidate.normal);
    if (apart < 0)
        candidate.normal = vec3_negate(candidate.normal);
    if (candidate.gap > best->gap)
        *best = candidate;
}

static Axis best_face(const Obb *a, const Obb *b, const Obb *owner) {
    Axis best = {.gap = -INFINITY};
    for (int i = 0; i < 3; i++)
        try_axis(a, b, (Axis){.normal = owner->axes.column[i], .first = i}, &best);
    return best;
}

static Axis best_edges(const Obb *a, const Obb *b) {
    Axis best = {.gap = -INFINITY};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            Vec3 cross = vec3_cross(a->axes.column[i], b->axes.column[j]);
            double square = vec3_dot(cross, cross);
            if (square > 1e-8)
                try_axis(a, b, (Axis){vec3_scale(cross, 1 / sqrt(square)), 0, i, j}, &best);
        }
    }
    return best;
}

// Keeps the part with dot(point, direction) <= limit. A corner within `slop` of the limit is kept
// whole, so that flush faces do not sprout and lose points as they shift by rounding.
static void clip(Polygon *polygon, Vec3 direction, double limit, double slop) {
    Polygon kept;
    kept.count = 0;
    for (int i = 0; i < polygon->count && kept.count < MANIFOLD_MAX_POINTS; i++) {
        Vec3 from = polygon->corners[i], to = polygon->corners[(i + 1) % polygon->count];
        double start = vec3_dot(from, direction) - limit, end = vec3_dot(to, direction) - limit;
        if (start <= slop)
            kept.corners[kept.count++] = from;
        if ((start < -slop && end > slop) || (start > slop && end < -slop))
            kept.corners[kept.count++] = vec3_lerp(from, to, start / (start - end));
    }
    polygon->count = kept.count;
    memcpy(polygon->corners, kept.corners, (size_t)kept.count * sizeof *kept.corners);
}

// The face that most opposes `direction`, with corners relative to `origin`.
static Polygon opposed_face(const Obb *box, Vec3 direction, Vec3 origin) {
    Vec3 along = mat3_apply_transposed(&box->axes, direction), size = vec3_abs(along);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    Vec3 arms[3];
    for (int k = 0; k < 3; k++)
        arms[k] = vec3_scale(box->axes.column[(axis + k) % 3], vec3_at(box->half, (axis + k) % 3));
    Vec3 middle =
        vec3_add_scaled(vec3_sub(box->centre, origin), arms[0], vec3_at(along, axis) > 0 ? -1 : 1);
    Vec3 sum = vec3_add(arms[1], arms[2]), difference = vec3_sub(arms[1], arms[2]);
    return (Polygon){4,
                     {vec3_add(middle, sum), vec3_add(middle, difference), vec3_sub(middle, sum),
                      vec3_sub(middle, difference)}};
}

// `outward` is the normal of the owner's face.
static void clip_to_face(const Obb *owner, int axis, Vec3 outward, const Obb *other, double margin,
                         double slop, Manifold *manifold) {
    Polygon polygon = opposed_face(other, outward, owner->centre);
    for (int k = 1; k < 3; k++) {
        Vec3 side = owner->axes.column[(axis + k) % 3];
        double half = vec3_at(owner->half, (axis + k) % 3);
        // Boxes that meet only along a border, like diagonal bricks, cannot press on each other,
        // and a contact there would trip a body that slides across the joint.
        if (fabs(vec3_dot(vec3_sub(other->centre, owner->centre), side)) >
            half + reach(other, side) - 2 * slop)
            return;
        clip(&polygon, side, half, slop);
        clip(&polygon, vec3_negate(side), half, slop);
    }
    for (int i = 0; i < polygon.count; i++) {
        Vec3 corner = polygon.corners[i];
        double gap = vec3_dot(corner, outward) - vec3_at(owner->half, axis);
        manifold_add(manifold, vec3_add(owner->centre, vec3_add_scaled(corner, outward, -gap / 2)),
                     gap, margin);
    }
}

// The middle of the edge along `axis` that lies furthest in `direction`.
static Vec3 leading_edge(const Obb *box, int axis, Vec3 direction) {
    Vec3 middle = box->centre;
    for (int k = 0; k < 3; k++) {
        double sign = k == axis ? 0 : vec3_dot(box->axes.column[k], direction) > 0 ? 1 : -1;
        middle = vec3_add_scaled(middle, box->axes.column[k], sign * vec3_at(box->half, k));
    }
    return middle;
}

static void cross_edges(const Obb *a, const Obb *b, Axis axis, double margin, Manifold *manifold) {
    Vec3 on_a = leading_edge(a, axis.first, axis.normal), along_a = a->axes.column[axis.first];
    Vec3 on_b = leading_edge(b, axis.second, vec3_negate(axis.normal));
    Vec3 along_b = b->axes.column[axis.second], between = vec3_sub(on_b, on_a);
    double cosine = vec3_dot(along_a, along_b);
    double s =
        (vec3_dot(between, along_a) - cosine * vec3_dot(between, along_b)) / (1 - cosine * cosine);
    double half_a = vec3_at(a->half, axis.first), half_b = vec3_at(b->half, axis.second);
    on_a = vec3_add_scaled(on_a, along_a, scalar_clamp(s, -half_a, half_a));
    double t = vec3_dot(vec3_sub(on_a, on_b), along_b);
    on_b = vec3_add_scaled(on_b, along_b, scalar_clamp(t, -half_b, half_b));
    manifold->normal = axis.normal;
    manifold_add(manifold, vec3_lerp(on_a, on_b, 0.5), axis.gap, margin);
}

void collide_boxes(const Collider *a, const Collider *b, double margin, double slop,
                   Manifold *manifold) {
    Obb first = obb_of(a), second = obb_of(b);
    Axis of_first = best_face(&first, &second, &first);
    Axis of_second = best_face(&first, &second, &second);
    // Ties go the same way each step, which keeps the points steady.
    bool first_owns = of_first.gap >= of_second.gap - 0.1 * slop;
    Axis face = first_owns ? of_first : of_second;
    manifold->normal = face.normal;
    manifold->separation = face.gap;
    if (face.gap > margin)
        return;
    Axis edges = best_edges(&first, &second);
    manifold->separation = scalar_max(face.gap, edges.gap);
    if (edges.gap > margin)
        return;
    bool edges_lead = edges.gap > face.gap + slop;
    if (!edges_lead || vec3_dot(edges.normal, face.normal) > NEARLY_PARALLEL) {
        if (first_owns)
            clip_to_face(&first, face.first, face.normal, &second, margin, slop, manifold);
        else
            clip_to_face(&second, face.first, vec3_negate(face.normal), &first, margin, slop,
                         manifold);
    }
    if (edges_lead && manifold->count == 0)
        cross_edges(&first, &second, edges, margin, manifold);
}
