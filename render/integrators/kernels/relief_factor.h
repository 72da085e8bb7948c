// The denoiser divides direct light by the shading of bumps, as it does by albedo, and restores it
// afterwards. So it neither blurs that shading nor takes it for noise that needs more rays.
#pragma once

#include "render/integrators/kernels/light_sampling.h"
#include "render/materials/kernels/bsdf.h"
#include "render/trace/kernels/surface_detail.h"

// Added to both cosines, so that their ratio stays finite at the terminator.
#define MIN_RELIEF_COSINE 0.02f

// The lights' unshadowed irradiance with the bumps, over that without. It is 1 where there are
// none.
KERNEL_INLINE Real relief_factor(const FrameScene *scene, const SurfaceInteraction *si,
                                 const Bsdf *bsdf, Mask active) {
    const RenderScene *render_scene = scene->render_scene;
    active &= si->is_bumped;
    if (!render_scene->materials.any_relief || !render_scene->settings.denoise || !mask_any(active))
        return real_splat(1);
    Real bumped = real_splat(REAL_TINY), smooth = bumped;
    for (size_t i = 0; i < scene->lights.count; i++) {
        LightSample ls = light_sample_centre(&scene->lights.items[i], si->point);
        Real cosine = real3_dot(si->normal, ls.direction);
        Real power =
            real_where(ls.valid & real_positive(cosine), real_minf(real3_sum(ls.weight), REAL_FAR));
        smooth += power * (cosine + MIN_RELIEF_COSINE);
        bumped += power * (diffuse_cosine(bsdf, ls.direction) * bump_shadowing(si, ls.direction) +
                           MIN_RELIEF_COSINE);
    }
    return real_select(active, bumped / smooth, real_splat(1));
}

// Light from more emissive bodies than this comes from all sides, and shows little relief.
enum { MAX_RELIEF_EMITTERS = 8 };

// Light that has bounced is taken to be this share of all that arrives directly.
#define BOUNCED_SHARE 0.2f

// The same for emissive bodies. Theirs is part of the indirect signal, so this factor goes into the
// albedo, and both diffuse signals must be divided by it.
KERNEL_FUNCTION Real emitter_relief_factor(const FrameScene *scene, const SurfaceInteraction *si,
                                           const Bsdf *bsdf, Mask active) {
    Float3 sky = scene->render_scene->environment.ambient;
    Real bumped = real_splat(sky.x + sky.y + sky.z + REAL_TINY), smooth;
    for (size_t i = 0; i < scene->lights.count; i++) {
        LightSample ls = light_sample_centre(&scene->lights.items[i], si->point);
        bumped += BOUNCED_SHARE * real_where(ls.valid, real_minf(real3_sum(ls.weight), REAL_FAR));
    }
    smooth = bumped;
    for (int i = 0; i < scene->emitter_count; i++) {
        const Emitter *emitter = &scene->light_bvh.emitters.items[i];
        Aabb3d box = aabb_to_aabb3d(&emitter->box);
        Real3 offset = real3_sub(real3_from_float3(float3_from(vec3_lerp(box.min, box.max, 0.5))),
                                 si->point),
              direction = real3_normalize(offset);
        // Near a large one, light comes from many directions.
        Real square = real3_dot(offset, offset) + (float)emitter->spread + REAL_TINY,
             softness = BOUNCED_SHARE + 2 * (float)emitter->spread / square;
        Real power = real_minf(
            real3_dot(real3_abs(direction), real3_from_float3(float3_from(emitter->intensity))) /
                (FLOAT_PI * square),
            REAL_FAR);
        Real cosine = real3_dot(si->normal, direction);
        smooth += power * (softness + real_maxf(cosine, 0));
        bumped += power *
                  (softness + real_where(real_positive(cosine), diffuse_cosine(bsdf, direction) *
                                                                    bump_shadowing(si, direction)));
    }
    return real_select(active & si->is_bumped, bumped / smooth, real_splat(1));
}

KERNEL_INLINE bool emitters_shade_relief(const FrameScene *scene) {
    return scene->render_scene->materials.any_relief && scene->render_scene->settings.denoise &&
           scene->emitter_count > 0 && scene->emitter_count <= MAX_RELIEF_EMITTERS;
}
