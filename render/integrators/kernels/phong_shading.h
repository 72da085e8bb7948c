// Phong shading of a packet's hits, with shadows and ambient occlusion, and the reflected and
// refracted rays that they spawn.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/integrators/kernels/phong_glass_shadow.h"
#include "render/scene/kernels/camera.h"
#include "render/scene/kernels/environment_lookup.h"
#include "render/trace/kernels/layer_shadow.h"
#include "render/trace/kernels/ray_bounds.h"

// Per sample, for a soft shadow or for ambient occlusion.
enum { SHADOW_RAYS = 4 };

#define MIN_THROUGHPUT 1e-12f

// A highlight on glass or a mirror that would add less than this is not worth its shadow ray.
#define MIN_HIGHLIGHT 5e-4f

// A ray with less throughput than this sees no shadows of glass.
#define MIN_GLASS_SHADOW_THROUGHPUT 0.05f

// A packet of samples.
typedef struct {
    const FrameScene *scene;
    RayBoundsLanes *ray_bounds; // accumulates every ray, or is NULL
    int grid;                   // samples per pixel side
    Ints x, y, sample;
    Ints slot; // of the pixel; see RayTrees
    // Of the primary hits, for edge detection: pixels that agree in both probably have no edge.
    Ints body;
    // Bit 0 marks a pattern, and the top bit is_antialiased. Between is one for each visible light.
    Ints light_bits;
    Real layer_coverage; // of the blended surfaces before the primary hits
} PhongPacket;

// Rays that are yet to be shaded.
typedef struct {
    Rays rays;
    Real3 throughput;
    Real path_length;
    Mask only_flat; // no curved surface has spread them, so the texture filter is wide enough
    int bounce;     // 0 for camera rays; it picks the dimensions of the shadow rays' samples
} PhongRays;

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
                                const LightSample *ls, const Rays *from, Mask lit, Mask is_faint) {
    const FrameScene *scene = packet->scene;
    Rays rays = {from->origin, ls->direction, from->time};
    ray_bounds_add(packet->ray_bounds,
                   RAY_GROUP_FIRST_SHADOW +
                       (size_t)(light - scene->lights.items) % SHADOW_RAY_GROUPS,
                   &rays, ls->t_max, lit);
    lit &= ls->valid;
    Visibility visibility = light_visibility(scene, light, &rays, lit, ls->t_max);
    Mask behind_glass = mask_and_not(visibility.unoccluded & visibility.may_hit_glass, is_faint);
    Real3 transmittance = scene->glass.is_empty || !mask_any(behind_glass)
                              ? real3_splat(1)
                              : phong_glass_shadow(scene, &rays, ls->t_max, behind_glass);
    return real3_where(
        visibility.unoccluded,
        with_layer_shadow(scene, light, &rays, ls->t_max, visibility.unoccluded, transmittance));
}

KERNEL_FUNCTION Real3 soft_shadow(const PhongPacket *packet, const RenderLight *light,
                                  const Rays *from, Real3 normal, int bounce, Mask lit,
                                  Mask is_faint) {
    Real3 sum = real3_splat(0);
    Real count = real_splat(0);
    for (int ray = 0; ray < SHADOW_RAYS; ray++) {
        LightSample ls =
            light_sample_li(light, from->origin, shadow_sample_2d(packet, ray, DIM_LIGHT, bounce));
        // The cosine term already accounts for the part of the light below the horizon.
        Mask above_horizon = lit & real_positive(real3_dot(ls.direction, normal));
        sum = real3_add(sum, hard_shadow(packet, light, &ls, from, above_horizon, is_faint));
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
        Mask open = trace_unoccluded(packet->scene, &rays, found, t_max, false);
        Real share = real_splat(1.f / SHADOW_RAYS);
        if (has_lit_layers(packet->scene))
            share *= layer_shadow(packet->scene, LIT_LAYERS, NULL, &rays, t_max, open);
        sum += real_where(open, share);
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
    // Ice has far less of a highlight in water than in air.
    Real contrast = (si->eta - 1) * (material->ior + 1) / ((si->eta + 1) * (material->ior - 1));
    Mask is_immersed = real_positive(glass) & real_less(squared(contrast), real_splat(0.99f));
    weights.highlight = real3_select(
        is_immersed,
        real3_scale(weights.highlight, real_lerp(real_splat(1), squared(contrast), glass)),
        weights.highlight);
    weights.highlight =
        real3_add_scaled(weights.highlight, si->color, material->metallic * si->highlight_share);
    weights.mirror = real3_add(real3_add_scaled(weights.mirror, si->color, polished),
                               real3_from_real(glass * reflectance));
    weights.transmitted = real3_scale(si->tint, glass * (1 - reflectance));
    return weights;
}

// `mirror` starts offset from the surface. R.V equals its direction dotted with the light's.
KERNEL_INLINE Real3 phong_direct(PhongPacket *packet, const SurfaceInteraction *si,
                                 const PhongWeights *weights, const Rays *mirror,
                                 const PhongRays *node, Mask found) {
    int bounce = node->bounce;
    const FrameScene *scene = packet->scene;
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Real3 value =
        real3_mul(weights->diffuse, real3_from_float3(scene->render_scene->environment.ambient));
    if (!scene->glass.is_empty)
        value = real3_scale(value, si->incident_ior * si->incident_ior);
    if (settings->occlusion_distance > 0)
        value = real3_scale(value, ambient_occlusion(packet, mirror, si->normal, bounce, found));
    Real importance = real3_max_component(node->throughput) * squared(si->incident_ior);
    Mask is_faint = real_less(importance, real_splat(MIN_GLASS_SHADOW_THROUGHPUT));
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
        Real3 contribution = real3_scale(weights->diffuse, cosine);
        if (mask_any(lit & has_highlight))
            contribution = real3_add_scaled(
                contribution, weights->highlight,
                real_where(has_highlight, real_pow(r_dot_v, si->material.shininess)));
        if (mask_any(si->is_bumped))
            contribution = real3_scale(contribution, bump_shadowing(si, ls.direction));
        if (!scene->glass.is_empty) {
            lit = mask_and_not(
                lit,
                real_less_equal(real3_max_component(weights->diffuse), real_splat(0)) &
                    real_less(importance * real3_max_component(real3_mul(contribution, ls.weight)),
                              real_splat(MIN_HIGHLIGHT)));
            if (!mask_any(lit))
                continue;
        }
        Real3 visibility =
            light->casts_no_shadow ? real3_splat(1)
            : settings->soft_shadows && light->size > 0
                ? soft_shadow(packet, light, mirror, si->normal, bounce, lit, is_faint)
                : hard_shadow(packet, light, &ls, mirror, lit, is_faint);
        if (bounce == 0)
            packet->light_bits ^=
                ints_select(lit & real_positive(real3_sum(visibility)),
                            ints_splat(2 << (light - scene->lights.items) % 30), ints_splat(0));
        value = real3_select(
            lit, real3_add(value, real3_mul(real3_mul(ls.weight, visibility), contribution)),
            value);
    }
    return real3_add(value, emitted_radiance(si));
}

// What a packet's rays hit, and the rays that follow from that.
typedef struct {
    SurfaceInteraction si;
    Mask spawns;                  // the rest is valid only here
    Rays mirror;                  // its direction is not yet normalized
    Real3 reflected, transmitted; // weights; the second is without radiance_scale
} PhongHit;

KERNEL_INLINE Real3 transmitted_direction(const SurfaceInteraction *si, Real3 direction) {
    return real3_select(
        si->is_thin | real_less_equal(real_abs(si->eta - 1), real_splat(0)), direction,
        real3_normalize(refract(real3_scale(direction, real_splat(-1)), si->normal, si->eta)));
}

// Whether one ray shows all of a pixel whose neighbours have the same body and shadows. It does on
// a sharp floor whose texture is already filtered.
KERNEL_INLINE Mask is_antialiased(const FrameScene *scene, const SurfaceInteraction *si,
                                  Real distance) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Mask floors = si->is_prefiltered & si->shading.is_plane;
    if (!mask_any(floors) || settings->soft_shadows || settings->occlusion_distance > 0 ||
        scene->blended)
        return mask_none();
    return floors & real_less_equal(si->material.reflect + si->material.metallic, real_splat(0)) &
           real_less(blur_in_pixels(scene, si->point, si->instance.velocity, distance),
                     real_splat(2));
}

// Radiance at the hits, except for that of the rays that they spawn.
KERNEL_INLINE Real3 shade_hit(PhongPacket *packet, PhongRays *node, const HitLanes *hits,
                              PhongHit *hit) {
    const FrameScene *scene = packet->scene;
    const Environment *environment = &scene->render_scene->environment;
    Mask found = hits_found(hits);
    Real3 direction = node->rays.direction;
    Real distance = real_where(found, hits->distance);
    node->path_length += distance;
    SurfaceInteraction *si = &hit->si;
    compute_interaction_inline(scene, &node->rays, distance, hits->body, found,
                               sample_footprint(scene, node->path_length, packet->grid), si);
    if (scene->any_absorption)
        node->throughput = real3_mul(node->throughput, si->transmittance);
    Mask has_pattern = real_positive(real3_sum(real3_abs(real3_sub(si->color, si->shading.color))));
    packet->light_bits |=
        ints_select(found & node->only_flat & has_pattern, ints_splat(1), ints_splat(0));
    if (node->bounce == 0)
        packet->light_bits |=
            ints_select(is_antialiased(scene, si, distance), ints_splat(INT32_MIN), ints_splat(0));
    node->only_flat = mask_and_not(node->only_flat, si->shading.is_sphere | si->shading.is_generic);
    PhongWeights weights = phong_weights(si, direction, found);
    Rays mirror = {offset_ray_origin(si, mask_none()),
                   mirror_direction(direction, si->shading_normal), node->rays.time};
    Real3 value = phong_direct(packet, si, &weights, &mirror, node, found);
    Real transmittance = real_splat(1);
    if (scene->fog.density > 0)
        transmittance =
            apply_fog(environment, &scene->fog, direction, distance, si->shading.is_plane, &value);
    hit->spawns = found & real_positive(si->material.reflect + si->material.metallic +
                                        si->material.transmission);
    if (!mask_any(hit->spawns))
        return value;
    // At a bevelled edge the mirror ray may point into the body.
    Mask outward = real_positive(real3_dot(mirror.direction, si->normal));
    mirror.direction =
        real3_select(outward, mirror.direction, mirror_direction(direction, si->normal));
    hit->mirror = mirror;
    hit->reflected = real3_scale(weights.mirror, transmittance);
    hit->transmitted = real3_scale(weights.transmitted, transmittance);
    return value;
}

// Soft boxes show in mirrors and through glass, but not to the camera.
KERNEL_INLINE Real3 shade_miss(const FrameScene *scene, const PhongRays *node, Mask missed) {
    const Environment *environment = &scene->render_scene->environment;
    Real3 direction = node->rays.direction,
          value = environment_with_suns(environment, &scene->fog, direction, missed);
    if (!environment->is_studio || node->bounce == 0)
        return value;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const RenderLight *light = &scene->lights.items[i];
        Real cosine;
        if (light_is_soft_box(light))
            value = real3_add_scaled(value, real3_from_float3(light->color),
                                     soft_box_along(light, direction, &cosine));
    }
    return value;
}

// What the rays add to their samples, whether they hit or miss.
KERNEL_INLINE Real3 shade_rays(PhongPacket *packet, PhongRays *node, const HitLanes *hits,
                               PhongHit *hit) {
    Mask found = hits_found(hits), missed = mask_and_not(hits->active, found);
    Real3 value = real3_splat(0);
    hit->spawns = mask_none();
    if (mask_any(missed))
        value = shade_miss(packet->scene, node, missed);
    if (mask_any(found))
        value = real3_select(found, shade_hit(packet, node, hits, hit), value);
    return real3_where(hits->active, real3_mul(value, node->throughput));
}

KERNEL_INLINE HitLanes trace_camera_rays(PhongPacket *packet, const Rays *rays) {
    HitLanes hits = trace_primary(packet->scene, rays, packet->x, packet->y);
    ray_bounds_add(packet->ray_bounds, RAY_GROUP_CAMERA, rays, hits.distance, mask_all());
    packet->body = hits.body;
    packet->light_bits = ints_splat(0);
    return hits;
}

KERNEL_INLINE void add_secondary_bounds(const PhongPacket *packet, const Rays *rays,
                                        const HitLanes *hits) {
    ray_bounds_add(packet->ray_bounds,
                   RAY_GROUP_FIRST_SECONDARY + octant_of(rays->direction, hits->active), rays,
                   hits->distance, hits->active);
}
