// Cones from a probe ray and its hit, which find the movers, shadows and reflections that pass
// between the anchors.
#pragma once

#include "render/integrators/kernels/specular_chain.h"
#include "render/reuse/kernels/anchor_lookup.h"
#include "render/reuse/kernels/mover_queries.h"

// From a corner to the farthest point that it answers for, in pixels.
#define PROBE_RADIUS 2.5f

// A mover may change a reflection by this many tolerances, were it black against white.
#define REFLECTION_TOLERANCE 4.f

// Times that, for all that a surface reflects, most of which is smooth.
#define SLIDING_TOLERANCE 3.f

// A ray cone so wide that every pattern is its mean, which is quick to find; m.
#define WIDE_CONE 1e9f

typedef struct {
    Rays rays;
    Real distance;
    // About how far the mirror direction turns over the surface between the anchors, rad.
    Real slide;
    Real radius; // of the surface that it answers for, m
    SurfaceInteraction si;
    Bsdf bsdf; // only if the scene has specular materials
    const FrameScene *scene;
    const Reprojection *reprojection;
    Mask found;
    Mask moves; // in the world
    Mask needs[CELL_TRACE + 1];
} Probes;

// The lanes that could still be raised to that mode.
KERNEL_INLINE Mask below_mode(const Probes *probes, CellMode mode) {
    return mask_and_not(mask_all(), probes->needs[mode] | probes->needs[CELL_TRACE]);
}

// A mover anywhere along the ray counts, since the cell's other rays may go farther.
static void test_camera_cones(Probes *probes) {
    const SceneSnapshot *snapshot = &probes->reprojection->snapshot;
    const CameraData *camera = &snapshot->camera;
    const Movers *movers = &probes->reprojection->movers;
    float width = (PROBE_RADIUS + snapshot->camera_blur / 2) * camera->pixel_size,
          lens = camera->lens_radius * camera->pixel_size;
    float slope = probes->scene->orthographic ? 0 : width;
    // Two cones meet at the focus, where they are narrowest.
    Cone cone = {
        real3_add_scaled(probes->rays.origin, probes->rays.direction, real_splat(camera->focus)),
        probes->rays.direction,
        real_splat(REAL_FAR),
        real_splat(probes->scene->orthographic ? width : width * camera->focus),
        real_splat(slope + lens / camera->focus),
        .moves = mask_all()};
    Mask met = cone_meets_movers(movers, &movers->boxes, &cone, below_mode(probes, CELL_RELIGHT));
    cone.direction = real3_scale(cone.direction, real_splat(-1));
    cone.length = real_splat(camera->focus);
    cone.slope = real_splat(fmaxf(lens / camera->focus - slope, 0));
    probes->needs[CELL_RELIGHT] |=
        met | cone_meets_movers(movers, &movers->boxes, &cone,
                                mask_and_not(below_mode(probes, CELL_RELIGHT), met));
}

// Whether a mover may shade the points from a light in that direction. `slope` is the tangent of
// half of the light's angle.
KERNEL_INLINE Mask may_be_shaded(const Probes *probes, Real3 direction, Real distance, Real slope,
                                 Mask active) {
    const Movers *movers = &probes->reprojection->movers;
    Cone cone = {probes->si.point, direction, distance,
                 probes->radius,   slope,     .moves = probes->moves};
    return cone_meets_movers(movers, &movers->boxes, &cone, active & probes->found);
}

KERNEL_INLINE Real light_slope(const RenderLight *light, Real distance) {
    if (light->kind == LIGHT_SUN)
        return real_splat(sqrtf(light->size * (2 - light->size)) / fmaxf(1 - light->size, 0.1f));
    if (light->kind != LIGHT_AREA)
        return light->size / distance;
    return real3_length(real3_add(real3_from_float3(light->half_width),
                                  real3_from_float3(light->half_height))) /
           distance;
}

// A rough highlight is part of the specular signal, and so is its shadow.
KERNEL_INLINE Mask has_rough_highlight(const Probes *probes, const LightSample *ls, Mask active) {
    const Bsdf *bsdf = &probes->bsdf;
    if (!probes->scene->render_scene->materials.any_specular)
        return mask_none();
    active = mask_and_not(active & bsdf->has_specular, has_sharp_highlights(bsdf));
    if (!mask_any(active))
        return active;
    Contribution lit = bsdf_eval_light(bsdf, ls, mask_none());
    Real3 highlight = lit.specular;
    Real brightness = real3_dot(lit.diffuse, bsdf->diffuse_albedo);
    float limit = 2 * probes->reprojection->tolerance;
    return active & real_less(real_splat(limit * limit),
                              display_variance(real3_dot(highlight, highlight), brightness));
}

static void test_shadow_cones(Probes *probes) {
    const RenderLights *lights = &probes->scene->lights;
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++) {
        LightSample ls = light_sample_centre(light, probes->si.point);
        Mask shaded = may_be_shaded(probes, ls.direction, ls.t_max, light_slope(light, ls.t_max),
                                    below_mode(probes, CELL_TRACE));
        probes->needs[CELL_RELIGHT] |= shaded;
        probes->needs[CELL_TRACE] |= has_rough_highlight(probes, &ls, shaded & ls.valid);
    }
    for (int i = 0; i < probes->reprojection->movers.emitter_count; i++) {
        const EmitterSphere *emitter = &probes->reprojection->movers.emitters[i];
        Real3 offset = real3_sub(real3_from_float3(emitter->centre), probes->si.point);
        Real distance = real_maxf(real3_length(offset), REAL_TINY);
        probes->needs[CELL_TRACE] |=
            may_be_shaded(probes, real3_scale(offset, 1 / distance), distance,
                          emitter->radius / distance, below_mode(probes, CELL_TRACE));
    }
}

// A highlight or a reflection slides over a surface that turns, or that is seen from elsewhere. If
// it slides by its own width, neither anchor has it where it is now.
static void test_highlights(Probes *probes) {
    const SurfaceInteraction *si = &probes->si;
    Real slide = probes->slide, alpha = roughness_to_alpha(si->material.roughness);
    Real3 mirrored = mirror_direction(probes->rays.direction, si->shading_normal);
    Real curvature = real_where(si->shading.is_sphere | si->shading.is_generic,
                                2 * probes->radius / real3_min_component(si->instance.half));
    const RenderLights *lights = &probes->scene->lights;
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++) {
        LightSample ls = light_sample_centre(light, si->point);
        Real width = 2 * alpha + light_slope(light, ls.t_max),
             reach = 2 * width + curvature + slide;
        Mask slides = probes->bsdf.has_specular & real_less(width, slide) &
                      real_less(distance_squared(mirrored, ls.direction), reach * reach);
        probes->needs[CELL_RELIGHT] |= slides;
        probes->needs[CELL_TRACE] |= mask_and_not(slides, has_sharp_highlights(&probes->bsdf));
    }
}

// Photons may have come by way of any mover.
static void test_caustics(Probes *probes) {
    _Alignas(CACHE_LINE) Texel texels[LANES] = {0};
    Mask lit =
        photon_map_lookup(&probes->scene->caustics.sharp, &probes->si.point, &probes->si.normal,
                          false, probes->found & below_mode(probes, CELL_RELIGHT), texels);
    if (!mask_any(lit))
        return;
    RecordLanes texel = record_gather(texels, ints_iota());
    probes->needs[CELL_RELIGHT] |= lit & real_less(real_splat(probes->reprojection->tolerance),
                                                   real3_sum(record_vector(&texel, TEXEL_COLOR)));
}

// A mirror or glass may show anything. A coat shows a mover faintly, and only if that fills enough
// of its lobe.
static void test_reflections(Probes *probes) {
    const Reprojection *reprojection = probes->reprojection;
    const MaterialLanes *material = &probes->si.material;
    Mask glossy = probes->found & probes->bsdf.has_specular;
    Real alpha = roughness_to_alpha(material->roughness);
    Mask shows_all =
        glossy & (real_positive(material->transmission) |
                  (real_less(real_splat(MAX_ROUGH_SHARE), material->reflect + material->metallic) &
                   (real_positive(material->reflect) | real_less(alpha, real_splat(ROUGH_ALPHA)))));
    shows_all &= mask_if(reprojection->movers.items.count || reprojection->camera_moves);
    probes->needs[CELL_RELIGHT] |= shows_all;
    // Camera rays go on through what is polished. Only paths go through the rest.
    probes->needs[CELL_TRACE] |= mask_and_not(shows_all, is_polished(material)) &
                                 mask_if(reprojection->movers.halos.items.count);
    Real albedo = real3_max_component(probes->bsdf.specular_albedo);
    Real min_change = REFLECTION_TOLERANCE * reprojection->tolerance *
                      real_sqrt(real3_max_component(probes->bsdf.diffuse_albedo) + albedo);
    Real slope = real_where(real_less_equal(material->reflect, real_splat(0)), 2 * alpha);
    Real pixel = pixel_footprint(probes->scene, probes->distance) / probes->distance;
    probes->needs[CELL_TRACE] |= glossy & real_less(SLIDING_TOLERANCE * min_change, albedo) &
                                 real_less(2 * (slope + pixel), probes->slide);
    Cone cone = {probes->si.point,
                 mirror_direction(probes->rays.direction, probes->si.shading_normal),
                 real_splat(REAL_FAR),
                 probes->radius,
                 slope,
                 real_sqrt(min_change / albedo),
                 probes->moves};
    probes->needs[CELL_TRACE] |=
        cone_meets_movers(&reprojection->movers, &reprojection->movers.halos, &cone,
                          glossy & below_mode(probes, CELL_TRACE) & real_less(min_change, albedo));
}

static void test_surfaces(Probes *probes, Ints body) {
    const FrameScene *scene = probes->scene;
    const Reprojection *reprojection = probes->reprojection;
    bool any_specular = scene->render_scene->materials.any_specular;
    if (!mask_any(probes->found) || (!reprojection->movers.items.count && !any_specular))
        return;
    SurfaceInteraction *si = &probes->si;
    compute_interaction(scene, &probes->rays, probes->distance, body, probes->found,
                        real_splat(WIDE_CONE), si);
    probes->radius = PROBE_RADIUS * pixel_footprint(scene, probes->distance) /
                     real_maxf(-real3_dot(si->normal, probes->rays.direction), 0.25f);
    probes->needs[CELL_TRACE] |=
        is_in_halo(&reprojection->movers, si->point, probes->moves, probes->found);
    if (any_specular) {
        const MaterialLanes *material = &si->material;
        probes->bsdf.has_specular =
            probes->found & real_positive(material->specular + material->reflect +
                                          material->metallic + material->transmission);
        if (mask_any(probes->bsdf.has_specular)) {
            bsdf_at(scene, si, &probes->rays, mask_none(), true, probes->found, &probes->bsdf);
            test_reflections(probes);
            test_highlights(probes);
        }
    }
    if (!reprojection->movers.items.count)
        return;
    test_shadow_cones(probes);
    if (scene->caustics.casters.count)
        test_caustics(probes);
}
