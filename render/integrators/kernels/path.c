// Path tracer's tile loop: one wavefront per sample, accumulated for the image or for the denoiser.
// With the denoiser it samples adaptively: see adaptive_rounds.h.
#include "render/film/kernels/tonemap.h"
#include "render/integrators/kernels/adaptive_rounds.h"
#include "render/integrators/kernels/store_sums.h"

PathTileKernel KERNEL_VARIANT(path_render_tile);

static void tile_begin(Tile *tile, const FrameScene *scene, const RenderBuffers *buffers, int left,
                       int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    tile->scene = scene;
    tile->reprojection = buffers->reprojection;
    tile->left = left;
    tile->top = top;
    tile->count = 0;
    for (int block = 0; block < BLOCKS; block++) {
        tile->rounds[block] = 1;
        for (int k = 0; k < BLOCK_SIDE * BLOCK_SIDE / LANES; k++) {
            int x = left + block % BLOCKS_ACROSS * BLOCK_SIDE + k * PACKET_WIDTH % BLOCK_SIDE,
                y = top + block / BLOCKS_ACROSS * BLOCK_SIDE +
                    k * PACKET_WIDTH / BLOCK_SIDE * PACKET_HEIGHT;
            if (x >= settings->width || y >= settings->height)
                continue;
            CellMode mode = cell_mode_at(buffers->cells, x, y);
            if (mode == CELL_COPY) {
                store_not_drawn(scene, buffers, x, y);
                continue;
            }
            TilePacket *packet = &tile->packets[tile->count++];
            packet->may_reuse = mode == CELL_RELIGHT;
            packet->left = x;
            packet->top = y;
            packet->block = block;
            packet->sums.samples = 0;
        }
    }
}

// A pixel's only ray has the least error at its centre, where patterns are filtered over all of it.
static void centre_rays(const FrameScene *scene, CameraPacket *primaries, int count,
                        uint32_t seed) {
    SAMPLE_EACH(primaries, count, u_light, seed, DIM_LIGHT, 0);
    for (CameraPacket *primary = primaries; primary < primaries + count; primary++) {
        Real2 time = random_2d((Sampler){primary->sobol_index, seed}, DIM_TIME, 0);
        primary->camera_sample = (CameraSample){{real_splat(0.5f), real_splat(0.5f)}, .time = time};
        primary->rays = camera_rays(scene, primary->x, primary->y, &primary->camera_sample);
        primary->is_central = true;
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
        if (!(tile->rounds[packet->block] >> round & 1))
            continue;
        primaries[packets].x = packet_columns(packet->left);
        primaries[packets].y = packet_rows(packet->top);
        samples[packets].reprojection = packet->may_reuse ? tile->reprojection : NULL;
        sums[packets++] = &packet->sums;
    }
    wavefront.packets = packets;
    bool is_sparse = round == SPARSE_ROUND;
    int count = is_sparse ? settings->samples / SPARSE_DIVISOR : settings->samples;
    bool is_central = is_sparse && count == 1;
    int grid = is_central ? CENTRAL_GRID : settings->grid;
    for (int sample = 0; packets && sample < count; sample++) {
        // The index is bit-reversed, so the round picks a far part of the sequence.
        for (CameraPacket *primary = primaries; primary < primaries + packets; primary++)
            primary->sobol_index =
                (uint32_t)round ^
                sampler_start(primary->x, primary->y, ints_splat(sample), count, settings->seed)
                    .sobol_index;
        if (is_central)
            centre_rays(scene, primaries, packets, settings->seed);
        else
            generate_camera_packets(scene, settings->seed, primaries, packets);
        trace_camera_paths(&wavefront, primaries, grid, samples);
        for (int packet = 0; packet < packets; packet++)
            accumulate_samples(scene, sums[packet], &samples[packet]);
    }
}

// An edge that a sparse round misses at its block's border shows only against the pixels beyond.
static bool is_drawn_with_border(const ResolvedSettings *settings, CellModes cells, int left,
                                 int top) {
    for (int y = top - CELL_SIDE; cells.modes && y <= top + BLOCK_SIDE; y += CELL_SIDE)
        for (int x = left - CELL_SIDE; x <= left + BLOCK_SIDE; x += CELL_SIDE)
            if (x >= 0 && y >= 0 && x < settings->width && y < settings->height &&
                cell_mode_at(cells, x, y) == CELL_COPY)
                return false;
    return true;
}

// One ray is too few for a blended body's outline.
static Sight block_sight(const FrameScene *scene, int left, int top) {
    for (Blending blending = 0; blending < BLENDED_SETS; blending++) {
        const FrameScene *set = blended_set(scene, blending);
        if (set &&
            (set->opaque.planes.count || sight_through(set, left, top, BLOCK_SIDE) != SEES_NO_BODY))
            return SEES_MORE;
    }
    return sight_through(scene, left, top, BLOCK_SIDE);
}

static void trace_adaptively(Tile *tile, CellModes cells) {
    const ResolvedSettings *settings = &tile->scene->render_scene->settings;
    // Light from emissive bodies is sampled, and one sample of it filters a few percent too dark.
    if (settings->samples >= SPARSE_DIVISOR && !has_emitters(tile->scene)) {
        for (int block = 0; block < BLOCKS; block++) {
            int left = tile->left + block % BLOCKS_ACROSS * BLOCK_SIDE,
                top = tile->top + block / BLOCKS_ACROSS * BLOCK_SIDE;
            tile->sights[block] = block_sight(tile->scene, left, top);
            if (tile->sights[block] != SEES_MORE &&
                is_drawn_with_border(settings, cells, left, top))
                tile->rounds[block] = 1 << SPARSE_ROUND;
        }
        trace_round(tile, SPARSE_ROUND);
        judge_sparse_round(tile);
    }
    trace_round(tile, 0);
    plan_rounds(tile);
    for (int round = 1; round < MAX_ROUNDS; round++)
        trace_round(tile, round);
}

void KERNEL_VARIANT(path_render_tile)(const FrameScene *scene, const RenderBuffers *buffers,
                                      Image *image, int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Tile tile;
    tile_begin(&tile, scene, buffers, left, top);
    if (!tile.count)
        return;
    if (settings->denoise)
        trace_adaptively(&tile, buffers->cells);
    else
        trace_round(&tile, 0);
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
