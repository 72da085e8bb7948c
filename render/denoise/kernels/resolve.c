// The denoiser's last step, from its picture to the image. What the lens or the shutter has spread
// over many pixels has no fine detail, so any grain that is left there is smoothed away.
#include "render/denoise/kernels/row_buffer_access.h"
#include "render/post/kernels/tonemap.h"

PrintKernel THIS_BUILD(print_row);

// From 0 for a smear of 2 pixels to 1 for one of 6.
KERNEL_INLINE Real softness_at(Site site) {
    return real_clamp(0.25f * site_read(site, GUIDE_SMEAR) - 0.5f, 0, 1);
}

void THIS_BUILD(print_row)(const FrameScene *stage, const RenderBuffers *canvas, Image *image,
                           int y) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Site rows[3];
    for (int row = 0; row < 3; row++)
        rows[row] = site_near(&canvas->guides, y, row - 1, plan->height);
    for (int x = 0; x < plan->width; x += LANES) {
        Site own = site_beside(rows[1], x);
        Real3 sum = site_read3(own, GUIDE_RAW);
        Real coverage = site_read(own, GUIDE_COVERAGE), softness = softness_at(own),
             total = real_all(1);
        for (int tap = 0; tap < 9 && mask_any(real_positive(softness)); tap += tap == 3 ? 2 : 1) {
            Site other = site_beside(rows[tap / 3], x + tap % 3 - 1);
            Mask within = ints_less(ints_counting() + x + tap % 3 - 1, ints_all(plan->width));
            Real weight = real_where(within, real_min(softness, softness_at(other)) *
                                                 (tap % 2 ? 0.8f : 0.6f));
            sum = real3_add_scaled(sum, site_read3(other, GUIDE_RAW), weight);
            coverage += weight * site_read(other, GUIDE_COVERAGE);
            total += weight;
        }
        Real share = plan->transparent ? real_clamp(coverage / total, 0, 1) : real_all(1);
        develop_run(plan, real3_scale(sum, 1 / (total * real_above(share, 1e-6f))), share, x, y,
                    plan->width - x, image);
    }
}
