// Line-of-sight queries: where a camera can stand without a plane or a large fixed body in its way.
#pragma once

#include "core/model/frame.h"

enum { MAX_OBSTACLES = 64 };

typedef struct {
    Shape shape;
    Pose pose;
} Obstacle;

// The scene's planes always count. Fixed bodies count once they are added.
typedef struct {
    const Scene *scene;
    Vec3 target;  // the centre of the action
    double range; // what is farther from there than this cannot be in the way, m; may be infinite
    Obstacle obstacles[MAX_OBSTACLES];
    size_t obstacle_count;
} Occluders;

// Adds the opaque fixed bodies that are more than `size` across.
void occluders_add_obstacles(Occluders *occluders, const Model *model, const Frame *start,
                             double size);

// The view direction: from the front, a little to the right and above, unless that is occluded
// there or at any of the later orbit positions, which are `step` degrees apart about `up`.
Vec3 occluders_best_direction(const Occluders *occluders, Vec3 up, int positions, double step);

// How far from the target, up to `distance`, a camera can go in the direction `from`.
double occluders_clearance(const Occluders *occluders, Vec3 from, double distance);

// Whether the target is enclosed from above and on all four sides.
bool occluders_is_indoors(const Occluders *occluders, Vec3 up);

// How far back an orthographic image plane about the target must be for no plane to cut it.
// `half_width` and `half_height` run from its centre to its edges.
double occluders_orthographic_setback(const Occluders *occluders, Vec3 from, Vec3 half_width,
                                      Vec3 half_height);
