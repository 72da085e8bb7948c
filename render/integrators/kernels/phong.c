// Phong mode's adaptive antialiasing. A first pass takes one sample at each pixel's centre. Where
// that shows an edge, the pixel's whole sample grid follows, side by side in a packet, so that
// those rays stay coherent.
#include "render/film/kernels/tonemap.h"
#include "render/integrators/integrators.h"
#include "render/integrators/kernels/phong_mirror_chain.h"
#include "render/integrators/kernels/phong_ray_tree.h"

enum {
    PITCH = PHONG_TILE_WIDTH + 2,
    ROWS = PHONG_TILE_HEIGHT + 2,
    PIXELS = PITCH * ROWS,
    BLOCK = 8
};

_Static_assert((int)PIXELS == (int)TREE_SLOTS, "each pixel has a slot");

// In the square root of radiance, which is roughly perceptual: about 3 and 20 levels of 255.
#define MAX_CONTRAST 0.013f
#define MAX_PATTERN_CONTRAST 0.08f

// Packets whose rays are generated together; see generate_camera_packets.
enum { PACKETS_PER_BATCH = 16 };

PhongTileKernel KERNEL_VARIANT(phong_render_tile);

// Each array has a border of one pixel, and padding for a packet to overhang.
typedef struct {
    const FrameScene *scene;
    RayBoundsLanes *ray_bounds;
    RayTrees *trees;              // NULL if there is no glass
    int left, top, width, height; // of the part in the image
    float radiance[3][PIXELS + LANES];
    float coverage[PIXELS + LANES];
    int32_t body[PIXELS + LANES], light_bits[PIXELS + LANES];
    int32_t edges[PIXELS + LANES]; // indices of the pixels to supersample
    int edge_count;
} PhongTile;

// Stratified, with a per-pixel offset.
KERNEL_INLINE Real shutter_sample(const PhongPacket *packet, uint32_t seed) {
    Uints start = r2_sequence_bits(packet->x, packet->y) + seed * 0x9e3779b9U;
    // Four samples take a quarter of the interval each, so only the offset within a quarter counts.
    if (packet->grid == 2)
        return unit_from_bits((start >> 2) +
                              ((Uints)(packet->sample + packet->x + 2 * packet->y) << 30));
    // A golden-ratio step decorrelates time from the grid's rows.
    return unit_from_bits(start + (Uints)packet->sample * 0x9e3779b9U);
}

// Generates the rays of packets whose pixels and sample indices are set.
KERNEL_FUNCTION void generate_rays(const PhongPacket *phong_packets, int count, Rays *rays) {
    for (const PhongPacket *packet = phong_packets; packet < phong_packets + count; packet++) {
        const FrameScene *scene = packet->scene;
        float grid = (float)packet->grid;
        Real sample = real_from_ints(packet->sample),
             row = real_from_ints(ints_from_real((sample + 0.5f) * (1 / grid)));
        CameraSample camera_sample = {.pixel = {real_splat(0.5f), real_splat(0.5f)}};
        if (grid > 1)
            camera_sample.pixel =
                (Real2){(sample - row * grid + 0.5f) * (1 / grid), (row + 0.5f) * (1 / grid)};
        uint32_t samples = (uint32_t)(packet->grid * packet->grid),
                 seed = scene->render_scene->settings.seed;
        if (scene->has_motion)
            camera_sample.time.x = shutter_sample(packet, seed);
        if (scene->has_aperture)
            camera_sample.lens =
                sample_2d(sampler_start(packet->x, packet->y, packet->sample, (int)samples, seed),
                          DIM_LENS, 0);
        *rays++ = camera_rays(scene, packet->x, packet->y, &camera_sample);
    }
}

// Unless the background is transparent, every sample has full coverage. The radiance is
// premultiplied by it.
// With glass, what lies beyond the first hits is added to the pixels later.
KERNEL_FUNCTION Real3 trace_samples(RayTrees *trees, PhongPacket *packet, const Rays *rays,
                                    Real *coverage) {
    Real3 value = trees ? ray_trees_add(trees, packet, rays) : trace_mirror_chain(packet, rays);
    Mask covered = ints_less(ints_splat(NO_BODY), packet->body) |
                   mask_if(!packet->scene->render_scene->settings.transparent);
    *coverage = real_select(covered, real_splat(1), packet->layer_coverage);
    return real3_where(real_positive(*coverage), value);
}

KERNEL_INLINE void store_packet(void *plane, int index, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy((float *)plane + index + row * PITCH, (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE Ints ints_clamp(Ints a, int last) {
    return ints_from_real(real_clamp(real_from_ints(a), 0, (float)last));
}

// With a `border` of 1, also the pixels around the tile, clamped at the image's edges.
static void trace_centres(PhongTile *tile, int border) {
    const ResolvedSettings *settings = &tile->scene->render_scene->settings;
    PhongPacket phong_packets[PITCH / PACKET_WIDTH];
    Rays rays[PITCH / PACKET_WIDTH];
    int packets = (tile->width + 2 * border + PACKET_WIDTH - 1) / PACKET_WIDTH;
    for (int row = 0; row < tile->height + 2 * border; row += PACKET_HEIGHT) {
        for (int k = 0; k == 0 || k < packets; k++)
            phong_packets[k] = (PhongPacket){
                tile->scene,
                tile->ray_bounds,
                1,
                ints_clamp(packet_columns(tile->left - border + k * PACKET_WIDTH),
                           settings->width - 1),
                ints_clamp(packet_rows(tile->top - border + row), settings->height - 1),
                .slot = packet_rows(row) * PITCH + packet_columns(k * PACKET_WIDTH)};
        generate_rays(phong_packets, packets, rays);
        for (int k = 0; k < packets; k++) {
            Real coverage;
            Real3 value = trace_samples(tile->trees, &phong_packets[k], &rays[k], &coverage);
            if (tile->scene->blended)
                value = real3_scale(value, 1 / real_maxf(coverage, 1e-9f));
            int index = row * PITCH + k * PACKET_WIDTH;
            store_packet(tile->radiance[0], index, value.x);
            store_packet(tile->radiance[1], index, value.y);
            store_packet(tile->radiance[2], index, value.z);
            store_packet(tile->coverage, index, coverage);
            if (border) {
                store_packet(tile->body, index, (Real)phong_packets[k].body);
                store_packet(tile->light_bits, index, (Real)phong_packets[k].light_bits);
            }
        }
    }
}

// The largest second difference of perceptual brightness, in any of four directions.
KERNEL_INLINE Real contrast_at(const float *radiance) {
    static const int steps[] = {1, PITCH - 1, PITCH, PITCH + 1};
    Real centre = real_load_unaligned(radiance), contrast = real_splat(0), darkest = centre;
    UNROLLED for (size_t k = 0; k < COUNT_OF(steps); k++) {
        Real before = real_load_unaligned(radiance - steps[k]),
             after = real_load_unaligned(radiance + steps[k]);
        contrast = real_max(contrast, real_abs(before + after - 2 * centre));
        darkest = real_min(darkest, real_min(before, after));
    }
    return contrast / (2 * real_sqrt(real_maxf(0.5f * (centre + darkest), 0.003f)));
}

KERNEL_INLINE Mask edges_at(const PhongTile *tile, int index) {
    Ints body = (Ints)real_load_unaligned(tile->body + index),
         light_bits = (Ints)real_load_unaligned(tile->light_bits + index);
    Ints changes = ints_splat(0), has_pattern = light_bits;
    UNROLLED for (int k = 0; k < 8; k++) {
        int other = index + ((k + k / 4) / 3 - 1) * PITCH + (k + k / 4) % 3 - 1;
        Ints other_bits = (Ints)real_load_unaligned(tile->light_bits + other);
        changes |= ((Ints)real_load_unaligned(tile->body + other) ^ body) |
                   ((other_bits ^ light_bits) & ~1);
        has_pattern |= other_bits;
    }
    Real contrast = real_max(
        contrast_at(tile->radiance[0] + index),
        real_max(contrast_at(tile->radiance[1] + index), contrast_at(tile->radiance[2] + index)));
    Real threshold = real_select(ints_have_bit(has_pattern, 1), real_splat(MAX_PATTERN_CONTRAST),
                                 real_splat(MAX_CONTRAST));
    return mask_and_not(
        mask_all(), ints_equal(changes, ints_splat(0)) &
                        (real_less(contrast, threshold) | ints_less(light_bits, ints_splat(0))));
}

// `bits` has a word for each of the rows' first 64 pixels, then for their next 64, and so on.
KERNEL_INLINE void list_edges(PhongTile *tile, int first_row, const uint64_t *bits) {
    for (int block = 0; block < PITCH / BLOCK; block++) {
        uint64_t remaining = 0;
        UNROLLED for (int row = 0; row < BLOCK; row++) remaining |=
            (bits[block / 8 * BLOCK + row] >> block % 8 * BLOCK & 255) << row * BLOCK;
        for (; remaining; remaining &= remaining - 1) {
            int bit = __builtin_ctzll(remaining);
            tile->edges[tile->edge_count++] =
                (first_row + bit / BLOCK) * PITCH + block * BLOCK + bit % BLOCK + 1;
        }
    }
}

// They are listed block by block, so that a packet's pixels are close and its rays coherent.
static void find_edges(PhongTile *tile, bool everywhere) {
    for (int first_row = 1; first_row <= tile->height; first_row += BLOCK) {
        uint64_t bits[PITCH / 64 * BLOCK] = {0};
        for (int row = first_row; row < first_row + BLOCK && row <= tile->height; row++) {
            for (int column = 0; column < tile->width; column += LANES) {
                Mask edges = mask_below(tile->width - column) &
                             (everywhere ? mask_all() : edges_at(tile, row * PITCH + column + 1));
                bits[column / 64 * BLOCK + row - first_row] |= (uint64_t)mask_bits(edges)
                                                               << column % 64;
            }
        }
        list_edges(tile, first_row, bits);
    }
}

// A position in the sequence of all the edge pixels' samples.
typedef struct {
    int edge, sample;
} SampleCursor;

// Spare lanes at the end repeat the last pixel, but have no slot.
KERNEL_INLINE PhongPacket next_packet(const PhongTile *tile, int samples, SampleCursor *cursor) {
    Ints sample = ints_iota() + cursor->sample, index = ints_splat(tile->edges[cursor->edge]);
    Mask spare = mask_none();
    for (cursor->sample += LANES; cursor->sample >= samples; cursor->sample -= samples) {
        Mask later = ints_less(ints_splat(samples - 1), sample);
        cursor->edge++;
        sample = ints_select(later, sample - samples, sample);
        if (cursor->edge < tile->edge_count)
            index = ints_select(later, ints_splat(tile->edges[cursor->edge]), index);
        else
            spare |= later;
    }
    return (PhongPacket){tile->scene,
                         tile->ray_bounds,
                         tile->scene->render_scene->settings.grid,
                         tile->left - 1 + (index & (PITCH - 1)),
                         tile->top - 1 + (Ints)((Uints)index / PITCH),
                         sample,
                         ints_select(spare, ints_splat(NO_SLOT), index)};
}

// Each pixel's samples are summed in their own order, whatever packets they fall in.
static void supersample_edges(PhongTile *tile) {
    int samples = tile->scene->render_scene->settings.samples;
    SampleCursor traced = {0}, summed = {0};
    float sums[4] = {0}, inverse_samples = 1 / (float)samples;
    while (traced.edge < tile->edge_count) {
        PhongPacket phong_packets[PACKETS_PER_BATCH];
        Rays rays[PACKETS_PER_BATCH];
        float values[4][PACKETS_PER_BATCH * LANES];
        int packets = 0;
        while (packets < PACKETS_PER_BATCH && traced.edge < tile->edge_count)
            phong_packets[packets++] = next_packet(tile, samples, &traced);
        generate_rays(phong_packets, packets, rays);
        for (int k = 0; k < packets; k++) {
            Real coverage;
            Real3 value = trace_samples(tile->trees, &phong_packets[k], &rays[k], &coverage);
            real_store_unaligned(values[0] + k * LANES, value.x);
            real_store_unaligned(values[1] + k * LANES, value.y);
            real_store_unaligned(values[2] + k * LANES, value.z);
            real_store_unaligned(values[3] + k * LANES, coverage);
        }
        for (int ray = 0; ray < packets * LANES && summed.edge < tile->edge_count; ray++) {
            UNROLLED for (int k = 0; k < 4; k++) sums[k] += values[k][ray];
            if (++summed.sample < samples)
                continue;
            int index = tile->edges[summed.edge];
            UNROLLED for (int k = 0; k < 3; k++) tile->radiance[k][index] =
                sums[k] / (sums[3] > 0 ? sums[3] : 1);
            tile->coverage[index] = sums[3] * inverse_samples;
            UNROLLED for (int k = 0; k < 4; k++) sums[k] = 0;
            summed = (SampleCursor){summed.edge + 1, 0};
        }
    }
}

// Adds what the ray trees found to the pixels, each of which took that many samples.
static void add_ray_trees(PhongTile *tile, int samples) {
    RayTrees *trees = tile->trees;
    if (!trees || !ray_trees_finish(trees))
        return;
    for (int index = 0; index < PIXELS; index++) {
        const TreeSum *sum = &trees->sums[index];
        if (sum->has_pattern)
            tile->light_bits[index] |= 1;
        if (!(sum->radiance[0] | sum->radiance[1] | sum->radiance[2]))
            continue;
        float scale = 1 / (TREE_SUM_SCALE * tile->coverage[index] * (float)samples);
        for (int k = 0; k < 3; k++)
            tile->radiance[k][index] += scale * (float)sum->radiance[k];
    }
}

void KERNEL_VARIANT(phong_render_tile)(const FrameScene *scene, Image *image, int left, int top,
                                       TileRayBounds *tile_bounds) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    PhongTile tile;
    RayBoundsLanes ray_bounds[RAY_GROUPS];
    ray_bounds_begin(ray_bounds);
    tile.scene = scene;
    tile.ray_bounds = tile_bounds ? ray_bounds : NULL;
    RayTrees trees;
    tile.trees = scene->glass.is_empty ? NULL : ray_trees_begin(&trees, scene, tile.ray_bounds);
    tile.left = left;
    tile.top = top;
    tile.width =
        settings->width - left < PHONG_TILE_WIDTH ? settings->width - left : PHONG_TILE_WIDTH;
    tile.height =
        settings->height - top < PHONG_TILE_HEIGHT ? settings->height - top : PHONG_TILE_HEIGHT;
    tile.edge_count = 0;
    int border = settings->samples > 1;
    bool everywhere = border && (!settings->adaptive || scene->has_thin_bodies);
    if (!everywhere) {
        trace_centres(&tile, border);
        add_ray_trees(&tile, 1);
    }
    if (border) {
        find_edges(&tile, everywhere);
        supersample_edges(&tile);
        add_ray_trees(&tile, settings->samples);
    }
    if (tile_bounds)
        ray_bounds_end(ray_bounds, tile_bounds);
    for (int row = 0; row < tile.height; row++) {
        for (int column = 0; column < tile.width; column += LANES) {
            int index = (row + border) * PITCH + column + border;
            Real3 radiance = {real_load_unaligned(tile.radiance[0] + index),
                              real_load_unaligned(tile.radiance[1] + index),
                              real_load_unaligned(tile.radiance[2] + index)};
            tonemap_run(settings, radiance, real_load_unaligned(tile.coverage + index),
                        left + column, top + row, tile.width - column, image);
        }
    }
}
