// The denoiser's last step, from its colour to the image. Regions that defocus or motion blur
// spreads over many pixels have no fine detail, so their residual noise is blurred away.
#include "render/denoise/denoise.h"
#include "render/film/kernels/row_buffer_access.h"
#include "render/film/kernels/tonemap.h"
#include "render/reuse/anchor.h"

ResolveKernel KERNEL_VARIANT(resolve_row);

// From 0 for a blur of 2 pixels to 1 for one of 6.
KERNEL_INLINE Real blur_weight_at(RowCursor cursor) {
    return real_clamp(0.25f * cursor_read(cursor, GUIDE_BLUR) - 0.5f, 0, 1);
}

KERNEL_INLINE Real to_level(Real value) { return real_round(MAX_LEVEL * real_clamp(value, 0, 1)); }

KERNEL_INLINE void store_anchor_run(const FrameScene *scene, const RenderBuffers *buffers,
                                    Real3 color, Real alpha, int x, int y) {
    const Anchor *anchor = buffers->anchor;
    int32_t index = anchor_index(anchor, x, y);
    real_store_unaligned(
        anchor->colors[0].items + index,
        (Real)((Uints)ints_from_real(color.x) | (Uints)ints_from_real(color.y) << 16));
    real_store_unaligned(
        anchor->colors[1].items + index,
        (Real)((Uints)ints_from_real(color.z) | (Uints)ints_from_real(alpha) << 16));
    RowCursor guide = cursor_at(&buffers->guides, x, y),
              signals = cursor_at(pass_input(buffers, ATROUS_PASSES), x, y);
    Real3 indirect = cursor_read3(signals, SIGNAL_INDIRECT * PLANES_PER_SIGNAL),
          specular = signal_count(scene) == SIGNALS
                         ? cursor_read3(signals, SIGNAL_SPECULAR * PLANES_PER_SIGNAL)
                         : real3_splat(0);
    Real fields[] = {cursor_read(guide, GUIDE_KEY),
                     cursor_read(guide, surface_plane(surface_count(scene) - 1, GUIDE_KEY)),
                     indirect.x,
                     indirect.y,
                     indirect.z,
                     specular.x,
                     specular.y,
                     specular.z};
    uint32_t indices[LANES];
    real_store_unaligned(indices, (Real)(ints_iota() + index));
    real_scatter((float *)anchor->light.items, indices, fields);
}

KERNEL_INLINE void write_drawn_pixels(const PackedPixels *pixels, CellModes cells, Image *image,
                                      int x, int y) {
    int step = cells.modes ? CELL_SIDE : LANES;
    for (int lane = 0; lane < LANES && x + lane < image->width; lane += step)
        if (cell_mode_at(cells, x + lane, y) != CELL_COPY)
            write_pixels(pixels, lane,
                         image->width - x - lane < step ? image->width - x - lane : step, image,
                         x + lane, y);
}

void KERNEL_VARIANT(resolve_row)(const FrameScene *scene, const RenderBuffers *buffers,
                                 Image *image, int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowCursor rows[3];
    for (int row = 0; row < 3; row++)
        rows[row] = cursor_near(&buffers->guides, y, row - 1, settings->height);
    for (int x = 0; x < settings->width; x += LANES) {
        if (!cells_are_drawn(buffers->cells, x, y, LANES))
            continue;
        RowCursor centre = cursor_offset(rows[1], x);
        Real3 sum = cursor_read3(centre, GUIDE_COLOR);
        Real coverage = cursor_read(centre, GUIDE_COVERAGE), blur_weight = blur_weight_at(centre),
             total = real_splat(1);
        for (int tap = 0; tap < 9 && mask_any(real_positive(blur_weight));
             tap += tap == 3 ? 2 : 1) {
            RowCursor other = cursor_offset(rows[tap / 3], x + tap % 3 - 1);
            Mask in_image = ints_less(ints_iota() + x + tap % 3 - 1, ints_splat(settings->width));
            Real weight = real_where(in_image, real_min(blur_weight, blur_weight_at(other)) *
                                                   (tap % 2 ? 0.8f : 0.6f));
            sum = real3_add_scaled(sum, cursor_read3(other, GUIDE_COLOR), weight);
            coverage += weight * cursor_read(other, GUIDE_COVERAGE);
            total += weight;
        }
        Real alpha = settings->transparent ? real_clamp(coverage / total, 0, 1) : real_splat(1);
        Real3 color =
            display_color(settings, real3_scale(sum, 1 / (total * real_maxf(alpha, 1e-6f))));
        color = (Real3){to_level(color.x), to_level(color.y), to_level(color.z)};
        if (buffers->anchor) {
            store_anchor_run(scene, buffers, color, to_level(alpha), x, y);
        } else {
            PackedPixels pixels =
                pack_levels(settings, color, to_level(alpha), ints_iota() + x, ints_splat(y));
            write_drawn_pixels(&pixels, buffers->cells, image, x, y);
        }
    }
}
