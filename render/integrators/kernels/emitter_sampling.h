// Light sampling of the emitters that rays can also hit: emissive bodies and the environment map.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/sampling/kernels/distribution1d_sample.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/surface_interaction.h"

// With many emissive bodies most are far away, so each shadow ray resamples several candidates.
KERNEL_INLINE int emitter_candidates(const FrameScene *scene) {
    return scene->emitter_count < 2 ? scene->emitter_count : scene->emitter_count < 4 ? 2 : 4;
}

// For each axis, the area of the face visible from the point, times the point's distance from it.
KERNEL_INLINE Real3 face_weights(Real3 local, Real3 half) {
    Real3 areas = {4 * half.y * half.z, 4 * half.z * half.x, 4 * half.x * half.y};
    return real3_mul(areas, real3_max(box_excess(local, half), real3_splat(0)));
}

// Solid-angle pdf of emitter_sample_li, for a ray from `origin` that hits the body at that
// distance. A generic shape is sampled by its bounding box, so for one the distance is to that box.
KERNEL_INLINE Real emitter_pdf_li(const FrameScene *scene, const InstanceLanes *instance,
                                  const ShadingLanes *shading, Real3 origin, Real distance,
                                  Mask active) {
    Real3 offset = real3_sub(origin, instance->centre);
    Real sin2_theta = instance->half.x * instance->half.x / real3_dot(offset, offset);
    Real faces = real3_sum(face_weights(onb_to_local(&instance->axes, offset), instance->half));
    Real pdf = real_select(shading->is_sphere, uniform_cone_pdf(sphere_cone_size(sin2_theta)),
                           real_minf(distance * distance * distance / faces, 1e14f));
    Mask outside = (shading->is_sphere & real_less(sin2_theta, real_splat(1))) |
                   mask_and_not(real_positive(faces), shading->is_sphere | shading->is_plane);
    Real prob = gather_values(scene->emitters.pmf.items, instance->body, active);
    return real_where(outside, pdf * prob * (float)emitter_candidates(scene));
}

// A point on the faces visible from `local`, in object space.
KERNEL_INLINE Real3 sample_box_faces(Real3 local, Real3 half, Real2 u) {
    Real3 weights = face_weights(local, half);
    Real pick = u.x * real3_sum(weights), first_two = weights.x + weights.y;
    Mask x = real_less(pick, weights.x), z = real_less_equal(first_two, pick),
         y = mask_and_not(mask_all(), x | z);
    Real along =
        real_select(x, pick / weights.x,
                    real_select(y, (pick - weights.x) / weights.y, (pick - first_two) / weights.z));
    Real first = 2 * along - 1, second = 2 * u.y - 1, one = real_splat(1);
    Real3 unit_point = {
        real_select(x, real_with_sign_of(one, local.x), first),
        real_select(y, real_with_sign_of(one, local.y), real_select(x, first, second)),
        real_select(z, real_with_sign_of(one, local.z), second)};
    return real3_mul(unit_point, half);
}

// `from` gives the shading points and their times, and `self` the body that each lies on.
KERNEL_FUNCTION LightSample emitter_sample_li(const FrameScene *scene, const Rays *from, Ints self,
                                              Uints u_select, Real2 u, Mask active) {
    Ints body = distribution1d_sample(&scene->emitters, u_select, active);
    ShadingLanes shading = shading_load(scene, body, active);
    Mask boxes = mask_and_not(active, shading.is_sphere);
    InstanceLanes instance = instance_load(scene, shading.handle, from->time, active, boxes);
    Real3 offset = real3_sub(instance.centre, from->origin);
    Real size = sphere_cone_size(instance.half.x * instance.half.x / real3_dot(offset, offset));
    Rays rays = {from->origin, sample_cone_about(real3_normalize(offset), size, u), from->time};
    Real distance = intersect_primitive(&instance, SHAPE_SPHERE, &rays);
    if (mask_any(boxes)) {
        Real3 local = onb_to_local(&instance.axes, real3_scale(offset, real_splat(-1)));
        Real3 to_point = real3_sub(sample_box_faces(local, instance.half, u), local);
        rays.direction = real3_select(
            boxes, real3_normalize(onb_from_local(&instance.axes, to_point)), rays.direction);
        distance = real_select(boxes, intersect_primitive(&instance, SHAPE_BOX, &rays), distance);
    }
    Real pdf = emitter_pdf_li(scene, &instance, &shading, from->origin, distance, active);
    if (mask_any(shading.is_generic))
        distance =
            real_select(shading.is_generic,
                        intersect_instance(scene, &instance, SHAPE_GENERIC, shading.handle, &rays,
                                           real_splat(REAL_FAR), shading.is_generic, CLOSEST_HIT),
                        distance);
    Real emission = material_load(scene, shading.material, active).emission;
    return (LightSample){rays.direction, distance * (1 - 10 * RAY_EPSILON),
                         real3_scale(shading.color, emission / (FLOAT_PI * pdf)), pdf,
                         mask_and_not(active, ints_equal(body, self)) & real_positive(pdf) &
                             real_less(distance, real_splat(REAL_FAR))};
}

// `sin_theta` is of the angle from the map's pole.
KERNEL_INLINE Real map_pixel_pdf(const Environment *environment, Ints pixel, Real sin_theta,
                                 Mask active) {
    float pixels = (float)environment->map.residual.width * (float)environment->map.residual.height;
    return gather_values(environment->map.distribution.pmf.items, pixel, active) * pixels /
           (2 * FLOAT_PI * FLOAT_PI * real_maxf(sin_theta, 1e-6f));
}

// Solid-angle pdf of map_sample_li, for the direction at `uv`.
KERNEL_INLINE Real map_pdf_li(const Environment *environment, Real2 uv, Mask active) {
    float width = (float)environment->map.residual.width,
          height = (float)environment->map.residual.height;
    Ints x = ints_from_real(real_clamp(uv.x * width, 0, width - 1));
    Ints y = ints_from_real(real_clamp(uv.y * height, 0, height - 1));
    return map_pixel_pdf(environment, y * environment->map.residual.width + x,
                         real_cos_sin_turns(uv.y / 2).y, active);
}

KERNEL_FUNCTION LightSample map_sample_li(const Environment *environment, Uints u_select, Real2 u,
                                          Mask active) {
    const LinearImage *map = &environment->map.residual;
    Ints pixel = distribution1d_sample(&environment->map.distribution, u_select, active),
         row = pixel / map->width;
    Real2 uv = {(real_from_ints(pixel - row * map->width) + u.x) / (float)map->width,
                (real_from_ints(row) + u.y) / (float)map->height};
    Real2 phi = real_cos_sin_turns(uv.x - 0.5f), theta = real_cos_sin_turns(uv.y / 2);
    Onb axes = map_frame(environment);
    Real3 direction = {theta.y * phi.y, theta.x, theta.y * phi.x};
    Real pdf = map_pixel_pdf(environment, pixel, theta.y, active);
    return (LightSample){onb_from_local(&axes, direction), real_splat(REAL_FAR),
                         real3_scale(map_radiance(environment, uv, active), 1 / (FLOAT_PI * pdf)),
                         pdf, active};
}
