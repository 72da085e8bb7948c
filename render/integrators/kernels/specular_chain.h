// Primary surface replacement: a camera ray follows mirrors and clear glass to the first rough
// surface, whose features then guide the denoiser. At each smooth surface the dominant lobe carries
// on, and the others are a side branch. One side branch is kept, for the specular signal.
#pragma once

#include "render/integrators/kernels/path_layers.h"

// A lobe of at most this alpha holds a sharp image.
#define SMOOTH_ALPHA 0.02f

// A surface is followed if its rough lobes have at most this share of its weight.
#define MAX_ROUGH_SHARE 0.26f

// Side branches are faint and varied, so they are filtered like a lobe of this alpha.
#define SIDE_BRANCH_ALPHA 0.05f

// A body of a smaller radius, in pixels, shows nothing that guides could keep. Each ball on the way
// shrinks the image of the next by about this factor.
#define MIN_FOLLOWED_RADIUS 3.f
#define BALL_MINIFICATION 8.f

enum { MAX_CHAIN_SURFACES = 12 };

// Where a camera ray has got to.
typedef struct {
    SurfaceInteraction si;
    Bsdf bsdf;
    PathState paths;     // the throughput is from the camera
    Real time, distance; // the distance is along the whole chain, m
    LayerSample *layers; // set by the caller; NULL if their light is not wanted
    Mask active;
} CameraVertex;

KERNEL_INLINE Mask is_polished(const MaterialLanes *material) {
    return real_less_equal(roughness_to_alpha(material->roughness), real_splat(SMOOTH_ALPHA));
}

// The lanes to follow: smooth surfaces whose body looks at least `min_radius` pixels large. A ray
// that is inside a body is always followed out.
KERNEL_INLINE Mask should_follow(const FrameScene *scene, const CameraVertex *vertex,
                                 Real min_radius) {
    const MaterialLanes *material = &vertex->si.material;
    if (!mask_any(vertex->bsdf.has_specular))
        return mask_none();
    Real rough =
        real_select(is_polished(material), (1 - material->metallic) * (1 - material->transmission),
                    real_splat(1));
    Mask is_large = vertex->si.inside | vertex->si.shading.is_plane |
                    real_less(min_radius * pixel_footprint(scene, vertex->distance),
                              real3_max_component(vertex->si.instance.half));
    return vertex->bsdf.has_specular & is_large &
           real_less_equal((1 - material->reflect) * rough, real_splat(MAX_ROUGH_SHARE));
}

// The lobes lie along u_lobe.x in the order glass, mirror, microfacet, diffuse; see bsdf_sample.
typedef struct {
    Real start, width;
} LobeInterval;

KERNEL_INLINE LobeInterval dominant_lobe(const Bsdf *bsdf, const SurfaceInteraction *si) {
    Mask polished = is_polished(&si->material);
    Real microfacet = real_where(polished, bsdf->microfacet_prob),
         glass = real_where(polished, bsdf->glass_prob);
    Real width = real_max(real_max(glass, bsdf->mirror_prob), microfacet);
    Real start = real_select(real_less(bsdf->mirror_prob, width),
                             bsdf->glass_prob + bsdf->mirror_prob, bsdf->glass_prob);
    return (LobeInterval){real_where(real_less(glass, width), start), width};
}

// Splits the BSDF's estimate in two: its dominant lobe, which for glass is refraction unless there
// is none, and a sample of all the rest.
KERNEL_INLINE void split_bsdf(const Bsdf *bsdf, const SurfaceInteraction *si, Real2 u, Real u_rest,
                              BsdfSample *dominant, BsdfSample *rest) {
    // Even at MIN_ALPHA, the lobe's tail would speckle a fine pattern. This takes its centre.
    u.x = real_where(real_less(real_splat(MIN_ALPHA), bsdf->alpha), u.x);
    LobeInterval lobe = dominant_lobe(bsdf, si);
    *dominant = bsdf_sample(bsdf, u, (Real2){lobe.start + lobe.width / 2, real_splat(0.999999f)});
    Real prob = lobe.width * dominant->choice_prob, rest_prob = real_maxf(1 - prob, 0);
    Real x = u_rest * rest_prob;
    // With glass dominant, the rest starts with its reflection, which u_lobe.y = 0 chooses.
    Mask is_before = real_less(x, lobe.start + lobe.width - prob);
    Real y = real_where(mask_and_not(mask_all(), dominant->glass), x / bsdf->glass_prob);
    *rest = bsdf_sample(bsdf, u, (Real2){real_select(is_before, x, x + prob), y});
    dominant->weight = real3_scale(dominant->weight, prob);
    rest->weight =
        real3_where(real_less(real_splat(1e-5f), rest_prob), real3_scale(rest->weight, rest_prob));
}

// Of all but the dominant lobe. It must not depend on the sample of the rest, or demodulating by it
// would bias the mean.
KERNEL_INLINE Real3 rest_albedo(const Bsdf *bsdf, const BsdfSample *dominant) {
    Real refracted = bsdf->glass * (1 - fresnel_dielectric(bsdf->wo.z, bsdf->eta));
    Real3 followed = real3_select(dominant->glass & real_less(dominant->direction.z, real_splat(0)),
                                  real3_from_real(refracted), dominant->weight);
    return real3_max(real3_sub(real3_add(bsdf->diffuse_albedo, bsdf->specular_albedo), followed),
                     real3_splat(1e-3f));
}

// Continues `paths` along the sample, and returns its rays.
KERNEL_INLINE Rays extend_paths(const LightSampleContext *ctx, const BsdfSample *bs,
                                PathState *paths) {
    Mask transmitted;
    Real3 direction = scattered_direction(ctx, bs, &transmitted);
    record_bounce(ctx, bs, direction, transmitted, paths);
    paths->throughput =
        real3_where(real_positive(real3_sum(bs->weight)), real3_mul(paths->throughput, bs->weight));
    return (Rays){offset_ray_origin(ctx->si, transmitted), real3_normalize(direction),
                  ctx->ray.time};
}

// Like extend_paths, but the analytic lights that the rays meet go to `highlights` at once.
KERNEL_INLINE Rays branch_off(const LightSampleContext *ctx, const BsdfSample *bs, PathState *paths,
                              Real3 *highlights) {
    Rays rays = extend_paths(ctx, bs, paths);
    Mask valid = ctx->active & real_positive(real3_sum(bs->weight));
    *highlights = real3_add(
        *highlights,
        real3_where(valid, real3_mul(bs->weight,
                                     lights_along(ctx->scene, &rays, paths->pdf, false, valid))));
    paths->pdf = real_splat(0); // emissive bodies and the sky map are not sampled here
    paths->flags |= SKIP_LIGHTS;
    return rays;
}

// Shades the smooth surface at which the `follows` lanes stand, and returns their dominant rays.
KERNEL_INLINE Rays scatter_smooth(const FrameScene *scene, CameraVertex *vertex, Sampler sampler,
                                  Real2 u_light, Mask follows, FirstHit *first_hit,
                                  SideBranch *side) {
    PathState *paths = &vertex->paths;
    LightSampleContext ctx =
        light_sample_context(scene, &vertex->si, &vertex->bsdf, paths, vertex->time, 0, follows);
    Real3 highlights = sample_lights_at_smooth(&ctx, u_light);
    BsdfSample dominant, rest;
    split_bsdf(&vertex->bsdf, &vertex->si, sample_2d(sampler, DIM_BSDF, 0),
               sample_2d(sampler, DIM_LOBE, 0).x, &dominant, &rest);
    rest.weight = real3_select(rest.diffuse, real3_mul(rest.weight, vertex->bsdf.diffuse_albedo),
                               rest.weight);
    PathState side_paths = *paths, next = *paths;
    Rays side_rays = branch_off(&ctx, &rest, &side_paths, &highlights);
    Rays rays = branch_off(&ctx, &dominant, &next, &highlights);
    Real3 side_albedo = real3_mul(paths->throughput, rest_albedo(&vertex->bsdf, &dominant));
    first_hit->specular = real3_add(first_hit->specular, real3_where(follows, side_albedo));
    if (side) {
        side_paths.radiance = real3_splat(0);
        side_branch_add(side, &side_paths, &side_rays, follows);
    }
    next.flags += CHAIN_STEP;
    next.radiance = real3_add(
        paths->radiance, clamp_highlight(scene, paths, real3_mul(paths->throughput, highlights)));
    SELECT_FIELDS(follows, &next, paths);
    return rays;
}

// A key for all that is seen through the same surfaces. Its low bits are clear.
KERNEL_INLINE Ints extend_chain_key(Ints key, Ints surface) {
    return (Ints)(((Uints)key + (Uints)surface) * 0x9e3779b1U >> 6 << 4 | 1U << 30);
}

KERNEL_FUNCTION void camera_vertex_load(const FrameScene *scene, const RayHit *ray_hit, int grid,
                                        Mask found, CameraVertex *vertex) {
    vertex->paths.cone_width = sample_footprint(scene, vertex->distance, grid);
    compute_interaction(scene, &ray_hit->rays, ray_hit->hits.distance, ray_hit->hits.body, found,
                        vertex->paths.cone_width, &vertex->si);
    bsdf_at(scene, &vertex->si, &ray_hit->rays, mask_none(), true, found, &vertex->bsdf);
}

// Traces the next segment of the `follows` lanes, and keeps it in `last`. Returns the lanes that
// hit something, which are then the only ones whose surface the vertex holds.
KERNEL_INLINE Mask advance_vertex(const FrameScene *scene, const CameraPacket *primary,
                                  uint32_t seed, const Rays *rays, int grid, Mask follows,
                                  RayHit *last, CameraVertex *vertex) {
    PathState *paths = &vertex->paths;
    SELECT_FIELDS(follows, rays, &last->rays);
    RayHit next = {
        last->rays,
        trace_closest(scene, &last->rays, follows & real_positive(real3_sum(paths->throughput)))};
    if (scene->blended && vertex->layers)
        shade_path_layers(scene, &(CameraSegment){primary, &next, &vertex->distance, seed, grid},
                          paths, vertex->layers);
    add_escaped_radiance(scene, &next, paths);
    Mask found = hits_found(&next.hits);
    vertex->active = mask_and_not(vertex->active, follows) | found;
    if (!mask_any(found))
        return found;
    last->hits.distance = real_select(found, next.hits.distance, last->hits.distance);
    last->hits.body = ints_select(found, next.hits.body, last->hits.body);
    vertex->distance += real_where(found, next.hits.distance);
    camera_vertex_load(scene, last, grid, found, vertex);
    paths->throughput = real3_select(found, real3_mul(paths->throughput, vertex->si.transmittance),
                                     paths->throughput);
    add_radiance(paths, found, emitted_radiance(&vertex->si));
    return found;
}

// Moves the vertex of each lane that is on a smooth surface to the end of its chain, and returns
// the chains' keys, 0 for none. `side` may be NULL.
KERNEL_FUNCTION Ints follow_specular_chain(const FrameScene *scene, const CameraPacket *primary,
                                           Sampler sampler, int grid, CameraVertex *vertex,
                                           FirstHit *first_hit, SideBranch *side) {
    int depth = scene->render_scene->settings.depth;
    Ints key = ints_splat(0);
    RayHit last = {primary->rays, {vertex->distance, vertex->si.instance.body}};
    Real min_radius = real_splat(MIN_FOLLOWED_RADIUS);
    Mask loaded = vertex->active;
    for (int step = 0; step < depth && step < MAX_CHAIN_SURFACES && mask_any(loaded); step++) {
        Mask follows = loaded & should_follow(scene, vertex, min_radius);
        if (!mask_any(follows))
            break;
        min_radius =
            real_select(mask_and_not(follows & vertex->si.shading.is_sphere, vertex->si.inside),
                        BALL_MINIFICATION * min_radius, min_radius);
        Ints surface =
            surface_key(&vertex->si, &vertex->bsdf, pixel_footprint(scene, vertex->distance));
        // A surface that cannot be seen must not part the denoiser's regions.
        key = ints_select(mask_and_not(follows, vertex->bsdf.is_index_matched & mask_if(step > 0)),
                          extend_chain_key(key, surface), key);
        sampler.seed = sampler.seed * 0x2c9277b5U + 0xac564b05U;
        Rays rays =
            scatter_smooth(scene, vertex, sampler, primary->u_light, follows, first_hit, side);
        loaded = advance_vertex(scene, primary, sampler.seed, &rays, grid, follows, &last, vertex);
    }
    if (mask_any(mask_and_not(vertex->active, loaded)))
        camera_vertex_load(scene, &last, grid, vertex->active, vertex);
    return key;
}

// Gives the `chained` lanes the features of their chain's end.
KERNEL_INLINE void replace_first_hit(const FrameScene *scene, const CameraVertex *vertex,
                                     Ints chain_key, Mask chained, FirstHit *first_hit) {
    Mask ended = chained & vertex->active;
    Real3 throughput = real3_where(ended, vertex->paths.throughput);
    FirstHit end = *first_hit;
    end.emission = real3_add(end.emission, vertex->paths.radiance);
    end.diffuse = real3_where(ended, real3_mul(throughput, vertex->bsdf.diffuse_albedo));
    end.specular = real3_add(
        end.specular, real3_where(ended, real3_mul(throughput, vertex->bsdf.specular_albedo)));
    end.alpha = real_splat(SIDE_BRANCH_ALPHA);
    end.transmittance = throughput;
    end.point = real3_where(ended, vertex->si.point);
    end.footprint = pixel_footprint(scene, vertex->distance);
    SurfaceGuide *guide = &end.guides[SURFACE_DIFFUSE];
    *guide = surface_guide(&vertex->si, &vertex->bsdf, end.footprint, ended);
    guide->key ^= chain_key & ~KEY_PREFILTERED;
    end.weight = emitter_weight(scene, &vertex->si, first_hit, ended);
    select_fields(chained, &end, first_hit, offsetof(FirstHit, found));
}

// Traces camera rays to the vertices at which their paths start. Only the denoiser needs chains.
KERNEL_INLINE void trace_first_vertex(const FrameScene *scene, const CameraPacket *primary,
                                      uint32_t seed, int grid, CameraVertex *vertex,
                                      FirstHit *first_hit, SideBranch *side) {
    const RenderScene *render_scene = scene->render_scene;
    Real t_max = trace_first_hit(scene, primary, grid, first_hit, &vertex->si, &vertex->bsdf);
    if (scene->blended && vertex->layers)
        add_first_layers(scene, primary, seed, grid, t_max, first_hit, vertex->layers);
    vertex->distance = real_where(first_hit->found, t_max);
    vertex->time = primary->rays.time;
    vertex->active = first_hit->found;
    vertex->paths = (PathState){.throughput = first_hit->transmittance,
                                .cone_width = sample_footprint(scene, vertex->distance, grid),
                                .sobol_index = primary->sobol_index};
    if (!mask_any(vertex->active) || !render_scene->settings.denoise ||
        !render_scene->settings.depth)
        return;
    Mask chained = vertex->active & should_follow(scene, vertex, real_splat(MIN_FOLLOWED_RADIUS));
    if (!mask_any(chained))
        return;
    if (primary->is_central) { // one ray is too few for a mirror's image; see may_hide_detail
        Ints *key = &first_hit->guides[SURFACE_SPECULAR].key;
        *key = ints_select(chained, ints_splat(KEY_SKY), *key);
        return;
    }
    first_hit->specular = real3_select(chained, real3_splat(0), first_hit->specular);
    // A curved surface forms its image close by, but a blurred pane may show something sharp.
    Mask is_flat =
        mask_and_not(chained, vertex->si.shading.is_sphere | vertex->si.shading.is_generic);
    first_hit->blur = real_select(is_flat, real_splat(0), first_hit->blur);
    Ints key = follow_specular_chain(scene, primary, (Sampler){primary->sobol_index, seed}, grid,
                                     vertex, first_hit, side);
    replace_first_hit(scene, vertex, key, chained, first_hit);
}
