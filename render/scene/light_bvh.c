// Builds the light BVH top down. Its planes lie on a binary grid that is fixed in the world, so
// emitters that move change only the nodes near them, and the noise elsewhere stays as it was.
#include "render/scene/light_bvh.h"

// Of the scene's intensity. It keeps the kernels' squares clear of underflow.
#define MIN_SHARE 1e-12

// It keeps the planes off the round numbers where lattices have their bodies, m.
#define GRID_OFFSET 0.0123456789

typedef struct {
    LightBvh *bvh;
    Vec3 origin;
    double inverse_total;
    uint32_t node_count;
} LightBvhBuilder;

// What a node holds, unrounded.
typedef struct {
    Aabb box;
    Vec3 intensity, centre;
    double spread;
} Cluster;

static double total_of(Vec3 intensity) { return intensity.x + intensity.y + intensity.z; }

static Vec3 centre_of(const Aabb *box) {
    Aabb3d bounds = aabb_to_aabb3d(box);
    return vec3_lerp(bounds.min, bounds.max, 0.5);
}

static Cluster merge(const Cluster *a, const Cluster *b) {
    Vec3 intensity = vec3_add(a->intensity, b->intensity), apart = vec3_sub(b->centre, a->centre);
    double share = total_of(b->intensity) / total_of(intensity);
    return (Cluster){
        aabb_union(a->box, b->box), intensity, vec3_add_scaled(a->centre, apart, share),
        (1 - share) * (a->spread + share * vec3_dot(apart, apart)) + share * b->spread};
}

// Rounded up.
static uint32_t top_half(double number) {
    float rounded = (float)number;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (bits >> 16) + 1;
}

static LightNode node_of(const LightBvhBuilder *builder, const Cluster *cluster, int32_t child) {
    LightNode node = {float3_from(cluster->centre),
                      .spread = (float)scalar_clamp(cluster->spread, 1e-18, 1e18), .child = child};
    for (int axis = 0; axis < 3; axis++) {
        double centre = vec3_at(cluster->centre, axis),
               share = vec3_at(cluster->intensity, axis) * builder->inverse_total;
        node.packed[axis] =
            top_half(scalar_max(share, MIN_SHARE)) << 16 |
            top_half(scalar_max(cluster->box.max[axis] - centre, centre - cluster->box.min[axis]));
    }
    return node;
}

// Along the centres' longest axis, in the middle half. Returns how many go to the lower side.
static size_t partition(const LightBvhBuilder *builder, Emitter *emitters, size_t count) {
    Aabb3d centres = AABB3D_EMPTY;
    for (size_t i = 0; i < count; i++) {
        Vec3 centre = centre_of(&emitters[i].box);
        centres = aabb3d_union(centres, (Aabb3d){centre, centre});
    }
    Vec3 sides = vec3_sub(centres.max, centres.min);
    double longest = vec3_max_component(sides);
    int axis = sides.x > 0.99 * longest ? 0 : sides.z > 0.99 * longest ? 2 : 1, exponent;
    frexp(longest, &exponent);
    double step = ldexp(1, exponent - 2), origin = vec3_at(builder->origin, axis) + GRID_OFFSET;
    double middle = origin + vec3_at(centres.min, axis) + vec3_at(sides, axis) / 2;
    double plane = floor(middle / step + 0.5) * step - origin;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        Emitter emitter = emitters[i];
        emitters[i] = emitters[lower];
        emitters[lower] = emitter;
        lower += (double)emitter.box.min[axis] + emitter.box.max[axis] < 2 * plane;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

static Cluster build_node(LightBvhBuilder *builder, Emitter *emitters, size_t count,
                          uint32_t node) {
    LightBvh *bvh = builder->bvh;
    if (count == 1) {
        Cluster leaf = {emitters->box, emitters->intensity, centre_of(&emitters->box),
                        emitters->spread};
        bvh->nodes.items[node] = node_of(builder, &leaf, ~(int32_t)emitters->instance);
        bvh->leaves.items[emitters->instance] = node;
        return leaf;
    }
    size_t lower = partition(builder, emitters, count);
    uint32_t child = builder->node_count;
    builder->node_count += 2;
    bvh->parents.items[child] = bvh->parents.items[child + 1] = node;
    Cluster first = build_node(builder, emitters, lower, child);
    Cluster second = build_node(builder, emitters + lower, count - lower, child + 1);
    Cluster both = merge(&first, &second);
    bvh->nodes.items[node] = node_of(builder, &both, (int32_t)child);
    return both;
}

void light_bvh_build(LightBvh *bvh, size_t instances, Vec3 origin) {
    size_t count = bvh->emitters.count;
    if (!count)
        return;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += total_of(bvh->emitters.items[i].intensity);
    ALIGNED_RESIZE(bvh->nodes, 2 * count);
    ARRAY_RESIZE(bvh->parents, 2 * count);
    bvh->parents.items[0] = bvh->parents.items[LIGHT_ROOT] = 0;
    bvh->leaves.count = 0;
    ARRAY_EXTEND(bvh->leaves, instances);
    build_node(&(LightBvhBuilder){bvh, origin, 1 / total, LIGHT_ROOT + 1}, bvh->emitters.items,
               count, LIGHT_ROOT);
}

void light_bvh_free(LightBvh *bvh) {
    free(bvh->emitters.items);
    free(bvh->nodes.storage.items);
    free(bvh->parents.items);
    free(bvh->leaves.items);
    *bvh = (LightBvh){0};
}
