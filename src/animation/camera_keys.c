#include "animation/camera_keys.h"

#include "core/model/display.h"
#include "core/model/shot.h"
#include "render/scene/studio.h"
#include "run/bonds/bonds.h"

// Gives the follow path of the body that a key names, adding it if it is new.
static bool find_follow_path(CameraAnimation *animation, const RunDesc *desc, NumberOrName key,
                             int *index, Error *error) {
    Target subject;
    if (!target_find(&desc->scene, &desc->model, key, &subject, error))
        return false;
    const Body *body = &desc->model.bodies.items[subject.first];
    if (body->shape.kind == SHAPE_PLANE)
        return FAIL(error, "\"%s\" is a plane, which has no middle", body->name);
    for (*index = 0; (size_t)*index < animation->follow_paths.count; ++*index) {
        Target known = animation->follow_paths.items[*index].subject;
        if (known.first == subject.first && known.end == subject.end)
            return true;
    }
    ARRAY_PUSH(animation->follow_paths, (FollowPath){.subject = subject});
    return true;
}

static bool set_focus(CameraAnimation *animation, const RunDesc *desc, NumberOrName focus,
                      ResolvedKey *resolved, Error *error) {
    if (focus.given) {
        resolved->focus = focus.number;
        resolved->focus_path = NO_FOLLOW_PATH;
    }
    return !focus.name || find_follow_path(animation, desc, focus, &resolved->focus_path, error);
}

CameraPose camera_apply_key(CameraPose before, const CameraKey *key) {
    return (CameraPose){vec3_or(key->position, before.position),
                        vec3_or(key->look_at, before.look_at), vec3_or(key->up, before.up),
                        number_or(key->fov, before.fov), number_or(key->height, before.height)};
}

CameraPose camera_first_pose(const Camera *camera) {
    CameraPose pose = camera_pose_of(camera);
    return camera->path.count ? camera_apply_key(pose, camera->path.items) : pose;
}

bool camera_keys_resolve(CameraAnimation *animation, const RunDesc *desc, const Camera *camera,
                         Error *error) {
    animation->followed = NO_FOLLOW_PATH;
    if (camera->follow.given &&
        !find_follow_path(animation, desc, camera->follow, &animation->followed, error))
        return FAIL_PREFIXED(error, "camera.follow: ");
    ResolvedKey resolved = {.focus_path = animation->followed};
    if (!set_focus(animation, desc, camera->focus, &resolved, error))
        return FAIL_PREFIXED(error, "camera.focus: ");
    for (size_t i = 0; i < camera->path.count; i++) {
        const CameraKey *key = &camera->path.items[i];
        if (!set_focus(animation, desc, key->focus, &resolved, error))
            return FAIL_PREFIXED(error, "camera.path[%zu].focus: ", i);
        resolved.ease = key->ease == EASE_UNSET ? camera->ease : key->ease;
        ARRAY_PUSH(animation->keys, resolved);
    }
    if (!camera->path.count)
        ARRAY_PUSH(animation->keys, resolved);
    return true;
}

bool camera_is_automatic(const Camera *camera) {
    return !vec3_is_given(camera->position) && !camera->path.count && !camera->follow.given &&
           camera->orbit == 0 && camera->orbit_speed == 0;
}

static bool check_camera(const RunDesc *desc, const Camera *camera, Error *error) {
    CameraAnimation animation = {0};
    bool ok = !camera || camera_keys_resolve(&animation, desc, camera, error);
    animation_free(&animation);
    return ok;
}

bool animation_check(const RunDesc *desc, Error *error) {
    for (size_t i = 0; i < desc->scene.shots.count; i++) {
        const ShotDesc *shot = &desc->scene.shots.items[i];
        if (!check_camera(desc, shot->camera, error))
            return FAIL_PREFIXED(error, "%s: shots[%zu].", desc->name, i);
        if (shot->titles.count && !cairo_loader_init(error))
            return false;
    }
    return (check_camera(desc, &desc->scene.camera, error) ||
            FAIL_PREFIXED(error, "%s: ", desc->name)) &&
           overlay_plan_check(desc, error);
}

void animation_adapt_scene(Scene *scene, const ShotDesc *shot) {
    if (!shot->camera)
        return;
    scene->camera = *shot->camera;
    scene->render.speed *= number_or(shot->speed, 1);
}

static bool camera_needs_run(const Camera *camera) {
    CameraPose pose = camera_first_pose(camera);
    bool names_a_body = camera->follow.given || camera->focus.name;
    for (size_t i = 0; i < camera->path.count; i++)
        names_a_body |= camera->path.items[i].focus.name != NULL;
    return names_a_body || !vec3_is_given(pose.position) || !vec3_is_given(pose.look_at);
}

bool animation_needs_whole_run(const Scene *scene) {
    for (size_t i = 0; i < scene->shots.count; i++)
        if (scene->shots.items[i].camera && camera_needs_run(scene->shots.items[i].camera))
            return true;
    // A selection may be empty at first, but not throughout.
    bool selects = scene->display && (scene->display->select || scene->display->highlight);
    return camera_needs_run(&scene->camera) || selects || overlay_plan_needs_whole_run(scene) ||
           studio_needs_floor(scene) || bonds_need_whole_run(scene);
}
