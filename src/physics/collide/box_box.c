// Box against box, by the separating axis test (SAT) on the 6 face normals and the 9 cross products
// of edges. The axis of maximum separation is the contact normal. For a face, the incident face is
// clipped to the reference face; for two edges, the contact is at their closest points.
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
    int index_a, index_b; // of the axes of a and b that gave it
} SatAxis;

typedef struct {
    int count;
    Vec3 vertices[MANIFOLD_MAX_POINTS + 1];
} ClipPolygon;

static Obb obb_from_collider(const Collider *box) {
    return (Obb){box->pose.position, box->shape.half, quat_to_mat3(box->pose.orientation)};
}

static double projected_radius(const Obb *box, Vec3 direction) {
    return vec3_dot(vec3_abs(mat3_apply_transposed(&box->axes, direction)), box->half);
}

static void test_axis(const Obb *a, const Obb *b, SatAxis candidate, SatAxis *best) {
    double offset = vec3_dot(vec3_sub(b->centre, a->centre), candidate.normal);
    candidate.gap = fabs(offset) - projected_radius(a, candidate.normal) -
                    projected_radius(b, candidate.normal);
    if (offset < 0)
        candidate.normal = vec3_negate(candidate.normal);
    if (candidate.gap > best->gap)
        *best = candidate;
}

static SatAxis query_faces(const Obb *a, const Obb *b, const Obb *reference) {
    SatAxis best = {.gap = -INFINITY};
    for (int i = 0; i < 3; i++)
        test_axis(a, b, (SatAxis){.normal = reference->axes.column[i], .index_a = i}, &best);
    return best;
}

static SatAxis query_edges(const Obb *a, const Obb *b) {
    SatAxis best = {.gap = -INFINITY};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            Vec3 cross = vec3_cross(a->axes.column[i], b->axes.column[j]);
            double length_squared = vec3_dot(cross, cross);
            if (length_squared > 1e-8)
                test_axis(a, b, (SatAxis){vec3_scale(cross, 1 / sqrt(length_squared)), 0, i, j},
                          &best);
        }
    }
    return best;
}

// Sutherland-Hodgman: keeps the part with dot(point, direction) <= limit. A vertex within `slop` of
// the limit is kept whole, so that flush faces do not gain and lose points through rounding.
static void clip(ClipPolygon *polygon, Vec3 direction, double limit, double slop) {
    ClipPolygon kept;
    kept.count = 0;
    for (int i = 0; i < polygon->count && kept.count < MANIFOLD_MAX_POINTS; i++) {
        Vec3 from = polygon->vertices[i], to = polygon->vertices[(i + 1) % polygon->count];
        double start = vec3_dot(from, direction) - limit, end = vec3_dot(to, direction) - limit;
        if (start <= slop)
            kept.vertices[kept.count++] = from;
        if ((start < -slop && end > slop) || (start > slop && end < -slop))
            kept.vertices[kept.count++] = vec3_lerp(from, to, start / (start - end));
    }
    polygon->count = kept.count;
    memcpy(polygon->vertices, kept.vertices, (size_t)kept.count * sizeof *kept.vertices);
}

// The face that is most anti-parallel to `direction`, with vertices relative to `origin`.
static ClipPolygon incident_face(const Obb *box, Vec3 direction, Vec3 origin) {
    Vec3 along = mat3_apply_transposed(&box->axes, direction), size = vec3_abs(along);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    Vec3 arms[3];
    for (int k = 0; k < 3; k++)
        arms[k] = vec3_scale(box->axes.column[(axis + k) % 3], vec3_at(box->half, (axis + k) % 3));
    Vec3 middle =
        vec3_add_scaled(vec3_sub(box->centre, origin), arms[0], vec3_at(along, axis) > 0 ? -1 : 1);
    Vec3 sum = vec3_add(arms[1], arms[2]), difference = vec3_sub(arms[1], arms[2]);
    return (ClipPolygon){4,
                         {vec3_add(middle, sum), vec3_add(middle, difference),
                          vec3_sub(middle, sum), vec3_sub(middle, difference)}};
}

// `outward` is the normal of the reference face.
static void clip_to_face(const Obb *reference, int axis, Vec3 outward, const Obb *incident,
                         double margin, double slop, Manifold *manifold) {
    ClipPolygon polygon = incident_face(incident, outward, reference->centre);
    for (int k = 1; k < 3; k++) {
        Vec3 side = reference->axes.column[(axis + k) % 3];
        double half = vec3_at(reference->half, (axis + k) % 3);
        // Boxes that meet only along a border, like diagonal bricks, cannot press on each other,
        // and a contact there would be a ghost collision for a body that slides across the seam.
        if (fabs(vec3_dot(vec3_sub(incident->centre, reference->centre), side)) >
            half + projected_radius(incident, side) - 2 * slop)
            return;
        clip(&polygon, side, half, slop);
        clip(&polygon, vec3_negate(side), half, slop);
    }
    for (int i = 0; i < polygon.count; i++) {
        Vec3 vertex = polygon.vertices[i];
        double gap = vec3_dot(vertex, outward) - vec3_at(reference->half, axis);
        manifold_add(manifold,
                     vec3_add(reference->centre, vec3_add_scaled(vertex, outward, -gap / 2)), gap,
                     margin);
    }
}

// The midpoint of the edge along `axis` that lies furthest in `direction`.
static Vec3 support_edge(const Obb *box, int axis, Vec3 direction) {
    Vec3 middle = box->centre;
    for (int k = 0; k < 3; k++) {
        double sign = k == axis ? 0 : vec3_dot(box->axes.column[k], direction) > 0 ? 1 : -1;
        middle = vec3_add_scaled(middle, box->axes.column[k], sign * vec3_at(box->half, k));
    }
    return middle;
}

static void collide_edges(const Obb *a, const Obb *b, SatAxis axis, double margin,
                          Manifold *manifold) {
    Vec3 point_a = support_edge(a, axis.index_a, axis.normal),
         edge_a = a->axes.column[axis.index_a];
    Vec3 point_b = support_edge(b, axis.index_b, vec3_negate(axis.normal));
    Vec3 edge_b = b->axes.column[axis.index_b], between = vec3_sub(point_b, point_a);
    double cosine = vec3_dot(edge_a, edge_b);
    double s =
        (vec3_dot(between, edge_a) - cosine * vec3_dot(between, edge_b)) / (1 - cosine * cosine);
    double half_a = vec3_at(a->half, axis.index_a), half_b = vec3_at(b->half, axis.index_b);
    point_a = vec3_add_scaled(point_a, edge_a, scalar_clamp(s, -half_a, half_a));
    double t = vec3_dot(vec3_sub(point_a, point_b), edge_b);
    point_b = vec3_add_scaled(point_b, edge_b, scalar_clamp(t, -half_b, half_b));
    manifold->normal = axis.normal;
    manifold_add(manifold, vec3_lerp(point_a, point_b, 0.5), axis.gap, margin);
}

void collide_boxes(const Collider *a, const Collider *b, double margin, double slop,
                   Manifold *manifold) {
    Obb obb_a = obb_from_collider(a), obb_b = obb_from_collider(b);
    SatAxis face_a = query_faces(&obb_a, &obb_b, &obb_a);
    SatAxis face_b = query_faces(&obb_a, &obb_b, &obb_b);
    // The bias makes ties go the same way each step, which keeps the manifold coherent.
    bool a_is_reference = face_a.gap >= face_b.gap - 0.1 * slop;
    SatAxis face = a_is_reference ? face_a : face_b;
    manifold->normal = face.normal;
    manifold->separation = face.gap;
    if (face.gap > margin)
        return;
    SatAxis edges = query_edges(&obb_a, &obb_b);
    manifold->separation = scalar_max(face.gap, edges.gap);
    if (edges.gap > margin)
        return;
    bool prefer_edges = edges.gap > face.gap + slop;
    if (!prefer_edges || vec3_dot(edges.normal, face.normal) > NEARLY_PARALLEL) {
        if (a_is_reference)
            clip_to_face(&obb_a, face.index_a, face.normal, &obb_b, margin, slop, manifold);
        else
            clip_to_face(&obb_b, face.index_a, vec3_negate(face.normal), &obb_a, margin, slop,
                         manifold);
    }
    if (prefer_edges && manifold->count == 0)
        collide_edges(&obb_a, &obb_b, edges, margin, manifold);
}
