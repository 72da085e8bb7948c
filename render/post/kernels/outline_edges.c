// Edge detection in the G-buffer, for outlines.
#include "render/base/kernels/kernel.h"
#include "render/post/outline.h"

// Of the angle between two faces that makes a crease.
#define CREASE_COSINE 0.8f

OutlineEdgeKernel KERNEL_VARIANT(outline_edges);

KERNEL_INLINE Real3 load_vectors(float *const arrays[3], int index) {
    return (Real3){real_load_unaligned(arrays[0] + index), real_load_unaligned(arrays[1] + index),
                   real_load_unaligned(arrays[2] + index)};
}

// Within one body.
KERNEL_INLINE Mask is_discontinuity(const FrameScene *scene, const GBuffer *gbuffer, int a, int b) {
    Real3 normal = load_vectors(gbuffer->normal, a), other = load_vectors(gbuffer->normal, b);
    Real3 step = real3_sub(load_vectors(gbuffer->point, b), load_vectors(gbuffer->point, a));
    Real pixel = scene->cameras.items->pixel_size *
                 (scene->orthographic ? real_splat(1) : real_load_unaligned(gbuffer->depth + a));
    return real_less(real3_dot(normal, other), real_splat(CREASE_COSINE)) |
           real_less(4 * pixel, real_abs(real3_dot(step, real3_add(normal, other))));
}

// The nearer body's radius in pixels, or 0 where there is no edge.
KERNEL_INLINE Real edge_radius(const FrameScene *scene, const GBuffer *gbuffer, int a, int b) {
    Real size = real_load_unaligned(gbuffer->size + a),
         other = real_load_unaligned(gbuffer->size + b);
    if (!mask_any(real_positive(size + other)))
        return real_splat(0);
    Mask is_nearer = real_positive(other) & real_less(real_load_unaligned(gbuffer->depth + b),
                                                      real_load_unaligned(gbuffer->depth + a));
    Mask is_same = ints_equal((Ints)real_load_unaligned(gbuffer->object + a),
                              (Ints)real_load_unaligned(gbuffer->object + b));
    return real_select(mask_and_not(is_same, is_discontinuity(scene, gbuffer, a, b)), real_splat(0),
                       real_select(mask_and_not(real_positive(size), is_nearer), size, other));
}

void KERNEL_VARIANT(outline_edges)(const FrameScene *scene, const GBuffer *gbuffer,
                                   float min_radius, OutlineEdges *edges) {
    for (int row = 0; row + 1 < gbuffer->samples.height; row++) {
        for (int column = 0; column + 1 < gbuffer->samples.width; column += LANES) {
            int index = row * gbuffer->pitch + column;
            Mask inside = mask_below(gbuffer->samples.width - 1 - column);
            UNROLLED for (int below = 0; below < 2; below++) {
                Real radius =
                    edge_radius(scene, gbuffer, index, index + (below ? gbuffer->pitch : 1));
                Real strength = real_minf(radius * (1 / min_radius) - 1, 1);
                for (unsigned lanes = mask_bits(inside & real_positive(strength)); lanes;
                     lanes &= lanes - 1) {
                    int lane = __builtin_ctz(lanes);
                    ARRAY_PUSH(*edges, (OutlineEdge){(int16_t)(column + lane), (int16_t)row, below,
                                                     strength[lane]});
                }
            }
        }
    }
}
