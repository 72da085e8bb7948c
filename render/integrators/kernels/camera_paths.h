// Starts a wavefront of paths at the camera, and sorts what they find into the three signals.
#pragma once

#include "render/integrators/kernels/highlight.h"
#include "render/integrators/kernels/wavefront.h"

typedef struct {
    FirstHit first_hit;
    Real3 signals[SIGNALS];
    Real3 specular_albedo; // without the fog
    Mask chose_specular;   // so its indirect light belongs to that signal
} PixelSamples;

// Traces and shades one packet's primary rays.
KERNEL_FUNCTION void shade_primary(Wavefront *wavefront, int packet, const CameraPacket *primary,
                                   PixelSamples *samples) {
    const Rays *rays = &primary->rays;
    SurfaceInteraction si;
    Bsdf bsdf;
    int grid = wavefront->scene->render_scene->settings.grid;
    Real distance =
        trace_first_hit(wavefront->scene, primary, grid, &samples->first_hit, &si, &bsdf);
    Mask found = wavefront->alive[packet] = samples->first_hit.found;
    PathState *paths = &wavefront->paths[packet];
    *paths = (PathState){.throughput = real3_splat(1),
                         .cone_width = sample_footprint(wavefront->scene, distance, grid),
                         .sample = ints_iota() + packet * LANES,
                         .sobol_index = primary->sobol_index};
    Contribution direct = {real3_splat(0), real3_splat(0)};
    samples->chose_specular = mask_none();
    samples->specular_albedo =
        mask_any(found) ? real3_where(found, bsdf.specular_albedo) : real3_splat(0);
    if (mask_any(found)) {
        LightSampleContext ctx =
            light_sample_context(wavefront->scene, &si, &bsdf, paths, rays->time, 0, found);
        direct = sample_all_lights(&ctx, primary->u_light);
        if (has_emitters(wavefront->scene))
            sample_emitters(&ctx, primary->u_light, shadow_slot(wavefront, GROUP_EMITTERS, packet));
        samples->chose_specular = sample_next_direction(&ctx, &wavefront->path_samples[packet],
                                                        paths, &wavefront->next[packet]);
        Mask is_sharp =
            has_sharp_highlights(&bsdf) & mask_if(wavefront->scene->render_scene->settings.denoise);
        if (mask_any(is_sharp)) {
            add_highlights(&ctx, direct.specular, wavefront->path_samples[packet].u_bsdf, is_sharp,
                           &samples->first_hit);
            direct.specular = real3_select(is_sharp, real3_splat(0), direct.specular);
            Mask chose_microfacet = is_sharp & samples->chose_specular & real_positive(paths->pdf);
            paths->flags |= ints_select(chose_microfacet, ints_splat(SKIP_LIGHTS), ints_splat(0));
        }
    } else {
        deactivate_packet(wavefront, packet, 0);
    }
    samples->signals[SIGNAL_DIRECT] = direct.diffuse;
    wavefront->from_emitters[packet] = (Contribution){real3_splat(0), real3_splat(0)};
    samples->signals[SIGNAL_SPECULAR] = direct.specular;
}

// Traces the wavefront's paths from the camera to their ends, and sets its samples.
static void trace_camera_paths(Wavefront *wavefront, const CameraPacket *primaries,
                               PixelSamples *all_samples) {
    for (int packet = 0; packet < wavefront->packets; packet++)
        wavefront->path_samples[packet].u_bsdf = sample_2d(
            (Sampler){primaries[packet].sobol_index, wavefront->scene->render_scene->settings.seed},
            DIM_BSDF, 0);
    for (int packet = 0; packet < wavefront->packets; packet++)
        shade_primary(wavefront, packet, &primaries[packet], &all_samples[packet]);
    wavefront_run(wavefront);
    float firefly_clamp = wavefront->scene->render_scene->settings.firefly_clamp;
    for (int packet = 0; packet < wavefront->packets; packet++) {
        PixelSamples *samples = &all_samples[packet];
        Real3 indirect = wavefront_radiance(wavefront, packet);
        const Contribution *from_emitters = &wavefront->from_emitters[packet];
        samples->signals[SIGNAL_INDIRECT] =
            real3_add(from_emitters->diffuse,
                      clamp_firefly(real3_select(samples->chose_specular, real3_splat(0), indirect),
                                    samples->first_hit.diffuse, firefly_clamp));
        if (!wavefront->scene->render_scene->materials.any_specular)
            continue;
        Real3 specular = real3_add(
            demodulate(real3_add(samples->signals[SIGNAL_SPECULAR], from_emitters->specular),
                       samples->specular_albedo),
            real3_where(samples->chose_specular, indirect));
        samples->signals[SIGNAL_SPECULAR] =
            clamp_firefly(specular, samples->first_hit.specular, firefly_clamp);
    }
}
