// Sunlight under water and behind glass blocks: next-event estimation through flat faces. Those
// turn all the sun's rays alike, so a shadow ray can follow them exactly, where photons would blur
// its shadows. It does so into a ClearBox, and on through the opposite face. The sharp photon map
// leaves that light out.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/trace/kernels/layer_shadow.h"

// Where rays enter and leave the slabs between a box's opposite faces, by axis.
typedef struct {
    Real near[3], far[3];
    Real enter, leave; // the box itself
} BoxSpans;

KERNEL_INLINE BoxSpans box_spans(const ClearBox *box, Real3 origin, Real3 direction) {
    const float half[] = {box->half.x, box->half.y, box->half.z};
    Real3 offset = real3_sub(origin, real3_from_float3(box->centre));
    BoxSpans spans = {.enter = real_splat(-REAL_FAR), .leave = real_splat(REAL_FAR)};
    UNROLLED for (int k = 0; k < 3; k++) {
        Real3 axis = real3_from_float3(box->axes[k]);
        Real along = real3_dot(direction, axis), inverse = 1 / real_maxf(real_abs(along), 1e-12f);
        Real at = real3_dot(offset, axis) * real_with_sign_of(real_splat(1), along);
        spans.near[k] = (-half[k] - at) * inverse;
        spans.far[k] = (half[k] - at) * inverse;
        spans.enter = real_max(spans.enter, spans.near[k]);
        spans.leave = real_min(spans.leave, spans.far[k]);
    }
    return spans;
}

// If not, it is a pane. Light that goes right through one is left to straight shadow rays.
KERNEL_INLINE bool box_takes_photons(const FrameScene *scene, const ClearBox *box) {
    return scene->caustics.roles.items[box->instance] & CASTS_REFRACTION;
}

// The hits on a ClearBox that are off its bevels, with air outside.
KERNEL_INLINE Mask is_open_face(const SurfaceInteraction *si) {
    Real flatness = real3_max_component(real3_abs(onb_to_local(&si->instance.axes, si->normal)));
    return real_less(real_splat(0.99999f), flatness) &
           real_less(real_abs(real_max(si->eta, 1 / si->eta) - si->material.ior),
                     real_splat(1e-3f));
}

// Moves the rays' origins past the next surface, and attenuates `weight`. Returns those for which
// it is an open face of the box.
KERNEL_FUNCTION Mask cross_open_face(const FrameScene *scene, const ClearBox *box, Rays *rays,
                                     Real3 *weight, Mask active) {
    HitLanes hits = trace_closest(scene, rays, active);
    active = hits_found(&hits) & ints_equal(hits.body, ints_splat((int32_t)box->instance));
    if (!mask_any(active))
        return active;
    SurfaceInteraction si;
    compute_interaction(scene, rays, real_where(active, hits.distance), hits.body, active,
                        real_splat(0), &si);
    si.transmittance =
        with_layer_shadow(scene, NULL, rays, hits.distance, active, si.transmittance);
    const MaterialLanes *material = &si.material;
    Real share = (1 - material->reflect) * (1 - material->metallic) * material->transmission *
                 (1 - fresnel_dielectric(-real3_dot(rays->direction, si.normal), si.eta));
    *weight = real3_select(
        active, real3_mul(*weight, real3_scale(real3_mul(si.transmittance, si.tint), share)),
        *weight);
    rays->origin = real3_select(active, offset_ray_origin(&si, mask_all()), rays->origin);
    return active & is_open_face(&si);
}

// A sample of a sun, and the points that it may reach by way of a box.
typedef struct {
    Rays from; // with the surface normals as its directions
    LightSample ls;
    BoxSpans spans; // of the straight rays
    Mask inside, behind;
    const RenderLight *sun;
    const ClearBox *box;
} SunThroughBox;

// Returns whether there are any such points.
KERNEL_INLINE bool sun_through_box(const FrameScene *scene, const ClearBox *box,
                                   const RenderLight *sun, const Rays *from, Real2 u, Mask active,
                                   SunThroughBox *through) {
    if (sun->kind != LIGHT_SUN)
        return false;
    *through =
        (SunThroughBox){*from, light_sample_li(sun, from->origin, u), .sun = sun, .box = box};
    through->spans = box_spans(box, from->origin, through->ls.direction);
    active &= real_less(real_maxf(through->spans.enter, 0), through->spans.leave);
    through->inside = mask_and_not(active, real_positive(through->spans.enter));
    through->behind =
        mask_and_not(active, through->inside) & mask_if(box_takes_photons(scene, box));
    return mask_any(through->inside | through->behind);
}

// The light that enters by the face normal to that axis. The weight includes all its losses.
KERNEL_FUNCTION LightSample refracted_sun(const FrameScene *scene, const SunThroughBox *through,
                                          int axis) {
    const ClearBox *box = through->box;
    LightSample ls = through->ls;
    Real3 to_sun = ls.direction, normal = real3_from_float3(box->axes[axis]);
    normal = real3_scale(normal, real_with_sign_of(real_splat(1), real3_dot(to_sun, normal)));
    Real outer = real3_dot(to_sun, normal), inner = refracted_cosine(outer, real_splat(box->ior));
    Real3 refracted = real3_add_scaled(real3_scale(to_sun, real_splat(1 / box->ior)), normal,
                                       inner - outer / box->ior);
    ls.direction = real3_select(through->inside, refracted, to_sun);
    // Refraction widens the beam by the ratio of the cosines.
    ls.weight = real3_select(through->inside, real3_scale(ls.weight, outer / inner), ls.weight);
    Mask facing =
        real_positive(outer) & real_positive(real3_dot(ls.direction, through->from.direction));
    Mask behind =
        facing & through->behind & real_less_equal(through->spans.enter, through->spans.near[axis]);
    Rays rays = {through->from.origin, to_sun, through->from.time};
    if (mask_any(behind))
        behind = cross_open_face(scene, box, &rays, &ls.weight, behind);
    rays.direction = refracted;
    BoxSpans spans = box_spans(box, rays.origin, refracted);
    ls.valid =
        (behind | (facing & through->inside)) & real_less_equal(spans.far[axis], spans.leave);
    if (mask_any(ls.valid))
        ls.valid = cross_open_face(scene, box, &rays, &ls.weight, ls.valid);
    rays.direction = to_sun;
    if (mask_any(ls.valid))
        ls.weight = real3_mul(
            ls.weight, trace_layered_shadow(scene, through->sun, &rays, ls.t_max, &ls.valid));
    return ls;
}
