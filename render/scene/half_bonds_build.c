// Groups the halves of bonds by sphere with a counting sort, and bounds each sphere with its own.
#include "render/scene/half_bonds_build.h"

#include "core/math/srgb.h"
#include "core/model/bond.h"

#define NO_SLOT UINT32_MAX

// A bond that turns end over end stays within this many times its length. One that would not has
// lost its partner during the shutter interval.
#define MAX_STRETCH 3

typedef struct {
    FrameScene *frame_scene;
    const Frame *frame, *instances;
    BvhItem *items;
    // By id, with a last for no body: how many halves it holds, and then where its next one goes.
    uint32_t *slots, no_body;
    uint32_t *handles; // by id, if the scene has motion
} BondJob;

// The id of the instance that holds the bond's half at that body.
static inline uint32_t holder_of(const BondJob *job, const Bond *bond, uint32_t id) {
    return id == BOND_NO_BODY || !(bond->radius > 0)
               ? job->no_body
               : extras_bond_holder(&job->frame_scene->render_scene->extras, id,
                                    !isnan(bond->force));
}

// Returns whether any bond has its own colour.
static bool count_halves(const BondJob *job) {
    bool any_color = false;
    for (size_t i = 0; i < job->frame->bonds.count; i++) {
        const Bond *bond = &job->frame->bonds.items[i];
        job->slots[holder_of(job, bond, bond->a)]++;
        job->slots[holder_of(job, bond, bond->b)]++;
        any_color |= bond->has_color;
    }
    return any_color;
}

// A shading record has an instance's id in far less memory than its state, but not an extra's.
static uint32_t instance_id(const BondJob *job, size_t index) {
    return job->frame_scene->render_scene->extras.items.count
               ? job->instances->states.items[index].id
               : job->frame_scene->shadings.items[index].id;
}

// What is not drawn as a sphere gets NO_SLOT.
static void allot_slots(const BondJob *job) {
    HalfBonds *bonds = &job->frame_scene->bonds;
    size_t count = job->instances->states.count, index = 0;
    size_t records = job->items[count - 1].id / 2 + 2; // the kernels read them in pairs
    memset(ALIGNED_RESIZE(bonds->spheres, records), 0, records * sizeof(BondedSphere));
    for (uint32_t id = 0; id <= job->no_body; id++) {
        uint32_t halves = job->slots[id];
        job->slots[id] = NO_SLOT;
        if (index == count || instance_id(job, index) != id)
            continue;
        const InstanceShading *shading = &job->frame_scene->shadings.items[index++];
        if (shading->kind != SHAPE_SPHERE)
            continue;
        job->slots[id] = (uint32_t)bonds->count;
        bonds->spheres.items[shading->handle / 2] =
            (BondedSphere){.first = job->slots[id], .count = halves};
        bonds->count += halves + halves % 2;
        if (job->handles)
            job->handles[id] = (uint32_t)shading->handle;
    }
}

static HalfBondMotion motion_between(const BondJob *job, uint32_t id, uint32_t partner) {
    const InstanceTransform *transforms = job->frame_scene->transforms.items;
    const BodyState *from = &job->instances->states.items[transforms[job->handles[id] / 2].body],
                    *to = &job->instances->states.items[transforms[job->handles[partner] / 2].body];
    return (HalfBondMotion){float3_from(vec3_sub(to->pose.position, from->pose.position)),
                            (int32_t)job->handles[partner]};
}

// `share` is of the bond's span, and negative for the half at `b`.
__attribute__((always_inline)) static inline void
add_half(const BondJob *job, const Bond *bond, uint32_t id, uint32_t partner, float share) {
    HalfBonds *bonds = &job->frame_scene->bonds;
    if (job->slots[id] == NO_SLOT)
        return;
    size_t index = job->slots[id]++;
    bool is_joined = job->slots[partner] != NO_SLOT;
    bonds->halves.items[index] =
        (HalfBond){{share * bond->span[0], share * bond->span[1], share * bond->span[2]},
                   is_joined ? -bond->radius : bond->radius};
    if (bonds->colors.count)
        bonds->colors.items[index] = bond->has_color
                                         ? (uint32_t)(HAS_OWN_COLOR | bond->color[2] << 16 |
                                                      bond->color[1] << 8 | bond->color[0])
                                         : 0;
    if (job->handles)
        bonds->motions.items[index] = motion_between(job, id, is_joined ? partner : id);
}

// Bonds come in the order of their places, and halves go in that of their ids.
static inline void prefetch_half(const BondJob *job, const Bond *bond, uint32_t id) {
    uint32_t slot = job->slots[holder_of(job, bond, id)];
    prefetch(job->frame_scene->bonds.halves.items + (slot == NO_SLOT ? 0 : slot));
}

static void write_halves(const BondJob *job, bool any_color) {
    enum { PREFETCH_DISTANCE = 24 };
    HalfBonds *bonds = &job->frame_scene->bonds;
    ALIGNED_RESIZE(bonds->halves, bonds->count);
    if (job->handles)
        ALIGNED_RESIZE(bonds->motions, bonds->count);
    ARRAY_RESIZE(bonds->colors, any_color ? bonds->count : 0);
    for (size_t level = 0; any_color && level < COUNT_OF(bonds->linear); level++)
        bonds->linear[level] = (float)linear_from_srgb(vec3_splat((double)level / 255)).x;
    for (size_t i = 0, count = job->frame->bonds.count; i < count; i++) {
        const Bond *bond = &job->frame->bonds.items[i],
                   *later = i + PREFETCH_DISTANCE < count ? bond + PREFETCH_DISTANCE : bond;
        prefetch_half(job, later, later->a);
        prefetch_half(job, later, later->b);
        uint32_t a = holder_of(job, bond, bond->a), b = holder_of(job, bond, bond->b);
        add_half(job, bond, a, b, bond->b == BOND_NO_BODY ? 1 : 0.5f);
        add_half(job, bond, b, a, -0.5f);
    }
}

// A sphere that goes round a pivot is within `error` of this.
static Vec3 centre_at(const FrameScene *frame_scene, uint32_t handle, int slice, int end,
                      double *error) {
    bool is_sliced = handle & HANDLE_SLICED;
    size_t index = handle / 2 + (size_t)(is_sliced ? slice : 0);
    const InstanceTransform *transform = &frame_scene->transforms.items[index];
    if (is_sliced)
        *error += vec3_length(vec3_from(frame_scene->spins.items[index].arm)) *
                  scalar_min(PI * frame_scene->spins.items[index].turns, 2);
    return vec3_add_scaled(vec3_from(transform->centre), vec3_from(transform->velocity),
                           is_sliced ? end : slice + end);
}

// The farthest that a half's tip gets from its sphere's centre.
static double moving_length(const FrameScene *frame_scene, uint32_t handle, size_t index) {
    HalfBondMotion *motion = &frame_scene->bonds.motions.items[index];
    Vec3 tip = vec3_from(frame_scene->bonds.halves.items[index].tip);
    uint32_t partner = (uint32_t)motion->partner;
    int slices = frame_scene->render_scene->slices,
        stride = (handle | partner) & HANDLE_SLICED ? 1 : 2 * slices - 1;
    double length = vec3_length(tip), longest = length;
    for (int step = 0; partner != handle && step < 2 * slices; step += stride) {
        double error = 0;
        Vec3 to = centre_at(frame_scene, partner, step / 2, step % 2, &error),
             from = centre_at(frame_scene, handle, step / 2, step % 2, &error);
        Vec3 change = vec3_sub(vec3_sub(to, from), vec3_from(motion->separation));
        longest = scalar_max(longest, vec3_length(vec3_add_scaled(tip, change, 0.5)) + error / 2);
    }
    if (longest <= MAX_STRETCH * length)
        return longest;
    *motion = (HalfBondMotion){.partner = (int32_t)handle};
    return length;
}

// So that its halves have a round end where they meet.
static void widen_sphere(FrameScene *frame_scene, uint32_t handle, float radius) {
    InstanceTransform *transform = &frame_scene->transforms.items[handle / 2];
    for (int slice = handle & HANDLE_SLICED ? frame_scene->render_scene->slices : 1; slice > 0;
         slice--, transform++) {
        transform->half_x = transform->half_x < 0 ? -radius : radius;
        transform->half_y = transform->half_z = radius;
    }
}

static inline float larger(float a, float b) { return a > b ? a : b; }
static inline float smaller(float a, float b) { return a < b ? a : b; }

static void bound_sphere(const BondJob *job, size_t instance) {
    FrameScene *frame_scene = job->frame_scene;
    BvhItem *item = &job->items[instance];
    BondedSphere *sphere = &frame_scene->bonds.spheres.items[item->id / 2];
    float radius = frame_scene->transforms.items[item->id / 2].half_y;
    if (item->id & HANDLE_SLICED) // in a time slice for which it is absent, it has zero size
        radius = (float)instance_shape(frame_scene, &job->instances->states.items[instance]).half.x;
    float widest = 0, thinnest = FLT_MAX, farthest2 = 0;
    for (size_t i = sphere->first; i < sphere->first + sphere->count; i++) {
        HalfBond half = frame_scene->bonds.halves.items[i];
        float length2 = half.tip.x * half.tip.x + half.tip.y * half.tip.y + half.tip.z * half.tip.z;
        if (frame_scene->has_motion) {
            double length = moving_length(frame_scene, item->id, i);
            length2 = (float)(length * length);
        }
        farthest2 = larger(farthest2, length2 + half.radius * half.radius);
        widest = larger(widest, fabsf(half.radius));
        thinnest = smaller(thinnest, fabsf(half.radius));
    }
    if (widest > radius)
        widen_sphere(frame_scene, item->id, widest);
    float extent = 0;
    for (int axis = 0; axis < 3; axis++)
        extent = larger(extent, larger(-item->box.min[axis], item->box.max[axis]));
    // The margin covers rounding, and the overlap of halves; see intersect_bonds.h.
    float reach = larger(radius, sqrtf(farthest2)), margin = 4 * RAY_EPSILON * (extent + reach);
    sphere->reach = reach + margin;
    sphere->thinnest = sphere->count ? thinnest : radius;
    for (int axis = 0; axis < 3; axis++) {
        float growth = sphere->reach + margin - (item->id & HANDLE_SLICED ? 0 : radius);
        item->box.min[axis] -= growth;
        item->box.max[axis] += growth;
    }
}

// The kernels read halves in pairs.
static void pad_halves(FrameScene *frame_scene, uint32_t handle) {
    HalfBonds *bonds = &frame_scene->bonds;
    BondedSphere sphere = bonds->spheres.items[handle / 2];
    size_t end = sphere.first + sphere.count;
    if (end % 2 == 0)
        return;
    bonds->halves.items[end] = (HalfBond){0};
    if (frame_scene->has_motion)
        bonds->motions.items[end] = (HalfBondMotion){.partner = (int32_t)handle};
    if (bonds->colors.count)
        bonds->colors.items[end] = 0;
}

static void bound_task(void *context, PoolRange range) {
    const BondJob *job = context;
    for (size_t i = range.first; i < range.end; i++) {
        if (job->frame_scene->shadings.items[i].kind != SHAPE_SPHERE)
            continue;
        pad_halves(job->frame_scene, job->items[i].id);
        bound_sphere(job, i);
    }
}

void half_bonds_build(FrameScene *frame_scene, const Frame *frame, const Frame *instances,
                      BvhItem *items, Pool *pool) {
    size_t count = instances->states.count;
    if (!frame->bonds.count || !count)
        return;
    size_t ids = frame_scene->render_scene->model->bodies.count;
    BondJob job = {frame_scene,
                   frame,
                   instances,
                   items,
                   memory_new(ids + 1, sizeof(uint32_t)),
                   (uint32_t)ids,
                   frame_scene->has_motion ? memory_new(ids, sizeof(uint32_t)) : NULL};
    bool any_color = count_halves(&job);
    allot_slots(&job);
    if (frame_scene->bonds.count) {
        write_halves(&job, any_color);
        pool_run_ranges(pool, count, INSTANCES_PER_TASK, bound_task, &job);
    }
    free(job.slots);
    free(job.handles);
}
