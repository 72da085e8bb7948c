// Starts a beam's photons, and finds those that reach its caster first.
#pragma once

#include "render/caustics/beams.h"
#include "render/caustics/kernels/photon_sampler.h"
#include "render/integrators/kernels/direct_lighting.h"

// The coarse maps take this share of a beam's photons, if that leaves enough.
enum { PILOT_DIVISOR = 4, MIN_PILOT_PHOTONS = 256 };

// Photons on their way. Every member is one SIMD register, so that they can be compacted field by
// field.
typedef struct {
    Rays rays;
    Real3 flux;
    Real weight;     // the flux as a share of that emitted
    Real irradiance; // of their beams, summed over the channels
    Real distance;   // since the caster, m
    Real spread;     // the angle by which chance may have turned them
    Real blur;       // how far it has moved them, m
    Real spacing, caster_size, patch_size, pilot_share;
    // 0 unless they are light that refracted_sun or mirrored_light finds. Inside a ClearBox, it is
    // their cosine to the face that they crossed.
    Real face_cosine;
    Uints sobol_index;
} Photons;

// Where each ray first meets that instance, whatever lies before it.
KERNEL_FUNCTION HitLanes hit_instance(const FrameScene *scene, uint32_t instance, const Rays *rays,
                                      Real t_max, Mask active) {
    const InstanceShading *shading = &scene->shadings.items[instance];
    HitLanes hits = hits_begin(t_max, active);
    if (shading->kind == SHAPE_SPHERE)
        test_instance(scene, SHAPE_SPHERE, (uint32_t)shading->handle, rays, CLOSEST_HIT, &hits);
    else if (shading->kind == SHAPE_BOX)
        test_instance(scene, SHAPE_BOX, (uint32_t)shading->handle, rays, CLOSEST_HIT, &hits);
    else
        test_instance(scene, SHAPE_GENERIC, (uint32_t)shading->handle, rays, CLOSEST_HIT, &hits);
    return hits;
}

// Samples the directions from the rays' origins to one emissive body.
KERNEL_FUNCTION LightSample sample_emissive_body(const FrameScene *scene, uint32_t emitter,
                                                 Rays rays, Real2 u, Mask active) {
    const InstanceShading *shading = &scene->shadings.items[emitter];
    InstanceLanes body =
        instance_load(scene, ints_splat(shading->handle), rays.time, active, active);
    Real3 offset = real3_sub(body.centre, rays.origin);
    Real solid_angle;
    if (shading->kind == SHAPE_SPHERE) {
        Real size =
            sphere_cone_size(real_minf(body.half.x * body.half.x / real3_dot(offset, offset), 1));
        rays.direction = sample_cone_about(real3_normalize(offset), size, u);
        solid_angle = 2 * FLOAT_PI * size;
    } else {
        Real3 local = onb_to_local(&body.axes, real3_scale(offset, real_splat(-1)));
        BoxView view = box_view(local, body.half);
        Real3 point = box_view_sample(&view, u), to_point = real3_sub(point, local);
        Real pdf = box_view_pdf(&view, point, real3_length(to_point));
        rays.direction = real3_normalize(onb_from_local(&body.axes, to_point));
        solid_angle = real_where(real_positive(pdf), 1 / pdf);
    }
    HitLanes hits = hit_instance(scene, emitter, &rays, real_splat(REAL_FAR),
                                 active & real_positive(solid_angle));
    float emission = scene->render_scene->materials.table.items[shading->material].emission;
    return (LightSample){
        rays.direction, 0.999f * hits.distance,
        real3_scale(real3_from_float3(shading->color), emission / FLOAT_PI * solid_angle),
        .valid = hits_found(&hits)};
}

// Points of the beam's patch, with its inward normal as their direction.
KERNEL_INLINE Rays sample_patch(const FrameScene *scene, const Beam *beam,
                                const PhotonSamples *samples, Mask active) {
    const InstanceShading *shading = &scene->shadings.items[beam->caster];
    Real time = scene->has_motion ? samples->u[PHOTON_TIME] * (float)scene->render_scene->slices
                                  : real_splat(0);
    Real3 point =
        real3_add_scaled(real3_from_float3(beam->centre), real3_from_float3(beam->half_width),
                         2 * samples->u[PHOTON_ACROSS] - 1);
    point = real3_add_scaled(point, real3_from_float3(beam->half_height),
                             2 * samples->u[PHOTON_DOWN] - 1);
    Real3 inward = real3_from_float3(beam->inward);
    InstanceLanes caster = instance_load(scene, ints_splat(shading->handle), time, active, active);
    if (shading->kind != SHAPE_SPHERE) {
        point = onb_from_local(&caster.axes, point);
        inward = onb_from_local(&caster.axes, inward);
    }
    return (Rays){real3_add(caster.centre, point), inward, time};
}

KERNEL_INLINE Real pilot_share(const Beam *beam, Ints number) {
    uint32_t pilots = beam->count / PILOT_DIVISOR > MIN_PILOT_PHOTONS ? beam->count / PILOT_DIVISOR
                                                                      : MIN_PILOT_PHOTONS;
    pilots = pilots < beam->count ? pilots : beam->count;
    return real_where(ints_less(number, ints_splat((int32_t)pilots)),
                      real_splat((float)beam->count / (float)pilots));
}

// The hits on the caster from which shadow rays can follow the photons.
KERNEL_INLINE Mask starts_connected(const FrameScene *scene, const Beam *beam,
                                    const SurfaceInteraction *si) {
    uint32_t role = beam->light ? scene->caustics.roles.items[beam->caster] : 0;
    if (role & REFLECTS_SHADOW_RAYS)
        return is_mirror_face(si);
    return role & REFRACTS_SHADOW_RAYS && beam->light->kind == LIGHT_SUN ? is_open_face(si)
                                                                         : mask_none();
}

// Sets the photons with those numbers, and their hits on the caster. Returns those that arrive.
// They are the very light that a shadow ray from the hit would find, so none is counted twice.
KERNEL_FUNCTION Mask emit_photons(const FrameScene *scene, const Beam *beam,
                                  const PhotonSamples *samples, Ints number, Mask active,
                                  Photons *photons, SurfaceInteraction *si) {
    Rays patch = sample_patch(scene, beam, samples, active);
    Real2 u = {samples->u[PHOTON_LIGHT_U], samples->u[PHOTON_LIGHT_V]};
    LightSample ls = beam->light ? light_sample_li(beam->light, patch.origin, u)
                                 : sample_emissive_body(scene, beam->emitter, patch, u, active);
    Real cosine = real3_dot(ls.direction, patch.direction),
         start = real_minf(ls.t_max, beam->depth);
    active &= ls.valid & real_positive(cosine);
    if (!mask_any(active))
        return active;
    Rays rays = {real3_add_scaled(patch.origin, ls.direction, start),
                 real3_scale(ls.direction, real_splat(-1)), patch.time};
    HitLanes hits = hit_instance(scene, beam->caster, &rays, real_splat(REAL_FAR), active);
    Real to_light = ls.t_max - start + hits.distance;
    if (!scene->glass.is_empty &&
        scene->render_scene->materials.table.items[scene->shadings.items[beam->caster].material]
                .transmission > 0 &&
        scene->media.items[beam->caster].has_neighbours) {
        // The rays may have skipped other glass, so the media are found from close by.
        rays.origin = real3_add_scaled(rays.origin, rays.direction,
                                       real_where(hits_found(&hits), 0.998f * hits.distance));
        hits = hit_instance(scene, beam->caster, &rays, 0.004f * hits.distance, hits_found(&hits));
    }
    active = hits_found(&hits);
    if (!mask_any(active))
        return active;
    compute_interaction(scene, &rays, real_where(active, hits.distance), hits.body, active,
                        real_splat(0), si);
    Rays shadow = {offset_ray_origin(si, mask_none()), ls.direction, patch.time};
    RenderLight no_light = {0};
    Real3 transmittance = trace_layered_shadow(scene, beam->light ? beam->light : &no_light,
                                               &shadow, to_light, &active);
    Real3 irradiance = real3_mul(ls.weight, transmittance);
    const PhotonShares *shares = scene->caustics.shares.items;
    float share = beam->light ? 1 : shares[beam->emitter].emitted;
    if (scene->caustics.roles.items[beam->caster] & CASTS_REFRACTION)
        share *= shares[beam->caster].refracted;
    *photons =
        (Photons){rays,
                  real3_scale(irradiance, cosine * (share * beam->area / (float)beam->count)),
                  .weight = real_splat(1),
                  .irradiance = real3_sum(irradiance) * beam->overlap,
                  .spread = real_splat(beam->light_angle),
                  .blur = real_splat(0.25f * beam->travel),
                  .spacing = real_splat(beam->spacing),
                  .caster_size = real_splat(beam->size),
                  .patch_size = real_splat(beam->patch_size),
                  .pilot_share = pilot_share(beam, number),
                  .face_cosine = real_where(starts_connected(scene, beam, si), real_splat(1)),
                  .sobol_index = reverse_bits((Uints)number + (beam->seed << PHOTON_INDEX_BITS))};
    return active & real_positive(photons->irradiance);
}
