// Adaptive sampling for the denoiser: chooses how many rounds of samples each block of a tile gets.
#pragma once

#include "render/integrators/integrators.h"
#include "render/integrators/kernels/pixel_sums.h"

_Static_assert(PATH_TILE_WIDTH *PATH_TILE_HEIGHT == STREAM_RAYS,
               "a wave has one path for each pixel of a tile");

// Blocks are squares, and hold whole packets of any width.
enum {
    BLOCK_SIDE = 8,
    BLOCKS_ACROSS = PATH_TILE_WIDTH / BLOCK_SIDE,
    BLOCKS = BLOCKS_ACROSS * (PATH_TILE_HEIGHT / BLOCK_SIDE)
};
enum { MAX_ROUNDS = 4 };

// A block that shows only planes, the sky or one box starts with a sparse round, of one in this
// many of the samples.
enum { SPARSE_ROUND = MAX_ROUNDS, SPARSE_DIVISOR = 4 };

// It needs no other if its light, as displayed, has standard deviations under these.
#define SPARSE_DIRECT_DEVIATION 0.012f
#define SPARSE_INDIRECT_DEVIATION 0.04f
#define SPARSE_BLUR 6.f // and if its blur is under this, in pixels

// A block gets a round of samples for each time that its samples' standard deviation, as it is
// displayed, holds this.
#define DEVIATION_PER_ROUND 0.14f

typedef struct {
    int left, top;
    int block;
    bool may_reuse; // light from anchors
    PixelSums sums;
} TilePacket;

typedef struct {
    TilePacket packets[STREAM_PACKETS];
    const FrameScene *scene;
    const Reprojection *reprojection;
    int left, top, count;
    unsigned rounds[BLOCKS]; // a bit for each that the block takes
    Sight sights[BLOCKS];
    BlockVariance variances[BLOCKS];
} Tile;

// One value for each pixel of a block; 0 where it is not drawn.
typedef struct {
    float rows[BLOCK_SIDE][BLOCK_SIDE];
} BlockPlane;

KERNEL_INLINE void block_plane_write(const Tile *tile, const TilePacket *packet, Real values,
                                     BlockPlane *plane) {
    const ResolvedSettings *settings = &tile->scene->render_scene->settings;
    values = real_where(ints_less(packet_columns(packet->left), ints_splat(settings->width)) &
                            ints_less(packet_rows(packet->top), ints_splat(settings->height)),
                        values);
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++) memcpy(
        &plane->rows[(packet->top & (BLOCK_SIDE - 1)) + row][packet->left & (BLOCK_SIDE - 1)],
        (const float *)&values + row * PACKET_WIDTH, PACKET_WIDTH * sizeof(float));
}

// In an order that does not depend on the SIMD width.
KERNEL_INLINE float block_sum(const BlockPlane *plane) {
    typedef float Float4 __attribute__((vector_size(4 * sizeof(float))));
    Float4 sum = {0}, left, right;
    UNROLLED for (int y = 0; y < BLOCK_SIDE; y++) {
        memcpy(&left, plane->rows[y], sizeof left);
        memcpy(&right, plane->rows[y] + 4, sizeof right);
        sum += left + right;
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

enum { STATISTICS = 6 };
typedef void PixelStatistics(const PixelSums *sums, Real values[STATISTICS]);

// Their means over the blocks that took that round.
KERNEL_INLINE void block_means(const Tile *tile, int round, PixelStatistics *statistics,
                               float means[BLOCKS][STATISTICS]) {
    for (const TilePacket *packet = tile->packets, *end = packet + tile->count; packet < end;) {
        int block = packet->block;
        if (!(tile->rounds[block] >> round & 1)) {
            packet++;
            continue;
        }
        BlockPlane planes[1 + STATISTICS] = {0};
        for (; packet < end && packet->block == block; packet++) {
            Real values[1 + STATISTICS] = {[STATISTICS] = real_splat(1)};
            statistics(&packet->sums, values);
            UNROLLED for (int k = 0; k <= STATISTICS; k++)
                block_plane_write(tile, packet, values[k], &planes[k]);
        }
        float scale = 1 / fmaxf(block_sum(&planes[STATISTICS]), 1);
        for (int k = 0; k < STATISTICS; k++)
            means[block][k] = block_sum(&planes[k]) * scale;
    }
}

enum { BRIGHTNESS, DIRECT_VARIANCE, INDIRECT_VARIANCE };

KERNEL_INLINE void variances_within(const PixelSums *sums, Real values[STATISTICS]) {
    values[BRIGHTNESS] = real3_sum(real3_add(sums->direct, sums->indirect)) * sums_scale(sums);
    values[DIRECT_VARIANCE] = direct_variance(sums);
    values[INDIRECT_VARIANCE] = indirect_variance(sums);
}

static float displayed_deviation(float variance, float brightness) {
    return sqrtf(display_variance(real_splat(variance), real_splat(brightness))[0]);
}

// The error is least if samples go in proportion to their standard deviation (Neyman allocation).
static void plan_rounds(Tile *tile) {
    float means[BLOCKS][STATISTICS] = {0};
    block_means(tile, 0, variances_within, means);
    for (int block = 0; block < BLOCKS; block++) {
        if (!(tile->rounds[block] & 1))
            continue;
        const float *mean = means[block];
        tile->variances[block] = (BlockVariance){mean[DIRECT_VARIANCE], mean[INDIRECT_VARIANCE]};
        float deviation = displayed_deviation(mean[INDIRECT_VARIANCE], mean[BRIGHTNESS]);
        tile->rounds[block] =
            (1U << (int)fminf(0.5f + deviation / DEVIATION_PER_ROUND, MAX_ROUNDS)) - 1;
    }
}

enum { DIRECT = 1, DIRECT_SQUARE, INDIRECT, INDIRECT_SQUARE, ALBEDO };

// Direct light is demodulated, so that a pattern is not taken for a shadow. Likewise the diffuse
// part of the rest.
KERNEL_INLINE void moments(const PixelSums *sums, Real values[STATISTICS]) {
    Real scale = sums_scale(sums), albedo = real3_sum(sums->diffuse) * scale;
    values[BRIGHTNESS] = real3_sum(real3_add(sums->direct, sums->indirect)) * scale;
    values[DIRECT] = real3_sum(sums->signals[SIGNAL_DIRECT]) * scale;
    values[DIRECT_SQUARE] = values[DIRECT] * values[DIRECT];
    values[INDIRECT] = real_minf(real3_sum(sums->indirect) * scale, MAX_SIGNAL);
    values[INDIRECT_SQUARE] = values[INDIRECT] * values[INDIRECT];
    values[ALBEDO] = albedo * (1.f / 3);
}

// Whether the sky has detail finer than a pixel, or is blurred by the lens or by a pan.
KERNEL_INLINE bool sky_needs_samples(const FrameScene *scene) {
    const CameraData *first = scene->cameras.items, *last = first + scene->camera_count - 1;
    double pan = vec3_distance(vec3_from(first->forward), vec3_from(last->forward));
    return scene->render_scene->environment.map.distribution.inverse_cdf.count ||
           (!scene->orthographic &&
            pan / first->pixel_size + 2 * first->lens_radius / first->focus > SPARSE_BLUR);
}

// Whether the packet shows a mirror's image, a wide blur, or the outline of its block's box.
KERNEL_INLINE bool may_hide_detail(const Tile *tile, const TilePacket *packet) {
    const FrameScene *scene = tile->scene;
    const ResolvedSettings *settings = &scene->render_scene->settings;
    const PixelSums *sums = &packet->sums;
    Mask in_image = ints_less(packet_columns(packet->left), ints_splat(settings->width)) &
                    ints_less(packet_rows(packet->top), ints_splat(settings->height));
    Ints key = sums->surfaces[SURFACE_DIFFUSE].key;
    if (mask_any(mask_and_not(in_image, ints_equal(key, sums->surfaces[SURFACE_SPECULAR].key))))
        return true;
    if (mask_any(in_image & real_less(real_splat(SPARSE_BLUR), sums->max_blur)))
        return true;
    Mask on_body = ints_less(ints_splat(KEY_FIRST_BODY - 1), key);
    if (tile->sights[packet->block] == SEES_NO_BODY)
        return mask_any(mask_and_not(in_image, on_body)) && sky_needs_samples(scene);
    if (mask_any(mask_and_not(in_image, on_body)))
        return true;
    return mask_any(shading_load(scene, key_instance(key), in_image).is_plane);
}

static void discard_unfit_blocks(Tile *tile) {
    TilePacket *end = tile->packets + tile->count;
    for (const TilePacket *packet = tile->packets; packet < end; packet++)
        if (tile->rounds[packet->block] >> SPARSE_ROUND && may_hide_detail(tile, packet))
            tile->rounds[packet->block] = 1;
    for (TilePacket *packet = tile->packets; packet < end; packet++)
        if (tile->rounds[packet->block] == 1)
            packet->sums.samples = 0;
}

// So few samples tell their variance only by how the pixels differ.
static void judge_sparse_round(Tile *tile) {
    discard_unfit_blocks(tile);
    float means[BLOCKS][STATISTICS] = {0};
    block_means(tile, SPARSE_ROUND, moments, means);
    for (int block = 0; block < BLOCKS; block++) {
        const float *mean = means[block];
        float direct = fmaxf(mean[DIRECT_SQUARE] - mean[DIRECT] * mean[DIRECT], 0) / 3,
              indirect = fmaxf(mean[INDIRECT_SQUARE] - mean[INDIRECT] * mean[INDIRECT], 0) / 3;
        tile->variances[block] = (BlockVariance){0, indirect};
        if (displayed_deviation(direct * mean[ALBEDO] * mean[ALBEDO], mean[BRIGHTNESS]) >
                SPARSE_DIRECT_DEVIATION ||
            displayed_deviation(indirect, mean[BRIGHTNESS]) > SPARSE_INDIRECT_DEVIATION)
            tile->rounds[block] = 1;
    }
}
