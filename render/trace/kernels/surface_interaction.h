// Completes a SurfaceInteraction with the media on both sides of the hit: the relative index of
// refraction of nested, overlapping and touching dielectrics, and the absorption on the way there.
// A glass surface inside a smaller glass body is a false interface, which rays pass unchanged
// (Schmidt and Budge, "Simple nested dielectrics in ray traced images", 2002).
#pragma once

#include "render/trace/kernels/medium.h"
#include "render/trace/kernels/surface_hit.h"

// Faces across a gap are in contact only if they are this nearly parallel: a cosine, of 11 degrees.
#define MIN_CONTACT_COSINE 0.98f

// What a camera path's throughput gains by being transmitted, since radiance over the square of the
// index is conserved. It does not apply to a photon's power.
KERNEL_INLINE Real radiance_scale(const SurfaceInteraction *si) {
    return real_select(si->is_thin, real_splat(1), 1 / (si->eta * si->eta));
}

// Glass with a pattern or with no inside absorbs at its surfaces instead. Light crosses two.
KERNEL_INLINE Real3 surface_tint(const SurfaceInteraction *si, Mask glass) {
    Mask is_tinted = glass & (si->is_thin | si->has_pattern);
    return mask_any(is_tinted) ? real3_select(is_tinted, real3_sqrt(si->color), real3_splat(1))
                               : real3_splat(1);
}

// For rays that leave a body, and reach the one that `beyond` found across a hairline gap. Where
// the two faces are in contact they become one interface, and transmitted rays start past both.
// Returns the other lanes.
KERNEL_FUNCTION Mask close_gaps(const FrameScene *scene, const MediumQuery *beyond, Real cone_width,
                                Mask gaps, SurfaceInteraction *si) {
    SurfaceInteraction other;
    Real gap = real_where(gaps, beyond->gap);
    compute_surface_hit(scene, &beyond->rays, gap, beyond->body, gaps, cone_width, &other);
    Mask closed =
        gaps & real_less(real_splat(MIN_CONTACT_COSINE), real3_dot(other.normal, si->normal));
    if (mask_any(closed))
        closed = trace_unoccluded(scene, &beyond->rays, closed, gap, false);
    Real past = real3_dot(real3_sub(si->point, other.point), si->normal) + 2 * other.ray_offset;
    si->transmitted_offset = real_select(closed, past + si->ray_offset, si->transmitted_offset);
    si->tint = real3_select(closed, real3_mul(si->tint, surface_tint(&other, closed)), si->tint);
    return mask_and_not(gaps, closed);
}

// The body whose medium transmitted rays start in. `own` is that of the body that was hit.
KERNEL_INLINE Ints find_medium_beyond(const FrameScene *scene, const MediumLanes *own, Real time,
                                      Real cone_width, Mask solid, SurfaceInteraction *si) {
    Mask enters = mask_and_not(solid, si->inside), active = solid & own->has_neighbours;
    Ints body = ints_select(enters, si->instance.body, ints_splat(NO_BODY));
    if (!mask_any(active))
        return body;
    const MediumQuery start = {
        {offset_ray_origin(si, mask_all()), real3_scale(si->normal, real_splat(-1)), time},
        .ignored = si->instance.body,
        .margin = real_where(active & si->inside, own->margin),
        .active = active,
        .body = body,
        .size = real_select(enters, own->size, real_splat(REAL_FAR))};
    MediumQuery query = start;
    find_medium(scene, &query);
    Mask gaps = active & real_positive(query.gap);
    if (mask_any(gaps))
        gaps = close_gaps(scene, &query, cone_width, gaps, si);
    if (!mask_any(gaps))
        return query.body;
    MediumQuery in_gap = start;
    in_gap.margin = real_splat(0);
    in_gap.active = gaps;
    find_medium(scene, &in_gap);
    return ints_select(gaps, in_gap.body, query.body);
}

// Between equal indices glass neither reflects nor scatters. A false interface has no other lobes.
KERNEL_INLINE void match_indices(Mask is_false, Mask glass, SurfaceInteraction *si) {
    MaterialLanes *material = &si->material;
    Real zero = real_splat(0), one = real_splat(1);
    material->reflect = real_select(is_false, zero, material->reflect);
    material->metallic = real_select(is_false, zero, material->metallic);
    material->transmission = real_select(is_false, one, material->transmission);
    Mask is_invisible = glass & real_less_equal(real_abs(si->eta - 1), zero) &
                        real_less_equal(one, material->transmission) &
                        real_less_equal(material->metallic, zero);
    material->specular = real_select(is_invisible, zero, material->specular);
    material->roughness = real_select(is_invisible, zero, material->roughness);
}

// Like medium_load. It is mostly air, or `own`, that of the body that was hit.
KERNEL_INLINE MediumLanes medium_near(const FrameScene *scene, Ints body,
                                      const SurfaceInteraction *si, const MediumLanes *own,
                                      Mask active) {
    Mask is_own = active & ints_equal(body, si->instance.body);
    MediumLanes medium = medium_load(scene, body, mask_and_not(active, is_own));
    medium.attenuation = real3_select(is_own, own->attenuation, medium.attenuation);
    medium.ior = real_select(is_own, own->ior, medium.ior);
    return medium;
}

// A ray that starts on a box's very edge would be outside the next face, and leak out of the glass.
KERNEL_INLINE void move_off_edges(Mask boxes, SurfaceInteraction *si) {
    const InstanceLanes *box = &si->instance;
    Real3 local = onb_to_local(&box->axes, real3_sub(si->point, box->centre));
    Real3 limit = real3_sub(box->half, real3_from_real(2 * si->ray_offset));
    Real3 excess =
        real3_sub(local, real3_max(real3_min(local, limit), real3_scale(limit, real_splat(-1))));
    Real3 shift = real3_reject(onb_from_local(&box->axes, excess), si->normal);
    boxes &= real_positive(real3_min_component(limit)) &
             real_less(0.25f * si->ray_offset, real3_max_component(real3_abs(shift)));
    si->point = real3_select(boxes, real3_sub(si->point, shift), si->point);
}

// On the clip plane, an opaque body's cap coincides with that of the glass round it, and shows.
KERNEL_FUNCTION void show_opaque_caps(const FrameScene *scene, const Rays *rays, Real distance,
                                      Mask found, Real cone_width, SurfaceInteraction *si) {
    Mask caps = mask_and_not(found, si->inside) & real_positive(si->material.transmission) &
                ints_equal(si->face, ints_splat(FACE_CLIPPED));
    if (!mask_any(caps))
        return;
    HitLanes hits = hits_begin(distance * (1 + RAY_EPSILON), caps);
    trace_accel(scene, &scene->opaque, rays, &hits);
    caps = hits_found(&hits);
    if (mask_any(caps))
        compute_surface_hit(scene, rays, real_select(caps, hits.distance, distance),
                            ints_select(caps, hits.body, si->instance.body), found, cone_width, si);
}

KERNEL_FUNCTION void compute_media(const FrameScene *scene, const Rays *rays, Real distance,
                                   Mask found, Real cone_width, SurfaceInteraction *si) {
    Mask glass = found & real_positive(si->material.transmission),
         solid = mask_and_not(glass, si->is_thin), leaves = solid & si->inside;
    MediumLanes own = medium_load(scene, si->instance.body, glass);
    MediumQuery query =
        segment_query(rays, distance, mask_and_not(found, glass) | own.has_neighbours);
    query.ignored = si->instance.body;
    query.body = ints_select(leaves, si->instance.body, query.body);
    query.size = real_select(leaves, own.size, query.size);
    if (mask_any(query.active))
        find_medium(scene, &query);
    MediumLanes incident = medium_near(scene, query.body, si, &own, found);
    si->transmittance = beer_lambert(incident.attenuation, real_where(found, distance));
    si->incident_ior = incident.ior;
    si->has_neighbours = own.has_neighbours;
    if (!mask_any(glass))
        return;
    si->tint = surface_tint(si, glass);
    Mask boxes = mask_and_not(glass, si->shading.is_sphere | si->shading.is_generic);
    if (mask_any(boxes))
        move_off_edges(boxes, si);
    Ints beyond = find_medium_beyond(scene, &own, rays->time, cone_width, solid, si);
    Real ior = real_select(solid, medium_near(scene, beyond, si, &own, solid).ior, own.ior);
    si->eta = real_select(glass, ior / incident.ior, si->eta);
    match_indices(solid & ints_equal(beyond, query.body), glass, si);
}

KERNEL_INLINE void complete_interaction(const FrameScene *scene, const Rays *rays, Real distance,
                                        Mask found, Real cone_width, SurfaceInteraction *si) {
    if (scene->cut.is_enabled && !scene->glass.is_empty)
        show_opaque_caps(scene, rays, distance, found, cone_width, si);
    si->eta = si->incident_ior = real_splat(1);
    si->transmittance = si->tint = real3_splat(1);
    si->transmitted_offset = si->ray_offset;
    si->has_neighbours = mask_none();
    if (!scene->glass.is_empty)
        compute_media(scene, rays, distance, found, cone_width, si);
}

// At least one lane must be `found`. `cone_width` is the ray cone's at the hit, m. The rays must
// have crossed no glass surface before these hits.
KERNEL_INLINE void compute_interaction_inline(const FrameScene *scene, const Rays *rays,
                                              Real distance, Ints body, Mask found, Real cone_width,
                                              SurfaceInteraction *si) {
    compute_surface_hit(scene, rays, distance, body, found, cone_width, si);
    complete_interaction(scene, rays, distance, found, cone_width, si);
}

// Phong mode gains 5% by having it inline; elsewhere that only makes the code larger.
KERNEL_FUNCTION void compute_interaction(const FrameScene *scene, const Rays *rays, Real distance,
                                         Ints body, Mask found, Real cone_width,
                                         SurfaceInteraction *si) {
    compute_interaction_inline(scene, rays, distance, body, found, cone_width, si);
}
