// Phong mode's shadows of glass. Balls and boxes that touch no other glass are crossed in closed
// form, in one pass of the BVH. Rays that meet other glass go surface by surface instead.
#pragma once

#include "render/trace/kernels/bvh_walk.h"
#include "render/trace/kernels/glass_shadow.h"

#define MAX_LENS_GAIN 4

// Logarithms are summed in fixed point, so that the order of the bodies in the BVH does not matter.
#define LOG_SCALE 0x1p16f

// No light passes this many.
enum { MAX_BODIES_CROSSED = 64 };

// Shadow rays on their way past balls and boxes that touch no other glass.
typedef struct {
    Rays rays;
    Real t_max;
    Mask active;  // the others are blocked, or have met other glass
    Ints bodies;  // crossed so far
    Ints logs[3]; // log2 of the transmittance, times LOG_SCALE
} GlassCrossings;

// The cosine between a direction and the face of a box at a point, all in object space.
KERNEL_INLINE Real box_face_cosine(const Rays *local_rays, Real distance, Real3 half) {
    Real3 point = real3_add_scaled(local_rays->origin, local_rays->direction, distance);
    return real_abs(real3_dot(box_face_normal(point, half), local_rays->direction));
}

// Both surfaces at once, with the same result as glass_transmittance.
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
            surface_transmittance(box_face_cosine(&local_rays, span.enter, instance.half), ior) *
            surface_transmittance(cosine, ior);
        way *= cosine / real_maxf(refracted_cosine(cosine, ior), 1e-3f);
    } else {
        Real cosine = way / (2 * instance.half.x);
        passed = surface_transmittance(cosine, ior);
        passed *= passed * thin_lens_gain(local_rays.origin, rays->direction, instance.half.x, ior);
        way = 2 * instance.half.x * refracted_cosine(cosine, ior);
    }
    Real surfaces = real_log2(real_maxf(glass * glass * passed, 1e-9f));
    const float attenuation[] = {medium->attenuation.x, medium->attenuation.y,
                                 medium->attenuation.z};
    UNROLLED for (int k = 0; k < 3; k++) {
        Real log = real_where(hit, real_maxf(surfaces + attenuation[k] * way, -60));
        crossings->logs[k] += ints_from_real(LOG_SCALE * log);
    }
    crossings->bodies += ints_select(hit, ints_splat(1), ints_splat(0));
    crossings->active &= ints_less(crossings->bodies, ints_splat(MAX_BODIES_CROSSED));
}

KERNEL_INLINE void cross_bodies(const FrameScene *scene, ShapeKind kind, const SlabRay *slab_ray,
                                GlassCrossings *crossings) {
    const Bvh *bvh = &scene->glass.bvhs[accel_bvh_index((int32_t)kind)].binary;
    BvhWalk walk;
    bvh_walk_begin(&walk, bvh);
    for (const BvhNode *node; (node = bvh_walk_next(&walk));) {
        if (!mask_any(crossings->active &
                      intersect_aabb(slab_ray, &node->box, crossings->t_max).intersects))
            continue;
        bvh_walk_descend(&walk, node);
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
    Mask blocked = ints_equal(crossings.bodies, ints_splat(MAX_BODIES_CROSSED));
    Mask rest = mask_and_not(active, crossings.active | blocked);
    transmittance = real3_select(blocked, real3_splat(0), transmittance);
    if (mask_any(rest))
        transmittance =
            real3_select(rest, glass_transmittance(scene, rays, t_max, rest), transmittance);
    return real3_min(transmittance, real3_splat(MAX_LENS_GAIN));
}
