// Phong mode: where its samples go. A first pass takes one at each pixel's centre. Where that shows
// an edge, the pixel's whole grid follows, side by side in a packet, so that those rays stay
// together.
#include "render/integrators/kernels/phong_shading.h"
#include "render/post/kernels/tonemap.h"
#include "render/renderer.h"

enum { PITCH = PANEL_WIDTH + 2, ROWS = PANEL_HEIGHT + 2, PIXELS = PITCH * ROWS, BLOCK = 8 };

// Of the root of linear light, which is near enough to how it is seen: about 3 and 20 levels of
// 255.
#define MAX_BEND 0.013f
#define MAX_BEND_IN_A_PATTERN 0.08f

// Packets whose rays are made together; see launch_all.
enum { PACKETS_A_BATCH = 16 };

PanelKernel THIS_BUILD(draw_panel);

// Each array has a border of one pixel, and room for a packet to overhang.
typedef struct {
    const FrameScene *stage;
    Sheaf *sheaves;
    int left, top, width, height; // of the part in the image
    float light[3][PIXELS + LANES];
    float coverage[PIXELS + LANES];
    int32_t body[PIXELS + LANES], lamps[PIXELS + LANES];
    int32_t edges[PIXELS + LANES]; // the pixels that need their grid, as indices
    int edge_count;
} Panel;

// Evenly spread, from a start that differs from pixel to pixel.
KERNEL_INLINE Real shutter_share(const Shot *shot, uint32_t seed) {
    Words start = tet_mesh_bits(shot->x, shot->y) + seed * 0x9e3779b9U;
    // Four samples take a quarter of the time each, so only the start within a quarter counts.
    if (shot->grid == 2)
        return even_share((start >> 2) + ((Words)(shot->sample + shot->x + 2 * shot->y) << 30));
    // A step of the golden ratio keeps time from running down the grid's rows.
    return even_share(start + (Words)shot->sample * 0x9e3779b9U);
}

// Sets the rays of shots whose pixels and samples are set.
KERNEL_FUNCTION void aim(const Shot *shots, int count, Rays *rays) {
    for (const Shot *shot = shots; shot < shots + count; shot++) {
        const FrameScene *stage = shot->stage;
        float grid = (float)shot->grid;
        Real sample = real_from_ints(shot->sample),
             row = real_from_ints(ints_from_real((sample + 0.5f) * (1 / grid)));
        Chances chances = {.pixel = {real_all(0.5f), real_all(0.5f)}};
        if (grid > 1)
            chances.pixel =
                (Real2){(sample - row * grid + 0.5f) * (1 / grid), (row + 0.5f) * (1 / grid)};
        uint32_t samples = (uint32_t)(shot->grid * shot->grid),
                 seed = stage->render_scene->plan.seed;
        if (stage->anything_moves)
            chances.time.x = shutter_share(shot, seed);
        if (stage->has_aperture)
            chances.lens =
                roll(dice_for(shot->x, shot->y, shot->sample, (int)samples, seed), USE_LENS, 0);
        *rays++ = camera_rays(stage, shot->x, shot->y, &chances);
    }
}

// Unless the background is transparent, every sample counts. Those that do not are black.
KERNEL_FUNCTION Real3 take(Shot *shot, const Rays *rays, Real *coverage) {
    Real3 value = shot_value(shot, rays);
    Mask counts = ints_less(ints_all(NO_BODY), shot->body) |
                  mask_if(!shot->stage->render_scene->plan.transparent);
    *coverage = real_where(counts, real_all(1));
    return real3_where(counts, value);
}

KERNEL_INLINE void store_packet(void *plane, int index, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy((float *)plane + index + row * PITCH, (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE Ints ints_clamp(Ints a, int last) {
    return ints_from_real(real_clamp(real_from_ints(a), 0, (float)last));
}

// With a `border` of 1, also the pixels round the panel; at the image's sides those repeat its own.
static void take_centres(Panel *panel, int border) {
    const ResolvedSettings *plan = &panel->stage->render_scene->plan;
    Shot shots[PITCH / PACKET_WIDTH];
    Rays rays[PITCH / PACKET_WIDTH];
    int packets = (panel->width + 2 * border + PACKET_WIDTH - 1) / PACKET_WIDTH;
    for (int row = 0; row < panel->height + 2 * border; row += PACKET_HEIGHT) {
        for (int k = 0; k == 0 || k < packets; k++)
            shots[k] = (Shot){panel->stage, panel->sheaves, 1,
                              ints_clamp(packet_columns(panel->left - border + k * PACKET_WIDTH),
                                         plan->width - 1),
                              ints_clamp(packet_rows(panel->top - border + row), plan->height - 1)};
        aim(shots, packets, rays);
        for (int k = 0; k < packets; k++) {
            Real coverage;
            Real3 value = take(&shots[k], &rays[k], &coverage);
            int index = row * PITCH + k * PACKET_WIDTH;
            store_packet(panel->light[0], index, value.x);
            store_packet(panel->light[1], index, value.y);
            store_packet(panel->light[2], index, value.z);
            store_packet(panel->coverage, index, coverage);
            if (border) {
                store_packet(panel->body, index, (Real)shots[k].body);
                store_packet(panel->lamps, index, (Real)shots[k].lamps);
            }
        }
    }
}

// The greatest second difference of the light as it is seen, in any of four directions.
KERNEL_INLINE Real bend_at(const float *light) {
    static const int steps[] = {1, PITCH - 1, PITCH, PITCH + 1};
    Real own = real_read(light), bend = real_all(0), least = own;
    UNROLLED for (size_t k = 0; k < COUNT_OF(steps); k++) {
        Real before = real_read(light - steps[k]), after = real_read(light + steps[k]);
        bend = real_max(bend, real_abs(before + after - 2 * own));
        least = real_min(least, real_min(before, after));
    }
    return bend / (2 * real_sqrt(real_above(0.5f * (own + least), 0.003f)));
}

KERNEL_INLINE Mask edges_at(const Panel *panel, int index) {
    Ints body = (Ints)real_read(panel->body + index), lamps = (Ints)real_read(panel->lamps + index);
    Ints changes = ints_all(0), patterned = lamps;
    UNROLLED for (int k = 0; k < 8; k++) {
        int other = index + ((k + k / 4) / 3 - 1) * PITCH + (k + k / 4) % 3 - 1;
        Ints its_lamps = (Ints)real_read(panel->lamps + other);
        changes |= ((Ints)real_read(panel->body + other) ^ body) | ((its_lamps ^ lamps) & ~1);
        patterned |= its_lamps;
    }
    Real bend =
        real_max(bend_at(panel->light[0] + index),
                 real_max(bend_at(panel->light[1] + index), bend_at(panel->light[2] + index)));
    Real most =
        real_select(ints_have(patterned, 1), real_all(MAX_BEND_IN_A_PATTERN), real_all(MAX_BEND));
    return mask_without(mask_all(), ints_equal(changes, ints_all(0)) & real_less(bend, most));
}

// `bits` has a word for each of the rows' first 64 pixels, then for their next 64, and so on.
KERNEL_INLINE void list_edges(Panel *panel, int first_row, const uint64_t *bits) {
    for (int block = 0; block < PITCH / BLOCK; block++) {
        uint64_t left = 0;
        UNROLLED for (int row = 0; row < BLOCK; row++) left |=
            (bits[block / 8 * BLOCK + row] >> block % 8 * BLOCK & 255) << row * BLOCK;
        for (; left; left &= left - 1) {
            int bit = __builtin_ctzll(left);
            panel->edges[panel->edge_count++] =
                (first_row + bit / BLOCK) * PITCH + block * BLOCK + bit % BLOCK + 1;
        }
    }
}

// They are listed block by block, so that a packet's pixels lie close and mostly see the same
// bodies.
static void find_edges(Panel *panel, bool everywhere) {
    for (int first_row = 1; first_row <= panel->height; first_row += BLOCK) {
        uint64_t bits[PITCH / 64 * BLOCK] = {0};
        for (int row = first_row; row < first_row + BLOCK && row <= panel->height; row++) {
            for (int column = 0; column < panel->width; column += LANES) {
                Mask edges = mask_below(panel->width - column) &
                             (everywhere ? mask_all() : edges_at(panel, row * PITCH + column + 1));
                bits[column / 64 * BLOCK + row - first_row] |= (uint64_t)mask_bits(edges)
                                                               << column % 64;
            }
        }
        list_edges(panel, first_row, bits);
    }
}

// A place in the series of all the edge pixels' samples.
typedef struct {
    int edge, sample;
} Cursor;

// Spare lanes at the end go through the last pixel again.
KERNEL_INLINE Shot next_shot(const Panel *panel, int samples, Cursor *cursor) {
    Ints sample = ints_counting() + cursor->sample, index = ints_all(panel->edges[cursor->edge]);
    for (cursor->sample += LANES; cursor->sample >= samples; cursor->sample -= samples) {
        Mask later = ints_less(ints_all(samples - 1), sample);
        cursor->edge++;
        sample = ints_select(later, sample - samples, sample);
        if (cursor->edge < panel->edge_count)
            index = ints_select(later, ints_all(panel->edges[cursor->edge]), index);
    }
    return (Shot){panel->stage,
                  panel->sheaves,
                  panel->stage->render_scene->plan.grid,
                  panel->left - 1 + (index & (PITCH - 1)),
                  panel->top - 1 + (Ints)((Words)index / PITCH),
                  sample};
}

// Each pixel's samples are summed in their own order, whatever packets they fall in.
static void take_grids(Panel *panel) {
    int samples = panel->stage->render_scene->plan.samples;
    Cursor taken = {0}, summed = {0};
    float sums[4] = {0}, share = 1 / (float)samples;
    while (taken.edge < panel->edge_count) {
        Shot shots[PACKETS_A_BATCH];
        Rays rays[PACKETS_A_BATCH];
        float values[4][PACKETS_A_BATCH * LANES];
        int packets = 0;
        while (packets < PACKETS_A_BATCH && taken.edge < panel->edge_count)
            shots[packets++] = next_shot(panel, samples, &taken);
        aim(shots, packets, rays);
        for (int k = 0; k < packets; k++) {
            Real coverage;
            Real3 value = take(&shots[k], &rays[k], &coverage);
            real_write(values[0] + k * LANES, value.x);
            real_write(values[1] + k * LANES, value.y);
            real_write(values[2] + k * LANES, value.z);
            real_write(values[3] + k * LANES, coverage);
        }
        for (int ray = 0; ray < packets * LANES && summed.edge < panel->edge_count; ray++) {
            UNROLLED for (int k = 0; k < 4; k++) sums[k] += values[k][ray];
            if (++summed.sample < samples)
                continue;
            int index = panel->edges[summed.edge];
            UNROLLED for (int k = 0; k < 3; k++) panel->light[k][index] =
                sums[k] / (sums[3] > 1 ? sums[3] : 1);
            panel->coverage[index] = sums[3] * share;
            UNROLLED for (int k = 0; k < 4; k++) sums[k] = 0;
            summed = (Cursor){summed.edge + 1, 0};
        }
    }
}

void THIS_BUILD(draw_panel)(const FrameScene *stage, Image *image, int left, int top,
                            Sightlines *sightlines) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Panel panel;
    Sheaf sheaves[BUNDLES];
    sheaves_begin(sheaves);
    panel.stage = stage;
    panel.sheaves = sightlines ? sheaves : NULL;
    panel.left = left;
    panel.top = top;
    panel.width = plan->width - left < PANEL_WIDTH ? plan->width - left : PANEL_WIDTH;
    panel.height = plan->height - top < PANEL_HEIGHT ? plan->height - top : PANEL_HEIGHT;
    panel.edge_count = 0;
    int border = plan->samples > 1;
    bool everywhere = border && (!plan->adaptive || stage->has_thin_bodies);
    if (!everywhere)
        take_centres(&panel, border);
    if (border) {
        find_edges(&panel, everywhere);
        take_grids(&panel);
    }
    if (sightlines)
        sheaves_end(sheaves, sightlines);
    for (int row = 0; row < panel.height; row++) {
        for (int column = 0; column < panel.width; column += LANES) {
            int index = (row + border) * PITCH + column + border;
            Real3 light = {real_read(panel.light[0] + index), real_read(panel.light[1] + index),
                           real_read(panel.light[2] + index)};
            develop_run(plan, light, real_read(panel.coverage + index), left + column, top + row,
                        panel.width - column, image);
        }
    }
}
