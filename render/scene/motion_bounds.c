// Swept AABBs and swept oriented boxes of motion-blurred instances.
#include "render/scene/motion_bounds.h"

#include "render/scene/motion_spin.h"

static const InstanceTransform *first_transform(const FrameScene *frame_scene, uint32_t handle) {
    return &frame_scene->transforms.items[(handle & GRID_ITEM_HANDLE) / 2];
}

static Vec3 half_extents_of(const InstanceTransform *transform) {
    return (Vec3){fabsf(transform->half_x), transform->half_y, transform->half_z};
}

// NULL if it keeps its orientation through the slice.
static const SliceSpin *spin_of(const FrameScene *frame_scene, const InstanceTransform *transform) {
    return transform->half_x < 0
               ? &frame_scene->spins.items[transform - frame_scene->transforms.items]
               : NULL;
}

static inline Aabb3d padded(Aabb3d box) {
    double size = vec3_max_component(vec3_max(vec3_abs(box.min), vec3_abs(box.max)));
    return aabb3d_expand(box, 8 * (double)RAY_EPSILON * size);
}

// Of a sphere, or of its thinnest half of a bond.
static double sphere_thickness(const FrameScene *frame_scene, uint32_t handle) {
    return 2 * (double)(frame_scene->bonds.count
                            ? frame_scene->bonds.spheres.items[handle / 2].thinnest
                            : frame_scene->transforms.items[handle / 2].half_x);
}

static MotionBounds general_bounds(const FrameScene *frame_scene, uint32_t handle, const Mat3 *axes,
                                   Vec3 origin) {
    bool is_box = handle & GRID_ITEM_BOX, is_sliced = handle & HANDLE_SLICED;
    const InstanceTransform *transform = first_transform(frame_scene, handle);
    int slices = frame_scene->render_scene->slices;
    bool is_bonded = !is_box && frame_scene->bonds.count;
    MotionBounds bounds = {AABB3D_EMPTY, 0};
    for (const InstanceTransform *end = transform + (is_sliced ? slices : 1); transform < end;
         transform++) {
        Vec3 half = half_extents_of(transform),
             radius = is_bonded ? vec3_splat(sphere_reach(frame_scene, handle & GRID_ITEM_HANDLE))
                                : half;
        Mat3 edges = {0};
        if (is_box) {
            Vec3 x = mat3_apply_transposed(axes, vec3_from(transform->axis_x));
            Vec3 y = mat3_apply_transposed(axes, vec3_from(transform->axis_y));
            edges = (Mat3){{vec3_scale(x, half.x), vec3_scale(y, half.y),
                            vec3_scale(vec3_cross(x, y), half.z)}};
            radius = vec3_add(vec3_add(vec3_abs(edges.column[0]), vec3_abs(edges.column[1])),
                              vec3_abs(edges.column[2]));
        }
        Vec3 start = mat3_apply_transposed(axes, vec3_sub(vec3_from(transform->centre), origin));
        Aabb3d box = aabb3d_around(start, radius);
        const SliceSpin *spin = spin_of(frame_scene, transform);
        if (spin)
            box = spin_bounds(box, &edges, mat3_apply_transposed(axes, vec3_from(spin->axis)),
                              mat3_apply_transposed(axes, vec3_from(spin->arm)),
                              2 * PI * spin->turns);
        Vec3 travel = vec3_scale(mat3_apply_transposed(axes, vec3_from(transform->velocity)),
                                 is_sliced ? 1 : slices);
        bounds.box = aabb3d_union(bounds.box, aabb3d_swept(box, travel));
        bounds.thickness = scalar_max(bounds.thickness, 2 * vec3_min_component(half));
    }
    bounds.box = padded(bounds.box);
    if (is_bonded)
        bounds.thickness = sphere_thickness(frame_scene, handle & GRID_ITEM_HANDLE);
    return bounds;
}

// Crowds are mostly of spheres that move straight.
MotionBounds motion_bounds_of(const FrameScene *frame_scene, uint32_t handle, const Mat3 *axes,
                              Vec3 origin) {
    if (handle & (GRID_ITEM_BOX | HANDLE_SLICED))
        return general_bounds(frame_scene, handle, axes, origin);
    handle &= GRID_ITEM_HANDLE;
    const InstanceTransform *transform = first_transform(frame_scene, handle);
    Vec3 start = mat3_apply_transposed(axes, vec3_sub(vec3_from(transform->centre), origin));
    Vec3 travel = vec3_scale(mat3_apply_transposed(axes, vec3_from(transform->velocity)),
                             frame_scene->render_scene->slices);
    return (MotionBounds){
        padded(aabb3d_swept(aabb3d_around(start, vec3_splat(sphere_reach(frame_scene, handle))),
                            travel)),
        sphere_thickness(frame_scene, handle)};
}

// How far a point of the box can be from where it would be with the other's axes.
static double rotation_error(const InstanceTransform *transform, const InstanceTransform *other) {
    Vec3 half = half_extents_of(transform);
    return (half.x + half.z) *
               vec3_distance(vec3_from(transform->axis_x), vec3_from(other->axis_x)) +
           (half.y + half.z) *
               vec3_distance(vec3_from(transform->axis_y), vec3_from(other->axis_y));
}

// How far a point of the box can turn from where it is halfway through the slice.
static double spin_error(const SliceSpin *spin, Vec3 half) {
    return spin ? (vec3_length(half) + vec3_length(vec3_from(spin->arm))) *
                      scalar_min(PI * spin->turns, 2)
                : 0;
}

// The box moves linearly, with the axes of its middle slice, and is padded by the largest error of
// that.
SweptBox swept_box_of(const FrameScene *frame_scene, uint32_t handle) {
    int slices = frame_scene->render_scene->slices, count = handle & HANDLE_SLICED ? slices : 1;
    const InstanceTransform *first = first_transform(frame_scene, handle),
                            *middle = first + count / 2, *last = first + count - 1;
    Vec3 start = vec3_from(first->centre), half = vec3_splat(0);
    Vec3 stop =
        vec3_add_scaled(vec3_from(last->centre), vec3_from(last->velocity), count > 1 ? 1 : slices);
    double max_error = 0;
    for (int slice = 0; slice < count; slice++) {
        const InstanceTransform *transform = first + slice;
        half = vec3_max(half, half_extents_of(transform));
        Vec3 from = vec3_from(transform->centre),
             to = count > 1 ? vec3_add(from, vec3_from(transform->velocity)) : stop;
        double offset_error =
            scalar_max(vec3_distance(from, vec3_lerp(start, stop, (double)slice / count)),
                       vec3_distance(to, vec3_lerp(start, stop, (slice + 1.0) / count)));
        max_error = scalar_max(max_error, offset_error + rotation_error(transform, middle) +
                                              spin_error(spin_of(frame_scene, transform), half));
    }
    double size = scalar_max(vec3_length(start), vec3_length(stop)) + vec3_length(half);
    half = vec3_add(half, vec3_splat(max_error + 8 * (double)RAY_EPSILON * size));
    Vec3 x = vec3_from(middle->axis_x), y = vec3_from(middle->axis_y);
    Mat3 axes = {{x, y, vec3_cross(x, y)}};
    SweptBox swept;
    for (int k = 0; k < 8; k++) {
        Vec3 offset = mat3_apply(
            &axes, vec3_mul(half, (Vec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1}));
        swept.ends[0].corners[k] = vec3_add(start, offset);
        swept.ends[1].corners[k] = vec3_add(stop, offset);
    }
    return swept;
}
