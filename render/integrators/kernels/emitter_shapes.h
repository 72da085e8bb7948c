// Samples a point on an emissive box or mesh, as seen from a shading point.
#pragma once

#include "render/sampling/kernels/distribution1d_sample.h"
#include "render/trace/kernels/intersect_shapes.h"

// A box seen from outside, in object space. Along each axis, a point at x from the nearest one has
// the density (x^2 + distance^2)^(-3/2). That is the solid angle of a long strip, is close to that
// of a wide panel, and becomes uniform far away. The variable x / sqrt(x^2 + distance^2) is
// uniform.
typedef struct {
    Real3 nearest;
    Real distance;
    Real3 low, range; // of that variable
    Real3 weights;    // of the faces toward the point: about their solid angles, times `distance`
} BoxView;

KERNEL_INLINE Real sine_at(Real x, Real distance2) { return x / real_sqrt(x * x + distance2); }

KERNEL_INLINE Real3 sines_at(Real3 x, Real distance2) {
    return (Real3){sine_at(x.x, distance2), sine_at(x.y, distance2), sine_at(x.z, distance2)};
}

KERNEL_INLINE BoxView box_view(Real3 local, Real3 half) {
    Real3 lowest = real3_scale(half, real_splat(-1)),
          nearest = real3_min(real3_max(local, lowest), half);
    Real3 gap = real3_abs(real3_sub(local, nearest));
    Real distance2 = real_maxf(real3_dot(gap, gap), 1e-30f);
    Real3 low = sines_at(real3_sub(lowest, nearest), distance2),
          range = real3_sub(sines_at(real3_sub(half, nearest), distance2), low);
    return (BoxView){
        nearest, real_sqrt(distance2), low, range,
        real3_mul(gap, (Real3){range.y * range.z, range.z * range.x, range.x * range.y})};
}

// Solid-angle pdf of box_view_sample, for a point of the box at that distance. It is 0 from inside.
KERNEL_INLINE Real box_view_pdf(const BoxView *view, Real3 point, Real distance) {
    Real inverse = 1 / view->distance, weight = real3_sum(view->weights);
    Real3 x = real3_scale(real3_sub(point, view->nearest), inverse);
    Real falloff =
        distance * inverse / real_sqrt((1 + x.x * x.x) * (1 + x.y * x.y) * (1 + x.z * x.z));
    return real_where(real_positive(weight),
                      real_minf(falloff * falloff * falloff * view->distance / weight, 1e14f));
}

KERNEL_INLINE Real offset_at_sine(Real sine) {
    return sine / real_sqrt(real_maxf(1 - sine * sine, 1e-12f));
}

KERNEL_INLINE Real3 box_view_sample(const BoxView *view, Real2 u) {
    Real3 weights = view->weights;
    Real pick = u.x * real3_sum(weights), first_two = weights.x + weights.y;
    Mask x = real_less(pick, weights.x), z = real_less_equal(first_two, pick),
         y = mask_and_not(mask_all(), x | z);
    Real along = real_select(x, pick, pick - real_select(y, weights.x, first_two)) /
                 real_select(x, weights.x, real_select(y, weights.y, weights.z));
    Real3 sines = real3_add(
        view->low, real3_mul(view->range, (Real3){along, real_select(x, along, u.y), u.y}));
    Real3 offset = {offset_at_sine(real_select(x, real_splat(0), sines.x)),
                    offset_at_sine(real_select(y, real_splat(0), sines.y)),
                    offset_at_sine(real_select(z, real_splat(0), sines.z))};
    return real3_add_scaled(view->nearest, offset, view->distance);
}

// The lanes whose triangles are sampled. A cut mesh has a cap, so it is sampled by its box, but a
// model's cap does not glow.
KERNEL_INLINE Mask samples_triangles(const FrameScene *scene, Ints body, Mask is_generic,
                                     Ints *kinds) {
    if (!scene->light_bvh.has_meshes || !mask_any(is_generic))
        return mask_none();
    *kinds = (Ints)record_load(scene->shadings.items, body, is_generic).field[6];
    Ints is_sparse = ints_splat(0);
    for (unsigned meshes =
             mask_bits(is_generic & ints_less(ints_splat(KIND_FIRST_MESH - 1), *kinds));
         meshes; meshes &= meshes - 1) {
        const RenderMesh *mesh = frame_scene_mesh(scene, (*kinds)[__builtin_ctz(meshes)]);
        is_sparse[__builtin_ctz(meshes)] =
            mesh->by_area.inverse_cdf.count > 0 && (mesh->materials || !scene->cut.is_enabled);
    }
    return ints_less(ints_splat(0), is_sparse);
}

// Of each lane's mesh instance, m^2.
KERNEL_INLINE Real mesh_areas(const FrameScene *scene, Ints kinds, Real3 half, Mask meshes) {
    Real areas = real_splat(0);
    for (unsigned remaining = mask_bits(meshes); remaining; remaining &= remaining - 1) {
        const RenderMesh *mesh = frame_scene_mesh(scene, kinds[__builtin_ctz(remaining)]);
        areas[__builtin_ctz(remaining)] = mesh->area / (mesh->size * mesh->size);
    }
    Real size = real3_max_component(half);
    return areas * size * size;
}

// In object space. The normal is not normalized, and is zero if the point cannot be seen.
typedef struct {
    Real3 point, normal;
    Real3 weight; // on the instance's radiance
} MeshSample;

// A triangle that spans less than this angle, rad, gives its mean light, which has no noise.
#define MIN_MAPPED_ANGLE 0.25f

// A model's triangles are chosen by their light. `local` is in the mesh's scale.
KERNEL_FUNCTION Real3 model_emission_weight(const RenderMesh *mesh, const MeshPoint *point,
                                            const TriangleLanes *triangles, Real3 local,
                                            Mask active) {
    Real3 mean;
    Real *channels[] = {&mean.x, &mean.y, &mean.z};
    UNROLLED for (int k = 0; k < 3; k++) * channels[k] =
        gather_values(mesh->emissions, 3 * point->triangle + k, active);
    const Real3 *corners = triangles->corners;
    Real size = real_max(real3_length(real3_sub(corners[1], corners[0])),
                         real3_length(real3_sub(corners[2], corners[0])));
    Mask is_near =
        active & real_less(MIN_MAPPED_ANGLE * real3_length(real3_sub(corners[0], local)), size);
    Real3 radiance =
        mask_any(is_near)
            ? real3_select(is_near, emission_at(mesh->materials, point, 1.f / 32, is_near), mean)
            : mean;
    return real3_scale(radiance, 3 * mesh->radiance / real3_sum(mean));
}

// Uniform by area. `bits` choose the triangle. `local` is the shading point.
KERNEL_FUNCTION MeshSample sample_meshes(const FrameScene *scene, Ints kinds, Real3 half,
                                         Real3 local, Real time, Uints bits, Real2 u,
                                         Mask remaining) {
    MeshSample sample = {real3_splat(0), real3_splat(0), real3_splat(1)};
    Mask outside = real_positive(real3_max_component(box_excess(local, half)));
    Real root = real_sqrt(u.y);
    while (mask_any(remaining)) {
        int32_t kind = kinds[mask_first(remaining)];
        Mask same = remaining & ints_equal(kinds, ints_splat(kind));
        remaining = mask_and_not(remaining, same);
        const RenderMesh *mesh = frame_scene_mesh(scene, kind);
        Ints triangle = distribution1d_sample(&mesh->by_area, bits, same);
        RecordLanes record = record_gather(mesh->triangles.items, triangle);
        TriangleLanes triangles = triangles_gather(mesh, &record, time);
        Real3 point = real3_lerp(triangles.corners[0],
                                 real3_lerp(triangles.corners[1], triangles.corners[2], u.x), root);
        point = real3_scale(point, real3_max_component(half) / mesh->size);
        if (mesh->materials) {
            MeshPoint on_mesh = {mesh->rest, triangle, sample_barycentrics(u)};
            Real3 from = real3_scale(local, mesh->size / real3_max_component(half));
            sample.weight = real3_select(
                same, model_emission_weight(mesh, &on_mesh, &triangles, from, same), sample.weight);
        }
        Mask hidden = outside & mask_if(mesh->closed) &
                      real_positive(real3_dot(triangles.normal, real3_sub(point, local)));
        sample.point = real3_select(same, point, sample.point);
        sample.normal = real3_select(mask_and_not(same, hidden), triangles.normal, sample.normal);
    }
    return sample;
}
