// Contact points of two convex pieces: GJK or SAT for the normal, clipping for the manifold, and a
// test of each triangle against its neighbours to reject internal edges.
#include "physics/collide/convex_contacts.h"

// Angles, rad. Directions closer than the first are the same. Faces within the second of each other
// are parallel even if they are not rotating.
#define SAME_ANGLE 2e-3
#define FLAT_ANGLE 1e-2

// Whether a triangle is locally its mesh's support feature in some direction.
typedef enum {
    SUPPORTING,
    BEHIND_CONVEX_EDGE,  // a neighbour is, and lies behind the triangle's plane
    BEHIND_CONCAVE_EDGE, // a neighbour is, and rises in front of that plane
} FeatureState;

static bool rises(Vec3 offset, Vec3 direction, double angle) {
    double rise = vec3_dot(offset, direction);
    return rise > 0 && rise * rise > angle * angle * vec3_dot(offset, offset);
}

static FeatureState classify_neighbour(FeatureState state, Vec3 offset, Vec3 direction, Vec3 front,
                                       double angle) {
    if (state == BEHIND_CONCAVE_EDGE || !rises(offset, direction, angle))
        return state;
    return rises(offset, front, SAME_ANGLE) ? BEHIND_CONCAVE_EDGE : BEHIND_CONVEX_EDGE;
}

// To within an angle. The back face of a closed mesh's triangle is never supporting.
static FeatureState classify_feature(const ConvexPiece *piece, Vec3 direction, double angle) {
    const TriMesh *surface = piece->surface;
    if (!surface)
        return SUPPORTING;
    direction = mat3_apply_transposed(piece->rotation, direction);
    const Vec3 *core = trimesh_core(surface);
    Triangle triangle = surface->mesh.triangles.items[piece->triangle];
    Facet facet = facet_of(core, triangle);
    Vec3 front = vec3_normalize(facet_normal(&facet));
    if (surface->closed && vec3_dot(front, direction) < -FLAT_ANGLE)
        return BEHIND_CONVEX_EDGE;
    front = vec3_dot(front, direction) < 0 ? vec3_negate(front) : front;
    int top = 0;
    for (int k = 1; k < 3; k++)
        top = vec3_dot(vec3_sub(facet.at[k], facet.at[top]), direction) > 0 ? k : top;
    Vec3 support = facet.at[top];
    bool next_ties = !rises(vec3_sub(support, facet.at[(top + 1) % 3]), direction, angle);
    bool previous_ties = !rises(vec3_sub(support, facet.at[(top + 2) % 3]), direction, angle);
    if (vec3_dot(front, direction) > 1 - angle * angle / 2)
        return SUPPORTING;
    if (next_ties || previous_ties) {
        int edge = next_ties ? top : (top + 2) % 3;
        uint32_t opposite = surface->opposite.items[piece->triangle].at[edge];
        Vec3 along = vec3_normalize(vec3_sub(facet.at[(edge + 1) % 3], facet.at[edge]));
        return opposite == NO_VERTEX
                   ? SUPPORTING
                   : classify_neighbour(SUPPORTING,
                                        vec3_reject(vec3_sub(core[opposite], support), along),
                                        direction, front, angle);
    }
    FeatureState state = SUPPORTING;
    FOR_EACH_IN_RING(other, surface, triangle.at[top]) {
        for (int k = 0; k < 3; k++)
            state = classify_neighbour(
                state, vec3_sub(core[surface->mesh.triangles.items[*other].at[k]], support),
                direction, front, angle);
    }
    return state;
}

// Two pieces, in either order.
typedef struct {
    const ConvexPiece *reference, *incident;
    double sign; // 1 if `reference` is the first of the pair, else -1
    ContactQuery query;
    ContactSet *found;
} PiecePair;

// For a point of the incident core, at `height` above the reference core along `outward`.
static void add_point(const PiecePair *pair, Vec3 point, Vec3 outward, double height) {
    double radius = pair->incident->convex.radius,
           gap = height - pair->reference->convex.radius - radius;
    contact_set_add(pair->found, vec3_add_scaled(point, outward, -radius - gap / 2),
                    vec3_scale(outward, pair->sign), gap, pair->query);
}

// Sutherland-Hodgman: keeps what lies left of the line from `from` to `to`, seen down the normal.
static void clip(ConvexFeature *feature, Vec3 from, Vec3 to, Vec3 normal, double slop) {
    Vec3 outward = vec3_normalize(vec3_cross(vec3_sub(to, from), normal)),
         kept[FEATURE_MAX_VERTICES];
    int count = 0;
    for (int i = 0; i < feature->count && count + 2 <= FEATURE_MAX_VERTICES; i++) {
        Vec3 here = feature->vertices[i], next = feature->vertices[(i + 1) % feature->count];
        double start = vec3_dot(vec3_sub(here, from), outward),
               end = vec3_dot(vec3_sub(next, from), outward);
        if (start <= slop)
            kept[count++] = here;
        if (((start < -slop && end > slop) || (start > slop && end < -slop)) &&
            (feature->count > 2 || i == 0))
            kept[count++] = vec3_lerp(here, next, start / (start - end));
    }
    feature->count = count;
    memcpy(feature->vertices, kept, (size_t)count * sizeof *kept);
}

// Clips the incident feature to a face. Keeps the points that rotation could bring to touch first.
static void add_face_contacts(const PiecePair *pair, const ConvexFeature *face, double distance) {
    Vec3 down = vec3_negate(face->normal);
    double angle = FLAT_ANGLE + pair->query.max_rotation;
    if (classify_feature(pair->incident, down, angle) != SUPPORTING)
        return;
    ConvexFeature clipped;
    convex_feature(&pair->incident->convex, down, &clipped);
    for (int k = 0; k < face->count && clipped.count; k++)
        clip(&clipped, face->vertices[k], face->vertices[(k + 1) % face->count], face->normal,
             pair->query.slop);
    Vec3 lowest = convex_support(&pair->incident->convex, down);
    for (const Vec3 *point = clipped.vertices; point < clipped.vertices + clipped.count; point++) {
        double height = vec3_dot(vec3_sub(*point, face->vertices[0]), face->normal);
        if ((height > 0 || distance < 0) &&
            !rises(vec3_add_scaled(vec3_sub(*point, lowest), down, pair->query.slop), face->normal,
                   angle))
            add_point(pair, *point, face->normal, scalar_max(height, distance));
    }
}

// Leaves the feature's support edge in its first two vertices.
static void keep_support_edge(ConvexFeature *feature, Vec3 direction) {
    int best = 0, count = feature->count;
    double highest = -INFINITY;
    for (int k = 0; k < count; k++) {
        double height =
            vec3_dot(vec3_add(feature->vertices[k], feature->vertices[(k + 1) % count]), direction);
        best = height > highest ? k : best;
        highest = scalar_max(highest, height);
    }
    Vec3 end = feature->vertices[(best + 1) % count];
    feature->vertices[0] = feature->vertices[best];
    feature->vertices[1] = end;
}

// Parallel edges, as of logs side by side, touch at both ends of their overlap.
static void add_parallel_edge_contacts(const PiecePair *pair, ConvexFeature *reference,
                                       ConvexFeature *incident, const Separation *separation) {
    if (reference->count < 2 || reference->count > 4 || incident->count < 2 || incident->count > 4)
        return;
    keep_support_edge(reference, separation->normal);
    keep_support_edge(incident, vec3_negate(separation->normal));
    Vec3 direction = vec3_normalize(vec3_sub(reference->vertices[1], reference->vertices[0]));
    Vec3 other_direction = vec3_normalize(vec3_sub(incident->vertices[1], incident->vertices[0]));
    double angle = FLAT_ANGLE + pair->query.max_rotation;
    if (vec3_length(vec3_cross(direction, other_direction)) > angle ||
        fabs(vec3_dot(direction, separation->normal)) > angle)
        return;
    incident->count = 2;
    Vec3 side = vec3_cross(direction, separation->normal);
    clip(incident, reference->vertices[0], vec3_add(reference->vertices[0], side),
         separation->normal, 0);
    clip(incident, reference->vertices[1], vec3_sub(reference->vertices[1], side),
         separation->normal, 0);
    for (int k = 0; k < incident->count; k++) {
        Vec3 offset =
            vec3_reject(vec3_sub(incident->vertices[k], reference->vertices[0]), direction);
        bool is_separated = separation->distance > 0;
        add_point(pair, incident->vertices[k],
                  is_separated ? vec3_normalize(offset) : separation->normal,
                  is_separated ? vec3_length(offset) : vec3_dot(offset, separation->normal));
    }
}

// A body that slides toward the far side of a concave edge hits it before it is the closest
// feature, so it needs a speculative point.
static void add_concave_edge_contact(const PiecePair *pair, const ConvexFeature *face, Vec3 point) {
    double height = vec3_dot(vec3_sub(point, face->vertices[0]), face->normal);
    if (height > pair->reference->convex.radius + pair->incident->convex.radius &&
        classify_feature(pair->incident, vec3_negate(face->normal),
                         FLAT_ANGLE + pair->query.max_rotation) == SUPPORTING)
        add_point(pair, point, face->normal, height);
}

// If the axis of minimum penetration is an internal edge's, the triangle's face normal is used.
static Separation resolve_penetration(const ConvexPiece *a, const ConvexPiece *b,
                                      Vec3 common_point) {
    Separation separation = sat_penetration(&a->convex, &b->convex);
    const ConvexPiece *sides[2] = {a, b};
    Separation best = {.distance = -INFINITY};
    bool is_supporting = true;
    for (int k = 0; k < 2; k++) {
        if (!sides[k]->surface)
            continue;
        double sign = k ? -1 : 1;
        is_supporting &= classify_feature(sides[k], vec3_scale(separation.normal, sign),
                                          FLAT_ANGLE) == SUPPORTING;
        Vec3 normal = vec3_scale(vec3_normalize(facet_normal(&sides[k]->convex.vertices)), sign);
        for (int side = 0; side < (sides[k]->surface->closed ? 1 : 2); side++) {
            Separation through =
                sat_separation_along(&a->convex, &b->convex, side ? vec3_negate(normal) : normal);
            best = through.distance > best.distance ? through : best;
        }
    }
    separation = is_supporting ? separation : best;
    separation.point_b = vec3_add_scaled(common_point, separation.normal, separation.distance / 2);
    return separation;
}

static double alignment(const ConvexFeature *feature, Vec3 direction) {
    return feature->count > 2 ? vec3_dot(feature->normal, direction) : -1;
}

void collide_convex_pieces(const ConvexPiece *a, const ConvexPiece *b, ContactQuery query,
                           ContactSet *found) {
    Separation separation;
    if (!gjk_distance(&a->convex, &b->convex, a->convex.radius + b->convex.radius + query.margin,
                      &separation))
        return;
    bool overlap = separation.distance == 0;
    if (overlap)
        separation = resolve_penetration(a, b, separation.point_a);
    if (vec3_is_zero(separation.normal)) // a degenerate triangle
        return;
    Vec3 back = vec3_negate(separation.normal);
    ConvexFeature feature_a, feature_b;
    convex_feature(&a->convex, separation.normal, &feature_a);
    convex_feature(&b->convex, back, &feature_b);
    PiecePair forward = {a, b, 1, query, found}, backward = {b, a, -1, query, found};
    FeatureState first = classify_feature(a, separation.normal, SAME_ANGLE),
                 second = classify_feature(b, back, SAME_ANGLE);
    if (first == BEHIND_CONCAVE_EDGE && !overlap)
        add_concave_edge_contact(&forward, &feature_a, separation.point_b);
    if (second == BEHIND_CONCAVE_EDGE && !overlap)
        add_concave_edge_contact(&backward, &feature_b, separation.point_a);

    size_t before = found->points.count;
    bool a_is_reference =
        alignment(&feature_a, separation.normal) >= alignment(&feature_b, back) - 1e-12;
    double cosine =
        a_is_reference ? alignment(&feature_a, separation.normal) : alignment(&feature_b, back);
    double angle = FLAT_ANGLE + query.max_rotation;
    const PiecePair *pair = a_is_reference ? &forward : &backward;
    const ConvexFeature *face = a_is_reference ? &feature_a : &feature_b;
    if (cosine > 1 - angle * angle &&
        classify_feature(pair->reference, face->normal, FLAT_ANGLE) == SUPPORTING)
        add_face_contacts(pair, face, separation.distance);
    if (!(first == SUPPORTING && second == SUPPORTING) && !overlap)
        return;
    if (found->points.count == before)
        add_parallel_edge_contacts(&forward, &feature_a, &feature_b, &separation);
    double min_gap = INFINITY;
    for (size_t i = before; i < found->points.count; i++)
        min_gap = scalar_min(min_gap, found->points.items[i].gap);
    if (min_gap > separation.distance - a->convex.radius - b->convex.radius + query.slop)
        add_point(&forward, separation.point_b, separation.normal, separation.distance);
}
