// SIMD overlap tests of fat AABBs, sixteen at once. It is compiled once for each instruction set.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/collide/fat_aabb.h"

OverlapKernel KERNEL_VARIANT(aabb_overlap16);
LeafPairsKernel KERNEL_VARIANT(aabb_leaf_pairs);

static inline unsigned overlap(const FatAabbNode *node, const FatAabb *aabb) {
    unsigned bits = 0;
    for (unsigned first = 0; first < NODE_WIDTH; first += LANES) {
        Real distance_squared = real_splat(0);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            Real above = real_load(&node->min[axis][first]) - aabb->core.max[axis];
            Real below = aabb->core.min[axis] - real_load(&node->max[axis][first]);
            Real distance = real_max(real_max(above, below), real_splat(0));
            distance_squared += distance * distance;
        }
        Real radius = real_load(&node->radius[first]) + aabb->radius;
        bits |= mask_bits(real_less_equal(distance_squared, radius * radius)) << first;
    }
    return bits;
}

unsigned KERNEL_VARIANT(aabb_overlap16)(const FatAabbNode *node, const FatAabb *aabb) {
    return overlap(node, aabb);
}

static inline unsigned overlap_slot(const FatAabbNode *node, const FatAabbNode *level,
                                    uint32_t slot) {
    FatAabb aabb = aabb_node_get(&level[slot / NODE_WIDTH], slot % NODE_WIDTH);
    return overlap(node, &aabb);
}

// Appends {one, slot} for each of the leaf's slots in `bits`. It writes a whole batch at a time,
// even past the end, since a branch on each bit would often be mispredicted.
static inline IndexPair *append_slots(IndexPair *to, uint32_t one, uint32_t leaf, unsigned bits,
                                      int batch) {
    IndexPair *end = to + __builtin_popcount(bits);
    do {
        UNROLLED for (int k = 0; k < batch; k++, bits &= bits - 1) {
            *to++ = (IndexPair){one, leaf * NODE_WIDTH + (unsigned)__builtin_ctz(bits | 1U << 31)};
        }
    } while (bits);
    return end;
}

// A leaf, and some slots of another.
typedef struct {
    uint32_t leaf, other;
    unsigned bits;
} LeafMask;

// Of two leaves, the one with fewer bodies in the other's bounds has those tested against it.
static inline LeafMask choose_tests(const FatAabbNode *leaves, const FatAabbNode *parents,
                                    uint32_t leaf, uint32_t other) {
    unsigned ours = overlap_slot(&leaves[leaf], parents, other);
    unsigned theirs = overlap_slot(&leaves[other], parents, leaf);
    unsigned swap = 0U - (__builtin_popcount(theirs) < __builtin_popcount(ours));
    uint32_t exchange = (leaf ^ other) & swap;
    return (LeafMask){other ^ exchange, leaf ^ exchange, ours ^ ((ours ^ theirs) & swap)};
}

// Each stage has a loop of its own, so that no store's address waits for a test.
__attribute__((flatten)) size_t KERNEL_VARIANT(aabb_leaf_pairs)(const FatAabbNode *leaves,
                                                                const FatAabbNode *parents,
                                                                uint32_t leaf, Indices others,
                                                                IndexPairs *pairs) {
    enum { MAX_LEAVES = 16, BATCH = 4, MAX_TESTS = MAX_LEAVES * NODE_WIDTH };
    size_t total = 2 * others.count;
    for (size_t first = 0; first < others.count; first += MAX_LEAVES) {
        size_t count = others.count - first < MAX_LEAVES ? others.count - first : MAX_LEAVES;
        LeafMask masks[MAX_LEAVES];
        for (size_t i = 0; i < count; i++)
            masks[i] = choose_tests(leaves, parents, leaf, others.items[first + i]);
        IndexPair tests[MAX_TESTS + BATCH], *end = tests; // a leaf, and a slot
        for (size_t i = 0; i < count; i++)
            end = append_slots(end, masks[i].leaf, masks[i].other, masks[i].bits, BATCH);
        total += count = (size_t)(end - tests);
        unsigned hits[MAX_TESTS];
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = tests[i].b;
            unsigned later = (0U - (slot / NODE_WIDTH != tests[i].a)) | ~1U << slot % NODE_WIDTH;
            hits[i] = overlap_slot(&leaves[tests[i].a], leaves, slot) & later;
        }
        ARRAY_RESERVE(*pairs, pairs->count + count * NODE_WIDTH + BATCH);
        end = pairs->items + pairs->count;
        for (size_t i = 0; i < count; i++)
            end = append_slots(end, tests[i].b, tests[i].a, hits[i], BATCH / 2);
        pairs->count = (size_t)(end - pairs->items);
    }
    return total;
}
