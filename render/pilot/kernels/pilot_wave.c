// Traces a wavefront of pilot paths with the path tracer's own steps, and records each vertex.
// A path's throughput and radiance start afresh at each one, and its `sample` is that vertex's
// place among those of the same bounce.
#include "render/integrators/kernels/wavefront.h"
#include "render/pilot/pilot_paths.h"

_Static_assert((int)PILOT_WAVE_PATHS == STREAM_RAYS && PILOT_WAVE_PATHS * PILOT_DEPTH <= UINT16_MAX,
               "a wave fills a wavefront, and a vertex's index fits in its `next`");

_Static_assert(STREAM_PACKETS % PILOT_VIEWS == 0, "a packet has one view");

// Russian roulette at diffuse vertices. It ignores the throughput, since each vertex is a sample.
#define SURVIVAL_PROB 0.75f

PilotWaveKernel KERNEL_VARIANT(pilot_trace_wave);

static Float3 lane_of(const Real3 *a, int lane) { return float3_from(real3_lane(a, lane)); }

// Through a pinhole. `u` spans the image.
KERNEL_INLINE Rays view_rays(const FrameScene *scene, const View *view, Real2 u, Real time) {
    Real3 position = real3_from_float3(float3_from(vec3_sub(view->position, scene->origin))),
          forward = real3_from_float3(float3_from(view->forward));
    Real3 across = real3_add_scaled(real3_scale(real3_from_float3(float3_from(view->right)),
                                                (2 * u.x - 1) * (float)view->half_width),
                                    real3_from_float3(float3_from(view->up)),
                                    (2 * u.y - 1) * (float)view->half_height);
    if (view->orthographic)
        return (Rays){real3_add_scaled(position, across, real_splat((float)view->distance)),
                      forward, time};
    return (Rays){position, real3_normalize(real3_add(forward, across)), time};
}

// Returns how many hit something.
static int trace_from_views(Wavefront *wavefront, const View *views, size_t wave) {
    const FrameScene *scene = wavefront->scene;
    const RenderScene *render_scene = scene->render_scene;
    for (int packet = 0; packet < STREAM_PACKETS; packet++) {
        Ints sample = ints_iota() + packet * LANES;
        Sampler sampler = {reverse_bits((Uints)sample + (uint32_t)wave * PILOT_WAVE_PATHS),
                           render_scene->settings.seed};
        Real time = sample_2d(sampler, DIM_TIME, 0).x *
                    (float)(scene->has_motion ? render_scene->slices : 0);
        Rays rays = view_rays(scene, &views[packet * PILOT_VIEWS / STREAM_PACKETS],
                              sample_2d(sampler, DIM_PIXEL, 0), time);
        wavefront->paths[packet] = (PathState){
            .throughput = real3_splat(1), .sample = sample, .sobol_index = sampler.sobol_index};
        wavefront->next[packet] = (RayHit){rays, hits_begin(real_splat(REAL_FAR), mask_all())};
        wavefront->alive[packet] = mask_all();
    }
    return trace_and_compact(wavefront, STREAM_PACKETS, 0);
}

// Completes the vertices that the packet's rays left. `first` is the index of its own first vertex.
static void record_arrivals(const PathState *paths, Real distance, int lanes, size_t first,
                            PilotVertex *previous) {
    for (int lane = 0; lane < lanes; lane++) {
        PilotVertex *vertex = &previous[paths->sample[lane]];
        vertex->length = distance[lane];
        vertex->weight = lane_of(&paths->throughput, lane);
        vertex->light = lane_of(&paths->radiance, lane);
        vertex->next = (uint16_t)(first + (size_t)lane);
    }
}

// Samples the packet's lights and next rays, and starts its vertices.
static void leave_vertices(Wavefront *wavefront, int packet, int bounce, int lanes, PathVertex *at,
                           const RadianceCache *grid, PilotVertex *vertices) {
    PathState *paths = &wavefront->paths[packet];
    Mask active = mask_below(lanes);
    paths->throughput = real3_splat(1);
    paths->radiance = real3_splat(0);
    paths->albedo = real_splat(REAL_FAR); // against the path tracer's own roulette
    paths->sample = ints_iota() + packet * LANES;
    LightSampleContext ctx = queue_direct_light(wavefront, packet, bounce, at, active);
    Real3 albedo = at->bsdf.diffuse_albedo;
    at->bsdf.diffuse_albedo = real3_from_real(at->bsdf.diffuse_prob);
    RayHit *next = &wavefront->next[packet];
    Mask diffuse = mask_and_not(
        active, sample_next_direction(&ctx, &wavefront->path_samples[packet], paths, next));
    Real survival_prob =
        real_select(real_less(real_splat(0.5f), at->bsdf.diffuse_prob) & mask_if(bounce > 1),
                    real_splat(SURVIVAL_PROB), real_splat(1));
    Mask survives = real_less(sample_2d(ctx.sampler, DIM_ROULETTE, bounce).x, survival_prob) &
                    mask_if(bounce < PILOT_DEPTH - 1);
    next->hits.active &= survives;
    wavefront->alive[packet] = active;
    Real scale = real_where(
        survives, 1 / (survival_prob * real_select(diffuse, at->bsdf.diffuse_prob, real_splat(1))));
    Uints keys = cache_key(grid, &at->si);
    for (int lane = 0; lane < lanes; lane++)
        vertices[lane] = (PilotVertex){
            .point = lane_of(&next->rays.origin, lane),
            .normal = lane_of(&at->si.normal, lane),
            .direction = lane_of(&next->rays.direction, lane),
            .length = REAL_FAR,
            .albedo = lane_of(&albedo, lane),
            .weight = lane_of(&paths->throughput, lane),
            .scale = scale[lane],
            .cell = keys[lane],
            .is_diffuse = mask_bits(diffuse & survives) >> lane & 1,
        };
}

// Returns how many paths continue.
static int trace_from_vertices(Wavefront *wavefront, int count, int bounce, PilotVertex *vertices) {
    int packets = (count + LANES - 1) / LANES;
    trace_shadow_rays(wavefront, packets, bounce);
    for (int i = 0; i < count; i++)
        vertices[i].direct = lane_of(&wavefront->paths[i / LANES].radiance, i % LANES);
    for (int packet = 0; packet < packets; packet++)
        wavefront->paths[packet].radiance = real3_splat(0);
    int continuing = trace_and_compact(wavefront, packets, bounce);
    for (int i = 0; i < count; i++)
        vertices[i].light = lane_of(&wavefront->paths[i / LANES].radiance, i % LANES);
    return continuing;
}

void KERNEL_VARIANT(pilot_trace_wave)(const PilotPass *pass, const RadianceCache *grid, size_t wave,
                                      PilotVertices *vertices) {
    Wavefront wavefront;
    wavefront.scene = pass->scene;
    vertices->count = 0;
    size_t previous = 0;
    for (int bounce = 1, count = trace_from_views(&wavefront, pass->views, wave); count > 0;
         bounce++) {
        size_t first = vertices->count;
        ARRAY_RESIZE(*vertices, first + (size_t)count);
        draw_path_samples(&wavefront, count, bounce);
        for (int done = 0; done < count; done += LANES) {
            int packet = done / LANES, lanes = count - done < LANES ? count - done : LANES;
            PathVertex at;
            arrive_at_hits(&wavefront, packet, mask_below(lanes), &at);
            if (bounce > 1)
                record_arrivals(&wavefront.paths[packet], at.hits.distance, lanes,
                                first + (size_t)done, vertices->items + previous);
            leave_vertices(&wavefront, packet, bounce, lanes, &at, grid,
                           vertices->items + first + done);
        }
        count = trace_from_vertices(&wavefront, count, bounce, vertices->items + first);
        previous = first;
    }
}
