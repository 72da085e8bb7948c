// Phong mode's shadows of glass, which stand in for caustics. The shadow ray goes straight through,
// and loses what the glass reflects and absorbs. A ball also focuses it, as a thin lens would.
#pragma once

#include "render/trace/kernels/glass_shadow.h"

#define MAX_LENS_GAIN 4

// Logarithms are summed in fixed point, so that the order of the bodies in the BVH does not matter.
#define LOG_SCALE 0x1p16f

// Irradiance gain behind a glass sphere, at `offset` from its centre.
KERNEL_INLINE Real thin_lens_gain(Real3 offset, Real3 wi, Real radius, Real ior) {
    Real depth = -real3_dot(offset, wi) / radius;
    Real radial2 = real3_dot(offset, offset) / (radius * radius) - depth * depth;
    Real convergence = 1 - depth * 2 * (ior - 1) / ior;
    Real spot_radius2 = 0.8f * convergence * convergence + 0.2f * (ior - 1) / ior + 0.1f;
    Real ratio = radial2 / spot_radius2;
    return real_lerp(real_splat(1), 0.25f + 0.5f / (spot_radius2 * (1 + ratio * ratio)),
                     real_minf(4 * (ior - 1), 1));
}

// Surface by surface, which suits any glass.
KERNEL_FUNCTION Real3 cross_glass_in_order(const FrameScene *scene, const Rays *shadow, Real t_max,
                                           Mask active) {
    Real3 transmittance = real3_splat(1);
    Rays rays = *shadow;
    for (int crossings = 0;; crossings++) {
        HitLanes hits = hits_begin(t_max, active);
        trace_accel(scene, &scene->glass, &rays, &hits);
        transmittance =
            real3_mul(transmittance, medium_transmittance(scene, &rays, t_max,
                                                          mask_and_not(active, hits_found(&hits))));
        active = hits_found(&hits);
        if (!mask_any(active) || crossings == MAX_GLASS_SURFACES)
            return real3_select(active, real3_splat(0), transmittance);
        SurfaceInteraction si;
        compute_interaction(scene, &rays, hits.distance, hits.body, active, real_splat(0), &si);
        const MaterialLanes *material = &si.material;
        Real transmitted = (1 - material->reflect) * (1 - material->metallic) *
                           material->transmission *
                           (1 - fresnel_dielectric(-real3_dot(rays.direction, si.normal),
                                                   real_max(si.eta, 1 / si.eta)));
        Real gain = thin_lens_gain(real3_sub(shadow->origin, si.instance.centre), rays.direction,
                                   si.instance.half.x, real_maxf(si.eta, 1));
        transmitted = real_select(mask_and_not(si.shading.is_sphere, si.inside), transmitted * gain,
                                  transmitted);
        Real3 passed = real3_mul(si.tint, refracted_transmittance(&si, rays.direction));
        transmittance = real3_select(
            active, real3_scale(real3_mul(transmittance, passed), transmitted), transmittance);
        rays.origin = offset_ray_origin(&si, mask_all());
        t_max -= hits.distance;
    }
}

// Shadow rays on their way past balls and boxes that touch no other glass.
typedef struct {
    Rays rays;
    Real t_max;
    Mask active;  // the others have met something else
    Ints logs[3]; // log2 of the transmittance, times LOG_SCALE
} GlassCrossings;

// The cosine between a direction and the face of a box at a point, all in object space.
KERNEL_INLINE Real box_face_cosine(const Rays *local_rays, Real distance, Real3 half) {
    Real3 point = real3_add_scaled(local_rays->origin, local_rays->direction, distance);
    return real_abs(real3_dot(box_face_normal(point, half), local_rays->direction));
}

// Both surfaces at once, with the same result as cross_glass_in_order.
KERNEL_INLINE void cross_body(const FrameScene *scene, ShapeKind kind, uint32_t handle,
                              GlassCrossings *crossings) {
    const Rays *rays = &crossings->rays;
    InstanceLanes instance = instance_broadcast(scene, kind, handle, rays->time);
    Rays local_rays = {real3_sub(rays->origin, instance.centre), rays->direction};
    if (kind == SHAPE_BOX)
        local_rays = rays_to_object(&instance, rays);
    Span span = kind == SHAPE_BOX
                    ? box_span(local_rays.origin, local_rays.direction, instance.half)
                    : sphere_span(local_rays.origin, rays->direction, instance.half.x);
    Mask hit = crossings->active & span.intersects & real_positive(span.leave) &
               real_less(span.enter, real_min(span.leave, crossings->t_max));
    if (!mask_any(hit))
        return;
    int32_t body = scene->transforms.items[handle / 2].body;
    const Medium *medium = &scene->media.items[body];
    const RenderMaterial *material =
        &scene->render_scene->materials.table.items[scene->shadings.items[body].material];
    Mask whole = real_positive(span.enter) & real_less(span.leave, crossings->t_max) &
                 mask_if(!medium->has_neighbours && material->pattern == NO_PATTERN);
    crossings->active = mask_and_not(crossings->active, mask_and_not(hit, whole));
    hit &= whole;
    if (!mask_any(hit))
        return;
    float glass = (1 - material->reflect) * (1 - material->metallic) * material->transmission;
    Real ior = real_splat(medium->ior), way = span.leave - span.enter, passed;
    if (kind == SHAPE_BOX) {
        Real cosine = box_face_cosine(&local_rays, span.leave, instance.half);
        passed =
            (1 - fresnel_dielectric(box_face_cosine(&local_rays, span.enter, instance.half), ior)) *
            (1 - fresnel_dielectric(cosine, ior));
        way *= cosine / real_maxf(refracted_cosine(cosine, ior), 1e-3f);
    } else {
        Real cosine = way / (2 * instance.half.x);
        passed = 1 - fresnel_dielectric(cosine, ior);
        passed *= passed * thin_lens_gain(local_rays.origin, rays->direction, instance.half.x, ior);
        way = 2 * instance.half.x * refracted_cosine(cosine, ior);
    }
    Real surfaces = real_log2(real_maxf(glass * glass * passed, 1e-9f));
    const float attenuation[] = {medium->attenuation.x, medium->attenuation.y,
                                 medium->attenuation.z};
    UNROLLED for (int k = 0; k < 3; k++) {
        Real log = real_where(hit, real_maxf(surfaces + attenuation[k] * way, -60));
        Ints sum = crossings->logs[k] + ints_from_real(LOG_SCALE * log),
             floor = ints_splat(INT32_MIN / 2);
        crossings->logs[k] = ints_select(ints_less(sum, floor), floor, sum);
    }
}

KERNEL_INLINE void cross_bodies(const FrameScene *scene, ShapeKind kind, const SlabRay *slab_ray,
                                GlassCrossings *crossings) {
    const Bvh *bvh = &scene->glass.bvhs[accel_bvh_index((int32_t)kind)].binary;
    const BvhNode *stack[BVH_MAX_DEPTH + 2];
    stack[0] = bvh->nodes.items;
    for (int top = bvh->items.count > 0; top > 0;) {
        const BvhNode *node = stack[--top];
        if (!mask_any(crossings->active &
                      intersect_aabb(slab_ray, &node->box, crossings->t_max).intersects))
            continue;
        if (!node->count) {
            stack[top++] = &bvh->nodes.items[node->first];
            stack[top++] = &bvh->nodes.items[node->first + 1];
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            const BvhItem *item = &bvh->items.items[i];
            if (kind == SHAPE_GENERIC)
                crossings->active =
                    mask_and_not(crossings->active,
                                 intersect_aabb(slab_ray, &item->box, crossings->t_max).intersects);
            else
                cross_body(scene, kind, item->id, crossings);
        }
    }
}

// Transmittance of all glass before each ray's t_max.
KERNEL_FUNCTION Real3 phong_glass_shadow(const FrameScene *scene, const Rays *rays, Real t_max,
                                         Mask active) {
    GlassCrossings crossings = {*rays, t_max, active & mask_if(!scene->cut.is_enabled)};
    SlabRay slab_ray = slab_ray_from(rays);
    cross_bodies(scene, SHAPE_GENERIC, &slab_ray, &crossings);
    cross_bodies(scene, SHAPE_BOX, &slab_ray, &crossings);
    cross_bodies(scene, SHAPE_SPHERE, &slab_ray, &crossings);
    Real3 transmittance = {real_exp2(real_minf(real_from_ints(crossings.logs[0]) / LOG_SCALE, 8)),
                           real_exp2(real_minf(real_from_ints(crossings.logs[1]) / LOG_SCALE, 8)),
                           real_exp2(real_minf(real_from_ints(crossings.logs[2]) / LOG_SCALE, 8))};
    Mask rest = mask_and_not(active, crossings.active);
    if (mask_any(rest))
        transmittance =
            real3_select(rest, cross_glass_in_order(scene, rays, t_max, rest), transmittance);
    return real3_min(transmittance, real3_splat(MAX_LENS_GAIN));
}
