// Manifold reduction. Among points that share a normal, a rigid body can only come to rest on those
// that are deepest under some tilt of the patch. So a few tilts select the ones that matter.
#include "physics/collide/narrow_phase.h"

enum { MAX_UNREDUCED_POINTS = 4, TILTS = 8 };

// Normals within 3 degrees form one patch. A patch at rest is tilted by the minimum slope.
#define PATCH_COSINE 0.9986
#define MIN_SLOPE 2e-3

static void swap(ContactPoint *a, ContactPoint *b) {
    ContactPoint kept = *a;
    *a = *b;
    *b = kept;
}

static ContactPoint *deepest_point(ContactPoint *first, const ContactPoint *end, Vec3 origin,
                                   Vec3 tilt) {
    ContactPoint *deepest = first;
    double min_height = INFINITY;
    for (ContactPoint *point = first; point < end; point++) {
        double height = point->gap - vec3_dot(vec3_sub(point->position, origin), tilt);
        deepest = height < min_height ? point : deepest;
        min_height = scalar_min(min_height, height);
    }
    return deepest;
}

static bool is_duplicate(const ContactPoint *a, const ContactPoint *b, double slop) {
    return vec3_distance(a->position, b->position) < 20 * slop &&
           vec3_dot(a->normal, b->normal) > 1 - 1e-6;
}

// Moves the point up among those that are kept, unless it is a duplicate. Returns their end.
static ContactPoint *keep(ContactPoint *first, ContactPoint *kept_end, ContactPoint *point,
                          double slop) {
    for (const ContactPoint *kept = first; kept < kept_end; kept++)
        if (is_duplicate(kept, point, slop))
            return kept_end;
    swap(kept_end, point);
    return kept_end + 1;
}

// The first is the deepest. Returns the end of those that are kept.
static ContactPoint *reduce_patch(ContactPoint *first, ContactPoint *end, ContactQuery query) {
    ContactPoint *kept_end = first + 1;
    if (end - first <= MAX_UNREDUCED_POINTS) {
        for (ContactPoint *point = first + 1; point < end; point++)
            kept_end = keep(first, kept_end, point, query.slop);
        return kept_end;
    }
    // No tilt runs along an axis, where rounding would choose among the points of a straight edge.
    Vec3 normal = first->normal, origin = first->position, tangent = vec3_perpendicular(normal);
    Vec3 tilt = vec3_normalize(vec3_add_scaled(tangent, vec3_cross(normal, tangent), 0.3));
    const double slopes[] = {MIN_SLOPE, 5 * MIN_SLOPE + 2 * query.max_rotation};
    for (int k = 0; k < 2 * TILTS; k++) {
        ContactPoint *deepest =
            deepest_point(first, end, origin, vec3_scale(tilt, slopes[k / TILTS]));
        kept_end = keep(first, kept_end, deepest, query.slop);
        tilt = vec3_scale(vec3_add(tilt, vec3_cross(normal, tilt)), M_SQRT1_2);
    }
    return kept_end;
}

void contact_set_reduce(ContactSet *found, ContactQuery query) {
    if (found->points.count < 2)
        return;
    ContactPoint *kept = found->points.items, *end = kept + found->points.count;
    for (ContactPoint *first = kept; first < end;) {
        swap(first, deepest_point(first, end, vec3_splat(0), vec3_splat(0)));
        ContactPoint *patch_end = first + 1;
        for (ContactPoint *point = patch_end; point < end; point++)
            if (vec3_dot(point->normal, first->normal) > PATCH_COSINE)
                swap(patch_end++, point);
        size_t count = (size_t)(reduce_patch(first, patch_end, query) - first);
        memmove(kept, first, count * sizeof *kept);
        kept += count;
        first = patch_end;
    }
    found->points.count = (size_t)(kept - found->points.items);
}
