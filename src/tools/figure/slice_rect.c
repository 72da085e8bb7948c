#include "tools/figure/slice_rect.h"

#include "core/base/sort.h"

// Above 0 if the plane cuts it, and 1 if that is through its middle.
static double centrality(const Solid *solid, int axis, double offset) {
    if (solid->shape.kind == SHAPE_PLANE)
        return 0;
    double gap = offset - vec3_at(solid->pose.position, axis);
    Vec3 toward = vec3_scale(vec3_axis(axis), gap < 0 ? -1 : 1);
    return gap == 0 ? 1
                    : 1 - fabs(gap) / shape_reach(solid->shape, solid->pose.orientation, toward);
}

bool window_cuts(const Window *window, const Solid *solid) {
    return centrality(solid, window->normal, window->offset) > 0;
}

// Through some solid's middle. Large solids, and moving ones, count for more.
static double best_offset(const Solids *solids, int axis, double *score) {
    enum { MAX_TRIED = 64 };
    double best = 0;
    *score = 0;
    for (size_t i = 0; i < solids->count; i += solids->count / MAX_TRIED + 1) {
        double offset = vec3_at(solids->items[i].pose.position, axis), sum = 0;
        for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++) {
            double share = centrality(solid, axis, offset);
            if (share > 0)
                sum += share * sqrt(shape_outer_radius(solid->shape)) * (solid->fixed ? 0.1 : 1);
        }
        if (sum > *score * (1 + 1e-9)) {
            *score = sum;
            best = offset;
        }
    }
    return best;
}

// A lone block shows its broadest face. Otherwise the plane is upright.
static int best_normal(const Solids *solids, int up) {
    const Solid *first = solids->items;
    if (solids->count == 1 && first->shape.kind == SHAPE_BOX) {
        Aabb3d bounds = shape_bounds(first->shape, first->pose);
        Vec3 size = vec3_sub(bounds.max, bounds.min);
        return size.z == vec3_least(size) ? 2 : size.x == vec3_least(size) ? 0 : 1;
    }
    int usual = up == 2 ? 1 : 2, other = 3 - up - usual;
    double usual_score, other_score;
    best_offset(solids, usual, &usual_score);
    best_offset(solids, other, &other_score);
    return other_score > 1.5 * usual_score ? other : usual;
}

Window window_choose(const Solids *solids, Slice asked, Vec3 up) {
    up = vec3_abs(up);
    int vertical = up.y == vec3_greatest(up) ? 1 : up.z == vec3_greatest(up) ? 2 : 0;
    Window window = {asked.is_given ? asked.axis : best_normal(solids, vertical)};
    window.upward = window.normal != vertical ? vertical : window.normal == 2 ? 1 : 2;
    window.across = 3 - window.normal - window.upward;
    window.is_lone = solids->count == 1;
    double score;
    window.offset = asked.is_given && !isnan(asked.offset)
                        ? asked.offset
                        : best_offset(solids, window.normal, &score);
    return window;
}

static void widen(Limits *limits, Aabb3d region, int axis) {
    double low = vec3_at(region.min, axis), high = vec3_at(region.max, axis);
    *limits = limits->is_given
                  ? (Limits){true, scalar_min(limits->low, low), scalar_max(limits->high, high)}
                  : (Limits){true, low, high};
}

// Where a crowd is, as against the few that are far from it. With no crowd, it is everywhere.
static Aabb3d find_crowd(const Window *window, const Solids *solids) {
    enum { MIN_CROWD = 12 };
    double *places = memory_new(solids->count, sizeof *places), low[3], high[3];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        count = 0;
        for (size_t i = 0; i < solids->count; i++)
            if (window_cuts(window, &solids->items[i]))
                places[count++] = vec3_at(solids->items[i].pose.position, axis);
        sort_numbers(places, count);
        low[axis] = places[count / 10];
        high[axis] = places[count ? count - 1 - count / 10 : 0];
    }
    free(places);
    Aabb3d core = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    return aabb3d_expand(core, count < MIN_CROWD ? INFINITY : aabb3d_diagonal(core));
}

static bool is_in_crowd(Aabb3d crowd, const Solid *solid) {
    return aabb3d_distance(crowd, solid->pose.position) <= shape_outer_radius(solid->shape);
}

void window_include(Window *window, const Solids *solids) {
    enum { MOVING_AND_CUT, CUT, ANY, CHOICES };
    const double scenery_ratio = 3; // a fixed body this much larger than the rest is cropped
    Aabb3d regions[CHOICES] = {AABB3D_EMPTY, AABB3D_EMPTY, AABB3D_EMPTY};
    Aabb3d crowd = find_crowd(window, solids);
    for (int choice = 0; choice < CHOICES; choice++) {
        double largest = scenery_ratio * aabb3d_diagonal(regions[0]);
        for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++)
            if (solid->shape.kind != SHAPE_PLANE &&
                (choice == ANY ||
                 (window_cuts(window, solid) && is_in_crowd(crowd, solid) &&
                  (!solid->fixed ||
                   (choice == CUT && 2 * shape_outer_radius(solid->shape) < largest)))))
                regions[choice] =
                    aabb3d_union(regions[choice], shape_bounds(solid->shape, solid->pose));
    }
    Aabb3d region = !aabb3d_is_empty(regions[CUT]) ? regions[CUT]
                    : !aabb3d_is_empty(regions[ANY])
                        ? regions[ANY]
                        : aabb3d_around(solids->items->pose.position, vec3_all(1));
    widen(&window->x, region, window->across);
    widen(&window->y, region, window->upward);
}

bool window_narrow(Window *window, const Solid *solid, double margin) {
    Aabb3d region = aabb3d_expand(shape_bounds(solid->shape, solid->pose), margin);
    Limits *sides[] = {&window->x, &window->y};
    const int axes[] = {window->across, window->upward};
    for (int i = 0; i < 2; i++) {
        sides[i]->low = scalar_max(sides[i]->low, vec3_at(region.min, axes[i]));
        sides[i]->high = scalar_min(sides[i]->high, vec3_at(region.max, axes[i]));
    }
    return window->x.low < window->x.high && window->y.low < window->y.high;
}

void window_finish(Window *window) {
    double width = window->x.high - window->x.low, height = window->y.high - window->y.low;
    double margin = scalar_max(0.12 * scalar_max(width, height),
                               (window->is_lone ? 0.45 : 0.22) * scalar_min(width, height));
    margin = margin > 0 ? margin : 1;
    double side = scalar_max(margin, (0.8 * (height + 2 * margin) - width) / 2);
    double top = scalar_max(margin, (0.4 * (width + 2 * margin) - height) / 2);
    window->x = (Limits){true, window->x.low - side, window->x.high + side};
    window->y = (Limits){true, window->y.low - top, window->y.high + top};
}
