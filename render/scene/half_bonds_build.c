// Groups the halves of bonds by sphere with a counting sort, and bounds each sphere with its own.
#include "render/scene/half_bonds_build.h"

#include "core/math/srgb.h"
#include "core/model/bond.h"

#define NO_HANDLE UINT32_MAX

// A bond that turns end over end stays within this many times its length. One that would not has
// lost its partner during the shutter interval.
#define MAX_STRETCH 3

typedef struct {
    FrameScene *frame_scene;
    const Frame *frame, *instances;
    BvhItem *items;
    uint32_t *handles; // by id; NO_HANDLE unless it is drawn as a sphere
} BondJob;

static void find_handles(BondJob *job) {
    size_t ids = job->frame_scene->render_scene->model->bodies.count;
    job->handles = memset(memory_new(ids, sizeof *job->handles), 0xff, ids * sizeof *job->handles);
    const ExtraInstances *extras = &job->frame_scene->render_scene->extras;
    for (size_t i = 0; i < job->instances->states.count; i++) {
        const InstanceShading *shading = &job->frame_scene->shadings.items[i];
        if (shading->kind == SHAPE_SPHERE)
            job->handles[extras->items.count ? job->instances->states.items[i].id : shading->id] =
                (uint32_t)shading->handle;
    }
}

// Of the sphere that holds the bond's half at that body.
static inline uint32_t holder_handle(const BondJob *job, const Bond *bond, uint32_t id) {
    return id == BOND_NO_BODY || !(bond->radius > 0)
               ? NO_HANDLE
               : job->handles[extras_bond_holder(&job->frame_scene->render_scene->extras, id,
                                                 !isnan(bond->force))];
}

// Leaves each sphere's `first` set, and its `count` 0. Returns whether any bond has its own colour.
static bool count_halves(const BondJob *job, size_t transform_count) {
    HalfBonds *bonds = &job->frame_scene->bonds;
    BondedSphere *spheres = ALIGNED_RESIZE(bonds->spheres, transform_count + 1);
    memset(spheres, 0, (transform_count + 1) * sizeof *spheres);
    bool any_color = false;
    for (size_t i = 0; i < job->frame->bonds.count; i++) {
        const Bond *bond = &job->frame->bonds.items[i];
        uint32_t a = holder_handle(job, bond, bond->a), b = holder_handle(job, bond, bond->b);
        if (a != NO_HANDLE)
            spheres[a / 2].count++;
        if (b != NO_HANDLE)
            spheres[b / 2].count++;
        any_color |= bond->has_color;
    }
    for (size_t i = 0; i < transform_count; i++) {
        uint32_t count = spheres[i].count;
        spheres[i] = (BondedSphere){.first = (uint32_t)bonds->count};
        bonds->count += count + count % 2;
    }
    return any_color;
}

static Vec3 position_of(const BondJob *job, uint32_t handle) {
    return job->instances->states.items[job->frame_scene->transforms.items[handle / 2].body]
        .pose.position;
}

// `share` is of the bond's span, and negative for the half at `b`.
static inline void add_half(const BondJob *job, const Bond *bond, uint32_t handle, uint32_t partner,
                            float share) {
    HalfBonds *bonds = &job->frame_scene->bonds;
    if (handle == NO_HANDLE)
        return;
    BondedSphere *sphere = &bonds->spheres.items[handle / 2];
    size_t index = sphere->first + sphere->count++;
    bonds->halves.items[index] =
        (HalfBond){{share * bond->span[0], share * bond->span[1], share * bond->span[2]},
                   partner == NO_HANDLE ? bond->radius : -bond->radius};
    if (bonds->colors.count)
        bonds->colors.items[index] = bond->has_color
                                         ? (uint32_t)(HAS_OWN_COLOR | bond->color[2] << 16 |
                                                      bond->color[1] << 8 | bond->color[0])
                                         : 0;
    if (!job->frame_scene->has_motion)
        return;
    partner = partner == NO_HANDLE ? handle : partner;
    bonds->motions.items[index] =
        (HalfBondMotion){float3_from(vec3_sub(position_of(job, partner), position_of(job, handle))),
                         (int32_t)partner};
}

static void write_halves(const BondJob *job, bool any_color) {
    HalfBonds *bonds = &job->frame_scene->bonds;
    ALIGNED_RESIZE(bonds->halves, bonds->count);
    if (job->frame_scene->has_motion)
        ALIGNED_RESIZE(bonds->motions, bonds->count);
    ARRAY_RESIZE(bonds->colors, any_color ? bonds->count : 0);
    for (size_t level = 0; any_color && level < COUNT_OF(bonds->linear); level++)
        bonds->linear[level] = (float)linear_from_srgb(vec3_splat((double)level / 255)).x;
    for (size_t i = 0; i < job->frame->bonds.count; i++) {
        const Bond *bond = &job->frame->bonds.items[i];
        uint32_t a = holder_handle(job, bond, bond->a), b = holder_handle(job, bond, bond->b);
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
    BondJob job = {frame_scene, frame, instances, items};
    find_handles(&job);
    bool any_color = count_halves(&job, items[count - 1].id / 2 + 1);
    if (frame_scene->bonds.count) {
        write_halves(&job, any_color);
        pool_run_ranges(pool, count, INSTANCES_PER_TASK, bound_task, &job);
    }
    free(job.handles);
}
