// Light sampling of the emitters that rays can also hit: emissive bodies and the environment map.
#pragma once

#include "render/integrators/kernels/emitter_selection.h"
#include "render/integrators/kernels/emitter_shapes.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/sampling/kernels/distribution1d_sample.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/surface_interaction.h"

// The light BVH only estimates each body's light, and half of a mesh faces away, so a shadow ray
// resamples several candidates. Noise after a bounce matters less.
KERNEL_INLINE int emitter_candidates(const FrameScene *scene, int bounce) {
    if (scene->light_bvh.has_meshes)
        return bounce ? 2 : 4;
    return scene->emitter_count < 2 ? scene->emitter_count : bounce ? 1 : 2;
}

// Which of how many. Each has its own stratum of the emitters.
typedef struct {
    uint32_t index, count; // the count is a power of two
} Candidate;

KERNEL_INLINE Uints candidate_bits(Candidate candidate, Uints bits) {
    return (bits >> __builtin_ctz(candidate.count)) +
           candidate.index * (UINT32_MAX / candidate.count);
}

// What MIS takes for the pdf of a point on a mesh. It needs no normal, as the mean cosine will do.
KERNEL_INLINE Real mesh_mis_pdf(Real area, Real distance) {
    return real_minf(2 * distance * distance / area, 1e14f);
}

// 0 from inside the sphere.
KERNEL_INLINE Real sphere_pdf(const InstanceLanes *instance, Real3 offset) {
    Real sin2_theta = instance->half.x * instance->half.x / real3_dot(offset, offset);
    return real_where(real_less(sin2_theta, real_splat(1)),
                      uniform_cone_pdf(sphere_cone_size(sin2_theta)));
}

// The pdf that emitter_sample_li gives for MIS, for rays that hit emissive bodies at that distance.
KERNEL_FUNCTION Real emitter_pdf_li(const FrameScene *scene, const SurfaceInteraction *si,
                                    const Rays *rays, Real distance, Mask active) {
    const InstanceLanes *instance = &si->instance;
    Real3 offset = real3_sub(rays->origin, instance->centre);
    // Bonds glow with their spheres, but are not sampled.
    Real pdf =
        real_where(mask_and_not(si->shading.is_sphere, si->on_bond), sphere_pdf(instance, offset));
    Ints kinds = ints_splat(0);
    Mask meshes = samples_triangles(scene, instance->body, active & si->shading.is_generic, &kinds);
    Mask boxes = mask_and_not(active, si->shading.is_sphere | si->shading.is_plane | meshes);
    if (mask_any(boxes)) {
        Real to_box = real_select(si->shading.is_generic,
                                  intersect_primitive(instance, SHAPE_BOX, rays), distance);
        BoxView view = box_view(onb_to_local(&instance->axes, offset), instance->half);
        Real3 point =
            onb_to_local(&instance->axes, real3_add_scaled(offset, rays->direction, to_box));
        pdf = real_select(boxes & real_less(to_box, real_splat(REAL_FAR)),
                          box_view_pdf(&view, point, to_box), pdf);
    }
    if (mask_any(meshes))
        pdf = real_select(
            meshes, mesh_mis_pdf(mesh_areas(scene, kinds, instance->half, meshes), distance), pdf);
    return pdf * emitter_mis_prob(&scene->light_bvh, rays->origin, instance->body, active);
}

// A direction to a given emitter.
typedef struct {
    Rays rays;
    Real distance; // REAL_FAR for a miss
    Real pdf, mis_pdf;
} EmitterSample;

// A generic shape is sampled by its bounding box.
KERNEL_INLINE void aim_at_boxes(const FrameScene *scene, const InstanceLanes *instance,
                                const ShadingLanes *shading, Real3 local, Real2 u, Mask boxes,
                                EmitterSample *sample) {
    BoxView view = box_view(local, instance->half);
    Real3 point = box_view_sample(&view, u), to_point = real3_sub(point, local);
    sample->rays.direction = real3_select(
        boxes, real3_normalize(onb_from_local(&instance->axes, to_point)), sample->rays.direction);
    Real distance = intersect_primitive(instance, SHAPE_BOX, &sample->rays);
    Mask generic = boxes & shading->is_generic & real_positive(real3_sum(view.weights));
    if (mask_any(generic))
        distance = real_select(generic,
                               intersect_instance(scene, instance, SHAPE_GENERIC, shading->handle,
                                                  &sample->rays, real_splat(REAL_FAR), generic,
                                                  CLOSEST_HIT),
                               distance);
    sample->distance = real_select(boxes, distance, sample->distance);
    sample->pdf = sample->mis_pdf =
        real_select(boxes, box_view_pdf(&view, point, real3_length(to_point)), sample->pdf);
}

// The shadow ray must stop short of the triangle, even at a grazing angle.
#define MESH_SHORTFALL 1e-3f

KERNEL_INLINE void aim_at_meshes(const InstanceLanes *instance, const MeshSample *on_mesh,
                                 Real3 local, Real area, Mask meshes, EmitterSample *sample) {
    Real3 to_point = real3_sub(on_mesh->point, local);
    Real distance = real3_length(to_point);
    to_point = real3_scale(to_point, 1 / distance);
    Real3 normal = real3_normalize(
        real3_scale(on_mesh->normal, 1 / real3_max_component(real3_abs(on_mesh->normal))));
    Real cosine = real_abs(real3_dot(normal, to_point)), mis_pdf = mesh_mis_pdf(area, distance);
    Mask seen = real_positive(cosine) & real_positive(area);
    sample->rays.direction = real3_select(meshes & seen, onb_from_local(&instance->axes, to_point),
                                          sample->rays.direction);
    sample->distance =
        real_select(meshes, distance * (1 - MESH_SHORTFALL) - 4 * origin_error(&sample->rays),
                    sample->distance);
    sample->pdf = real_select(meshes, real_where(seen, mis_pdf / (2 * cosine)), sample->pdf);
    sample->mis_pdf = real_select(meshes, mis_pdf, sample->mis_pdf);
}

// A blended emitter gives only its share of the light; a model's alpha is in its samples already.
// Bounced rays never meet a crowd, so its samples take all the weight, as a delta light's do.
KERNEL_INLINE void blend_emitters(const FrameScene *scene, Ints material, Mask active,
                                  Real *emission, Real *mis_pdf) {
    RecordLanes material_tail =
        record_load(scene->render_scene->materials.table.items, 2 * material + 1, active);
    *emission = real_select(ints_have_bit((Ints)material_tail.field[6], 1), *emission,
                            *emission * material_tail.field[3]);
    *mis_pdf = real_select(ints_equal((Ints)material_tail.field[4], ints_splat(BLENDING_CROWD)),
                           real_splat(0), *mis_pdf);
}

// One of a shading point's candidates. `from` gives the points, their normals (or zero, if light
// also comes from below) and their times, and `self` the body that each lies on. The sample's pdf
// is the one for MIS. `body` gets the emitter.
KERNEL_FUNCTION LightSample emitter_sample_li(const FrameScene *scene, const Rays *from, Ints self,
                                              Uints u_select, Real2 u, Candidate candidate,
                                              Mask active, Ints *body) {
    EmitterChoice choice = choose_emitter(&scene->light_bvh, from->origin, from->direction,
                                          candidate_bits(candidate, u_select), active);
    active = choice.valid;
    *body = choice.body;
    if (!mask_any(active))
        return (LightSample){.valid = active};
    ShadingLanes shading = shading_load(scene, choice.body, active);
    Mask others = mask_and_not(active, shading.is_sphere);
    InstanceLanes instance = instance_load(scene, shading.handle, from->time, active, others);
    Real3 offset = real3_sub(instance.centre, from->origin);
    Real size = sphere_cone_size(instance.half.x * instance.half.x / real3_dot(offset, offset));
    EmitterSample sample = {
        {from->origin, sample_cone_about(real3_normalize(offset), size, u), from->time}};
    sample.distance = intersect_primitive(&instance, SHAPE_SPHERE, &sample.rays);
    sample.pdf = sample.mis_pdf = sphere_pdf(&instance, offset);
    Ints kinds = ints_splat(0);
    Mask meshes = samples_triangles(scene, choice.body, shading.is_generic, &kinds);
    Real3 local = onb_to_local(&instance.axes, real3_scale(offset, real_splat(-1)));
    if (mask_any(mask_and_not(others, meshes)))
        aim_at_boxes(scene, &instance, &shading, local, u, mask_and_not(others, meshes), &sample);
    if (mask_any(meshes)) {
        Uints bits =
            candidate_bits(candidate, (Uints)ints_from_real(u.x * 0x1p16f) << 16 | u_select >> 16);
        MeshSample on_mesh = sample_meshes(scene, kinds, instance.half, local, from->time, bits,
                                           (Real2){unit_from_bits(u_select << 16), u.y}, meshes);
        aim_at_meshes(&instance, &on_mesh, local, mesh_areas(scene, kinds, instance.half, meshes),
                      meshes, &sample);
        shading.color = real3_mul(shading.color, on_mesh.weight);
        if (scene->cut.is_enabled) {
            Real3 point = real3_add(instance.centre, onb_from_local(&instance.axes, on_mesh.point));
            sample.pdf = real_select(meshes & real_positive(clip_distance(scene, point)),
                                     real_splat(0), sample.pdf);
        }
    }
    Real emission = material_load(scene, shading.material, active).emission,
         pdf = sample.pdf * choice.prob * (float)candidate.count;
    if (scene->blended)
        blend_emitters(scene, shading.material, active, &emission, &sample.mis_pdf);
    Mask is_self = mask_and_not(ints_equal(choice.body, self), meshes);
    return (LightSample){sample.rays.direction, sample.distance * (1 - 10 * RAY_EPSILON),
                         real3_scale(shading.color, emission / (FLOAT_PI * pdf)),
                         sample.mis_pdf * choice.mis_prob,
                         mask_and_not(active, is_self) & real_positive(pdf) &
                             real_less(sample.distance, real_splat(REAL_FAR))};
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
