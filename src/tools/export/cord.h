// A drawn joint as one tube, in a frame that has its origin at the joint's base and its y axis
// toward the other end. A rod then keeps its shape, and a spring only stretches.
#pragma once

#include "tools/export/exporter.h"

enum { MAX_CORD_POINTS = MAX_JOINT_LINKS + 2 };

// The points along it, and one more that stands for its thickness.
static inline size_t cord_point_count(const Cord *cord) {
    return (size_t)cord->joint->geometry.links + 2;
}

// Gives its frame, and its points in that frame. Returns false if it is not there at that time.
bool cord_points(Cord *cord, const RenderScene *render_scene, const Frame *frame, Pose *pose,
                 Float3 *points);

Mesh cord_mesh(const Float3 *points, size_t count, int sides);
