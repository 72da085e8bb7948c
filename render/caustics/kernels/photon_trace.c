// Traces photons through glass and off mirrors, as a wavefront. At each surface a photon splits
// into its refraction and its reflection, since a random choice would make the caustic noisy.
#include "render/caustics/kernels/photon_emission.h"
#include "render/caustics/kernels/photon_hits.h"
#include "render/integrators/kernels/first_hit.h"

// Fainter photons play Russian roulette. So a photon has about four descendants at most.
#define MIN_PHOTON_WEIGHT 0.25f

// Those that survive it are as disordered as if they had been turned by this angle.
#define ROULETTE_SPREAD 0.3f

enum { PHOTON_FIELDS = sizeof(Photons) / sizeof(Real), QUEUE_CAPACITY = 4 * PHOTONS_PER_TASK };

// Refractions and reflections have a queue each, so that their order is the same for any LANES.
enum { QUEUE_REFRACTED, QUEUE_REFLECTED, QUEUES };

PhotonKernel KERNEL_VARIANT(trace_photons);

typedef struct {
    float fields[PHOTON_FIELDS][QUEUE_CAPACITY + LANES];
    int count;
} PhotonQueue;

typedef struct {
    const FrameScene *scene;
    PhotonHits *hits;
    int bounce;
    PhotonQueue queues[2][QUEUES]; // by the parity of the bounce that filled them
    RayHit ray_hits[STREAM_PACKETS];
    RayStream stream;
} PhotonTracer;

KERNEL_INLINE void queue_push(PhotonQueue *queue, const Photons *photons, Mask active) {
    for (size_t field = 0; field < PHOTON_FIELDS; field++)
        real_store_unaligned(
            queue->fields[field] + queue->count,
            real_compress(active, real_load_unaligned((const Real *)photons + field)));
    queue->count += (int)mask_count(active);
    queue->count = queue->count < QUEUE_CAPACITY ? queue->count : QUEUE_CAPACITY;
}

KERNEL_INLINE Photons queue_load(const PhotonQueue *queue, int first) {
    Photons photons;
    Mask active = mask_below(queue->count - first);
    for (size_t field = 0; field < PHOTON_FIELDS; field++)
        real_store_unaligned((Real *)&photons + field,
                             real_where(active, real_load_unaligned(queue->fields[field] + first)));
    return photons;
}

// Queues the share `factor` of the photons, along their new rays.
KERNEL_INLINE void branch(PhotonTracer *tracer, int queue, Photons photons, Real3 factor, Real u,
                          Mask active) {
    Real3 flux = real3_mul(photons.flux, factor);
    Real weight = photons.weight * (real3_sum(flux) / real3_sum(photons.flux));
    Real survival = real_minf(weight * (1 / MIN_PHOTON_WEIGHT), 1);
    active &= real_less(u, survival);
    if (!mask_any(active))
        return;
    photons.flux = real3_scale(flux, 1 / survival);
    photons.weight = weight / survival;
    photons.spread += ROULETTE_SPREAD * (1 - survival);
    photons.rays.direction = real3_normalize(photons.rays.direction);
    queue_push(&tracer->queues[tracer->bounce & 1][queue], &photons, active);
}

// A photon that shadow rays bring through a pane comes back from both its faces, and from all the
// reflections between them.
KERNEL_INLINE Real3 pane_reflectance(const SurfaceInteraction *si, Real once) {
    Real inner = real_where(mask_and_not(mask_all(), si->is_thin), once * (1 - once) / (1 + once));
    return real3_add_scaled(real3_from_real(once), real3_mul(si->color, si->color), inner);
}

// The photons whose refraction here refracted_sun follows too: into a ClearBox, or out through the
// opposite face.
KERNEL_INLINE Mask stays_connected(const PhotonTracer *tracer, const Photons *photons,
                                   const SurfaceInteraction *si) {
    Mask connected = real_positive(photons->face_cosine);
    if (tracer->bounce == 0 || !mask_any(connected))
        return connected;
    Real cosine = -real3_dot(photons->rays.direction, si->normal);
    return connected & mask_if(tracer->bounce == 1) & si->inside & is_open_face(si) &
           real_less(real_abs(cosine - photons->face_cosine), real_splat(1e-3f));
}

// Only the lanes of `refracts` go on through glass.
KERNEL_FUNCTION void scatter_photons(PhotonTracer *tracer, const Photons *photons,
                                     const SurfaceInteraction *si, bool refracts, Mask active) {
    Bsdf bsdf;
    bsdf_at(tracer->scene, si, &photons->rays, mask_none(), false, active, &bsdf);
    active &= bsdf.has_specular;
    if (!mask_any(active))
        return;
    Sampler sampler = {photons->sobol_index, 0};
    Real2 u_lobe = sample_2d(sampler, DIM_LOBE, tracer->bounce);
    Real3 wm = {real_splat(0), real_splat(0), real_splat(1)}, normal = wm;
    Mask rough = active & real_less(real_splat(MIN_ALPHA), bsdf.alpha);
    if (mask_any(rough))
        wm = real3_select(rough,
                          sample_visible_normal(bsdf.alpha, bsdf.wo,
                                                sample_2d(sampler, DIM_BSDF, tracer->bounce)),
                          wm);
    Real glass = real_splat(0), reflectance = glass;
    Photons next = *photons;
    if (mask_any(bsdf.has_glass)) {
        glass = real_where(bsdf.has_glass, bsdf.glass);
        reflectance = fresnel_dielectric(real3_dot(bsdf.wo, wm), si->eta);
    }
    if (refracts && mask_any(bsdf.has_glass)) {
        Real3 wi = refract(bsdf.wo, wm, si->eta);
        Real share = glass * (1 - reflectance) * smith_g2_over_g1(bsdf.alpha, bsdf.wo.z, -wi.z);
        Mask valid = active & bsdf.has_glass & real_positive(-wi.z);
        if (mask_any(si->is_thin))
            wi = real3_select(si->is_thin,
                              refract(real3_scale(wi, real_splat(-1)), normal, 1 / si->eta), wi);
        next.rays.origin = offset_ray_origin(si, mask_all());
        next.rays.direction = onb_from_local(&bsdf.frame, wi);
        next.spread = photons->spread + bsdf.alpha;
        next.face_cosine = real_where(stays_connected(tracer, photons, si), -wi.z);
        branch(tracer, QUEUE_REFRACTED, next, real3_scale(si->tint, share), 1 - u_lobe.x, valid);
    }
    Real3 wi = reflect(bsdf.wo, wm);
    Real3 glossy = real3_add_scaled(
        fresnel_schlick(&bsdf, wm),
        refracts ? real3_from_real(reflectance) : pane_reflectance(si, reflectance), glass);
    glossy = real3_where(real_positive(wi.z),
                         real3_scale(glossy, smith_g2_over_g1(bsdf.alpha, bsdf.wo.z, wi.z)));
    Real mirror_prob = bsdf.mirror / real_maxf(bsdf.mirror + real3_max_component(glossy), 1e-9f);
    Mask mirrored = real_less(u_lobe.y, mirror_prob);
    Real3 direction =
        onb_from_local(&bsdf.frame, real3_select(mirrored, reflect(bsdf.wo, normal), wi));
    Mask connected = mask_and_not(real_positive(photons->face_cosine), bsdf.has_glass) &
                     mask_if(tracer->bounce == 0) & (mirrored | is_flat_polish(si));
    next.face_cosine = real_where(connected, real_splat(2)); // which no later face can match
    next.rays.origin = offset_ray_origin(si, mask_none());
    next.rays.direction =
        real3_select(real_less(real3_dot(direction, si->normal), real_splat(0)),
                     mirror_direction(direction, si->normal), direction); // at a bevel
    next.spread = photons->spread + real_select(mirrored, real_splat(0), 4 * bsdf.alpha);
    branch(tracer, QUEUE_REFLECTED, next,
           real3_select(mirrored, real3_from_real(bsdf.mirror / mirror_prob),
                        real3_scale(glossy, 1 / (1 - mirror_prob))),
           u_lobe.x, active);
}

KERNEL_INLINE void record_hits(const PhotonTracer *tracer, const Photons *photons,
                               const SurfaceInteraction *si, Mask active) {
    if (!mask_any(active))
        return;
    Real cosine = real_maxf(-real3_dot(photons->rays.direction, si->normal), 0.25f);
    HitPacket hits = {
        {si->point, si->normal, photons->rays.origin, photons->flux,
         real_where(si->shading.is_sphere | si->shading.is_generic, real_splat(1))},
        photons->spacing,
        photons->caster_size,
        photons->patch_size,
        photons->distance,
        photons->blur,
        photons->irradiance * cosine,
        photons->pilot_share,
        real_select(real_positive(photons->face_cosine), real_splat(0), real_splat(1))};
    hits_append(tracer->hits, &hits, active);
}

KERNEL_FUNCTION void shade_photons(PhotonTracer *tracer, Photons *photons, const HitLanes *hits) {
    const FrameScene *scene = tracer->scene;
    Mask active = hits_found(hits);
    Real distance = real_where(active, hits->distance);
    SurfaceInteraction si;
    compute_interaction(scene, &photons->rays, distance, hits->body, active, real_splat(0), &si);
    if (has_lit_layers(scene))
        si.transmittance =
            real3_scale(si.transmittance,
                        layer_shadow(scene, LIT_LAYERS, NULL, &photons->rays, distance, active));
    photons->flux = real3_mul(photons->flux, si.transmittance);
    photons->weight *= real3_max_component(si.transmittance);
    photons->distance += distance;
    photons->blur += photons->spread * distance;
    active &= real_positive(real3_sum(photons->flux));
    Mask carries = active & carries_photons(&si.material);
    if (tracer->bounce < scene->render_scene->settings.depth && mask_any(carries))
        scatter_photons(tracer, photons, &si, true, carries);
    si.point = point_at_mid_shutter(scene, &si, photons->rays.time);
    record_hits(tracer, photons, &si, active & receives_photons(&si.material));
}

static void trace_queue(PhotonTracer *tracer, const PhotonQueue *queue) {
    const FrameScene *scene = tracer->scene;
    for (int first = 0; first < queue->count; first += STREAM_RAYS) {
        int packets = 0;
        for (int at = first; at < queue->count && packets < STREAM_PACKETS; at += LANES)
            tracer->ray_hits[packets++] =
                (RayHit){queue_load(queue, at).rays,
                         hits_begin(real_splat(REAL_FAR), mask_below(queue->count - at))};
        if (!scene->glass.is_empty)
            stream_trace_closest(scene, &scene->glass, tracer->ray_hits, packets, &tracer->stream);
        stream_trace_closest(scene, &scene->opaque, tracer->ray_hits, packets, &tracer->stream);
        for (int packet = 0; packet < packets; packet++) {
            if (!mask_any(hits_found(&tracer->ray_hits[packet].hits)))
                continue;
            Photons photons = queue_load(queue, first + packet * LANES);
            shade_photons(tracer, &photons, &tracer->ray_hits[packet].hits);
        }
    }
}

// The beam that has that photon.
static size_t beam_of(const Beams *beams, uint32_t photon) {
    size_t low = 0;
    for (size_t high = beams->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(beams->items[middle].first <= photon ? &low : &high) = middle;
    }
    return low;
}

static void emit_range(PhotonTracer *tracer, const Beams *beams, uint32_t first, uint32_t end) {
    SobolMatrices matrices;
    sobol_matrices_init(&matrices);
    for (size_t index = beam_of(beams, first); first < end; index++) {
        const Beam *beam = &beams->items[index];
        uint32_t last = beam->first + beam->count < end ? beam->first + beam->count : end;
        for (; first < last; first += LANES) {
            Photons photons;
            SurfaceInteraction si;
            Ints number = ints_iota() + (int32_t)(first - beam->first);
            PhotonSamples samples = photon_samples(&matrices, number, beam->seed);
            Mask arrived = emit_photons(tracer->scene, beam, &samples, number,
                                        mask_below((int)(last - first)), &photons, &si);
            if (!mask_any(arrived))
                continue;
            scatter_photons(tracer, &photons, &si,
                            tracer->scene->caustics.roles.items[beam->caster] & CASTS_REFRACTION,
                            arrived);
        }
        first = last;
    }
}

void KERNEL_VARIANT(trace_photons)(const FrameScene *scene, const Beams *beams, uint32_t first,
                                   uint32_t end, PhotonHits *hits) {
    Bytes storage = {0};
    PhotonTracer *tracer = bytes_reserve_aligned(&storage, sizeof *tracer);
    tracer->scene = scene;
    tracer->hits = hits;
    for (tracer->bounce = 0;; tracer->bounce++) {
        PhotonQueue *output = tracer->queues[tracer->bounce & 1];
        output[QUEUE_REFRACTED].count = output[QUEUE_REFLECTED].count = 0;
        if (tracer->bounce == 0)
            emit_range(tracer, beams, first, end);
        for (int queue = 0; tracer->bounce > 0 && queue < QUEUES; queue++)
            trace_queue(tracer, &tracer->queues[~tracer->bounce & 1][queue]);
        if (!output[QUEUE_REFRACTED].count && !output[QUEUE_REFLECTED].count)
            break;
    }
    free(storage.items);
}
