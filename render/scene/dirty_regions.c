// Diffs consecutive frames, and tests the changed bodies' AABBs against tiles' ray bounds.
#include "render/scene/dirty_regions.h"

#include "core/base/hash.h"
#include "render/scene/blending.h"

// Ray origins are offset at each glass surface that they cross, so rays may leave their bounds by
// this fraction of the coordinates.
#define RAY_MARGIN (100 * RAY_EPSILON)

// As many as the glass surfaces that a shadow ray may cross.
enum { MAX_CONTACT_SHIFTS = 16 };

// All that the kernels can read of a body, without the indices that only say where it is stored.
typedef struct {
    InstanceShading shading;
    InstanceTransform transform;
    uint64_t hash; // of its mesh, or of its halves of bonds
    Medium medium;
} InstanceState;

struct BodySnapshot {
    uint8_t state[sizeof(InstanceState)];
    Aabb box;
    bool was_present, is_present;
};

// A half's tip follows its partner, whose whole motion counts.
static uint64_t hash_halves(const FrameScene *frame_scene, BondedSphere sphere) {
    const HalfBonds *bonds = &frame_scene->bonds;
    Hash hash = hash_bytes(bonds->halves.items + sphere.first, sphere.count * sizeof(HalfBond));
    if (bonds->colors.count)
        hash = hash_combine(hash, hash_bytes(bonds->colors.items + sphere.first,
                                             sphere.count * sizeof *bonds->colors.items));
    for (size_t k = 0; frame_scene->has_motion && k < sphere.count; k++) {
        const HalfBondMotion *motion = &bonds->motions.items[sphere.first + k];
        size_t first = (size_t)motion->partner / 2,
               slices = (size_t)frame_scene->render_scene->slices;
        bool is_sliced = motion->partner & HANDLE_SLICED;
        hash = hash_combine(hash, hash_bytes(&motion->separation, sizeof motion->separation));
        hash = hash_combine(hash, hash_bytes(frame_scene->transforms.items + first,
                                             (is_sliced ? slices : 1) * sizeof(InstanceTransform)));
        if (is_sliced)
            hash = hash_combine(
                hash, hash_bytes(frame_scene->spins.items + first, slices * sizeof(SliceSpin)));
    }
    return hash.low;
}

static InstanceState instance_state(const FrameScene *frame_scene, uint32_t handle) {
    InstanceTransform transform = frame_scene->transforms.items[handle / 2];
    InstanceState state = {frame_scene->shadings.items[transform.body], transform};
    if (frame_scene->render_scene->materials.table.items[state.shading.material].transmission > 0)
        state.medium = frame_scene->media.items[transform.body];
    state.shading.handle &= HANDLE_SLICED;
    state.transform.body = 0;
    if (state.shading.kind >= KIND_FIRST_MESH)
        state.hash = frame_scene_mesh(frame_scene, state.shading.kind)->hash;
    else if (frame_scene->bonds.count && state.shading.kind == SHAPE_SPHERE)
        state.hash = hash_halves(frame_scene, frame_scene->bonds.spheres.items[handle / 2]);
    return state;
}

enum { MAX_ACCELS = 2 + BLENDED_SETS };

// Returns how many it has.
static size_t list_accels(const FrameScene *frame_scene, const Accel *accels[MAX_ACCELS]) {
    size_t count = 0;
    accels[count++] = &frame_scene->opaque;
    accels[count++] = &frame_scene->glass;
    for (size_t k = 0; frame_scene->blended && k < BLENDED_SETS; k++)
        accels[count++] = &frame_scene->blended->sets[k].opaque;
    return count;
}

static void serialize_globals(const FrameScene *frame_scene, Bytes *globals) {
    const bool flags[] = {frame_scene->orthographic,   frame_scene->has_aperture,
                          frame_scene->has_motion,     frame_scene->has_thin_bodies,
                          frame_scene->glass.is_empty, frame_scene->fog.planes_only};
    globals->count = 0;
    bytes_append(globals, flags, sizeof flags);
    bytes_append(globals, &frame_scene->fog, offsetof(Fog, planes_only));
    bytes_append(globals, &frame_scene->cut, offsetof(FrameClipPlane, is_enabled));
    bytes_append(globals, frame_scene->cameras.items,
                 (size_t)frame_scene->camera_count * sizeof(CameraData));
    for (size_t i = 0; i < frame_scene->lights.count; i++)
        bytes_append(globals, &frame_scene->lights.items[i],
                     offsetof(RenderLight, ignores_planes) + sizeof(bool));
    const Accel *accels[MAX_ACCELS];
    for (size_t k = 0, count = list_accels(frame_scene, accels); k < count; k++) {
        for (size_t i = 0; i < accels[k]->planes.count; i++) {
            InstanceState plane = instance_state(frame_scene, accels[k]->planes.items[i]);
            bytes_append(globals, &plane, sizeof plane);
        }
    }
}

static bool globals_unchanged(DirtyRegions *dirty, const FrameScene *frame_scene) {
    Bytes last = dirty->globals;
    dirty->globals = dirty->last_globals;
    dirty->last_globals = last;
    serialize_globals(frame_scene, &dirty->globals);
    return last.count == dirty->globals.count &&
           memcmp(last.items, dirty->globals.items, last.count) == 0;
}

static void add_dirty_box(DirtyRegions *dirty, Aabb box) {
    ARRAY_PUSH(dirty->boxes.items, (BvhItem){box});
}

// An extra instance has its own id here.
static uint32_t id_in_model(const FrameScene *frame_scene, uint32_t handle) {
    int32_t body = frame_scene->transforms.items[handle / 2].body;
    return frame_scene->render_scene->extras.items.count
               ? frame_scene->extra_poses.frame.states.items[body].id
               : frame_scene->shadings.items[body].id;
}

static void compare_bodies(DirtyRegions *dirty, const FrameScene *frame_scene, const Bvh *bvh) {
    for (const BvhItem *item = bvh->items.items; item < bvh->items.items + bvh->items.count;
         item++) {
        InstanceState state = instance_state(frame_scene, item->id);
        BodySnapshot *last = &dirty->bodies.items[id_in_model(frame_scene, item->id)];
        BodySnapshot current = {.box = item->box, .is_present = true};
        memcpy(current.state, &state, sizeof state);
        // An InstanceState holds only the first slice of a curved motion.
        if (!last->was_present || item->id & HANDLE_SLICED ||
            memcmp(current.state, last->state, sizeof current.state) != 0) {
            add_dirty_box(dirty, current.box);
            if (last->was_present)
                add_dirty_box(dirty, last->box);
        }
        *last = current;
    }
}

void dirty_regions_update(DirtyRegions *dirty, const FrameScene *frame_scene) {
    size_t count = frame_scene->render_scene->model->bodies.count;
    bool is_stable = globals_unchanged(dirty, frame_scene) && count <= MAX_TRACKED_BODIES;
    dirty->stable_frames = is_stable ? dirty->stable_frames + 1 : 0;
    if (!is_stable)
        return;
    ARRAY_EXTEND(dirty->bodies, count);
    dirty->boxes.items.count = 0;
    const Accel *accels[MAX_ACCELS];
    for (size_t i = list_accels(frame_scene, accels); i-- > 0;)
        for (size_t k = 0; k < ACCEL_BVHS; k++)
            compare_bodies(dirty, frame_scene, &accels[i]->bvhs[k].binary);
    for (BodySnapshot *body = dirty->bodies.items; body < dirty->bodies.items + count; body++) {
        if (body->was_present && !body->is_present)
            add_dirty_box(dirty, body->box);
        body->was_present = body->is_present;
        body->is_present = false;
    }
    // A ray that leaves glass looks for a face in contact, and shifts to pass it.
    double shift = MAX_CONTACT_SHIFTS * 2 * frame_scene->max_contact_margin;
    for (size_t i = 0; shift > 0 && i < dirty->boxes.items.count; i++) {
        Aabb *box = &dirty->boxes.items.items[i].box;
        *box = aabb_from_aabb3d(aabb3d_expand(aabb_to_aabb3d(box), shift));
    }
    bvh_build(&dirty->boxes, 1);
}

// Clips [enter, leave] to the t with rate * t <= limit.
static void clip_interval(double rate, double limit, double *enter, double *leave) {
    if (rate > 0)
        *leave = scalar_min(*leave, limit / rate);
    else if (rate < 0)
        *enter = scalar_max(*enter, limit / rate);
    else if (limit < 0)
        *leave = -1;
}

// At each t, the rays end within an AABB that grows linearly. `margin` is in metres.
static bool ray_bounds_overlap(const RayBounds *bounds, const Aabb *box, double margin) {
    double enter = 0, leave = bounds->t_max + margin;
    for (int axis = 0; axis < 3; axis++) {
        clip_interval(bounds->directions.min[axis] - RAY_MARGIN,
                      margin + box->max[axis] - bounds->origins.min[axis], &enter, &leave);
        clip_interval(-bounds->directions.max[axis] - RAY_MARGIN,
                      margin + bounds->origins.max[axis] - box->min[axis], &enter, &leave);
    }
    return enter <= leave;
}

static bool overlaps_any(const RayBounds *bounds, const Bvh *boxes, const BvhNode *node,
                         double margin) {
    if (!ray_bounds_overlap(bounds, &node->box, margin))
        return false;
    return node->count || overlaps_any(bounds, boxes, &boxes->nodes.items[node->first], margin) ||
           overlaps_any(bounds, boxes, &boxes->nodes.items[node->first + 1], margin);
}

static double margin_for(const RayBounds *bounds) {
    float max_coordinate = 0;
    for (int axis = 0; axis < 3; axis++)
        max_coordinate =
            fmaxf(max_coordinate, fmaxf(-bounds->origins.min[axis], bounds->origins.max[axis]));
    return RAY_MARGIN * max_coordinate;
}

bool dirty_regions_overlap(const DirtyRegions *dirty, const TileRayBounds *tile_bounds) {
    if (dirty->stable_frames < 2)
        return true;
    const Bvh *boxes = &dirty->boxes;
    for (const RayBounds *bounds = tile_bounds->groups; bounds < tile_bounds->groups + RAY_GROUPS;
         bounds++)
        if (boxes->items.count && bounds->t_max >= 0 &&
            overlaps_any(bounds, boxes, boxes->nodes.items, margin_for(bounds)))
            return true;
    return false;
}

void dirty_regions_free(DirtyRegions *dirty) {
    free(dirty->globals.items);
    free(dirty->last_globals.items);
    free(dirty->bodies.items);
    bvh_free(&dirty->boxes);
    *dirty = (DirtyRegions){0};
}
