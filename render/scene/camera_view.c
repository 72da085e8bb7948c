// Look-at camera: builds a View from a CameraPose.
#include "render/scene/camera_view.h"

// Of 35 mm film, m.
#define SENSOR_HEIGHT 0.024

CameraPose camera_pose_of(const Camera *camera) {
    return (CameraPose){camera->position, camera->look_at, camera->up, camera->fov, camera->height};
}

double camera_pose_tan_half_fov(CameraPose pose) {
    SinCos half_fov = scalar_sin_cos_turns(pose.fov / 720);
    return half_fov.sin / half_fov.cos;
}

View view_from_pose(const Scene *scene, CameraPose pose) {
    const Camera *camera = &scene->camera;
    Vec3 to_target = vec3_sub(pose.look_at, pose.position);
    View view = {.position = pose.position,
                 .forward = vec3_normalize(to_target),
                 .world_up = vec3_normalize(pose.up),
                 .distance = vec3_length(to_target),
                 .orthographic = camera->projection == PROJECTION_ORTHOGRAPHIC};
    Vec3 right = vec3_cross(view.forward, view.world_up);
    // Looking straight along `up` leaves the roll undefined; x to the right is the natural choice.
    if (vec3_length(right) < 1e-9)
        right = vec3_reject(vec3_axis(fabs(view.forward.x) < 0.9 ? 0 : 2), view.forward);
    view.right = vec3_normalize(right);
    view.up = vec3_cross(view.right, view.forward);
    view.half_height =
        pose.height > 0 ? pose.height / 2 / view.distance : camera_pose_tan_half_fov(pose);
    view.half_width = view.half_height * scene->render.width / scene->render.height;
    double focal_length = SENSOR_HEIGHT / 2 / view.half_height;
    view.aperture = camera->f_stop > 0 ? focal_length / camera->f_stop : camera->aperture;
    view.focus = view.distance;
    return view;
}

View view_orbit(View view, double degrees) {
    if (degrees == 0)
        return view;
    Quat rotation = quat_from_turns(view.world_up, degrees / 360);
    Vec3 pivot = vec3_add_scaled(view.position, view.forward, view.distance);
    view.forward = quat_rotate(rotation, view.forward);
    view.right = quat_rotate(rotation, view.right);
    view.up = quat_rotate(rotation, view.up);
    view.position = vec3_add_scaled(pivot, view.forward, -view.distance);
    return view;
}
