// Lines of sight: where a camera can stand without a plane or a large fixed body in its way.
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
    Vec3 target;  // the middle of the action
    double range; // what is farther from there than this cannot be in the way, m; may be infinite
    Obstacle obstacles[MAX_OBSTACLES];
    size_t obstacle_count;
} Occluders;

// Adds the fixed bodies that are more than `size` across, and cannot be seen through.
void occluders_add_obstacles(Occluders *around, const Model *model, const Frame *start,
                             double size);

// The way to look: from the front, a little to the right and above, unless something would be in
// the way there or at any of the later stations, which are `step` degrees apart about `up`.
Vec3 occluders_best_direction(const Occluders *around, Vec3 up, int stations, double step);

// How far from the target, up to `distance`, a camera can go in the direction `from`.
double occluders_clearance(const Occluders *around, Vec3 from, double distance);

// Whether the target is closed in from above and on all four sides.
bool occluders_is_indoors(const Occluders *around, Vec3 up);

// How far back a flat picture about the target must be for no plane to cut it. `across` and
// `upward` run from its middle to its edges.
double occluders_flat_setback(const Occluders *around, Vec3 from, Vec3 across, Vec3 upward);
