// Path tracer's tile loop: one wavefront per sample, accumulated for the image or for the denoiser.
// With the denoiser it samples adaptively: blocks of pixels that are noisy get more rounds.
#include "render/film/kernels/tonemap.h"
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

// A block gets a round of samples for each time that its samples' standard deviation, as it is
// displayed, holds this.
#define DEVIATION_PER_ROUND 0.12f

PathTileKernel KERNEL_VARIANT(path_render_tile);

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
    int rounds[BLOCKS];
    BlockVariance variances[BLOCKS];
} Tile;

static void tile_begin(Tile *tile, const FrameScene *scene, const RenderBuffers *buffers, int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    tile->scene = scene;
    tile->reprojection = buffers->reprojection;
    tile->left = left;
    tile->top = top;
    tile->count = 0;
    for (int y = 0; y < PATH_TILE_HEIGHT && top + y < settings->height; y += PACKET_HEIGHT) {
        for (int x = 0; x < PATH_TILE_WIDTH && left + x < settings->width; x += PACKET_WIDTH) {
            CellMode mode = cell_mode_at(buffers->cells, left + x, top + y);
            if (mode == CELL_COPY) {
                store_not_drawn(scene, buffers, left + x, top + y);
                continue;
            }
            TilePacket *packet = &tile->packets[tile->count++];
            packet->may_reuse = mode == CELL_RELIGHT;
            packet->left = left + x;
            packet->top = top + y;
            packet->block = y / BLOCK_SIDE * BLOCKS_ACROSS + x / BLOCK_SIDE;
            packet->sums.samples = 0;
        }
    }
}

// Each round is stratified by itself, within pixels and across them.
static void trace_round(Tile *tile, int round) {
    const FrameScene *scene = tile->scene;
    const ResolvedSettings *settings = &scene->render_scene->settings;
    CameraPacket primaries[STREAM_PACKETS];
    PixelSamples samples[STREAM_PACKETS];
    PixelSums *sums[STREAM_PACKETS];
    Wavefront wavefront;
    wavefront.scene = scene;
    int packets = 0;
    for (TilePacket *packet = tile->packets; packet < tile->packets + tile->count; packet++) {
        if (round && round >= tile->rounds[packet->block])
            continue;
        primaries[packets].x = packet_columns(packet->left);
        primaries[packets].y = packet_rows(packet->top);
        samples[packets].reprojection = packet->may_reuse ? tile->reprojection : NULL;
        sums[packets++] = &packet->sums;
    }
    wavefront.packets = packets;
    for (int sample = 0; packets && sample < settings->samples; sample++) {
        // The index is bit-reversed, so the round picks a far part of the sequence.
        for (CameraPacket *primary = primaries; primary < primaries + packets; primary++)
            primary->sobol_index =
                (uint32_t)round ^ sampler_start(primary->x, primary->y, ints_splat(sample),
                                                settings->samples, settings->seed)
                                      .sobol_index;
        generate_camera_packets(scene, settings->seed, primaries, packets);
        trace_camera_paths(&wavefront, primaries, samples);
        for (int packet = 0; packet < packets; packet++)
            accumulate_samples(scene, sums[packet], &samples[packet]);
    }
}

// One value for each pixel of a tile; 0 outside the image.
typedef struct {
    float rows[PATH_TILE_HEIGHT][PATH_TILE_WIDTH];
} TilePlane;

KERNEL_INLINE void tile_plane_write(const Tile *tile, const TilePacket *packet, Real values,
                                    TilePlane *plane) {
    const ResolvedSettings *settings = &tile->scene->render_scene->settings;
    values = real_where(ints_less(packet_columns(packet->left), ints_splat(settings->width)) &
                            ints_less(packet_rows(packet->top), ints_splat(settings->height)),
                        values);
    for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy(&plane->rows[packet->top - tile->top + row][packet->left - tile->left],
               (const float *)&values + row * PACKET_WIDTH, PACKET_WIDTH * sizeof(float));
}

// In an order that does not depend on the SIMD width.
static float block_sum(const TilePlane *plane, int block) {
    float columns[BLOCK_SIDE] = {0}, sum = 0;
    for (int y = 0; y < BLOCK_SIDE; y++)
        for (int x = 0; x < BLOCK_SIDE; x++)
            columns[x] += plane->rows[block / BLOCKS_ACROSS * BLOCK_SIDE + y]
                                     [block % BLOCKS_ACROSS * BLOCK_SIDE + x];
    for (int x = 0; x < BLOCK_SIDE; x++)
        sum += columns[x];
    return sum;
}

// The error is least if samples go in proportion to their standard deviation (Neyman allocation).
static void plan_rounds(Tile *tile) {
    TilePlane pixels = {0}, direct = {0}, indirect = {0}, brightness = {0};
    for (const TilePacket *packet = tile->packets; packet < tile->packets + tile->count; packet++) {
        const PixelSums *sums = &packet->sums;
        tile_plane_write(tile, packet, real_splat(1), &pixels);
        tile_plane_write(tile, packet, indirect_variance(sums), &indirect);
        tile_plane_write(tile, packet, direct_variance(sums), &direct);
        tile_plane_write(tile, packet,
                         real3_sum(real3_add(sums->direct, sums->indirect)) * sums_scale(sums),
                         &brightness);
    }
    for (int block = 0; block < BLOCKS; block++) {
        float count = fmaxf(block_sum(&pixels, block), 1);
        tile->variances[block] =
            (BlockVariance){block_sum(&direct, block) / count, block_sum(&indirect, block) / count};
        float shown = display_variance(real_splat(tile->variances[block].indirect),
                                       real_splat(block_sum(&brightness, block) / count))[0];
        tile->rounds[block] = (int)fminf(0.5f + sqrtf(shown) / DEVIATION_PER_ROUND, MAX_ROUNDS);
    }
}

void KERNEL_VARIANT(path_render_tile)(const FrameScene *scene, const RenderBuffers *buffers,
                                      Image *image, int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Tile tile;
    tile_begin(&tile, scene, buffers, left, top);
    if (!tile.count)
        return;
    for (int round = 0; round < (settings->denoise ? MAX_ROUNDS : 1); round++) {
        trace_round(&tile, round);
        if (settings->denoise && round == 0)
            plan_rounds(&tile);
    }
    for (const TilePacket *packet = tile.packets; packet < tile.packets + tile.count; packet++) {
        const PixelSums *sums = &packet->sums;
        if (settings->denoise)
            store_sums(scene, buffers, sums, tile.variances[packet->block], packet->left,
                       packet->top);
        else
            tonemap_packet(settings,
                           real3_scale(real3_add(sums->direct, sums->indirect), sums_scale(sums)),
                           sums_coverage(sums), packet->left, packet->top, image);
    }
}
