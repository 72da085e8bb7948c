// The a-trous filter's taps, and their weights from the guides alone.
#pragma once

#include "render/film/kernels/row_buffer_access.h"

#define NORMAL_SENSITIVITY 1.2f
#define OTHER_BODY_WEIGHT 0.7f

// Three rows of the guides and of a pass's input, and the row of its output.
typedef struct {
    RowCursor guides[3], signals[3];
    bool has_row[3];
    RowCursor out;
    int step;
    float direct_scale; // on that signal's tolerance
} FilterWindow;

enum { TAPS = 8 }; // besides the centre

KERNEL_INLINE int tap_row(int tap) { return (tap + tap / 4) / 3; }
KERNEL_INLINE int tap_column(int tap) { return (tap + tap / 4) % 3 - 1; }
KERNEL_INLINE bool tap_is_valid(const FilterWindow *window, int tap) {
    return window->has_row[tap_row(tap)];
}

KERNEL_INLINE RowCursor tap_cursor(const FilterWindow *window, const RowCursor rows[3], int x,
                                   int tap) {
    return cursor_offset(rows[tap_row(tap)], x + tap_column(tap) * window->step);
}

KERNEL_INLINE Real falloff(Real x) {
    Real t = real_maxf(1 - x, 0);
    return t * t;
}

// The standard deviation relative to the signal, up to 1.
KERNEL_INLINE Real relative_noise(Real3 input, Real variance) {
    return real_sqrt(variance / (real3_dot(input, input) + variance + 1e-30f));
}

KERNEL_INLINE float kernel_weight(const FilterWindow *window, int tap) {
    return !tap_is_valid(window, tap) ? 0 : tap_row(tap) == 1 || !tap_column(tap) ? 0.75f : 0.375f;
}

// The taps' weights from geometry alone. Different bodies may share diffuse light, as the bricks of
// a wall do, if they lie in one plane.
KERNEL_INLINE void diffuse_tap_weights(const FilterWindow *window, int x, Real weights[TAPS]) {
    prefetch_planes(window->guides, 3, x, GUIDE_KEY, PLANES_PER_SURFACE);
    prefetch_planes(&window->guides[1], 1, x, GUIDE_POINT, GUIDE_ALPHA - GUIDE_POINT);
    RowCursor own = cursor_offset(window->guides[1], x);
    Ints key = (Ints)cursor_read(own, GUIDE_KEY);
    Real3 normal = cursor_read3(own, GUIDE_NORMAL), point = cursor_read3(own, GUIDE_POINT);
    Real inverse_plane_tolerance =
        1 / real_maxf(cursor_read(own, GUIDE_FOOTPRINT) * (float)window->step, REAL_TINY);
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        RowCursor other = tap_cursor(window, window->guides, x, tap);
        Ints other_key = (Ints)cursor_read(other, GUIDE_KEY);
        Mask same = ints_equal(other_key, key);
        Mask both_diffuse = mask_and_not(ints_have_bit(other_key & key, KEY_DIFFUSE), same);
        Real weight = real_where(same, real_splat(1));
        if (mask_any(both_diffuse)) {
            Real plane_distance =
                real3_dot(real3_sub(cursor_read3(other, GUIDE_POINT), point), normal);
            weight = real_select(both_diffuse,
                                 OTHER_BODY_WEIGHT *
                                     falloff(real_abs(plane_distance) * inverse_plane_tolerance),
                                 weight);
        }
        weights[tap] = kernel_weight(window, tap) * weight *
                       falloff(NORMAL_SENSITIVITY *
                               distance_squared(cursor_read3(other, GUIDE_NORMAL), normal));
    }
}

// A reflection changes once the normal has turned by about the width of its lobe. If it is mostly
// noise, there is less to lose.
KERNEL_INLINE void specular_tap_weights(const FilterWindow *window, int x, Real weights[TAPS]) {
    const int keys = surface_plane(SURFACE_SPECULAR, GUIDE_KEY), normals = keys + GUIDE_NORMAL,
              plane = SIGNAL_SPECULAR * PLANES_PER_SIGNAL;
    prefetch_planes(window->guides, 3, x, keys, PLANES_PER_SURFACE);
    RowCursor own = cursor_offset(window->guides[1], x),
              input = cursor_offset(window->signals[1], x);
    Ints key = (Ints)cursor_read(own, keys);
    Real3 normal = cursor_read3(own, normals);
    Real noise =
        relative_noise(cursor_read3(input, plane), cursor_read(input, plane + VARIANCE_PLANE));
    Real lobe_width = 0.12f + 1.4f * cursor_read(own, GUIDE_ALPHA) + 0.35f * noise;
    Real sensitivity = 1 / (lobe_width * lobe_width);
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        RowCursor other = tap_cursor(window, window->guides, x, tap);
        weights[tap] = real_where(
            ints_equal((Ints)cursor_read(other, keys), key),
            kernel_weight(window, tap) *
                falloff(sensitivity * distance_squared(cursor_read3(other, normals), normal)));
    }
}

KERNEL_INLINE void layer_tap_weights(const FilterWindow *window, int x, Real weights[TAPS]) {
    const int keys = surface_plane(SURFACE_LAYERS, GUIDE_KEY), normals = keys + GUIDE_NORMAL;
    Real3 normal = cursor_read3(cursor_offset(window->guides[1], x), normals);
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        RowCursor other = tap_cursor(window, window->guides, x, tap);
        weights[tap] =
            real_where(ints_equal((Ints)cursor_read(other, keys), ints_splat(KEY_LAYERS)),
                       kernel_weight(window, tap) *
                           falloff(NORMAL_SENSITIVITY *
                                   distance_squared(cursor_read3(other, normals), normal)));
    }
}
