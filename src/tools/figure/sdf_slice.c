// Heuristics for the default plane and extent of a slice.
#include "tools/figure/sdf_slice.h"

#include "core/base/sort.h"

// Positive if the plane cuts the body, and 1 if it passes through its centre.
static double centrality(const SdfBody *body, int axis, double offset) {
    if (body->shape.kind == SHAPE_PLANE)
        return 0;
    double gap = offset - vec3_at(body->pose.position, axis);
    Vec3 direction = vec3_scale(vec3_axis(axis), gap < 0 ? -1 : 1);
    return gap == 0 ? 1
                    : 1 - fabs(gap) / shape_support(body->shape, body->pose.orientation, direction);
}

bool sdf_slice_cuts(const SdfSlice *slice, const SdfBody *body) {
    return centrality(body, slice->normal, slice->offset) > 0;
}

// An offset through some body's centre. Large bodies and dynamic ones weigh more.
static double best_offset(const SdfBodies *bodies, int axis, double *score) {
    enum { MAX_CANDIDATES = 64 };
    double best = 0;
    *score = 0;
    for (size_t i = 0; i < bodies->count; i += bodies->count / MAX_CANDIDATES + 1) {
        double offset = vec3_at(bodies->items[i].pose.position, axis), sum = 0;
        for (const SdfBody *body = bodies->items; body < bodies->items + bodies->count; body++) {
            double weight = centrality(body, axis, offset);
            if (weight > 0)
                sum += weight * sqrt(shape_bounding_radius(body->shape)) * (body->fixed ? 0.1 : 1);
        }
        if (sum > *score * (1 + 1e-9)) {
            *score = sum;
            best = offset;
        }
    }
    return best;
}

// A single box shows its largest face. Otherwise the plane is vertical.
static int best_normal(const SdfBodies *bodies, int up) {
    const SdfBody *first = bodies->items;
    if (bodies->count == 1 && first->shape.kind == SHAPE_BOX) {
        Aabb3d bounds = shape_bounds(first->shape, first->pose);
        Vec3 size = vec3_sub(bounds.max, bounds.min);
        return size.z == vec3_min_component(size) ? 2 : size.x == vec3_min_component(size) ? 0 : 1;
    }
    int preferred = up == 2 ? 1 : 2, other = 3 - up - preferred;
    double preferred_score, other_score;
    best_offset(bodies, preferred, &preferred_score);
    best_offset(bodies, other, &other_score);
    return other_score > 1.5 * preferred_score ? other : preferred;
}

SdfSlice sdf_slice_choose(const SdfBodies *bodies, SliceSpec requested, Vec3 up) {
    up = vec3_abs(up);
    int vertical = up.y == vec3_max_component(up) ? 1 : up.z == vec3_max_component(up) ? 2 : 0;
    SdfSlice slice = {requested.is_given ? requested.axis : best_normal(bodies, vertical)};
    slice.y_axis = slice.normal != vertical ? vertical : slice.normal == 2 ? 1 : 2;
    slice.x_axis = 3 - slice.normal - slice.y_axis;
    slice.has_one_body = bodies->count == 1;
    double score;
    slice.offset = requested.is_given && !isnan(requested.offset)
                       ? requested.offset
                       : best_offset(bodies, slice.normal, &score);
    return slice;
}

static void grow_limits(Limits *limits, Aabb3d aabb, int axis) {
    double low = vec3_at(aabb.min, axis), high = vec3_at(aabb.max, axis);
    *limits = limits->is_given
                  ? (Limits){true, scalar_min(limits->low, low), scalar_max(limits->high, high)}
                  : (Limits){true, low, high};
}

// Bounds that leave out outliers, from the 10th and 90th percentiles. Infinite for few bodies.
static Aabb3d inlier_bounds(const SdfSlice *slice, const SdfBodies *bodies) {
    enum { MIN_BODIES = 12 };
    double *positions = memory_new(bodies->count, sizeof *positions), low[3], high[3];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        count = 0;
        for (size_t i = 0; i < bodies->count; i++)
            if (sdf_slice_cuts(slice, &bodies->items[i]))
                positions[count++] = vec3_at(bodies->items[i].pose.position, axis);
        sort_doubles(positions, count);
        low[axis] = positions[count / 10];
        high[axis] = positions[count ? count - 1 - count / 10 : 0];
    }
    free(positions);
    Aabb3d core = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    return aabb3d_expand(core, count < MIN_BODIES ? INFINITY : aabb3d_diagonal(core));
}

static bool is_inlier(Aabb3d inliers, const SdfBody *body) {
    return aabb3d_distance(inliers, body->pose.position) <= shape_bounding_radius(body->shape);
}

void sdf_slice_include(SdfSlice *slice, const SdfBodies *bodies) {
    enum { MOVING_AND_CUT, CUT, ANY, CHOICES };
    const double crop_ratio = 3; // a fixed body this much larger than the rest is cropped
    Aabb3d aabbs[CHOICES] = {AABB3D_EMPTY, AABB3D_EMPTY, AABB3D_EMPTY};
    Aabb3d inliers = inlier_bounds(slice, bodies);
    for (int choice = 0; choice < CHOICES; choice++) {
        double max_fixed_size = crop_ratio * aabb3d_diagonal(aabbs[0]);
        for (const SdfBody *body = bodies->items; body < bodies->items + bodies->count; body++)
            if (body->shape.kind != SHAPE_PLANE &&
                (choice == ANY ||
                 (sdf_slice_cuts(slice, body) && is_inlier(inliers, body) &&
                  (!body->fixed ||
                   (choice == CUT && 2 * shape_bounding_radius(body->shape) < max_fixed_size)))))
                aabbs[choice] = aabb3d_union(aabbs[choice], shape_bounds(body->shape, body->pose));
    }
    Aabb3d aabb = !aabb3d_is_empty(aabbs[CUT]) ? aabbs[CUT]
                  : !aabb3d_is_empty(aabbs[ANY])
                      ? aabbs[ANY]
                      : aabb3d_around(bodies->items->pose.position, vec3_splat(1));
    grow_limits(&slice->x, aabb, slice->x_axis);
    grow_limits(&slice->y, aabb, slice->y_axis);
}

bool sdf_slice_clip(SdfSlice *slice, const SdfBody *body, double margin) {
    Aabb3d aabb = aabb3d_expand(shape_bounds(body->shape, body->pose), margin);
    Limits *sides[] = {&slice->x, &slice->y};
    const int axes[] = {slice->x_axis, slice->y_axis};
    for (int i = 0; i < 2; i++) {
        sides[i]->low = scalar_max(sides[i]->low, vec3_at(aabb.min, axes[i]));
        sides[i]->high = scalar_min(sides[i]->high, vec3_at(aabb.max, axes[i]));
    }
    return slice->x.low < slice->x.high && slice->y.low < slice->y.high;
}

void sdf_slice_pad(SdfSlice *slice) {
    double width = slice->x.high - slice->x.low, height = slice->y.high - slice->y.low;
    double margin = scalar_max(0.12 * scalar_max(width, height),
                               (slice->has_one_body ? 0.45 : 0.22) * scalar_min(width, height));
    margin = margin > 0 ? margin : 1;
    double side = scalar_max(margin, (0.8 * (height + 2 * margin) - width) / 2);
    double top = scalar_max(margin, (0.4 * (width + 2 * margin) - height) / 2);
    slice->x = (Limits){true, slice->x.low - side, slice->x.high + side};
    slice->y = (Limits){true, slice->y.low - top, slice->y.high + top};
}
