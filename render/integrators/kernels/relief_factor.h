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
