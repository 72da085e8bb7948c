// Whitted-style integrator with Phong shading: shadows, ambient occlusion, reflection and
// refraction.
#pragma once

#include "core/model/input_limits.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/ray_bounds.h"
#include "render/trace/kernels/trace_grid.h"

// Per sample, for a soft shadow or for ambient occlusion.
enum { SHADOW_RAYS = 4 };

// Each glass surface doubles the ray tree, so with glass it is pruned harder.
#define MIN_THROUGHPUT 1e-12f
#define MIN_GLASS_THROUGHPUT 4e-3f

// A packet of samples.
typedef struct {
    const FrameScene *scene;
    RayBoundsLanes *ray_bounds; // accumulates every ray, or is NULL
    int grid;                   // samples per pixel side
    Ints x, y, sample;
    // Of the primary hits, for edge detection: pixels that agree in both probably have no edge.
    Ints body;
    Ints light_bits; // bit 0 marks a pattern; above it, a bit for each light that is visible
} PhongPacket;

// Rays that are yet to be traced.
typedef struct {
    Rays rays;
    Real3 throughput;
    Real path_length;
    Mask active;
    Mask only_flat; // no curved surface has spread them, so the texture filter is wide enough
    int bounce;
} RayTreeNode;

KERNEL_INLINE Real2 shadow_sample_2d(const PhongPacket *packet, int ray, SampleDim dim,
                                     int bounce) {
    const ResolvedSettings *settings = &packet->scene->render_scene->settings;
    Ints index = packet->sample * SHADOW_RAYS + ray;
    return sample_2d(sampler_start(packet->x, packet->y, index,
                                   packet->grid * packet->grid * SHADOW_RAYS, settings->seed),
                     dim, bounce);
}

// Transmittance from the light sample to the points.
KERNEL_INLINE Real3 hard_shadow(const PhongPacket *packet, const RenderLight *light,
                                const LightSample *ls, const Rays *from, Mask lit) {
    const FrameScene *scene = packet->scene;
    Rays rays = {from->origin, ls->direction, from->time};
    ray_bounds_add(packet->ray_bounds,
                   RAY_GROUP_FIRST_SHADOW +
                       (size_t)(light - scene->lights.items) % SHADOW_RAY_GROUPS,
                   &rays, ls->t_max, lit);
    lit &= ls->valid;
    Real3 transmittance = trace_shadow(scene, light, &rays, ls->t_max, &lit);
    return real3_where(lit, transmittance);
}

KERNEL_FUNCTION Real3 soft_shadow(const PhongPacket *packet, const RenderLight *light,
                                  const Rays *from, Real3 normal, int bounce, Mask lit) {
    Real3 sum = real3_splat(0);
    Real count = real_splat(0);
    for (int ray = 0; ray < SHADOW_RAYS; ray++) {
        LightSample ls =
            light_sample_li(light, from->origin, shadow_sample_2d(packet, ray, DIM_LIGHT, bounce));
        // The cosine term already accounts for the part of the light below the horizon.
        Mask above_horizon = lit & real_positive(real3_dot(ls.direction, normal));
        sum = real3_add(sum, hard_shadow(packet, light, &ls, from, above_horizon));
        count += real_where(above_horizon, real_splat(1));
    }
    return real3_scale(sum, 1 / real_maxf(count, 1));
}

// The unoccluded fraction of the cosine-weighted hemisphere.
KERNEL_FUNCTION Real ambient_occlusion(const PhongPacket *packet, const Rays *from, Real3 normal,
                                       int bounce, Mask found) {
    Real t_max = real_splat(packet->scene->render_scene->settings.occlusion_distance),
         sum = real_splat(0);
    Onb frame = onb_from_z(normal);
    for (int ray = 0; ray < SHADOW_RAYS; ray++) {
        Real3 direction = sample_cosine_hemisphere(shadow_sample_2d(packet, ray, DIM_BSDF, bounce));
        Rays rays = {from->origin, onb_from_local(&frame, direction), from->time};
        ray_bounds_add(packet->ray_bounds, RAY_GROUP_OCCLUSION, &rays, t_max, found);
        sum += real_where(trace_unoccluded(packet->scene, &rays, found, t_max, false),
                          real_splat(1.f / SHADOW_RAYS));
    }
    return sum;
}

// The weights of a surface's terms.
typedef struct {
    Real3 diffuse, highlight, mirror, transmitted;
} PhongWeights;

// This integrator has no glossy reflection, so a rough metal is partly diffuse instead.
KERNEL_INLINE PhongWeights phong_weights(const SurfaceInteraction *si, Real3 direction,
                                         Mask found) {
    const MaterialLanes *material = &si->material;
    PhongWeights weights = {si->color, real3_from_real(material->specular),
                            real3_from_real(material->reflect), real3_splat(0)};
    if (!mask_any(found & real_positive(material->metallic + material->transmission)))
        return weights;
    Real polished = material->metallic * (1 - material->roughness) * (1 - material->roughness);
    Real glass = (1 - material->metallic) * material->transmission;
    Real reflectance = fresnel_dielectric(-real3_dot(direction, si->normal), si->eta);
    weights.diffuse = real3_scale(si->color, 1 - polished - glass);
    weights.highlight = real3_add_scaled(weights.highlight, si->color, material->metallic);
    weights.mirror = real3_add(real3_add_scaled(weights.mirror, si->color, polished),
                               real3_from_real(glass * reflectance));
    weights.transmitted = real3_scale(si->tint, glass * (1 - reflectance) * radiance_scale(si));
    return weights;
}

// `mirror` starts offset from the surface. R.V equals its direction dotted with the light's.
KERNEL_INLINE Real3 phong_direct(PhongPacket *packet, const SurfaceInteraction *si,
                                 const PhongWeights *weights, const Rays *mirror, int bounce,
                                 Mask found) {
    const FrameScene *scene = packet->scene;
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Real3 value =
        real3_mul(weights->diffuse, real3_from_float3(scene->render_scene->environment.ambient));
    if (!scene->glass.is_empty)
        value = real3_scale(value, si->incident_ior * si->incident_ior);
    if (settings->occlusion_distance > 0)
        value = real3_scale(value, ambient_occlusion(packet, mirror, si->normal, bounce, found));
    for (const RenderLight *light = scene->lights.items;
         light < scene->lights.items + scene->lights.count; light++) {
        LightSample ls = light_sample_centre(light, mirror->origin);
        Real cosine = real3_dot(si->shading_normal, ls.direction);
        Real r_dot_v = real3_dot(mirror->direction, ls.direction);
        Mask has_highlight =
            real_positive(r_dot_v) & real_positive(real3_max_component(weights->highlight));
        // Clear glass and mirrors mostly get nothing from a light, and skip its shadow ray.
        Mask lit = found & ls.valid & real_positive(cosine) &
                   (has_highlight | real_positive(real3_max_component(weights->diffuse)));
        if (!mask_any(lit))
            continue;
        Real3 visibility = settings->soft_shadows && light->size > 0
                               ? soft_shadow(packet, light, mirror, si->normal, bounce, lit)
                               : hard_shadow(packet, light, &ls, mirror, lit);
        if (bounce == 0)
            packet->light_bits ^=
                ints_select(lit & real_positive(real3_sum(visibility)),
                            ints_splat(2 << (light - scene->lights.items) % 30), ints_splat(0));
        Real3 contribution = real3_scale(weights->diffuse, cosine);
        if (mask_any(lit & has_highlight))
            contribution = real3_add_scaled(
                contribution, weights->highlight,
                real_where(has_highlight, real_pow(r_dot_v, si->material.shininess)));
        value = real3_select(
            lit, real3_add(value, real3_mul(real3_mul(ls.weight, visibility), contribution)),
            value);
    }
    return real3_add(value, emitted_radiance(si));
}

// Pushes the rays, unless their throughput is negligible.
KERNEL_INLINE void push_ray(const FrameScene *scene, const RayTreeNode *parent, const Rays *rays,
                            Real3 weight, Mask found, RayTreeNode *stack, int *count) {
    Real3 throughput = real3_mul(parent->throughput, weight);
    float threshold = scene->glass.is_empty ? MIN_THROUGHPUT : MIN_GLASS_THROUGHPUT;
    Mask active = found & real_less(real_splat(threshold), real3_max_component(throughput));
    if (mask_any(active))
        stack[(*count)++] =
            (RayTreeNode){{rays->origin, real3_normalize(rays->direction), rays->time},
                          throughput,
                          parent->path_length,
                          active,
                          parent->only_flat,
                          parent->bounce + 1};
}

// Radiance at the node's hits, except for that of the child rays, which it pushes.
KERNEL_INLINE Real3 shade_hit(PhongPacket *packet, RayTreeNode *node, const HitLanes *hits,
                              RayTreeNode *stack, int *count) {
    const FrameScene *scene = packet->scene;
    const Environment *environment = &scene->render_scene->environment;
    Mask found = hits_found(hits);
    Real3 direction = node->rays.direction;
    Real distance = real_where(found, hits->distance);
    node->path_length += distance;
    SurfaceInteraction si;
    compute_interaction_inline(scene, &node->rays, distance, hits->body, found,
                               sample_footprint(scene, node->path_length, packet->grid), &si);
    if (!scene->glass.is_empty)
        node->throughput =
            real3_select(found, real3_mul(node->throughput, si.transmittance), node->throughput);
    Mask has_pattern = real_positive(real3_sum(real3_abs(real3_sub(si.color, si.shading.color))));
    packet->light_bits |=
        ints_select(found & node->only_flat & has_pattern, ints_splat(1), ints_splat(0));
    node->only_flat = mask_and_not(node->only_flat, si.shading.is_sphere | si.shading.is_generic);
    PhongWeights weights = phong_weights(&si, direction, found);
    Rays next = {offset_ray_origin(&si, mask_none()),
                 mirror_direction(direction, si.shading_normal), node->rays.time};
    Real3 value = phong_direct(packet, &si, &weights, &next, node->bounce, found);
    Real transmittance = real_splat(1);
    if (scene->fog.density > 0) {
        transmittance = fog_transmittance(&scene->fog, distance, si.shading.is_plane);
        value = real3_lerp(fog_color(environment, direction), value, transmittance);
    }
    if (node->bounce == scene->render_scene->settings.depth ||
        !mask_any(found & real_positive(si.material.reflect + si.material.metallic +
                                        si.material.transmission)))
        return value;
    // At a bevelled edge the mirror ray may point into the body.
    Mask outward = real_positive(real3_dot(next.direction, si.normal));
    next.direction = real3_select(outward, next.direction, mirror_direction(direction, si.normal));
    push_ray(scene, node, &next, real3_scale(weights.mirror, transmittance), found, stack, count);
    if (!scene->glass.is_empty) {
        next.origin = offset_ray_origin(&si, mask_all());
        next.direction = refract(real3_scale(direction, real_splat(-1)), si.normal, si.eta);
        next.direction = real3_select(si.is_thin, direction, next.direction);
        push_ray(scene, node, &next, real3_scale(weights.transmitted, transmittance), found, stack,
                 count);
    }
    return value;
}

// Shades one node of the ray tree, and adds its radiance to `sum`.
KERNEL_INLINE void shade_node(PhongPacket *packet, RayTreeNode *node, const HitLanes *hits,
                              RayTreeNode *stack, int *count, Real3 *sum) {
    Mask found = hits_found(hits), missed = mask_and_not(node->active, found);
    Real3 value = real3_splat(0);
    if (mask_any(missed))
        value = environment_with_suns(&packet->scene->render_scene->environment,
                                      node->rays.direction, missed);
    if (mask_any(found))
        value = real3_select(found, shade_hit(packet, node, hits, stack, count), value);
    *sum = real3_select(node->active, real3_add(*sum, real3_mul(value, node->throughput)), *sum);
}

KERNEL_INLINE Real3 phong_li(PhongPacket *packet, const Rays *rays) {
    RayTreeNode stack[MAX_BOUNCES + 2],
        node = {*rays, real3_splat(1), real_splat(0), mask_all(), mask_all(), 0};
    Real3 sum = real3_splat(0);
    HitLanes hits = trace_primary(packet->scene, rays, packet->x, packet->y);
    ray_bounds_add(packet->ray_bounds, RAY_GROUP_CAMERA, rays, hits.distance, mask_all());
    packet->body = hits.body;
    packet->light_bits = ints_splat(0);
    for (int count = 0;;) {
        shade_node(packet, &node, &hits, stack, &count, &sum);
        if (count == 0)
            return sum;
        node = stack[--count];
        hits = trace_closest(packet->scene, &node.rays, node.active);
        ray_bounds_add(packet->ray_bounds,
                       RAY_GROUP_FIRST_SECONDARY + octant_of(node.rays.direction, node.active),
                       &node.rays, hits.distance, node.active);
    }
}
