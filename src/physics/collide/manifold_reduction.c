// Among points that share a normal, a rigid body can only come down on those that lie lowest when
// the patch is tilted some way. So a few tilts pick out the ones that matter.
#include "physics/collide/narrow_phase.h"

enum { FEW_POINTS = 4, TILTS = 8 };

// Normals within 3 degrees are shared. A patch at rest is tilted by the least slope.
#define SHARED_COSINE 0.9986
#define MIN_SLOPE 2e-3

static void swap(Touchpoint *a, Touchpoint *b) {
    Touchpoint kept = *a;
    *a = *b;
    *b = kept;
}

static Touchpoint *lowest_of(Touchpoint *first, const Touchpoint *end, Vec3 origin, Vec3 tilt) {
    Touchpoint *lowest = first;
    double least = INFINITY;
    for (Touchpoint *point = first; point < end; point++) {
        double height = point->gap - vec3_dot(vec3_sub(point->position, origin), tilt);
        lowest = height < least ? point : lowest;
        least = scalar_min(least, height);
    }
    return lowest;
}

static bool is_twin(const Touchpoint *a, const Touchpoint *b, double slop) {
    return vec3_distance(a->position, b->position) < 20 * slop &&
           vec3_dot(a->normal, b->normal) > 1 - 1e-6;
}

// Moves the point up among those that are kept, unless it or a twin is there. Returns their end.
static Touchpoint *keep(Touchpoint *first, Touchpoint *kept_end, Touchpoint *point, double slop) {
    for (const Touchpoint *kept = first; kept < kept_end; kept++)
        if (is_twin(kept, point, slop))
            return kept_end;
    swap(kept_end, point);
    return kept_end + 1;
}

// The first is the deepest. Returns the end of those that are kept.
static Touchpoint *thin_patch(Touchpoint *first, Touchpoint *end, ContactQuery query) {
    Touchpoint *kept_end = first + 1;
    if (end - first <= FEW_POINTS) {
        for (Touchpoint *point = first + 1; point < end; point++)
            kept_end = keep(first, kept_end, point, query.slop);
        return kept_end;
    }
    // No tilt runs along an axis, where rounding would choose among the points of a straight edge.
    Vec3 normal = first->normal, origin = first->position, aside = vec3_perpendicular(normal);
    Vec3 tilt = vec3_unit(vec3_add_scaled(aside, vec3_cross(normal, aside), 0.3));
    const double slopes[] = {MIN_SLOPE, 5 * MIN_SLOPE + 2 * query.turn};
    for (int k = 0; k < 2 * TILTS; k++) {
        Touchpoint *lowest = lowest_of(first, end, origin, vec3_scale(tilt, slopes[k / TILTS]));
        kept_end = keep(first, kept_end, lowest, query.slop);
        tilt = vec3_scale(vec3_add(tilt, vec3_cross(normal, tilt)), M_SQRT1_2);
    }
    return kept_end;
}

void touchpoints_thin(Touchpoints *found, ContactQuery query) {
    if (found->points.count < 2)
        return;
    Touchpoint *kept = found->points.items, *end = kept + found->points.count;
    for (Touchpoint *first = kept; first < end;) {
        swap(first, lowest_of(first, end, vec3_all(0), vec3_all(0)));
        Touchpoint *patch_end = first + 1;
        for (Touchpoint *point = patch_end; point < end; point++)
            if (vec3_dot(point->normal, first->normal) > SHARED_COSINE)
                swap(patch_end++, point);
        size_t count = (size_t)(thin_patch(first, patch_end, query) - first);
        memmove(kept, first, count * sizeof *kept);
        kept += count;
        first = patch_end;
    }
    found->points.count = (size_t)(kept - found->points.items);
}
