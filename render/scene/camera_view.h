// The camera's basis, field of view and thin lens at one time.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// All vectors but `position` have length 1.
typedef struct View {
    Vec3 position, forward, right, up;
    Vec3 world_up;
    double half_width, half_height; // of the image plane, at distance 1
    double distance;                // to the look-at point, m
    // Rays run along `forward` from the plane through `position`, and the image is as large as a
    // perspective one is at `distance`.
    bool orthographic;
    double aperture;     // lens diameter, m; 0 for a pinhole
    double focus;        // focal distance along `forward`, m; read only with an aperture
    double floor_height; // set only in a film's home view, if its studio needs a floor; m
    // Set only in the home view of a shot with its own camera: that of the scene's camera.
    const struct View *uncut;
} View;

// The view that decides the default sun, haze and pattern sizes, which must not change at a cut.
static inline const View *view_of_setting(const View *home_view) {
    return home_view->uncut ? home_view->uncut : home_view;
}

// Look-at parameters, as a scene gives them.
typedef struct {
    Vec3 position, look_at, up;
    double fov;    // degrees
    double height; // of an orthographic image, m
} CameraPose;

// From the camera's own keys. Omitted points are NaN, and an omitted height is 0.
CameraPose camera_pose_of(const Camera *camera);

// Half the image's height at distance 1.
double camera_pose_tan_half_fov(CameraPose pose);

// Focused on the look-at point, which must differ from the position.
View view_from_pose(const Scene *scene, CameraPose pose);

// Orbits about the line along `world_up` through the look-at point.
View view_orbit(View view, double degrees);
