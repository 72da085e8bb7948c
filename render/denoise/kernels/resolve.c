// The denoiser's last step, from its colour to the image. Regions that defocus or motion blur
// spreads over many pixels have no fine detail, so their residual noise is blurred away.
#include "render/denoise/denoise.h"
#include "render/film/kernels/row_buffer_access.h"
#include "render/film/kernels/tonemap.h"

ResolveKernel KERNEL_VARIANT(resolve_row);

// From 0 for a blur of 2 pixels to 1 for one of 6.
KERNEL_INLINE Real blur_weight_at(RowCursor cursor) {
    return real_clamp(0.25f * cursor_read(cursor, GUIDE_BLUR) - 0.5f, 0, 1);
}

void KERNEL_VARIANT(resolve_row)(const FrameScene *scene, const RenderBuffers *buffers,
                                 Image *image, int y) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    RowCursor rows[3];
    for (int row = 0; row < 3; row++)
        rows[row] = cursor_near(&buffers->guides, y, row - 1, settings->height);
    for (int x = 0; x < settings->width; x += LANES) {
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
        tonemap_run(settings, real3_scale(sum, 1 / (total * real_maxf(alpha, 1e-6f))), alpha, x, y,
                    settings->width - x, image);
    }
}
