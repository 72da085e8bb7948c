// Path mode: a tile's samples, one wave for each, summed for the image or for the denoiser.
#include "render/denoise/kernels/row_buffer_access.h"
#include "render/integrators/kernels/wavefront.h"
#include "render/post/kernels/tonemap.h"

_Static_assert(TILE_WIDTH *TILE_HEIGHT == WAVE_RAYS,
               "a wave has one path for each pixel of a tile");

// Noise below this share of a pixel's light is left alone.
#define FAINT_SHARE 0.006f

TileKernel THIS_BUILD(trace_tile);

// Sums over the samples of a packet's pixels. All but the first two serve the denoiser; see band.h.
typedef struct {
    Real3 value;
    Real covered;
    Real3 glow, matte, gloss;
    Real3 first_color;
    Real mixed;
    Ints key;
    Real count, width, alpha, smear;
    Real3 normal, point;
    Real3 signals[SIGNALS];
    Real squares[SIGNALS];
} Tally;

KERNEL_INLINE void tally_guides(Tally *tally, const Samples *samples, int signals) {
    const Sight *sight = &samples->sight;
    tally->glow = real3_add(tally->glow, sight->glow);
    tally->matte = real3_add(tally->matte, sight->matte);
    tally->gloss = real3_add(tally->gloss, sight->gloss);
    Mask same = ints_equal(sight->key, tally->key);
    Mask differs = colors_differ(real3_add(sight->matte, sight->glow), tally->first_color) |
                   ints_equal(sight->key & ~KEY_MATTE, ints_all(KEY_CROWD));
    tally->mixed = real_select(mask_without(same, differs), tally->mixed, real_all(1));
    same &= sight->found;
    tally->count += real_where(same, real_all(1));
    tally->normal = real3_add(tally->normal, real3_where(same, sight->normal));
    for (int k = 0; k < signals; k++) {
        Real3 signal = real3_where(same, real3_min(samples->signals[k], real3_of(MAX_SIGNAL)));
        tally->signals[k] = real3_add(tally->signals[k], signal);
        tally->squares[k] += real3_dot(signal, signal);
    }
}

KERNEL_INLINE void tally_samples(const FrameScene *stage, Tally *tally, const Samples *samples,
                                 bool is_first) {
    const Sight *sight = &samples->sight;
    Real3 value = sight_value(sight->glow, sight->matte, sight->gloss, samples->signals);
    Real covered =
        real_where(sight->found | mask_if(!stage->render_scene->plan.transparent), real_all(1));
    tally->value = is_first ? value : real3_add(tally->value, value);
    tally->covered = is_first ? covered : tally->covered + covered;
    if (!stage->render_scene->plan.denoise)
        return;
    if (is_first)
        *tally = (Tally){value,
                         covered,
                         .first_color = real3_add(sight->matte, sight->glow),
                         .key = sight->key,
                         .width = real_where(sight->found, sight->width),
                         .smear = sight->smear,
                         .alpha = real_where(sight->found, sight->alpha),
                         .point = real3_where(sight->found, sight->point)};
    tally_guides(tally, samples, signals_in(stage));
}

// The rows of a packet in a band.
typedef struct {
    Site rows[PACKET_HEIGHT];
} Block;

KERNEL_INLINE Block block_at(const Band *band, int left, int top) {
    Block block;
    for (int row = 0; row < PACKET_HEIGHT; row++)
        block.rows[row] = site_at(band, left, top + row);
    return block;
}

KERNEL_INLINE void block_write(const Block *block, int plane, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy(site_plane(block->rows[row], plane), (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE void block_write3(const Block *block, int plane, Real3 a) {
    block_write(block, plane, a.x);
    block_write(block, plane + 1, a.y);
    block_write(block, plane + 2, a.z);
}

static void store_tally(const FrameScene *stage, const RenderBuffers *canvas, const Tally *tally,
                        int left, int top) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Real of_all = real_all(1 / (float)plan->samples), of_main = 1 / real_above(tally->count, 1);
    // How far packets overhang the picture depends on their width, so that part must count for
    // nothing.
    Mask within = ints_less(packet_columns(left), ints_all(plan->width));
    Block guides = block_at(&canvas->guides, left, top),
          signals = block_at(signals_before(canvas, 0), left, top);
    block_write(&guides, GUIDE_KEY, real_where(within, (Real)tally->key));
    block_write(&guides, GUIDE_COUNT, tally->count);
    block_write3(&guides, GUIDE_NORMAL, real3_scale(tally->normal, of_main));
    block_write3(&guides, GUIDE_POINT, tally->point);
    block_write(&guides, GUIDE_WIDTH, tally->width);
    block_write(&guides, GUIDE_SMEAR, tally->smear);
    block_write(&guides, GUIDE_ALPHA, tally->alpha);
    Real faint = FAINT_SHARE * FAINT_SHARE * squared_gap(tally->value, tally->glow);
    block_write(&guides, GUIDE_FAINT_MATTE,
                faint / (real3_dot(tally->matte, tally->matte) + 1e-9f));
    block_write(&guides, GUIDE_FAINT_GLOSS,
                faint / (real3_dot(tally->gloss, tally->gloss) + 1e-9f));
    block_write3(&guides, GUIDE_GLOW, real3_scale(tally->glow, of_all));
    block_write3(&guides, GUIDE_MATTE, real3_scale(tally->matte, of_all));
    block_write3(&guides, GUIDE_GLOSS, real3_scale(tally->gloss, of_all));
    block_write3(&guides, GUIDE_RAW, real3_scale(tally->value, of_all));
    block_write(&guides, GUIDE_COVERAGE, tally->covered / (float)plan->samples);
    block_write(&guides, GUIDE_MIXED, tally->mixed);
    for (int k = 0; k < signals_in(stage); k++) {
        Real3 mean = real3_scale(tally->signals[k], of_main);
        block_write3(&signals, k * PLANES_A_SIGNAL, mean);
        block_write(&signals, k * PLANES_A_SIGNAL + NOISE_PLANE,
                    real_above(tally->squares[k] - real3_dot(mean, tally->signals[k]), 0));
    }
}

void THIS_BUILD(trace_tile)(const FrameScene *stage, const RenderBuffers *canvas, Image *image,
                            int left, int top) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Launch launches[WAVE_PACKETS];
    Tally tallies[WAVE_PACKETS];
    Wave wave;
    wave.stage = stage;
    wave.packets = 0;
    for (int y = top; y < top + TILE_HEIGHT && y < plan->height; y += PACKET_HEIGHT) {
        for (int x = left; x < left + TILE_WIDTH && x < plan->width; x += PACKET_WIDTH) {
            launches[wave.packets].x = packet_columns(x);
            launches[wave.packets++].y = packet_rows(y);
        }
    }
    int sample = 0;
    do {
        for (Launch *launch = launches; launch < launches + wave.packets; launch++)
            launch->turn =
                dice_for(launch->x, launch->y, ints_all(sample), plan->samples, plan->seed).turn;
        launch_all(stage, plan->seed, launches, wave.packets);
        wave_trace(&wave, launches);
        for (int packet = 0; packet < wave.packets; packet++)
            tally_samples(stage, &tallies[packet], &wave.samples[packet], sample == 0);
    } while (++sample < plan->samples);
    for (int packet = 0; packet < wave.packets; packet++) {
        const Tally *tally = &tallies[packet];
        if (plan->denoise)
            store_tally(stage, canvas, tally, launches[packet].x[0], launches[packet].y[0]);
        else
            develop_packet(plan, real3_scale(tally->value, 1 / real_above(tally->covered, 1)),
                           tally->covered / (float)plan->samples, launches[packet].x[0],
                           launches[packet].y[0], image);
    }
}
