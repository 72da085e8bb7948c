#include "render/reuse/scene_snapshot.h"

#include "render/scene/motion_blur.h"

static double instance_sweep(const FrameScene *frame_scene, uint32_t handle, double radius) {
    int slices = frame_scene->render_scene->slices;
    const InstanceTransform *transforms = &frame_scene->transforms.items[handle / 2];
    if (!(handle & HANDLE_SLICED))
        return vec3_length(vec3_from(transforms->velocity)) * slices / 2;
    const SliceSpin *spins = &frame_scene->spins.items[handle / 2];
    double travel = 0, turns = 0, arm = 0;
    for (int slice = 0; slice < slices; slice++) {
        travel += vec3_length(vec3_from(transforms[slice].velocity));
        turns += spins[slice].turns;
        arm = scalar_max(arm, vec3_length(vec3_from(spins[slice].arm)));
    }
    // It is never 0, since a cord may stretch about a fixed centre.
    return travel / 2 + scalar_clamp(PI * turns, 1e-6, 2) * (radius + arm);
}

static Float3 midpoint(Float3 a, Float3 b) {
    return float3_from(vec3_lerp(vec3_from(a), vec3_from(b), 0.5));
}

static void take_camera(SceneSnapshot *snapshot, const FrameScene *frame_scene) {
    const CameraData *first = frame_scene->cameras.items,
                     *last = first + frame_scene->camera_count - 1;
    const CameraData *before = first + (frame_scene->camera_count - 1) / 2,
                     *after = first + frame_scene->camera_count / 2;
    snapshot->camera = *before;
    snapshot->camera.position = midpoint(before->position, after->position);
    snapshot->camera.forward = midpoint(before->forward, after->forward);
    snapshot->camera.right = midpoint(before->right, after->right);
    snapshot->camera.down = midpoint(before->down, after->down);
    double angle =
        vec3_distance(vec3_from(first->forward), vec3_from(last->forward)) +
        vec3_distance(vec3_from(first->position), vec3_from(last->position)) / first->focus;
    double roll = vec3_distance(vec3_from(first->down), vec3_from(last->down)) *
                  frame_scene->render_scene->settings.height / 2;
    snapshot->camera_blur =
        (float)((angle * (frame_scene->orthographic ? first->focus : 1) + roll) /
                first->pixel_size);
}

// A surface may change anywhere, or only in colour. So it gets no sample, and any change counts as
// a great one.
static void take_skins(SceneSnapshot *snapshot, const FrameScene *frame_scene) {
    snapshot->skins.count = 0;
    ARRAY_EXTEND(snapshot->skins, frame_scene->render_scene->extras.skins.count);
    for (size_t i = 0; i < snapshot->skins.count; i++) {
        const RenderMesh *mesh = &frame_scene->extra_poses.meshes.items[i];
        SkinSample *sample = &snapshot->skins.items[i];
        for (size_t k = 0; mesh->rest && k < COUNT_OF(sample->vertices); k++)
            sample->vertices[k] =
                mesh->vertices.items[k * mesh->rest->points.count / COUNT_OF(sample->vertices)]
                    .position;
    }
}

void scene_snapshot_take(SceneSnapshot *snapshot, const FrameScene *frame_scene,
                         const Frame *frame) {
    snapshot->origin = frame_scene->origin;
    take_camera(snapshot, frame_scene);
    take_skins(snapshot, frame_scene);
    snapshot->instances.count = 0;
    ARRAY_EXTEND(snapshot->instances, frame_scene->render_scene->model->bodies.count);
    frame = frame_with_extras(frame_scene, frame);
    bond_snapshot_take(&snapshot->bonds, frame_scene, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const InstanceShading *shading = &frame_scene->shadings.items[i];
        Shape shape = instance_shape(frame_scene, state);
        snapshot->instances.items[state->id] = (InstanceSnapshot){
            state->pose,
            shape.kind == SHAPE_PLANE ? vec3_splat(0) : shape.half,
            shading->kind >= KIND_FIRST_MESH
                ? (uint32_t)frame_scene_mesh(frame_scene, shading->kind)->hash
                : 0,
            shape.kind == SHAPE_SPHERE,
            (uint32_t)i & INT32_MAX,
            shading->color,
            (float)instance_sweep(frame_scene, (uint32_t)shading->handle,
                                  shape.kind == SHAPE_PLANE ? 0 : shape_bounding_radius(shape))};
    }
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return !size || memcmp(a, b, size) == 0;
}

bool scene_snapshots_share_camera(const SceneSnapshot *a, const SceneSnapshot *b) {
    return a->camera_blur == 0 && b->camera_blur == 0 &&
           same_bytes(&a->origin, &b->origin, sizeof a->origin) &&
           same_bytes(&a->camera, &b->camera, sizeof a->camera);
}

bool scene_snapshots_are_identical(const SceneSnapshot *a, const SceneSnapshot *b) {
    for (size_t id = 0; id < a->instances.count; id++)
        if (a->instances.items[id].sweep > 0)
            return false;
    return scene_snapshots_share_camera(a, b) &&
           bond_snapshots_are_identical(&a->bonds, &b->bonds) &&
           same_bytes(a->instances.items, b->instances.items,
                      a->instances.count * sizeof(InstanceSnapshot));
}

double scene_snapshots_deformation(const RenderScene *render_scene, const SceneSnapshot *a,
                                   const SceneSnapshot *b, int32_t kind) {
    size_t skin = (size_t)(kind - KIND_FIRST_MESH) - render_scene->extras.meshes.count;
    if (skin >= a->skins.count || skin >= b->skins.count)
        return FLT_MAX;
    double farthest = 0;
    for (size_t k = 0; k < COUNT_OF(a->skins.items->vertices); k++)
        farthest = scalar_max(farthest, vec3_distance(vec3_from(a->skins.items[skin].vertices[k]),
                                                      vec3_from(b->skins.items[skin].vertices[k])));
    return farthest;
}

void scene_snapshot_free(SceneSnapshot *snapshot) {
    free(snapshot->instances.items);
    free(snapshot->skins.items);
    bond_snapshot_free(&snapshot->bonds);
}
