#include "render/accel/motion_bounds.h"

#include "render/scene/color.h"

static const Placing *first_placing(const FrameScene *stage, uint32_t handle) {
    return &stage->placings.items[(handle & CURTAIN_HANDLE) / 2];
}

static Vec3 half_of(const Placing *placing) {
    return (Vec3){placing->half_x, placing->half_y, placing->half_z};
}

Extent extent_of(const FrameScene *stage, uint32_t handle, const Mat3 *axes, Vec3 origin) {
    bool is_box = handle & CURTAIN_BOX, is_sliced = handle & HANDLE_SLICED;
    const Placing *placing = first_placing(stage, handle);
    int slices = stage->render_scene->slices;
    Extent extent = {AABB3D_EMPTY, 0};
    for (const Placing *end = placing + (is_sliced ? slices : 1); placing < end; placing++) {
        Vec3 half = half_of(placing), reach = half;
        if (is_box) {
            Vec3 x = mat3_apply_transposed(axes, vec3_from(placing->axis_x));
            Vec3 y = mat3_apply_transposed(axes, vec3_from(placing->axis_y));
            reach =
                mat3_apply(&(Mat3){{vec3_abs(x), vec3_abs(y), vec3_abs(vec3_cross(x, y))}}, half);
        }
        Vec3 start = mat3_apply_transposed(axes, vec3_sub(vec3_from(placing->centre), origin));
        Vec3 finish = vec3_add_scaled(start, mat3_apply_transposed(axes, vec3_from(placing->drift)),
                                      is_sliced ? 1 : slices);
        extent.region = aabb3d_union(
            extent.region, aabb3d_union(aabb3d_around(start, reach), aabb3d_around(finish, reach)));
        extent.thickness = scalar_max(extent.thickness, 2 * vec3_least(half));
    }
    double size = vec3_greatest(vec3_max(vec3_abs(extent.region.min), vec3_abs(extent.region.max)));
    extent.region = aabb3d_expand(extent.region, 8 * (double)STAGE_ROUNDING * size);
    return extent;
}

// How far a point of the box can be from where it would be with the other's axes.
static double turn_from(const Placing *placing, const Placing *other) {
    Vec3 half = half_of(placing);
    return (half.x + half.z) * vec3_distance(vec3_from(placing->axis_x), vec3_from(other->axis_x)) +
           (half.y + half.z) * vec3_distance(vec3_from(placing->axis_y), vec3_from(other->axis_y));
}

// The box goes straight, with the axes of its middle slice, and is grown by as much as it strays.
Sweep sweep_of(const FrameScene *stage, uint32_t handle) {
    int slices = stage->render_scene->slices, count = handle & HANDLE_SLICED ? slices : 1;
    const Placing *first = first_placing(stage, handle), *middle = first + count / 2,
                  *last = first + count - 1;
    Vec3 start = vec3_from(first->centre), half = vec3_all(0);
    Vec3 finish =
        vec3_add_scaled(vec3_from(last->centre), vec3_from(last->drift), count > 1 ? 1 : slices);
    double stray = 0;
    for (int slice = 0; slice < count; slice++) {
        const Placing *placing = first + slice;
        half = vec3_max(half, half_of(placing));
        Vec3 from = vec3_from(placing->centre),
             to = count > 1 ? vec3_add(from, vec3_from(placing->drift)) : finish;
        double aside =
            scalar_max(vec3_distance(from, vec3_lerp(start, finish, (double)slice / count)),
                       vec3_distance(to, vec3_lerp(start, finish, (slice + 1.0) / count)));
        stray = scalar_max(stray, aside + turn_from(placing, middle));
    }
    double size = scalar_max(vec3_length(start), vec3_length(finish)) + vec3_length(half);
    half = vec3_add(half, vec3_all(stray + 8 * (double)STAGE_ROUNDING * size));
    Vec3 x = vec3_from(middle->axis_x), y = vec3_from(middle->axis_y);
    Mat3 axes = {{x, y, vec3_cross(x, y)}};
    Sweep sweep;
    for (int k = 0; k < 8; k++) {
        Vec3 offset = mat3_apply(
            &axes, vec3_mul(half, (Vec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1}));
        sweep.ends[0].corners[k] = vec3_add(start, offset);
        sweep.ends[1].corners[k] = vec3_add(finish, offset);
    }
    return sweep;
}
