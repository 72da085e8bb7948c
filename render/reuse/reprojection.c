// Compares a frame with its anchors: each instance's warp, and the movers that must be traced.
#include "render/reuse/reprojection.h"

#include "render/scene/motion_blur.h"

// At 4 samples: the error that interpolation may add, and the farthest that an instance may move
// from anchor to anchor and be interpolated with its shadow, in pixels and in its middle half
// extent.
#define TOLERANCE (5.f / 255)
#define MAX_WARPED_PIXELS 12.f
#define MAX_WARPED_SIZES 1.5f

// The light on an instance that turns by more than this between anchors is traced, rad.
#define MAX_RELIT_TURN 0.3f

// An instance with a smaller middle half extent, in pixels, could fall between the probe rays.
#define MIN_PROBED_SIZE 2.f

// The share of a point's indirect light that one mover may put wrong, per unit of tolerance.
#define HALO_ERROR 20.f
#define INDOOR_HALO_ERROR 6.f

// One instance in this frame and in its anchors.
typedef struct {
    const InstanceSnapshot *now, *anchored[ANCHORS];
    bool shows_spin;
} InstanceHistory;

// Tolerances fall as noise does.
static float tolerance_scale(const ResolvedSettings *settings) {
    return sqrtf(4 / fmaxf((float)settings->samples, 2));
}

double max_warped_travel(const ResolvedSettings *settings, double size, double pixel_size) {
    return tolerance_scale(settings) *
           scalar_min(MAX_WARPED_SIZES * size, MAX_WARPED_PIXELS * pixel_size);
}

static bool is_present(const InstanceSnapshot *instance) { return !pose_is_absent(instance->pose); }

// The farthest that a point of it goes, m.
static double displacement(const InstanceSnapshot *from, const InstanceSnapshot *to,
                           bool shows_spin) {
    if (!is_present(from) || !is_present(to))
        return is_present(from) || is_present(to) ? FLT_MAX : 0;
    double radius = from->is_sphere ? from->half.x : vec3_length(from->half);
    return motion_creep(to->pose, from->pose, shows_spin ? radius : 0) +
           vec3_distance(from->half, to->half);
}

// About the angle, rad.
static double turn_between(const InstanceSnapshot *from, const InstanceSnapshot *to) {
    return motion_creep((Pose){.orientation = to->pose.orientation},
                        (Pose){.orientation = from->pose.orientation}, 1);
}

// How far its colour is from the anchors' interpolated one.
static double color_error(const InstanceHistory *history, double weight) {
    Vec3 interpolated = vec3_lerp(vec3_from(history->anchored[0]->color),
                                  vec3_from(history->anchored[1]->color), weight);
    return vec3_max_component(vec3_abs(vec3_sub(vec3_from(history->now->color), interpolated)));
}

static InstanceWarp warp_between(const InstanceSnapshot *from, const InstanceSnapshot *to,
                                 bool shows_spin, Vec3 origin) {
    if (!is_present(to))
        return (InstanceWarp){0};
    if (displacement(from, to, true) == 0)
        return (InstanceWarp){.rotation_scalar = 1, .scale = 1};
    Quat turn = shows_spin ? quat_mul(to->pose.orientation, quat_inverse(from->pose.orientation))
                           : QUAT_IDENTITY;
    double size = vec3_length(from->half), scale = size > 0 ? vec3_length(to->half) / size : 1;
    Vec3 translation =
        vec3_add_scaled(vec3_sub(to->pose.position, origin),
                        quat_rotate(turn, vec3_sub(from->pose.position, origin)), -scale);
    return (InstanceWarp){float3_from(quat_vector_part(turn)), (float)turn.w,
                          float3_from(translation), (float)scale};
}

// At distance d, a body of size s that travels t fills about (s / (s + d))^2 of a point's view, and
// linear interpolation misses (t / (s + d))^2 of that, or all.
static double halo_radius(double size, double travel, double color_change, double max_error) {
    double by_motion = scalar_min(sqrt(size * travel / sqrt(max_error)), size / sqrt(max_error));
    return scalar_max(scalar_max(by_motion, size * sqrt(color_change / max_error)) - size, 0);
}

static void add_mover(Reprojection *reprojection, const InstanceSnapshot *instance, double margin,
                      double halo) {
    Pose pose = {vec3_sub(instance->pose.position, reprojection->snapshot.origin),
                 instance->pose.orientation};
    Vec3 half = instance->is_sphere ? vec3_splat(0) : instance->half;
    double radius = (instance->is_sphere ? instance->half.x : 0) + instance->sweep + margin;
    Mat3 axes = quat_to_mat3(pose.orientation);
    Aabb3d bounds = aabb3d_expand(shape_bounds((Shape){SHAPE_BOX, half}, pose), radius);
    uint32_t index = (uint32_t)reprojection->movers.count;
    ARRAY_PUSH(reprojection->mover_bvh.items, (BvhItem){aabb_from_aabb3d(bounds), index});
    if (halo > 0)
        ARRAY_PUSH(reprojection->halo_bvh.items,
                   (BvhItem){aabb_from_aabb3d(aabb3d_expand(bounds, halo)), index});
    ARRAY_PUSH(reprojection->movers,
               (Mover){float3_from(pose.position),
                       float3_from(half),
                       {float3_from(axes.column[0]), float3_from(axes.column[1]),
                        float3_from(axes.column[2])},
                       (float)radius,
                       (float)vec3_middle_component(instance->half),
                       (float)halo});
}

// However far off an instance is, its shadow may fall on what the camera looks at.
static double pixel_size_near(const Reprojection *reprojection, const FrameScene *frame_scene,
                              const InstanceSnapshot *instance) {
    const SceneSnapshot *snapshot = &reprojection->snapshot;
    double distance = vec3_distance(instance->pose.position, snapshot->origin) -
                      vec3_length(instance->half),
           focus = snapshot->camera.focus;
    return snapshot->camera.pixel_size *
           (frame_scene->orthographic ? 1 : scalar_clamp(distance, focus / 16, focus));
}

static double halo_of(const Reprojection *reprojection, const FrameScene *frame_scene,
                      const InstanceHistory *history, double travel, double color_change) {
    const InstanceSnapshot *now = history->now;
    const RenderScene *render_scene = frame_scene->render_scene;
    // Interpolation errs least beside an anchor, and indoors most light is indirect.
    double t = reprojection->pair.weight, weight = 2 * sqrt(t * (1 - t)),
           size = vec3_middle_component(now->half),
           max_error =
               reprojection->tolerance * (render_scene->interior ? INDOOR_HALO_ERROR : HALO_ERROR);
    double halo = halo_radius(size, weight * scalar_min(travel, FLT_MAX) + now->sweep, color_change,
                              max_error);
    double turn = turn_between(now, history->anchored[0]) + turn_between(now, history->anchored[1]);
    return history->shows_spin &&
                   weight * turn > MAX_RELIT_TURN * tolerance_scale(&render_scene->settings)
               ? scalar_max(halo, size / 16)
               : halo;
}

// Returns whether it changes too much to be interpolated. If so, it is a mover where it is now, and
// where the anchors show it, since they agree if it has come back or another has taken its place.
static bool add_if_changed(Reprojection *reprojection, const FrameScene *frame_scene,
                           const InstanceHistory *history) {
    const InstanceSnapshot *now = history->now;
    double travel[ANCHORS], color_change = color_error(history, reprojection->pair.weight);
    bool deforms = false;
    for (int k = 0; k < ANCHORS; k++) {
        travel[k] = displacement(now, history->anchored[k], history->shows_spin);
        deforms |= now->mesh_hash != history->anchored[k]->mesh_hash;
    }
    double farthest = scalar_max(travel[0], travel[1]), size = vec3_middle_component(now->half);
    double sweep_change = scalar_max(fabs(now->sweep - history->anchored[0]->sweep),
                                     fabs(now->sweep - history->anchored[1]->sweep));
    if (!deforms && color_change < reprojection->tolerance / 2 &&
        travel[0] + travel[1] + sweep_change <=
            max_warped_travel(&frame_scene->render_scene->settings, size,
                              pixel_size_near(reprojection, frame_scene, now)))
        return false;
    if (is_present(now))
        add_mover(reprojection, now, farthest < size ? farthest : 0,
                  halo_of(reprojection, frame_scene, history, travel[0] + travel[1], color_change));
    for (int k = 0; k < ANCHORS; k++)
        if (farthest >= size && is_present(history->anchored[k]) && travel[k] > 0)
            add_mover(reprojection, history->anchored[k], 0, 0);
    return true;
}

static InstanceHistory history_of(const Reprojection *reprojection, const FrameScene *frame_scene,
                                  uint32_t id) {
    const Anchor *const *anchors = reprojection->pair.anchors;
    return (InstanceHistory){
        &reprojection->snapshot.instances.items[id],
        {&anchors[0]->snapshot.instances.items[id], &anchors[1]->snapshot.instances.items[id]},
        motion_shows_spin(frame_scene->render_scene, id)};
}

static void build_warps(Reprojection *reprojection, const FrameScene *frame_scene,
                        const Frame *frame) {
    reprojection->sky = (int32_t)frame->states.count;
    ALIGNED_RESIZE(reprojection->warps, (frame->states.count + 1) * ANCHORS);
    InstanceWarp *warp = reprojection->warps.items;
    for (size_t i = 0; i < frame->states.count; i++) {
        InstanceHistory history = history_of(reprojection, frame_scene, frame->states.items[i].id);
        for (int k = 0; k < ANCHORS; k++) {
            *warp++ = warp_between(history.now, history.anchored[k], history.shows_spin,
                                   reprojection->snapshot.origin);
            reprojection->has_flow |= displacement(history.now, history.anchored[k], true) > 0;
        }
    }
    for (int k = 0; k < ANCHORS; k++)
        *warp++ = (InstanceWarp){.rotation_scalar = 1, .scale = 1};
}

static void raise_min_mode(Reprojection *reprojection, CellMode mode) {
    reprojection->min_mode = mode > reprojection->min_mode ? mode : reprojection->min_mode;
}

static void find_movers(Reprojection *reprojection, const FrameScene *frame_scene) {
    const RenderScene *render_scene = frame_scene->render_scene;
    for (uint32_t id = 0; id < render_scene->model->bodies.count; id++) {
        const Body *body = &render_scene->model->bodies.items[id];
        InstanceHistory history = history_of(reprojection, frame_scene, id);
        const InstanceSnapshot *now = history.now;
        bool emits = material_table_at(&render_scene->materials, body->desc_index)->emission > 0;
        if (body->shape.kind == SHAPE_PLANE) {
            for (int k = 0; k < ANCHORS; k++)
                if (memcmp((const void *)now, history.anchored[k], sizeof *now) != 0)
                    raise_min_mode(reprojection, CELL_TRACE);
        } else if (add_if_changed(reprojection, frame_scene, &history)) {
            raise_min_mode(reprojection, emits ? CELL_TRACE : CELL_COPY);
        } else if (reprojection->camera_moves && is_present(now) &&
                   vec3_middle_component(now->half) <
                       MIN_PROBED_SIZE * pixel_size_near(reprojection, frame_scene, now)) {
            add_mover(reprojection, now, 0, 0);
        }
        if (emits && is_present(now) && body->shape.kind != SHAPE_PLANE &&
            reprojection->emitter_count++ < MAX_EMITTER_SPHERES)
            reprojection->emitters[reprojection->emitter_count - 1] = (EmitterSphere){
                float3_from(vec3_sub(now->pose.position, reprojection->snapshot.origin)),
                (float)vec3_length(now->half)};
    }
}

// Many lamps, glass and mirrors carry a mover's shadow where the probes do not look for it.
static void allow_for_distant_effects(Reprojection *reprojection, const FrameScene *frame_scene,
                                      const Frame *frame) {
    const Caustics *caustics = &frame_scene->caustics;
    if (reprojection->halo_bvh.items.count && reprojection->emitter_count > MAX_EMITTER_SPHERES)
        raise_min_mode(reprojection, CELL_TRACE);
    if (reprojection->emitter_count > MAX_EMITTER_SPHERES)
        reprojection->emitter_count = 0;
    if (!reprojection->movers.count)
        return;
    if (caustics->mirror_count || caustics->clear_box_count)
        raise_min_mode(reprojection, CELL_RELIGHT);
    // A shadow that falls on glass dims all of its caustic.
    for (size_t i = 0; i < caustics->casters.count; i++) {
        uint32_t id = frame->states.items[caustics->casters.items[i]].id;
        if (frame_scene->render_scene->model->bodies.items[id].shape.kind != SHAPE_PLANE)
            add_mover(reprojection, &reprojection->snapshot.instances.items[id], 0, 0);
    }
}

// The diameter of defocus, in pixels, at half and at twice the distance of focus, or infinitely
// far.
static double defocus_at(const CameraData *camera, double inverse_distance) {
    return 2 * camera->lens_radius * fabs(inverse_distance - 1 / camera->focus);
}

// Whether an anchor's picture is as sharp as this frame's, and of the same scale.
static bool looks_alike(const SceneSnapshot *now, const SceneSnapshot *anchor) {
    const CameraData *a = &now->camera, *b = &anchor->camera;
    double inverse = 1 / a->focus;
    return fabsf(now->camera_blur - anchor->camera_blur) < 0.5f + 0.1f * now->camera_blur &&
           fabs(defocus_at(a, inverse) - defocus_at(b, inverse)) < 0.5 &&
           fabs(defocus_at(a, 0) - defocus_at(b, 0)) < 0.5 &&
           fabsf(a->pixel_size - b->pixel_size) < 0.1f * a->pixel_size;
}

void reprojection_build(Reprojection *reprojection, const FrameScene *frame_scene,
                        const Frame *frame, AnchorPair pair) {
    SceneSnapshot *snapshot = &reprojection->snapshot;
    snapshot_take(snapshot, frame_scene, frame);
    reprojection->pair = pair;
    reprojection->tolerance = TOLERANCE * tolerance_scale(&frame_scene->render_scene->settings);
    reprojection->max_disagreement =
        reprojection->tolerance / fmaxf(2 * sqrtf(pair.weight * (1 - pair.weight)), 0.1f);
    reprojection->min_mode = CELL_COPY;
    reprojection->camera_moves = reprojection->has_flow = false;
    reprojection->movers.count = reprojection->mover_bvh.items.count = 0;
    reprojection->halo_bvh.items.count = 0;
    reprojection->emitter_count = 0;
    // The frame is the anchor itself, or as good as it.
    if (pair.weight == 0 || (pair.anchors[0] == pair.anchors[1] &&
                             snapshots_are_identical(snapshot, &pair.anchors[0]->snapshot)))
        return;
    for (int k = 0; k < ANCHORS; k++) {
        const SceneSnapshot *anchor = &pair.anchors[k]->snapshot;
        reprojection->cameras[k] = anchor->camera;
        reprojection->cameras[k].position = float3_from(vec3_add(
            vec3_sub(anchor->origin, snapshot->origin), vec3_from(anchor->camera.position)));
        reprojection->camera_moves |= !snapshots_share_camera(snapshot, anchor);
        raise_min_mode(reprojection, looks_alike(snapshot, anchor) ? CELL_COPY : CELL_RELIGHT);
    }
    reprojection->has_flow = reprojection->camera_moves;
    frame = frame_with_extras(frame_scene, frame);
    build_warps(reprojection, frame_scene, frame);
    find_movers(reprojection, frame_scene);
    allow_for_distant_effects(reprojection, frame_scene, frame);
    bvh_build(&reprojection->mover_bvh, 1);
    bvh_build(&reprojection->halo_bvh, 1);
}

void reprojection_free(Reprojection *reprojection) {
    free(reprojection->snapshot.instances.items);
    free(reprojection->warps.storage.items);
    free(reprojection->movers.items);
    bvh_free(&reprojection->mover_bvh);
    bvh_free(&reprojection->halo_bvh);
    free(reprojection->probes.storage.items);
    free(reprojection->modes.items);
    free(reprojection->changed_rows.items);
    *reprojection = (Reprojection){0};
}
