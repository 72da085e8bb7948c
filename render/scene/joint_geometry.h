// Visible geometry of a joint: a rod, a rope that sags when slack, or a coil spring.
#pragma once

#include "core/model/model.h"

enum { MAX_JOINT_LINKS = 400 };

// A chain of capsules.
typedef struct {
    const Joint *joint;
    const JointDesc *desc;
    double radius; // at rest, m
    int links;
    int turns; // of a coil
} JointGeometry;

// Most joints are not drawn.
bool joint_is_drawn(const Scene *scene, const Joint *joint);

// The more joints are drawn, the fewer links each gets.
JointGeometry joint_geometry_make(const Scene *scene, const Model *model, const Joint *joint,
                                  size_t joint_count);

// Writes the links + 1 points of the polyline, from the joint's frames in world space. Returns the
// current radius.
double joint_geometry_points(const JointGeometry *geometry, const Scene *scene,
                             const Indices *planes, const Pose ends[JOINT_ENDS], Vec3 *points);
