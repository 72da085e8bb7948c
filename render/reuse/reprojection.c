// Compares a frame with its anchors: the cameras, and each instance's warp.
#include "render/reuse/reprojection.h"

#include "render/reuse/instance_history.h"

// An anchor is no use if its camera is turned by more than this, in radians, or is as far away, as
// a share of the distance of focus.
#define MAX_VIEW_CHANGE 0.2

static InstanceWarp warp_to(const InstanceHistory *history, int anchor, Vec3 origin) {
    const InstanceSnapshot *from = history->now, *to = history->anchored[anchor];
    if (!instance_is_present(to))
        return (InstanceWarp){0};
    if (history_travel(history, anchor) == 0)
        return (InstanceWarp){.index = (int32_t)to->index, .scale = 1};
    Quat turn = history->shows_spin
                    ? quat_mul(to->pose.orientation, quat_inverse(from->pose.orientation))
                    : QUAT_IDENTITY;
    double size = vec3_length(from->half), scale = size > 0 ? vec3_length(to->half) / size : 1;
    Vec3 translation =
        vec3_add_scaled(vec3_sub(to->pose.position, origin),
                        quat_rotate(turn, vec3_sub(from->pose.position, origin)), -scale);
    return (InstanceWarp){float3_from(vec3_scale(quat_vector_part(turn), turn.w < 0 ? -1 : 1)),
                          (int32_t)to->index, float3_from(translation), (float)scale};
}

static void build_warps(Reprojection *reprojection, const RenderScene *render_scene,
                        const Frame *frame) {
    reprojection->sky = (int32_t)frame->states.count;
    ALIGNED_RESIZE(reprojection->warps, (frame->states.count + 1) * ANCHORS);
    InstanceWarp *warp = reprojection->warps.items;
    for (size_t i = 0; i < frame->states.count; i++) {
        InstanceHistory history = instance_history(render_scene, &reprojection->snapshot,
                                                   &reprojection->pair, frame->states.items[i].id);
        for (int k = 0; k < ANCHORS; k++) {
            *warp++ = warp_to(&history, k, reprojection->snapshot.origin);
            reprojection->has_flow |= history_travel(&history, k) > 0;
        }
    }
    for (int k = 0; k < ANCHORS; k++)
        *warp++ = (InstanceWarp){.index = -1, .scale = 1};
}

// The diameter of defocus, in pixels.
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

static double view_change(const CameraData *a, const CameraData *b) {
    return scalar_max(vec3_distance(vec3_from(a->forward), vec3_from(b->forward)),
                      vec3_distance(vec3_from(a->position), vec3_from(b->position)) / a->focus);
}

// Sets the anchors' cameras, and returns the mode that their differences call for.
static CellMode compare_cameras(Reprojection *reprojection) {
    const SceneSnapshot *now = &reprojection->snapshot;
    const Anchor *const *anchors = reprojection->pair.anchors;
    // Anchors with one camera agree, however wrong both are for another.
    bool can_copy = !reprojection->camera_moves ||
                    !scene_snapshots_share_camera(&anchors[0]->snapshot, &anchors[1]->snapshot),
         is_near = true;
    for (int k = 0; k < ANCHORS; k++) {
        const SceneSnapshot *anchor = &anchors[k]->snapshot;
        reprojection->cameras[k] = anchor->camera;
        reprojection->cameras[k].position = float3_from(
            vec3_add(vec3_sub(anchor->origin, now->origin), vec3_from(anchor->camera.position)));
        can_copy &= looks_alike(now, anchor);
        is_near &= view_change(&now->camera, &reprojection->cameras[k]) <= MAX_VIEW_CHANGE;
    }
    return !is_near ? CELL_TRACE : can_copy ? CELL_COPY : CELL_RELIGHT;
}

void reprojection_build(Reprojection *reprojection, const FrameScene *frame_scene,
                        const Frame *frame, AnchorPair pair) {
    SceneSnapshot *snapshot = &reprojection->snapshot;
    scene_snapshot_take(snapshot, frame_scene, frame);
    for (int k = 0; k < ANCHORS && pair.weight > 0; k++)
        if (scene_snapshots_are_identical(snapshot, &pair.anchors[k]->snapshot))
            pair = (AnchorPair){{pair.anchors[k], pair.anchors[k]}, 0};
    reprojection->pair = pair;
    reprojection->tolerance = interpolation_tolerance(&frame_scene->render_scene->settings);
    reprojection->max_disagreement =
        reprojection->tolerance / fmaxf(anchor_pair_error_weight(&pair), 0.1f);
    reprojection->min_mode = CELL_COPY;
    reprojection->camera_moves = reprojection->has_flow = false;
    movers_clear(&reprojection->movers);
    reprojection->is_copy = pair.weight == 0;
    if (reprojection->is_copy)
        return;
    reprojection->camera_moves = reprojection->has_flow =
        !anchor_pair_shares_camera(&pair, snapshot);
    frame = frame_with_extras(frame_scene, frame);
    build_warps(reprojection, frame_scene->render_scene, frame);
    movers_find(&reprojection->movers, frame_scene, frame, snapshot, &pair);
    CellMode by_camera = compare_cameras(reprojection), by_movers = reprojection->movers.min_mode;
    reprojection->min_mode = by_camera > by_movers ? by_camera : by_movers;
}

void reprojection_free(Reprojection *reprojection) {
    scene_snapshot_free(&reprojection->snapshot);
    free(reprojection->warps.storage.items);
    movers_free(&reprojection->movers);
    free(reprojection->probes.storage.items);
    free(reprojection->modes.items);
    free(reprojection->changed_rows.items);
    *reprojection = (Reprojection){0};
}
