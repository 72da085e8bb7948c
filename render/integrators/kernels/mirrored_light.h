// Next-event estimation by way of a FlatMirror: a shadow ray goes toward a light's mirror image.
// Photons would blur its shadows, and leave small faces too dark. The sharp photon map leaves this
// light out.
#pragma once

#include "render/integrators/kernels/first_hit.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/scene/casters.h"
#include "render/trace/kernels/layer_shadow.h"

// The hits on a FlatMirror that are on one of its two large faces, off its bevels.
KERNEL_INLINE Mask is_mirror_face(const SurfaceInteraction *si) {
    Real3 local = real3_abs(onb_to_local(&si->instance.axes, si->normal)),
          half = real3_abs(si->instance.half);
    Real thickness = real3_min_component(half);
    Real flatness = real_select(real_less_equal(half.x, thickness), local.x,
                                real_select(real_less_equal(half.y, thickness), local.y, local.z));
    return real_less(real_splat(0.99999f), flatness);
}

// Whether the microfacet lobe counts as part of the mirror.
KERNEL_INLINE Mask is_flat_polish(const SurfaceInteraction *si) {
    return real_less_equal(si->material.roughness, real_splat(MAX_FLAT_ROUGHNESS));
}

// Follows the rays of `ls`, which point at the mirror, and then go on along `onward`.
KERNEL_FUNCTION void reflect_shadow_rays(const FrameScene *scene, const FlatMirror *mirror,
                                         const RenderLight *light, const Rays *from, Real3 onward,
                                         LightSample *ls) {
    Rays rays = {from->origin, ls->direction, from->time};
    HitLanes hits = trace_closest(scene, &rays, ls->valid);
    ls->valid = hits_found(&hits) & ints_equal(hits.body, ints_splat((int32_t)mirror->instance));
    if (!mask_any(ls->valid))
        return;
    SurfaceInteraction si;
    Real distance = real_where(ls->valid, hits.distance);
    compute_interaction(scene, &rays, distance, hits.body, ls->valid, real_splat(0), &si);
    Bsdf bsdf;
    bsdf_at(scene, &si, &rays, mask_none(), false, ls->valid, &bsdf);
    ls->valid &= bsdf.has_specular & is_mirror_face(&si);
    if (!mask_any(ls->valid))
        return;
    Real3 reflectance = real3_add(
        real3_from_real(bsdf.mirror),
        real3_where(is_flat_polish(&si),
                    fresnel_schlick(&bsdf, (Real3){real_splat(0), real_splat(0), real_splat(1)})));
    reflectance = with_layer_shadow(scene, NULL, &rays, distance, ls->valid, reflectance);
    rays = (Rays){offset_ray_origin(&si, mask_none()), onward, from->time};
    Real3 transmittance =
        trace_layered_shadow(scene, light, &rays, ls->t_max - distance, &ls->valid);
    ls->weight =
        real3_mul(real3_mul(ls->weight, reflectance), real3_mul(transmittance, si.transmittance));
}

// `from` has the surface normals as its directions. The weight includes all the light's losses.
KERNEL_INLINE LightSample mirrored_light(const FrameScene *scene, const FlatMirror *mirror,
                                         const RenderLight *light, const Rays *from, Real2 u,
                                         Mask active) {
    Real3 offset = real3_sub(from->origin, real3_from_float3(mirror->centre)),
          normal = real3_from_float3(mirror->normal);
    Real side = real3_dot(offset, normal), height = real_abs(side) - mirror->half_thickness;
    normal = real3_scale(normal, real_with_sign_of(real_splat(1), side));
    LightSample ls = light_sample_li(light, real3_add_scaled(from->origin, normal, -2 * height), u);
    Real3 onward = ls.direction;
    Real cosine = real3_dot(onward, normal), distance = height / real_maxf(cosine, 1e-9f);
    ls.direction = real3_add_scaled(onward, normal, -2 * cosine);
    Real3 at = real3_add_scaled(offset, ls.direction, distance);
    Real extent = real_max(real_abs(real3_dot(at, real3_from_float3(mirror->across))),
                           real_abs(real3_dot(at, real3_from_float3(mirror->down))));
    ls.valid &= active & real_positive(real_min(height, cosine)) & real_less(distance, ls.t_max) &
                real_less(extent, real_splat(1)) &
                real_positive(real3_dot(ls.direction, from->direction));
    if (mask_any(ls.valid))
        reflect_shadow_rays(scene, mirror, light, from, onward, &ls);
    return ls;
}
