// Reads and writes the denoiser's row buffers, LANES pixels at a time.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/film/render_buffers.h"

// A pixel in a RowBuffer.
typedef struct {
    float *first_plane;
    size_t pitch;
} RowCursor;

KERNEL_INLINE RowCursor cursor_at(const RowBuffer *buffer, int x, int y) {
    return (RowCursor){row_buffer_row(buffer, y) + x, buffer->pitch};
}
// The start of row y + `below`, or of row y itself if that is outside the image.
KERNEL_INLINE RowCursor cursor_near(const RowBuffer *buffer, int y, int below, int height) {
    return cursor_at(buffer, 0, y + below < 0 || y + below >= height ? y : y + below);
}

KERNEL_INLINE RowCursor cursor_offset(RowCursor cursor, int pixels) {
    return (RowCursor){cursor.first_plane + pixels, cursor.pitch};
}
KERNEL_INLINE float *cursor_plane(RowCursor cursor, int plane) {
    return cursor.first_plane + (size_t)plane * cursor.pitch;
}
KERNEL_INLINE Real cursor_read(RowCursor cursor, int plane) {
    return real_load_unaligned(cursor_plane(cursor, plane));
}
KERNEL_INLINE void cursor_write(RowCursor cursor, int plane, Real a) {
    real_store_unaligned(cursor_plane(cursor, plane), a);
}

KERNEL_INLINE Real3 cursor_read3(RowCursor cursor, int plane) {
    return (Real3){cursor_read(cursor, plane), cursor_read(cursor, plane + 1),
                   cursor_read(cursor, plane + 2)};
}

KERNEL_INLINE void cursor_write3(RowCursor cursor, int plane, Real3 a) {
    cursor_write(cursor, plane, a.x);
    cursor_write(cursor, plane + 1, a.y);
    cursor_write(cursor, plane + 2, a.z);
}

// A pass reads more streams at once than the hardware prefetcher can follow.
KERNEL_INLINE void prefetch_planes(const RowCursor *rows, int row_count, int x, int first,
                                   int count) {
    enum { PREFETCH_DISTANCE = 64 };
    if (x % (CACHE_LINE / (int)sizeof(float)))
        return;
    UNROLLED for (int row = 0; row < row_count; row++)
        UNROLLED for (int plane = first; plane < first + count; plane++)
            prefetch(cursor_plane(rows[row], plane) + x + PREFETCH_DISTANCE);
}

// With no specular material in the scene, that signal is neither written nor read.
KERNEL_INLINE int signal_count(const FrameScene *scene) {
    return scene->render_scene->materials.any_specular ? SIGNALS : SIGNAL_SPECULAR;
}

KERNEL_INLINE GuideSurface surface_count(const FrameScene *scene) {
    return scene->render_scene->materials.any_specular ? GUIDE_SURFACES : SURFACE_SPECULAR;
}

KERNEL_INLINE Mask key_is_subpixel(Ints key) {
    return ints_equal(key & ~KEY_DIFFUSE, ints_splat(KEY_SUBPIXEL));
}

// Roughly what a variance of radiance becomes on a display, whose values go as its square root up
// to white. Both arguments are sums over the channels, and the result is their mean.
KERNEL_INLINE Real display_variance(Real variance, Real brightness) {
    Real glare = real_maxf(brightness * (1.f / 3), 1);
    return variance / (4 * (brightness + 0.03f) * glare * glare);
}

KERNEL_INLINE Real distance_squared(Real3 a, Real3 b) {
    Real3 difference = real3_sub(a, b);
    return real3_dot(difference, difference);
}

// Whether two albedos differ enough to make an edge.
KERNEL_INLINE Mask colors_differ(Real3 a, Real3 b) {
    Real larger = real_max(real3_dot(a, a), real3_dot(b, b));
    return real_less(0.04f * larger + 1e-4f, distance_squared(a, b));
}

// Whether lit layers with these albedos and normals make an edge.
KERNEL_INLINE Mask layers_differ(Real3 albedo, Real3 normal, Real3 other_albedo,
                                 Real3 other_normal) {
    return colors_differ(albedo, other_albedo) |
           real_less(real_splat(0.25f), distance_squared(normal, other_normal));
}

// The rows of a packet in a RowBuffer.
typedef struct {
    RowCursor rows[PACKET_HEIGHT];
} PacketRows;

KERNEL_INLINE PacketRows packet_rows_at(const RowBuffer *buffer, int left, int top) {
    PacketRows block;
    for (int row = 0; row < PACKET_HEIGHT; row++)
        block.rows[row] = cursor_at(buffer, left, top + row);
    return block;
}

KERNEL_INLINE void packet_write(const PacketRows *block, int plane, Real a) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy(cursor_plane(block->rows[row], plane), (const float *)&a + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE void packet_write3(const PacketRows *block, int plane, Real3 a) {
    packet_write(block, plane, a.x);
    packet_write(block, plane + 1, a.y);
    packet_write(block, plane + 2, a.z);
}
