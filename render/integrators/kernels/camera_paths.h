// Starts wavefronts of paths at the camera, and sorts what they find into the three signals.
// A pixel's sharp reflections get a path of their own, in a second wavefront, since choosing
// between them and the diffuse lobe would make both too noisy to keep their detail.
#pragma once

#include "render/integrators/kernels/anchor_light.h"
#include "render/integrators/kernels/relief_factor.h"
#include "render/integrators/kernels/specular_chain.h"
#include "render/integrators/kernels/wavefront.h"

typedef struct {
    FirstHit first_hit;
    Real3 signals[SIGNALS];
    Real3 specular_albedo;       // the first vertex's own
    Real relief, emitter_relief; // see relief_factor.h
    SideBranch side, layer_bounce;
    LayerSample layers;
    Real3 reused[SIGNALS];            // from the anchors
    Mask is_reused;                   // so no path is traced
    Mask chose_specular;              // so its path's light belongs to that signal
    const Reprojection *reprojection; // set by the caller, if the anchors' light may be used
} PixelSamples;

KERNEL_FUNCTION void add_reflection_branch(const LightSampleContext *ctx,
                                           const CameraVertex *vertex, Real2 u, Mask split,
                                           Mask has_highlights, SideBranch *side) {
    Bsdf bsdf = vertex->bsdf;
    bsdf.diffuse_prob = real_splat(0);
    Real2 u_lobe = {real_splat(0), real_splat(0)};
    if (mask_any(split & real_positive(bsdf.mirror_prob + bsdf.glass_prob)))
        u_lobe = sample_2d(ctx->sampler, DIM_LOBE, 0);
    BsdfSample bs = bsdf_sample(&bsdf, u, u_lobe);
    PathState paths = vertex->paths;
    Rays rays = extend_paths(ctx, &bs, &paths);
    paths.radiance = real3_splat(0);
    skip_highlights(&paths, has_highlights);
    side_branch_add(
        side, &paths, &rays,
        mask_and_not(split, mask_and_not(bs.mirror, is_above_depth(ctx->scene, &paths, 0))));
}

// Direct light at the first vertex, and its bounce.
KERNEL_INLINE Contribution shade_first_vertex(Wavefront *wavefront, int packet,
                                              const CameraPacket *primary, CameraVertex *vertex,
                                              PixelSamples *samples) {
    const FrameScene *scene = wavefront->scene;
    const PathSamples *path_samples = &wavefront->path_samples[packet];
    PathState *paths = &wavefront->paths[packet];
    Mask denoised = vertex->active & mask_if(scene->render_scene->settings.denoise);
    Mask split = split_sharp_lobes(&vertex->bsdf, denoised),
         has_highlights = denoised & has_sharp_highlights(&vertex->bsdf);
    LightSampleContext ctx = light_sample_context(scene, &vertex->si, &vertex->bsdf, paths,
                                                  vertex->time, 0, vertex->active);
    Contribution direct = sample_all_lights(&ctx, primary->u_light);
    if (samples->reprojection) {
        AnchorQuery query = anchor_query(primary, &samples->first_hit, direct.diffuse);
        samples->is_reused = reuse_anchor_light(scene, samples->reprojection, &query,
                                                vertex->active, samples->reused);
        ctx.active = mask_and_not(ctx.active, samples->is_reused);
        split &= ctx.active;
    }
    if (mask_any(ctx.active)) {
        if (has_emitters(scene))
            sample_emitters(&ctx, primary->u_light, shadow_slot(wavefront, GROUP_EMITTERS, packet));
        samples->chose_specular =
            sample_next_direction(&ctx, path_samples, paths, &wavefront->next[packet]);
    } else {
        deactivate_packet(wavefront, packet, 0);
    }
    if (mask_any(split))
        add_reflection_branch(&ctx, vertex, path_samples->u_bsdf, split, has_highlights,
                              &samples->side);
    samples->side.weight = real_select(samples->is_reused, real_splat(0), samples->side.weight);
    if (mask_any(has_highlights)) {
        add_highlights(&ctx, &vertex->paths, direct.specular, path_samples->u_bsdf, has_highlights,
                       &samples->first_hit);
        direct.specular = real3_select(has_highlights, real3_splat(0), direct.specular);
        skip_highlights(paths, has_highlights & samples->chose_specular);
    }
    return direct;
}

// Traces and shades one packet's camera rays.
KERNEL_FUNCTION void shade_primary(Wavefront *wavefront, int packet, const CameraPacket *primary,
                                   int grid, PixelSamples *samples) {
    const FrameScene *scene = wavefront->scene;
    const ResolvedSettings *settings = &scene->render_scene->settings;
    samples->side.weight = samples->side.weight_sum = real_splat(0);
    if (settings->denoise && scene->render_scene->materials.any_specular) {
        samples->side.rays = primary->rays;
        samples->side.u =
            random_2d((Sampler){primary->sobol_index, settings->seed}, DIM_ROULETTE, 0).x;
    }
    CameraVertex vertex;
    vertex.layers = &samples->layers;
    samples->layers.bounce = &samples->layer_bounce;
    trace_first_vertex(scene, primary, settings->seed, grid, &vertex, &samples->first_hit,
                       &samples->side);
    wavefront->alive[packet] = vertex.active;
    wavefront->paths[packet] = (PathState){.throughput = real3_splat(1),
                                           .cone_width = vertex.paths.cone_width,
                                           .flags = vertex.paths.flags & -CHAIN_STEP,
                                           .sample = ints_iota() + packet * LANES,
                                           .sobol_index = primary->sobol_index};
    wavefront->from_emitters[packet] = (Contribution){real3_splat(0), real3_splat(0)};
    Contribution direct = {real3_splat(0), real3_splat(0)};
    samples->chose_specular = samples->is_reused = mask_none();
    samples->specular_albedo = real3_splat(0);
    samples->relief = samples->emitter_relief = real_splat(1);
    if (mask_any(vertex.active)) {
        samples->relief = relief_factor(scene, &vertex.si, &vertex.bsdf, vertex.active);
        samples->specular_albedo = real3_where(vertex.active, vertex.bsdf.specular_albedo);
        if (emitters_shade_relief(scene))
            samples->emitter_relief =
                emitter_relief_factor(scene, &vertex.si, &vertex.bsdf, vertex.active);
        direct = shade_first_vertex(wavefront, packet, primary, &vertex, samples);
    } else {
        deactivate_packet(wavefront, packet, 0);
    }
    samples->signals[SIGNAL_DIRECT] = direct.diffuse;
    samples->signals[SIGNAL_SPECULAR] = direct.specular;
}

// Adds what the first wavefront found to the signals.
KERNEL_INLINE void collect_paths(const Wavefront *wavefront, int packet, PixelSamples *samples) {
    const RenderScene *render_scene = wavefront->scene->render_scene;
    const FirstHit *first_hit = &samples->first_hit;
    const Contribution *from_emitters = &wavefront->from_emitters[packet];
    Real3 radiance = wavefront_radiance(wavefront, packet);
    samples->signals[SIGNAL_INDIRECT] =
        real3_add(from_emitters->diffuse,
                  clamp_firefly(real3_select(samples->chose_specular, real3_splat(0), radiance),
                                first_hit->diffuse, render_scene->settings.firefly_clamp));
    if (!render_scene->materials.any_specular)
        return;
    Real3 specular = real3_add(
        real3_add(samples->signals[SIGNAL_SPECULAR], from_emitters->specular),
        real3_where(samples->chose_specular, real3_mul(radiance, samples->specular_albedo)));
    samples->signals[SIGNAL_SPECULAR] = real3_mul(specular, first_hit->transmittance);
}

KERNEL_INLINE void start_side_branches(Wavefront *wavefront, int packet, const SideBranch *side) {
    deactivate_packet(wavefront, packet, 0);
    Mask active = real_positive(side->weight);
    PathState *paths = &wavefront->paths[packet];
    paths->radiance = real3_splat(0);
    if (!mask_any(active))
        return;
    SELECT_FIELDS(active, &side->paths, paths);
    paths->throughput = real3_scale(paths->throughput, side->weight_sum / side->weight);
    paths->albedo = real_splat(1);
    paths->sample = ints_iota() + packet * LANES;
    wavefront->next[packet] = (RayHit){side->rays, hits_begin(real_splat(REAL_FAR), active)};
    // Lanes with no branch were never set, and a time becomes an index before it is masked.
    wavefront->next[packet].rays.time = real_where(active, side->rays.time);
    wavefront->alive[packet] = active;
}

// The pixels' reflections, or else their lit layers' bounces.
KERNEL_INLINE void trace_side_branches(Wavefront *wavefront, bool of_layers,
                                       PixelSamples *samples) {
    bool any = false;
    for (PixelSamples *one = samples; one < samples + wavefront->packets; one++)
        any |= mask_any(real_positive(of_layers ? one->layer_bounce.weight : one->side.weight));
    if (!any)
        return;
    for (int packet = 0; packet < wavefront->packets; packet++)
        start_side_branches(wavefront, packet,
                            of_layers ? &samples[packet].layer_bounce : &samples[packet].side);
    wavefront_run(wavefront);
    for (int packet = 0; packet < wavefront->packets; packet++) {
        Real3 radiance = wavefront_radiance(wavefront, packet),
              *sum = of_layers ? &samples[packet].layers.indirect
                               : &samples[packet].signals[SIGNAL_SPECULAR];
        if (of_layers)
            radiance = clamp_firefly(radiance, real3_splat(1),
                                     wavefront->scene->render_scene->settings.firefly_clamp);
        *sum = real3_add(*sum, radiance);
    }
}

// Traces one sample of each of the wavefront's pixels. See sample_footprint for `grid`.
static void trace_camera_paths(Wavefront *wavefront, const CameraPacket *primaries, int grid,
                               PixelSamples *samples) {
    const RenderScene *render_scene = wavefront->scene->render_scene;
    for (int packet = 0; packet < wavefront->packets; packet++)
        wavefront->path_samples[packet].u_bsdf = sample_2d(
            (Sampler){primaries[packet].sobol_index, render_scene->settings.seed}, DIM_BSDF, 0);
    for (int packet = 0; packet < wavefront->packets; packet++)
        shade_primary(wavefront, packet, &primaries[packet], grid, &samples[packet]);
    wavefront_run(wavefront);
    for (int packet = 0; packet < wavefront->packets; packet++)
        collect_paths(wavefront, packet, &samples[packet]);
    if (render_scene->materials.any_specular)
        trace_side_branches(wavefront, false, samples);
    if (has_lit_layers(wavefront->scene))
        trace_side_branches(wavefront, true, samples);
    for (PixelSamples *one = samples; one < samples + wavefront->packets; one++) {
        if (emitters_shade_relief(wavefront->scene)) {
            one->first_hit.diffuse = real3_scale(one->first_hit.diffuse, one->emitter_relief);
            for (int k = SIGNAL_DIRECT; k <= SIGNAL_INDIRECT; k++)
                one->signals[k] = real3_scale(one->signals[k], 1 / one->emitter_relief);
        }
        if (render_scene->materials.any_specular)
            one->signals[SIGNAL_SPECULAR] =
                clamp_firefly(demodulate(one->signals[SIGNAL_SPECULAR], one->first_hit.specular),
                              one->first_hit.specular, reflection_clamp(wavefront->scene));
        for (int k = SIGNAL_INDIRECT; mask_any(one->is_reused) && k < SIGNALS; k++)
            one->signals[k] = real3_select(one->is_reused, one->reused[k], one->signals[k]);
    }
}
