// Turns traced photons into photon maps, by adaptive kernel density estimation. A pilot estimate
// gives the density where each photon lands, and so the width of its kernel: narrow at a focus, and
// wide where photons are few. Each kernel holds its photon's flux, so no energy is lost.
#include "render/accel/kernels/photon_map_lookup.h"
#include "render/caustics/kernels/photon_hits.h"

// How many photons a cell must hold for a smooth estimate: when they land in the order of their
// sequence, and when they land at random. A blurred caustic gets the second, as far as it hides
// that.
#define ORDERED_PHOTONS_PER_CELL 8.f
#define RANDOM_PHOTONS_PER_CELL 200.f
#define CELL_PER_BLUR 0.5f

// The narrowest kernel, and the widest, which limits the number of levels.
#define MIN_CELL_PIXELS 0.35f
#define MAX_CELL_PIXELS 2048.f

// A lone photon with a kernel of this many spacings is too faint to see.
#define MAX_CELL_SPACINGS 48.f

// In the blurred map, light beyond this many times the beam's own is spread over the caster's size.
#define MAX_BLURRED_GAIN 2.f

PhotonCellKernel KERNEL_VARIANT(choose_photon_cells);
PhotonMapKernel KERNEL_VARIANT(build_photon_map);

KERNEL_INLINE Real max_cell(const HitPacket *hits) {
    return real_max(MAX_CELL_SPACINGS * hits->spacing,
                    real_min(0.05f * hits->distance, 2 * hits->caster_size));
}

void KERNEL_VARIANT(choose_photon_cells)(const FrameScene *scene, const PhotonMap *pilot,
                                         PhotonHits *all) {
    for (size_t first = 0; first < all->count; first += LANES) {
        HitPacket hits;
        Mask active = hit_packet_load(all, first, &hits);
        _Alignas(CACHE_LINE) Texel texels[LANES] = {0};
        photon_map_lookup(pilot, &hits.landings.point, &hits.landings.normal, active, texels);
        RecordLanes texel = record_gather(texels, ints_iota());
        Real density = real_maxf(real3_sum(record_vector(&texel, TEXEL_COLOR)), REAL_TINY);
        Real spacing = real_sqrt(real3_sum(hits.landings.flux) / density);
        Real cell =
            real_max(sqrtf(ORDERED_PHOTONS_PER_CELL) * spacing,
                     real_min(sqrtf(RANDOM_PHOTONS_PER_CELL) * spacing, CELL_PER_BLUR * hits.blur));
        Real pixel = pixel_footprint(scene, real3_length(hits.landings.point));
        hit_field_store(all, first, HIT_FIELD(cell),
                        real_min(real_max(cell, MIN_CELL_PIXELS * pixel), max_cell(&hits)));
        hit_field_store(all, first, HIT_FIELD(excess),
                        real_maxf(1 - MAX_BLURRED_GAIN * hits.irradiance / density, 0));
    }
}

KERNEL_INLINE Real cell_in_map(const HitPacket *hits, PhotonMapKind kind) {
    if (kind == MAP_SHARP)
        return hits->cell;
    if (kind == MAP_BLURRED)
        return 3 * hits->cell;
    // As if the photons spread from the caster like those of a ball.
    Real cell = 4 * hits->spacing * (1 + hits->distance / hits->caster_size);
    return real_min(real_max(cell, real_max(0.01f * hits->distance, 0.25f * hits->blur)),
                    max_cell(hits));
}

KERNEL_INLINE Real cell_for_excess(const HitPacket *hits) {
    return real_max(cell_in_map(hits, MAP_BLURRED),
                    real_where(real_positive(hits->excess), 0.4f * hits->caster_size));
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
        Real share = kind == MAP_SHARP ? real_splat(1) : hits.pilot_share;
        if (kind == MAP_BLURRED)
            share *= is_excess ? hits.excess : 1 - hits.excess;
        splat_photons(map, &hits.landings, share,
                      is_excess ? cell_for_excess(&hits) : cell_in_map(&hits, kind), active,
                      bounds);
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
