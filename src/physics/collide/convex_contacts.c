#include "physics/collide/convex_contacts.h"

// Angles, rad. Directions closer than the first are the same. Faces within the second of each other
// lie flat even if they are not turning.
#define SAME_ANGLE 2e-3
#define FLAT_ANGLE 1e-2

// Whether a triangle is the part of its mesh that sticks out furthest in some direction.
typedef enum {
    LEADS,
    BEHIND_A_RIDGE,  // a neighbour leads, and the triangle's own plane stands clear of it
    BEYOND_A_VALLEY, // a neighbour leads, and rises in front of the triangle's plane
} Standing;

static bool rises(Vec3 step, Vec3 direction, double angle) {
    double rise = vec3_dot(step, direction);
    return rise > 0 && rise * rise > angle * angle * vec3_dot(step, step);
}

static Standing standing_by(Standing so_far, Vec3 step, Vec3 direction, Vec3 front, double angle) {
    if (so_far == BEYOND_A_VALLEY || !rises(step, direction, angle))
        return so_far;
    return rises(step, front, SAME_ANGLE) ? BEYOND_A_VALLEY : BEHIND_A_RIDGE;
}

// To within an angle. The back of a solid's triangle never leads.
static Standing standing_of(const Fragment *fragment, Vec3 direction, double angle) {
    const TriMesh *surface = fragment->surface;
    if (!surface)
        return LEADS;
    direction = mat3_apply_transposed(fragment->axes, direction);
    const Vec3 *core = trimesh_core(surface);
    Triangle triangle = surface->mesh.triangles.items[fragment->triangle];
    Facet facet = facet_of(core, triangle);
    Vec3 front = vec3_unit(facet_normal(&facet));
    if (surface->closed && vec3_dot(front, direction) < -FLAT_ANGLE)
        return BEHIND_A_RIDGE;
    front = vec3_dot(front, direction) < 0 ? vec3_negate(front) : front;
    int top = 0;
    for (int k = 1; k < 3; k++)
        top = vec3_dot(vec3_sub(facet.at[k], facet.at[top]), direction) > 0 ? k : top;
    Vec3 tip = facet.at[top];
    bool next_too = !rises(vec3_sub(tip, facet.at[(top + 1) % 3]), direction, angle);
    bool last_too = !rises(vec3_sub(tip, facet.at[(top + 2) % 3]), direction, angle);
    if (vec3_dot(front, direction) > 1 - angle * angle / 2)
        return LEADS;
    if (next_too || last_too) {
        int edge = next_too ? top : (top + 2) % 3;
        uint32_t far = surface->across.items[fragment->triangle].at[edge];
        Vec3 along = vec3_unit(vec3_sub(facet.at[(edge + 1) % 3], facet.at[edge]));
        return far == NO_POINT ? LEADS
                               : standing_by(LEADS, vec3_across(vec3_sub(core[far], tip), along),
                                             direction, front, angle);
    }
    Standing standing = LEADS;
    FOR_EACH_IN_RING(other, surface, triangle.at[top]) {
        for (int k = 0; k < 3; k++)
            standing = standing_by(standing,
                                   vec3_sub(core[surface->mesh.triangles.items[*other].at[k]], tip),
                                   direction, front, angle);
    }
    return standing;
}

// Two fragments, either way round.
typedef struct {
    const Fragment *own, *other;
    double sign; // 1 if `own` is the first of the pair, else -1
    ContactQuery query;
    Touchpoints *found;
} Facing;

// For a point of the other's core, so high above the own core along `outward`.
static void add_point(const Facing *facing, Vec3 point, Vec3 outward, double height) {
    double beyond = facing->other->convex.radius,
           gap = height - facing->own->convex.radius - beyond;
    touchpoints_add(facing->found, vec3_add_scaled(point, outward, -beyond - gap / 2),
                    vec3_scale(outward, facing->sign), gap, facing->query);
}

// Keeps what lies to the left of the line from `from` to `to`, as seen down the normal.
static void clip(Feature *feature, Vec3 from, Vec3 to, Vec3 normal, double slop) {
    Vec3 outward = vec3_unit(vec3_cross(vec3_sub(to, from), normal)), kept[FEATURE_MAX_CORNERS];
    int count = 0;
    for (int i = 0; i < feature->count && count + 2 <= FEATURE_MAX_CORNERS; i++) {
        Vec3 here = feature->corners[i], next = feature->corners[(i + 1) % feature->count];
        double start = vec3_dot(vec3_sub(here, from), outward),
               end = vec3_dot(vec3_sub(next, from), outward);
        if (start <= slop)
            kept[count++] = here;
        if (((start < -slop && end > slop) || (start > slop && end < -slop)) &&
            (feature->count > 2 || i == 0))
            kept[count++] = vec3_lerp(here, next, start / (start - end));
    }
    feature->count = count;
    memcpy(feature->corners, kept, (size_t)count * sizeof *kept);
}

// The other's points over a face, as far as turning could bring them down on it first.
static void add_over_face(const Facing *facing, const Feature *face, double distance) {
    Vec3 down = vec3_negate(face->normal);
    double angle = FLAT_ANGLE + facing->query.turn;
    if (standing_of(facing->other, down, angle) != LEADS)
        return;
    Feature over;
    convex_feature(&facing->other->convex, down, &over);
    for (int k = 0; k < face->count && over.count; k++)
        clip(&over, face->corners[k], face->corners[(k + 1) % face->count], face->normal,
             facing->query.slop);
    Vec3 lowest = convex_support(&facing->other->convex, down);
    for (const Vec3 *point = over.corners; point < over.corners + over.count; point++) {
        double height = vec3_dot(vec3_sub(*point, face->corners[0]), face->normal);
        if ((height > 0 || distance < 0) &&
            !rises(vec3_add_scaled(vec3_sub(*point, lowest), down, facing->query.slop),
                   face->normal, angle))
            add_point(facing, *point, face->normal, scalar_max(height, distance));
    }
}

// Leaves the feature's highest edge in its first two corners.
static void keep_leading_edge(Feature *feature, Vec3 direction) {
    int best = 0, count = feature->count;
    double highest = -INFINITY;
    for (int k = 0; k < count; k++) {
        double height =
            vec3_dot(vec3_add(feature->corners[k], feature->corners[(k + 1) % count]), direction);
        best = height > highest ? k : best;
        highest = scalar_max(highest, height);
    }
    Vec3 end = feature->corners[(best + 1) % count];
    feature->corners[0] = feature->corners[best];
    feature->corners[1] = end;
}

// Edges that lie side by side, as logs do, touch at both ends of the stretch that they share.
static void add_along_edges(const Facing *facing, Feature *own, Feature *other, const Gap *gap) {
    if (own->count < 2 || own->count > 4 || other->count < 2 || other->count > 4)
        return;
    keep_leading_edge(own, gap->normal);
    keep_leading_edge(other, vec3_negate(gap->normal));
    Vec3 way = vec3_unit(vec3_sub(own->corners[1], own->corners[0]));
    Vec3 its_way = vec3_unit(vec3_sub(other->corners[1], other->corners[0]));
    double angle = FLAT_ANGLE + facing->query.turn;
    if (vec3_length(vec3_cross(way, its_way)) > angle || fabs(vec3_dot(way, gap->normal)) > angle)
        return;
    other->count = 2;
    Vec3 aside = vec3_cross(way, gap->normal);
    clip(other, own->corners[0], vec3_add(own->corners[0], aside), gap->normal, 0);
    clip(other, own->corners[1], vec3_sub(own->corners[1], aside), gap->normal, 0);
    for (int k = 0; k < other->count; k++) {
        Vec3 apart = vec3_across(vec3_sub(other->corners[k], own->corners[0]), way);
        bool is_clear = gap->distance > 0;
        add_point(facing, other->corners[k], is_clear ? vec3_unit(apart) : gap->normal,
                  is_clear ? vec3_length(apart) : vec3_dot(apart, gap->normal));
    }
}

// What slides toward the far side of a valley meets it before it is the nearest thing.
static void guard_valley(const Facing *facing, const Feature *face, Vec3 point) {
    double height = vec3_dot(vec3_sub(point, face->corners[0]), face->normal);
    if (height > facing->own->convex.radius + facing->other->convex.radius &&
        standing_of(facing->other, vec3_negate(face->normal), FLAT_ANGLE + facing->query.turn) ==
            LEADS)
        add_point(facing, point, face->normal, height);
}

// A triangle that may not be left the shortest way is left through its face.
static Gap way_out(const Fragment *a, const Fragment *b, Vec3 meeting) {
    Gap gap = convex_overlap(&a->convex, &b->convex);
    const Fragment *sides[2] = {a, b};
    Gap best = {.distance = -INFINITY};
    bool leads = true;
    for (int k = 0; k < 2; k++) {
        if (!sides[k]->surface)
            continue;
        double sign = k ? -1 : 1;
        leads &= standing_of(sides[k], vec3_scale(gap.normal, sign), FLAT_ANGLE) == LEADS;
        Vec3 normal = vec3_scale(vec3_unit(facet_normal(&sides[k]->convex.corners)), sign);
        for (int side = 0; side < (sides[k]->surface->closed ? 1 : 2); side++) {
            Gap through =
                convex_overlap_along(&a->convex, &b->convex, side ? vec3_negate(normal) : normal);
            best = through.distance > best.distance ? through : best;
        }
    }
    gap = leads ? gap : best;
    gap.on_b = vec3_add_scaled(meeting, gap.normal, gap.distance / 2);
    return gap;
}

static double alignment(const Feature *feature, Vec3 direction) {
    return feature->count > 2 ? vec3_dot(feature->normal, direction) : -1;
}

void fragments_touch(const Fragment *a, const Fragment *b, ContactQuery query, Touchpoints *found) {
    Gap gap;
    if (!convex_gap(&a->convex, &b->convex, a->convex.radius + b->convex.radius + query.margin,
                    &gap))
        return;
    bool overlap = gap.distance == 0;
    if (overlap)
        gap = way_out(a, b, gap.on_a);
    if (vec3_is_zero(gap.normal)) // a triangle with no area
        return;
    Vec3 back = vec3_negate(gap.normal);
    Feature of_a, of_b;
    convex_feature(&a->convex, gap.normal, &of_a);
    convex_feature(&b->convex, back, &of_b);
    Facing forward = {a, b, 1, query, found}, backward = {b, a, -1, query, found};
    Standing first = standing_of(a, gap.normal, SAME_ANGLE),
             second = standing_of(b, back, SAME_ANGLE);
    if (first == BEYOND_A_VALLEY && !overlap)
        guard_valley(&forward, &of_a, gap.on_b);
    if (second == BEYOND_A_VALLEY && !overlap)
        guard_valley(&backward, &of_b, gap.on_a);

    size_t before = found->points.count;
    bool a_faces = alignment(&of_a, gap.normal) >= alignment(&of_b, back) - 1e-12;
    double cosine = a_faces ? alignment(&of_a, gap.normal) : alignment(&of_b, back);
    double angle = FLAT_ANGLE + query.turn;
    const Facing *facing = a_faces ? &forward : &backward;
    const Feature *face = a_faces ? &of_a : &of_b;
    if (cosine > 1 - angle * angle && standing_of(facing->own, face->normal, FLAT_ANGLE) == LEADS)
        add_over_face(facing, face, gap.distance);
    if (!(first == LEADS && second == LEADS) && !overlap)
        return;
    if (found->points.count == before)
        add_along_edges(&forward, &of_a, &of_b, &gap);
    double least = INFINITY;
    for (size_t i = before; i < found->points.count; i++)
        least = scalar_min(least, found->points.items[i].gap);
    if (least > gap.distance - a->convex.radius - b->convex.radius + query.slop)
        add_point(&forward, gap.on_b, gap.normal, gap.distance);
}
