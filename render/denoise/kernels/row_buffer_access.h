// Reading and writing the denoiser's bands, a run of pixels at a time.
#pragma once

#include "render/kernel.h"
#include "render/renderer.h"

// A pixel in a Band.
typedef struct {
    float *first_plane;
    size_t pitch;
} Site;

KERNEL_INLINE Site site_at(const Band *band, int x, int y) {
    return (Site){band_row(band, y) + x, band->pitch};
}
// The start of the row that far below row y, or of row y itself if that is outside the picture.
KERNEL_INLINE Site site_near(const Band *band, int y, int below, int height) {
    return site_at(band, 0, y + below < 0 || y + below >= height ? y : y + below);
}

KERNEL_INLINE Site site_beside(Site site, int pixels) {
    return (Site){site.first_plane + pixels, site.pitch};
}
KERNEL_INLINE float *site_plane(Site site, int plane) {
    return site.first_plane + (size_t)plane * site.pitch;
}
KERNEL_INLINE Real site_read(Site site, int plane) { return real_read(site_plane(site, plane)); }
KERNEL_INLINE void site_write(Site site, int plane, Real a) {
    real_write(site_plane(site, plane), a);
}

KERNEL_INLINE Real3 site_read3(Site site, int plane) {
    return (Real3){site_read(site, plane), site_read(site, plane + 1), site_read(site, plane + 2)};
}

KERNEL_INLINE void site_write3(Site site, int plane, Real3 a) {
    site_write(site, plane, a.x);
    site_write(site, plane + 1, a.y);
    site_write(site, plane + 2, a.z);
}

// A pass reads more rows at once than the processor's own prefetching can follow.
KERNEL_INLINE void prefetch_planes(const Site *rows, int row_count, int x, int first, int count) {
    enum { AHEAD = 64 };
    if (x % (CACHE_LINE / (int)sizeof(float)))
        return;
    UNROLLED for (int row = 0; row < row_count; row++)
        UNROLLED for (int plane = first; plane < first + count; plane++)
            prefetch(site_plane(rows[row], plane) + x + AHEAD);
}

// With no gloss in the scene, that signal is neither written nor read.
KERNEL_INLINE int signals_in(const FrameScene *stage) {
    return stage->render_scene->finishes.any_gloss ? SIGNALS : SIGNAL_GLOSS;
}

KERNEL_INLINE Real squared_gap(Real3 a, Real3 b) {
    Real3 gap = real3_sub(a, b);
    return real3_dot(gap, gap);
}

// Whether two colours of a surface differ enough to make an edge.
KERNEL_INLINE Mask colors_differ(Real3 a, Real3 b) {
    Real larger = real_max(real3_dot(a, a), real3_dot(b, b));
    return real_less(0.04f * larger + 1e-4f, squared_gap(a, b));
}
