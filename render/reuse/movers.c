#include "render/reuse/movers.h"

#include "render/reuse/instance_history.h"

// These limits are for 4 samples, and fall as noise does. The first is in levels of 8 bits. An
// instance's travel is limited by the image's height, and by its own middle half extent.
#define TOLERANCE 2.5f
#define MAX_TRAVEL_IN_HEIGHTS 0.033
#define MAX_TRAVEL_IN_SIZES 1.5

// The optical flow ignores how skins and bonds deform, so that is limited to this many pixels.
#define MAX_DEFORMATION 0.75

// From this share of that travel, an instance is a slow mover.
#define SLOW_TRAVEL 0.35

// The light on a mover that turns by more than this between anchors is traced, rad.
#define MAX_RELIT_TURN 0.3

// An instance whose silhouette's half width is under the first, in pixels, could fall between the
// probe rays. It is a mover if the camera moves, or if it moves itself by the second.
#define MIN_PROBED_PIXELS 2.2
#define MAX_UNPROBED_TRAVEL 0.5

// The share of a point's indirect light that one mover may put wrong, per unit of tolerance.
// Indoors, where most light is indirect, it is less.
static const double HALO_ERRORS[RECEIVERS] = {[RECEIVER_STILL] = 16, [RECEIVER_MOVING] = 45};
#define INDOOR_HALO_SCALE 0.4

// Indoors, a mover changes all the light if it fills this share of a lamp's view, or if it could
// cover a window: its size is over that share of the distance of focus.
#define MAX_LAMP_COVER 0.02
#define MAX_INDOOR_SIZE 0.09f

typedef struct {
    Movers *movers;
    const FrameScene *frame_scene;
    const SceneSnapshot *now;
    const AnchorPair *pair;
    bool camera_moves;
} MoverSearch;

// Of one instance, from anchor to anchor.
typedef struct {
    double travel, turn, color_error, deformation;
    double bond_radius; // of its thinnest half of a bond; FLT_MAX if it has none
} Change;

static float tolerance_scale(const ResolvedSettings *settings) {
    return sqrtf(4 / fmaxf((float)settings->samples, 2));
}

float interpolation_tolerance(const ResolvedSettings *settings) {
    return TOLERANCE / 255 * tolerance_scale(settings);
}

double max_interpolated_travel(const ResolvedSettings *settings, double size, double pixel_size) {
    return tolerance_scale(settings) *
           scalar_min(MAX_TRAVEL_IN_SIZES * size,
                      MAX_TRAVEL_IN_HEIGHTS * settings->height * pixel_size);
}

// At distance d, a body of size s that travels t fills about (s / (s + d))^2 of a point's view, and
// linear interpolation misses (t / (s + d))^2 of that, or all.
static double halo_radius(double size, double travel, double color_error, double max_error) {
    double by_motion = scalar_min(sqrt(size * travel / sqrt(max_error)), size / sqrt(max_error));
    return scalar_max(scalar_max(by_motion, size * sqrt(color_error / max_error)) - size, 0);
}

static Mover mover_round(const MoverSearch *search, const InstanceSnapshot *instance,
                         double margin) {
    Mat3 axes = quat_to_mat3(instance->pose.orientation);
    return (Mover){
        float3_from(vec3_sub(instance->pose.position, search->now->origin)),
        float3_from(instance->is_sphere ? vec3_splat(0) : instance->half),
        {float3_from(axes.column[0]), float3_from(axes.column[1]), float3_from(axes.column[2])},
        (float)((instance->is_sphere ? instance->half.x : 0) + instance->sweep + margin),
        (float)vec3_middle_component(instance->half)};
}

static void set_halos(const MoverSearch *search, const InstanceSnapshot *instance, Change change,
                      Mover *mover) {
    const RenderScene *render_scene = search->frame_scene->render_scene;
    double weight = anchor_pair_error_weight(search->pair),
           scale = interpolation_tolerance(&render_scene->settings) *
                   (render_scene->interior ? INDOOR_HALO_SCALE : 1);
    for (Receiver k = 0; k < (mover->is_slow ? RECEIVER_MOVING : RECEIVERS); k++)
        mover->halos[k] = (float)halo_radius(mover->size, weight * change.travel + instance->sweep,
                                             change.color_error, scale * HALO_ERRORS[k] * 1);
    if (!mover->is_slow &&
        weight * change.turn > MAX_RELIT_TURN * tolerance_scale(&render_scene->settings))
        mover->halos[RECEIVER_MOVING] = fmaxf(mover->halos[RECEIVER_MOVING], mover->size / 16);
}

static void add_mover(Movers *movers, Mover mover) {
    Vec3 centre = vec3_from(mover.centre), extent = vec3_splat(mover.radius);
    for (int k = 0; k < 3; k++)
        extent = vec3_add_scaled(extent, vec3_abs(vec3_from(mover.axes[k])),
                                 vec3_at(vec3_from(mover.half), k));
    Aabb3d bounds = {vec3_sub(centre, extent), vec3_add(centre, extent)};
    uint32_t index = (uint32_t)movers->items.count;
    float halo = fmaxf(mover.halos[RECEIVER_STILL], mover.halos[RECEIVER_MOVING]);
    ARRAY_PUSH(movers->items, mover);
    ARRAY_PUSH(movers->boxes.items, (BvhItem){aabb_from_aabb3d(bounds), index});
    if (halo > 0)
        ARRAY_PUSH(movers->halos.items,
                   (BvhItem){aabb_from_aabb3d(aabb3d_expand(bounds, halo)), index});
}

// It is a mover where the anchors show it too, since they agree if it has come back, or if another
// has taken its place.
static void add_fast_mover(const MoverSearch *search, const InstanceHistory *history,
                           Change change) {
    double farthest = scalar_max(history_travel(history, 0), history_travel(history, 1));
    bool stays_near = farthest < vec3_middle_component(history->now->half);
    if (instance_is_present(history->now)) {
        Mover mover = mover_round(search, history->now, stays_near ? farthest : 0);
        set_halos(search, history->now, change, &mover);
        add_mover(search->movers, mover);
    }
    for (int k = 0; k < ANCHORS && !stays_near; k++)
        if (instance_is_present(history->anchored[k]) && history_travel(history, k) > 0)
            add_mover(search->movers, mover_round(search, history->anchored[k], 0));
}

// However far off an instance is, its shadow may fall on what the camera looks at.
static double pixel_size_near(const MoverSearch *search, const InstanceSnapshot *instance) {
    const CameraData *camera = &search->now->camera;
    double distance = vec3_distance(instance->pose.position, search->now->origin);
    return camera->pixel_size * (search->frame_scene->orthographic
                                     ? 1
                                     : scalar_clamp(distance, camera->focus / 16, camera->focus));
}

// Whether the silhouette of its box is narrower than that on each side of its middle, m.
static bool looks_thinner_than(const MoverSearch *search, const InstanceSnapshot *instance,
                               double limit) {
    Vec3 half = instance->half;
    if (vec3_min_component(half) >= limit)
        return false;
    Vec3 view = vec3_abs(vec3_normalize(
        search->frame_scene->orthographic
            ? quat_unrotate(instance->pose.orientation, vec3_from(search->now->camera.forward))
            : pose_body_from_world(instance->pose, search->now->origin)));
    Vec3 squared_lengths =
        vec3_mul(vec3_mul(half, half), vec3_sub(vec3_splat(1), vec3_mul(view, view)));
    double area = vec3_dot(view, (Vec3){half.y * half.z, half.x * half.z, half.x * half.y});
    return instance->is_sphere || area * area < limit * limit * vec3_max_component(squared_lengths);
}

// Returns whether it is fast.
static bool add_if_mover(const MoverSearch *search, const InstanceHistory *history, Change change) {
    const ResolvedSettings *settings = &search->frame_scene->render_scene->settings;
    const InstanceSnapshot *now = history->now;
    double pixel = pixel_size_near(search, now),
           max_travel = max_interpolated_travel(
               settings, scalar_min(vec3_middle_component(now->half), change.bond_radius), pixel);
    bool is_fast = change.color_error > interpolation_tolerance(settings) / 2 ||
                   change.deformation > MAX_DEFORMATION * tolerance_scale(settings) * pixel;
    for (int k = 0; k < ANCHORS; k++)
        is_fast |= change.travel + fabsf(now->sweep - history->anchored[k]->sweep) > max_travel;
    if (is_fast) {
        add_fast_mover(search, history, change);
        return true;
    }
    if (!instance_is_present(now))
        return false;
    bool is_thin = (search->camera_moves || change.travel > MAX_UNPROBED_TRAVEL * pixel) &&
                   (change.bond_radius < MIN_PROBED_PIXELS * pixel ||
                    looks_thinner_than(search, now, MIN_PROBED_PIXELS * pixel));
    if (is_thin || change.travel > SLOW_TRAVEL * max_travel) {
        Mover mover = mover_round(search, now, change.travel / 2);
        mover.is_slow = !is_thin;
        set_halos(search, now, change, &mover);
        add_mover(search->movers, mover);
    }
    return false;
}

// A sphere with bonds, here or in an anchor, counts as the sphere that bounds them in all three.
// `bounds` gets those, and `history` then points to them.
static void allow_for_bonds(const MoverSearch *search, uint32_t id, InstanceHistory *history,
                            InstanceSnapshot bounds[ANCHORS + 1], Change *change) {
    BondedSphere now = bond_snapshot_sphere(&search->now->bonds, id);
    double reach = now.reach, deformation = 0;
    for (int k = 0; k < ANCHORS; k++) {
        const BondSnapshot *anchored = &search->pair->anchors[k]->snapshot.bonds;
        reach = scalar_max(reach, bond_snapshot_sphere(anchored, id).reach);
        deformation += bond_snapshots_deformation(&search->now->bonds, anchored, id);
    }
    change->bond_radius = now.count ? now.thinnest : FLT_MAX;
    if (reach == 0)
        return;
    change->deformation += deformation;
    // The light round a bond that comes or goes changes as if it had moved away.
    change->travel += scalar_min(deformation, reach);
    for (int k = 0; k <= ANCHORS; k++) {
        const InstanceSnapshot **instance = k < ANCHORS ? &history->anchored[k] : &history->now;
        bounds[k] = **instance;
        bounds[k].half = vec3_max(bounds[k].half, vec3_splat(reach));
        *instance = &bounds[k];
    }
}

static void examine_instance(const MoverSearch *search, uint32_t id) {
    const RenderScene *render_scene = search->frame_scene->render_scene;
    Movers *movers = search->movers;
    const Body *body = &render_scene->model->bodies.items[id];
    InstanceHistory history = instance_history(render_scene, search->now, search->pair, id);
    Change change = {scalar_min(history_travel(&history, 0) + history_travel(&history, 1), FLT_MAX),
                     history_turn(&history), history_color_error(&history, search->pair->weight)};
    for (int k = 0; k < ANCHORS; k++)
        if (history.now->mesh_hash != history.anchored[k]->mesh_hash)
            change.deformation += scene_snapshots_deformation(
                render_scene, search->now, &search->pair->anchors[k]->snapshot,
                (int32_t)render_scene->extras.kinds.items[id]);
    if (body->shape.kind == SHAPE_PLANE) {
        if (change.travel + change.turn + change.color_error > 0)
            movers->min_mode = CELL_TRACE;
        return;
    }
    InstanceSnapshot bounds[ANCHORS + 1];
    allow_for_bonds(search, id, &history, bounds, &change);
    bool is_fast = add_if_mover(search, &history, change);
    if (material_table_at(&render_scene->materials, body->desc_index)->emission == 0)
        return;
    if (is_fast)
        movers->min_mode = CELL_TRACE;
    if (instance_is_present(history.now) && movers->emitter_count++ < MAX_EMITTER_SPHERES)
        movers->emitters[movers->emitter_count - 1] =
            (EmitterSphere){float3_from(vec3_sub(history.now->pose.position, search->now->origin)),
                            (float)vec3_length(history.now->half)};
}

static bool covers_lamp(const Mover *mover, Float3 lamp) {
    Vec3 offset = vec3_sub(vec3_from(lamp), vec3_from(mover->centre));
    return (double)(mover->size * mover->size) > 4 * MAX_LAMP_COVER * vec3_dot(offset, offset);
}

static bool dims_room(const MoverSearch *search, const Mover *mover) {
    const RenderLights *lights = &search->frame_scene->lights;
    bool dims = false;
    for (const RenderLight *light = lights->items; light < lights->items + lights->count; light++)
        dims |= light->kind == LIGHT_SUN ? mover->size > MAX_INDOOR_SIZE * search->now->camera.focus
                                         : covers_lamp(mover, light->position);
    for (int i = 0; i < search->movers->emitter_count; i++)
        dims |= covers_lamp(mover, search->movers->emitters[i].centre);
    return dims && !mover->is_slow;
}

// Many lamps, glass and mirrors carry a mover's shadow where the probes do not look for it.
static void allow_for_distant_effects(const MoverSearch *search, const Frame *frame) {
    Movers *movers = search->movers;
    const Caustics *caustics = &search->frame_scene->caustics;
    if (movers->emitter_count > MAX_EMITTER_SPHERES) {
        movers->emitter_count = 0;
        movers->min_mode = movers->halos.items.count ? CELL_TRACE : movers->min_mode;
    }
    if (!movers->items.count)
        return;
    for (size_t i = 0; search->frame_scene->render_scene->interior && i < movers->items.count; i++)
        if (dims_room(search, &movers->items.items[i]))
            movers->min_mode = CELL_TRACE;
    if ((caustics->mirror_count || caustics->clear_box_count) && movers->min_mode == CELL_COPY)
        movers->min_mode = CELL_RELIGHT;
    // A shadow that falls on glass dims all of its caustic.
    for (size_t i = 0; i < caustics->casters.count; i++) {
        uint32_t id = frame->states.items[caustics->casters.items[i]].id;
        if (search->frame_scene->render_scene->model->bodies.items[id].shape.kind != SHAPE_PLANE)
            add_mover(movers, mover_round(search, &search->now->instances.items[id], 0));
    }
}

void movers_clear(Movers *movers) {
    movers->items.count = movers->boxes.items.count = movers->halos.items.count = 0;
    movers->emitter_count = 0;
    movers->min_mode = CELL_COPY;
}

void movers_find(Movers *movers, const FrameScene *frame_scene, const Frame *frame,
                 const SceneSnapshot *now, const AnchorPair *pair) {
    MoverSearch search = {movers, frame_scene, now, pair, !anchor_pair_shares_camera(pair, now)};
    for (uint32_t id = 0; id < frame_scene->render_scene->model->bodies.count; id++)
        examine_instance(&search, id);
    allow_for_distant_effects(&search, frame);
    bvh_build(&movers->boxes, 1);
    bvh_build(&movers->halos, 1);
}

void movers_free(Movers *movers) {
    free(movers->items.items);
    bvh_free(&movers->boxes);
    bvh_free(&movers->halos);
}
