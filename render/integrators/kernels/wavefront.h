// Wavefront path tracer. All paths advance one bounce at a time: each is shaded, their rays are
// traced as a stream, and those that hit are compacted into full packets again.
#pragma once

#include "render/cache/kernels/cache_lookup.h"
#include "render/integrators/kernels/path_layers.h"
#include "render/trace/kernels/glass_shadow_stream.h"

// Spread angle of the ray cone after a rough bounce, rad.
#define ROUGH_SPREAD 0.05f

enum { PATH_HIT_FIELDS = sizeof(PathHits) / sizeof(Real) };

typedef enum { GROUP_ANALYTIC, GROUP_EMITTERS, LIGHT_GROUPS } LightGroup;

typedef struct {
    const FrameScene *scene;
    int packets;
    Contribution from_emitters[STREAM_PACKETS]; // direct light at the first vertices
    PathState paths[STREAM_PACKETS];
    PathSamples path_samples[STREAM_PACKETS];
    RayHit next[STREAM_PACKETS], shadows[LIGHT_GROUPS][STREAM_PACKETS];
    Contribution unoccluded[LIGHT_GROUPS][STREAM_PACKETS];
    Real emitted_shares[STREAM_PACKETS]; // of the emitters that shadow rays go to
    Mask alive[STREAM_PACKETS];
    float path_radiance[3][STREAM_RAYS]; // by channel, then by sample
    float path_hits[PATH_HIT_FIELDS][STREAM_RAYS + LANES];
    RayStream stream;
} Wavefront;

// Whether that group has shadow rays in the stream at this bounce.
KERNEL_INLINE bool has_shadow_rays(const FrameScene *scene, LightGroup group, int bounce) {
    return group == GROUP_ANALYTIC ? bounce > 0 && scene->lights.count : has_emitters(scene);
}

KERNEL_INLINE ShadowSlot shadow_slot(Wavefront *wavefront, LightGroup group, int packet) {
    return (ShadowSlot){&wavefront->shadows[group][packet], &wavefront->unoccluded[group][packet],
                        &wavefront->emitted_shares[packet]};
}

KERNEL_INLINE void deactivate_packet(Wavefront *wavefront, int packet, int bounce) {
    wavefront->next[packet] = (RayHit){.hits = hits_begin(real_splat(0), mask_none())};
    for (LightGroup group = 0; group < LIGHT_GROUPS; group++)
        if (has_shadow_rays(wavefront->scene, group, bounce))
            wavefront->shadows[group][packet] = wavefront->next[packet];
    wavefront->alive[packet] = mask_none();
}

// A packet of hits after the first.
typedef struct {
    PathHits hits;
    SurfaceInteraction si;
    Bsdf bsdf;
} PathVertex;

// Takes a packet from the compacted hits, and adds their emission. It does not set the BSDF.
KERNEL_INLINE void arrive_at_hits(Wavefront *wavefront, int packet, Mask active, PathVertex *at) {
    const FrameScene *scene = wavefront->scene;
    PathHits *path_hits = &at->hits;
    for (size_t field = 0; field < PATH_HIT_FIELDS; field++)
        real_store_unaligned(
            (Real *)path_hits + field,
            real_where(active, real_load_unaligned(wavefront->path_hits[field] + packet * LANES)));
    PathState *paths = &wavefront->paths[packet];
    *paths = path_hits->paths;
    paths->cone_width +=
        real_select(ints_have_bit(paths->flags, AFTER_ROUGH), ROUGH_SPREAD * path_hits->distance,
                    scene->orthographic ? real_splat(0)
                                        : pixel_footprint(scene, path_hits->distance) /
                                              (float)scene->render_scene->settings.grid);
    compute_interaction(scene, &path_hits->rays, path_hits->distance, path_hits->body, active,
                        paths->cone_width, &at->si);
    if (scene->any_absorption)
        paths->throughput = real3_mul(paths->throughput, at->si.transmittance);
    add_emission(scene, path_hits, &at->si, active, paths);
}

// After a diffuse bounce, only the mean of what a coat reflects can show. So it joins the diffuse
// lobe, and most packets need no other.
KERNEL_INLINE void merge_coat(SurfaceInteraction *si, Mask active) {
    MaterialLanes *material = &si->material;
    active &= real_less_equal(material->reflect + material->metallic + material->transmission,
                              real_splat(0));
    Real albedo = real_minf(material->specular * (1 / WHITE_SPECULAR), 1);
    si->color = real3_select(active, real3_lerp(si->color, real3_splat(1), albedo), si->color);
    material->specular = real_select(active, real_splat(0), material->specular);
}

// Sets the BSDF, and queues the shadow rays of next-event estimation.
KERNEL_INLINE LightSampleContext queue_direct_light(Wavefront *wavefront, int packet, int bounce,
                                                    PathVertex *at, Mask active) {
    const FrameScene *scene = wavefront->scene;
    PathState *paths = &wavefront->paths[packet];
    Mask regularized =
        ints_have_bit(paths->flags, AFTER_ROUGH) & mask_if(!scene->render_scene->settings.caustics);
    if (scene->render_scene->settings.denoise && scene->render_scene->materials.any_specular)
        merge_coat(&at->si, ints_have_bit(paths->flags, AFTER_DIFFUSE));
    bsdf_at(scene, &at->si, &at->hits.rays, regularized, false, active, &at->bsdf);
    LightSampleContext ctx =
        light_sample_context(scene, &at->si, &at->bsdf, paths, at->hits.rays.time, bounce, active);
    add_caustics(&ctx, wavefront->path_samples[packet].u_light, paths);
    UNROLLED for (LightGroup group = 0; group < LIGHT_GROUPS; group++) {
        if (!has_shadow_rays(scene, group, bounce))
            continue;
        ShadowSlot shadow = shadow_slot(wavefront, group, packet);
        if (group == GROUP_ANALYTIC)
            sample_one_light(&ctx, wavefront->path_samples[packet].u_light, shadow);
        else
            sample_emitters(&ctx, wavefront->path_samples[packet].u_light, shadow);
        // After the first hit, both lobes add to the same signal.
        Real3 radiance = real3_add(real3_mul(shadow.contribution->diffuse, at->bsdf.diffuse_albedo),
                                   shadow.contribution->specular);
        shadow.contribution->diffuse = real3_mul(paths->throughput, radiance);
    }
    return ctx;
}

// Returns the lanes whose diffuse lobe it served, and which need no diffuse bounce.
KERNEL_INLINE Mask add_cached_light(const RadianceCache *cache, const PathVertex *at, int bounce,
                                    Mask active, PathState *paths) {
    active &= ints_have_bit(paths->flags, AFTER_DIFFUSE) &
              real_less_equal(real_splat(cache->min_distance), at->hits.distance);
    if (!mask_any(active))
        return active;
    Real3 light;
    Mask cached = cache_lookup(cache, &at->si, bounces_from_camera(paths, bounce), active, &light);
    add_radiance(paths, cached, real3_mul(at->bsdf.diffuse_albedo, light));
    return cached;
}

KERNEL_FUNCTION void shade_hits(Wavefront *wavefront, int packet, int bounce, Mask active) {
    const FrameScene *scene = wavefront->scene;
    PathState *paths = &wavefront->paths[packet];
    PathVertex at;
    arrive_at_hits(wavefront, packet, active, &at);
    Mask arrived = active;
    active &= is_above_depth(scene, paths, bounce - 1);
    if (!mask_any(active)) {
        deactivate_packet(wavefront, packet, bounce);
        wavefront->alive[packet] = arrived;
        return;
    }
    LightSampleContext ctx = queue_direct_light(wavefront, packet, bounce, &at, active);
    Mask cached =
        scene->cache ? add_cached_light(scene->cache, &at, bounce, active, paths) : mask_none();
    RayHit *next = &wavefront->next[packet];
    Mask specular = sample_next_direction(&ctx, &wavefront->path_samples[packet], paths, next);
    next->hits.active = mask_and_not(next->hits.active, mask_and_not(cached, specular));
    wavefront->alive[packet] = arrived;
}

// Adds the contributions of the unoccluded shadow rays.
KERNEL_INLINE void add_shadow_results(Wavefront *wavefront, LightGroup group, int packet,
                                      int bounce, Real3 transmittance) {
    const RayHit *shadow = &wavefront->shadows[group][packet];
    Mask visible = shadow->hits.active;
    if (!mask_any(visible))
        return;
    const Contribution *contribution = &wavefront->unoccluded[group][packet];
    Real3 *diffuse =
        bounce ? &wavefront->paths[packet].radiance : &wavefront->from_emitters[packet].diffuse;
    *diffuse = real3_select(
        visible, real3_add(*diffuse, real3_mul(contribution->diffuse, transmittance)), *diffuse);
    if (bounce == 0) {
        Real3 *specular = &wavefront->from_emitters[packet].specular;
        *specular = real3_select(
            visible, real3_add(*specular, real3_mul(contribution->specular, transmittance)),
            *specular);
    }
}

KERNEL_INLINE void retire_paths(Wavefront *wavefront, int packet, int bounce, Mask ended) {
    const PathState *paths = &wavefront->paths[packet];
    const Real channels[] = {paths->radiance.x, paths->radiance.y, paths->radiance.z};
    if (bounce == 0) { // they are still in order, and those that continue will write again
        for (int k = 0; k < 3; k++)
            real_store_unaligned(wavefront->path_radiance[k] + packet * LANES, channels[k]);
        return;
    }
    for (unsigned remaining = mask_bits(ended); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        for (int k = 0; k < 3; k++)
            wavefront->path_radiance[k][paths->sample[lane]] = channels[k][lane];
    }
}

static void trace_shadow_rays(Wavefront *wavefront, int packets, int bounce) {
    const FrameScene *scene = wavefront->scene;
    for (LightGroup group = 0; group < LIGHT_GROUPS; group++) {
        if (!has_shadow_rays(scene, group, bounce))
            continue;
        stream_trace_unoccluded(scene, wavefront->shadows[group], packets, &wavefront->stream);
        Real3 transmittances[STREAM_PACKETS];
        stream_glass_transmittance(scene, wavefront->shadows[group],
                                   group == GROUP_EMITTERS ? wavefront->emitted_shares : NULL,
                                   packets, &wavefront->stream, transmittances);
        for (int packet = 0; has_lit_layers(scene) && packet < packets; packet++) {
            const RayHit *shadow = &wavefront->shadows[group][packet];
            transmittances[packet] = real3_scale(
                transmittances[packet], layer_shadow(scene, LIT_LAYERS, NULL, &shadow->rays,
                                                     shadow->hits.distance, shadow->hits.active));
        }
        for (int packet = 0; packet < packets; packet++)
            add_shadow_results(wavefront, group, packet, bounce, transmittances[packet]);
    }
}

// Returns how many paths continue.
static int trace_and_compact(Wavefront *wavefront, int packets, int bounce) {
    const FrameScene *scene = wavefront->scene;
    if (!scene->glass.is_empty)
        stream_trace_closest(scene, &scene->glass, wavefront->next, packets, &wavefront->stream);
    stream_trace_closest(scene, &scene->opaque, wavefront->next, packets, &wavefront->stream);
    for (int packet = 0; scene->blended && packet < packets; packet++)
        meet_layers(scene, bounce, &wavefront->next[packet], &wavefront->paths[packet]);
    bool hits_matter =
        bounce < scene->render_scene->settings.depth || scene->render_scene->materials.any_emission;
    unsigned count = 0;
    for (int packet = 0; packet < packets; packet++) {
        const RayHit *ray_hit = &wavefront->next[packet];
        if (mask_any(ray_hit->hits.active))
            add_escaped_radiance(scene, ray_hit, &wavefront->paths[packet]);
        Mask continues = hits_found(&ray_hit->hits) & mask_if(hits_matter);
        retire_paths(wavefront, packet, bounce, mask_and_not(wavefront->alive[packet], continues));
        if (!mask_any(continues))
            continue;
        PathHits path_hits = {wavefront->paths[packet], ray_hit->rays, ray_hit->hits.distance,
                              ray_hit->hits.body};
        _Pragma("GCC unroll 32") for (size_t field = 0; field < PATH_HIT_FIELDS; field++)
            real_store_unaligned(
                wavefront->path_hits[field] + count,
                real_compress(continues, real_load_unaligned((Real *)&path_hits + field)));
        count += mask_count(continues);
    }
    return (int)count;
}

KERNEL_INLINE void draw_path_samples(Wavefront *wavefront, int count, int bounce) {
    const size_t index_field = offsetof(PathHits, paths.sobol_index) / sizeof(Real);
    int packets = (count + LANES - 1) / LANES;
    uint32_t seed = wavefront->scene->render_scene->settings.seed;
    for (int packet = 0; packet < packets; packet++)
        wavefront->path_samples[packet].sobol_index =
            (Uints)real_load_unaligned(wavefront->path_hits[index_field] + packet * LANES);
    SAMPLE_EACH(wavefront->path_samples, packets, u_light, seed, DIM_LIGHT, bounce);
    SAMPLE_EACH(wavefront->path_samples, packets, u_bsdf, seed, DIM_BSDF, bounce);
}

// Traces the paths from their first vertices, which are already shaded, to their ends.
KERNEL_FUNCTION void wavefront_run(Wavefront *wavefront) {
    for (int bounce = 0, count = wavefront->packets * LANES; count > 0;) {
        int packets = (count + LANES - 1) / LANES;
        trace_shadow_rays(wavefront, packets, bounce);
        count = trace_and_compact(wavefront, packets, bounce++);
        draw_path_samples(wavefront, count, bounce);
        for (int packet = 0; packet * LANES < count; packet++)
            shade_hits(wavefront, packet, bounce, mask_below(count - packet * LANES));
    }
}

// What the packet's paths collected beyond their first vertices.
KERNEL_INLINE Real3 wavefront_radiance(const Wavefront *wavefront, int packet) {
    return (Real3){real_load_unaligned(wavefront->path_radiance[0] + packet * LANES),
                   real_load_unaligned(wavefront->path_radiance[1] + packet * LANES),
                   real_load_unaligned(wavefront->path_radiance[2] + packet * LANES)};
}
