// Hashes that tell when a plan must be made again.
#include "tools/view/pictures/shot_plan.h"

static void hash_subject(Hasher *hasher, NumberOrName subject) {
    hasher_add(hasher, (double[]){subject.given, subject.number}, 2 * sizeof(double));
    hasher_add_text(hasher, subject.name);
}

Hash shot_plan_hash_camera(const Camera *camera) {
    Hasher hasher = {0};
    CameraPose pose = camera_pose_of(camera);
    double numbers[] = {camera->projection, camera->aperture,    camera->f_stop, camera->ease,
                        camera->orbit,      camera->orbit_speed, camera->travel, camera->smoothing};
    HASHER_ADD(&hasher, pose);
    HASHER_ADD(&hasher, numbers);
    hash_subject(&hasher, camera->focus);
    hash_subject(&hasher, camera->follow);
    for (size_t i = 0; i < camera->path.count; i++) {
        const CameraKey *key = &camera->path.items[i];
        pose = (CameraPose){key->position, key->look_at, key->up, key->fov, key->height};
        HASHER_ADD(&hasher, pose);
        hasher_add(&hasher, (double[]){key->time, key->ease}, 2 * sizeof(double));
        hash_subject(&hasher, key->focus);
    }
    return hasher_finish(&hasher);
}

uint64_t shot_plan_scan_key(const Shot *shot) {
    const Camera *camera = shot->camera;
    Hasher hasher = {0};
    hasher_add(&hasher, (int[]){shot->width, shot->height}, 2 * sizeof(int));
    if (camera) {
        bool is_placed = vec3_is_given(camera->position) || camera->path.count;
        HASHER_ADD(&hasher, is_placed);
        hasher_add_text(&hasher, camera->follow.name);
        hasher_add_text(&hasher, camera->focus.name);
    }
    return hasher_finish(&hasher).low;
}
