// Turns traced photons into photon maps, by adaptive kernel density estimation. A pilot estimate
// gives the density where each photon lands, and so the width of its kernel: narrow at a focus, and
// wide where photons are few. Each kernel holds its photon's flux, so no energy is lost.
#include "render/accel/kernels/photon_map_lookup.h"
#include "render/caustics/kernels/photon_hits.h"

// How many photons a cell must hold for a smooth estimate: when they land in the order of their
// sequence, and when they land at random. A blurred caustic gets the second, as far as it hides
// that.
#define ORDERED_PHOTONS_PER_CELL 10.f
#define RANDOM_PHOTONS_PER_CELL 200.f
#define CELL_PER_BLUR 0.5f

// Photons that spread out are stretched and overlaid, so the first number rises with their
// dilution.
#define MIN_ORDERED_FACTOR 0.4f
#define MAX_ORDERED_FACTOR 5.f

// Light that is concentrated more than this is smoothed less, down to this fraction.
#define FOCUS_GAIN 1.6f
#define MIN_SMOOTHING 0.15f

// The narrowest kernel, and the widest, which limits the number of levels.
#define MIN_CELL_PIXELS 0.15f
#define MAX_CELL_PIXELS 2048.f

// A lone photon with a kernel of this many spacings is too faint to see.
#define MAX_CELL_SPACINGS 48.f

// The smooth and blurred maps' kernels are this many times as wide as the sharp map's.
#define SMOOTH_CELL_FACTOR 3.f

// Next to a patch of a large caster lie others with more photons. Wider kernels would spill light
// onto those, and get none back.
#define MAX_CELL_PER_PATCH 0.25f

// What differs between the sharp and smooth maps by less than this is noise. It is in standard
// deviations of random photons, for those that land in order and those that do not.
#define ORDERED_NOISE 1.5f
#define RANDOM_NOISE 3.5f

// Light is too faint to see below both of these: a share of its beam's, and a sum of channels.
#define MIN_GAIN 5e-4f
#define MIN_IRRADIANCE 2e-3f

// In the blurred map, light beyond this many times the beam's own is spread over the caster's size.
#define MAX_BLURRED_GAIN 2.f

// Fewer tiles make its scattered look-ups quicker.
#define MIN_BLURRED_SPACINGS 16.f

PhotonCellKernel KERNEL_VARIANT(choose_photon_cells);
PhotonMapKernel KERNEL_VARIANT(build_photon_map);

KERNEL_INLINE Real max_cell(const HitPacket *hits) {
    return real_max(MAX_CELL_SPACINGS * hits->spacing,
                    real_min(0.05f * hits->distance, 2 * hits->caster_size));
}

// A focus has a peak to lose, and is too bright to show noise.
KERNEL_INLINE Real smoothing(const HitPacket *hits) {
    return real_clamp(FOCUS_GAIN * hits->dilution, MIN_SMOOTHING, 1);
}

// Light that is too faint to see is faded out, so that most of the scene needs no look-ups.
KERNEL_INLINE Real visibility(const HitPacket *hits) {
    Real threshold = real_minf(MIN_GAIN * hits->irradiance, MIN_IRRADIANCE);
    return real_clamp(2 * hits->irradiance / (hits->dilution * threshold) - 1, 0, 1);
}

// The share of their flux that the blurred map spreads widely.
KERNEL_INLINE Real excess(const HitPacket *hits) {
    return real_maxf(1 - MAX_BLURRED_GAIN * hits->dilution, 0);
}

void KERNEL_VARIANT(choose_photon_cells)(const FrameScene *scene, const PhotonMap *pilot,
                                         PhotonHits *all) {
    for (size_t first = 0; first < all->count; first += LANES) {
        HitPacket hits;
        Mask active = hit_packet_load(all, first, &hits);
        _Alignas(CACHE_LINE) Texel texels[LANES] = {0};
        photon_map_lookup(pilot, &hits.landings.point, &hits.landings.normal, true, active, texels);
        RecordLanes texel = record_gather(texels, ints_iota());
        Real density = real_maxf(real3_sum(record_vector(&texel, TEXEL_COLOR)), REAL_TINY);
        Real spacing = real_sqrt(real3_sum(hits.landings.flux) / density);
        hits.dilution = hits.irradiance / density;
        Real ordered = ORDERED_PHOTONS_PER_CELL *
                       real_clamp(hits.dilution, MIN_ORDERED_FACTOR, MAX_ORDERED_FACTOR);
        Real cell = real_max(real_sqrt(ordered) * spacing,
                             real_min(sqrtf(RANDOM_PHOTONS_PER_CELL) * spacing,
                                      smoothing(&hits) * CELL_PER_BLUR * hits.blur));
        Real pixel = pixel_footprint(scene, real3_length(hits.landings.point));
        hit_field_store(all, first, HIT_FIELD(cell),
                        real_min(real_max(cell, MIN_CELL_PIXELS * pixel), max_cell(&hits)));
        hit_field_store(all, first, HIT_FIELD(dilution), hits.dilution);
    }
}

KERNEL_INLINE Real cell_in_map(const HitPacket *hits, PhotonMapKind kind) {
    if (kind == MAP_SHARP)
        return hits->cell;
    if (kind == MAP_SMOOTH)
        return real_min((1 + (SMOOTH_CELL_FACTOR - 1) * smoothing(hits)) * hits->cell,
                        real_max(hits->cell, MAX_CELL_PER_PATCH * hits->patch_size *
                                                 real_sqrt(real_maxf(hits->dilution, 1))));
    if (kind == MAP_BLURRED)
        return real_max(SMOOTH_CELL_FACTOR * hits->cell, MIN_BLURRED_SPACINGS * hits->spacing);
    // As if the photons spread from the caster like those of a ball.
    Real cell = 4 * hits->spacing * (1 + hits->distance / hits->caster_size);
    return real_min(real_max(cell, real_max(0.01f * hits->distance, 0.25f * hits->blur)),
                    max_cell(hits));
}

KERNEL_INLINE Real cell_for_excess(const HitPacket *hits) {
    return real_max(cell_in_map(hits, MAP_BLURRED),
                    real_where(real_positive(excess(hits)), 0.4f * hits->caster_size));
}

// The squared noise threshold of the sharp map, over its irradiance. A kernel covers 2 pi cells.
KERNEL_INLINE Real noise_per_irradiance(const HitPacket *hits) {
    Real disorder = real_max(hits->blur / (hits->blur + hits->cell), 1 - 1 / hits->dilution);
    Real deviations = real_lerp(real_splat(ORDERED_NOISE), real_splat(RANDOM_NOISE), disorder);
    deviations *= 0.5f + 0.5f * smoothing(hits);
    return deviations * deviations * real3_sum(hits->landings.flux) /
           (2 * FLOAT_PI * hits->cell * hits->cell);
}

KERNEL_INLINE float largest_lane(Real values) {
    float largest = values[0];
    for (int lane = 1; lane < LANES; lane++)
        largest = values[lane] > largest ? values[lane] : largest;
    return largest;
}

static float widest_cell(const PhotonHits *lists, size_t count, PhotonMapKind kind) {
    Real widest = real_splat(1e-18f);
    for (const PhotonHits *all = lists; all < lists + count; all++) {
        for (size_t first = 0; first < all->count; first += LANES) {
            HitPacket hits;
            Mask active = hit_packet_load(all, first, &hits);
            if (kind != MAP_PILOT)
                active &= real_positive(visibility(&hits));
            widest = real_max(widest,
                              real_where(active, kind == MAP_BLURRED ? cell_for_excess(&hits)
                                                                     : cell_in_map(&hits, kind)));
        }
    }
    return largest_lane(widest);
}

KERNEL_INLINE void splat_list(PhotonMap *map, const PhotonHits *all, PhotonMapKind kind,
                              bool is_excess, SplatBounds *bounds) {
    for (size_t first = 0; first < all->count; first += LANES) {
        HitPacket hits;
        Mask active = hit_packet_load(all, first, &hits);
        Real share = kind == MAP_SHARP || kind == MAP_SMOOTH ? hits.sharp_share : hits.pilot_share;
        if (kind != MAP_PILOT)
            share *= visibility(&hits);
        if (kind == MAP_BLURRED)
            share *= is_excess ? excess(&hits) : 1 - excess(&hits);
        Real cell = is_excess ? cell_for_excess(&hits) : cell_in_map(&hits, kind);
        splat_photons(map, &hits.landings, share, cell,
                      kind == MAP_SMOOTH ? noise_per_irradiance(&hits) : cell, active, bounds);
    }
}

void KERNEL_VARIANT(build_photon_map)(const FrameScene *scene, const PhotonHits *lists,
                                      size_t count, PhotonMapKind kind, PhotonMap *map) {
    float pixel =
        pixel_footprint(scene, real_splat((float)scene->render_scene->home_view.distance))[0];
    photon_map_begin(map, scene->caustics.camera,
                     fminf(widest_cell(lists, count, kind), MAX_CELL_PIXELS * pixel));
    SplatBounds bounds = {real3_splat(REAL_FAR), real3_splat(-REAL_FAR)};
    for (size_t i = 0; i < count; i++)
        for (int is_excess = 0; is_excess <= (kind == MAP_BLURRED); is_excess++)
            splat_list(map, &lists[i], kind, is_excess, &bounds);
    map->low = (Float3){-largest_lane(-bounds.low.x), -largest_lane(-bounds.low.y),
                        -largest_lane(-bounds.low.z)};
    map->high = (Float3){largest_lane(bounds.high.x), largest_lane(bounds.high.y),
                         largest_lane(bounds.high.z)};
    photon_map_finish(map);
}
