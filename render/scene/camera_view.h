// The camera at one moment.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// All vectors but `position` have length 1.
typedef struct {
    Vec3 position, forward, right, up;
    Vec3 world_up;
    double half_width, half_height; // of the picture, at distance 1
    double distance;                // to the point looked at, m
    // Rays run along `forward` from the plane through `position`, and the picture is as large as a
    // perspective one is at `distance`.
    bool orthographic;
    double aperture; // the lens's diameter, m; 0 keeps everything sharp
    double focus;    // how far along `forward` things are sharp, m; read only with an aperture
} View;

// A camera's place and zoom, in the scene's terms.
typedef struct {
    Vec3 position, look_at, up;
    double fov;    // degrees
    double height; // of an orthographic picture, m
} Stance;

// What the camera's own keys give. Points that they leave out are NaN, and a height 0.
Stance stance_of_camera(const Camera *camera);

// Half the picture's height at distance 1.
double stance_slope(Stance stance);

// Focused on the point looked at. The two points must differ.
View view_from_stance(const Scene *scene, Stance stance);

// Carries the view round the line along `world_up` through the point that it looks at.
View view_orbit(View view, double degrees);
