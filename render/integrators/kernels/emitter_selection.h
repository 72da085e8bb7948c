// Chooses an emissive body by a random descent of the light BVH, and gives that choice's
// probability. MIS uses the probability for a point with no normal, as a path does not keep its
// last one: the weights of the two techniques still add up to 1.
#pragma once

#include "render/base/kernels/ray.h"
#include "render/scene/frame_scene.h"

// As a share of its spread, the least squared distance at which a cluster is taken to begin.
#define NEAREST_EMITTER 0.02f

typedef struct {
    Real unoriented, oriented; // without and with the receiver's cosine
    Ints child;
} NodeImportance;

// About the irradiance from a node's emitters. It is 0 only if they are all below the horizon. A
// zero normal has no horizon.
KERNEL_INLINE NodeImportance node_importance(const LightBvh *bvh, Ints index, Real3 point,
                                             const Real3 *normal, Mask active) {
    RecordLanes node = record_load(bvh->nodes.items, index, active);
    Real3 offset = real3_sub(record_vector(&node, 0), point), intensity = record_vector(&node, 3);
    Real3 half = {(Real)((Uints)intensity.x << 16), (Real)((Uints)intensity.y << 16),
                  (Real)((Uints)intensity.z << 16)};
    Real spread = node.field[6];
    Real3 squares = real3_add(real3_mul(offset, offset), real3_from_real(spread * (1.f / 3)));
    Real3 gap = real3_max(real3_sub(real3_abs(offset), half), real3_splat(0));
    // In a wide cluster the nearest emitters give most of the light.
    Real mean2 = real3_sum(squares),
         near2 = real_max(real3_dot(gap, gap), NEAREST_EMITTER * spread);
    Real inverse2 = 1 / real_sqrt(real_clamp(mean2 * near2, 1e-36f, 1e36f));
    Real importance =
        real_sqrt(real3_dot(real3_mul(intensity, intensity), squares) / mean2) * inverse2;
    NodeImportance result = {importance, importance, (Ints)node.field[7]};
    if (normal) {
        Real height = real3_dot(*normal, offset) + real3_dot(real3_abs(*normal), half);
        result.oriented *=
            real_select(real_positive(real3_dot(*normal, *normal)),
                        real_clamp(height * real_sqrt(inverse2), 0, 1), real_splat(1));
    }
    return result;
}

typedef struct {
    Ints body;
    Real prob, mis_prob;
    Mask valid;
} EmitterChoice;

// The choice rises with `bits`, so stratified ones give stratified choices.
KERNEL_FUNCTION EmitterChoice choose_emitter(const LightBvh *bvh, Real3 point, Real3 normal,
                                             Uints bits, Mask active) {
    Ints child = ints_splat(bvh->nodes.items[LIGHT_ROOT].child);
    Real prob = real_splat(1), mis_prob = prob, precision = prob,
         u = real_from_ints((Ints)(bits >> 8)) * 0x1p-24f;
    for (Mask descends; mask_any(descends = active & ints_less(ints_splat(0), child));) {
        NodeImportance first = node_importance(bvh, child, point, &normal, descends),
                       second = node_importance(bvh, child + 1, point, &normal, descends);
        Real sum = first.oriented + second.oriented, split = first.oriented / sum;
        active = mask_and_not(active, mask_and_not(descends, real_positive(sum)));
        Mask is_first = real_less(u, split);
        Real share = real_select(is_first, split, 1 - split);
        Real mis_share = real_select(is_first, first.unoriented, second.unoriented) /
                         (first.unoriented + second.unoriented);
        prob = real_select(descends, prob * share, prob);
        mis_prob = real_select(descends, mis_prob * mis_share, mis_prob);
        // Each step uses up bits of `u`, so it is drawn again before they run out.
        precision *= share;
        Mask is_spent = real_less(precision, real_splat(0x1p-11f));
        Uints fresh = (bits ^ bits >> 15) * 0x2c1b3c6dU + (Uints)child * 0x9e3779b9U;
        fresh = (fresh ^ fresh >> 15) * 0x297a2d39U;
        u = real_select(is_spent, real_from_ints((Ints)(fresh >> 8)) * 0x1p-24f,
                        real_minf(real_select(is_first, u, u - split) / share, 1 - 0x1p-24f));
        precision = real_select(is_spent, real_splat(1), precision);
        child = ints_select(descends, ints_select(is_first, first.child, second.child), child);
    }
    return (EmitterChoice){ints_select(active, ~child, ints_splat(0)), prob, mis_prob, active};
}

// The `mis_prob` of choosing each body from that point.
KERNEL_FUNCTION Real emitter_mis_prob(const LightBvh *bvh, Real3 point, Ints body, Mask active) {
    Ints node = (Ints)gather_values(bvh->leaves.items, body, active);
    Real prob = real_where(ints_less(ints_splat(0), node), real_splat(1));
    while (mask_any(active &= ints_less(ints_splat(LIGHT_ROOT), node))) {
        Real own = node_importance(bvh, node, point, NULL, active).unoriented;
        Real other = node_importance(bvh, node ^ 1, point, NULL, active).unoriented;
        prob = real_select(active, prob * own / real_maxf(own + other, 1e-37f), prob);
        node = (Ints)gather_values(bvh->parents.items, node, active);
    }
    return prob;
}
