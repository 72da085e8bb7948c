// The part of a Frame that is not rigid: its joints, and the shapes of its soft bodies.
#pragma once

#include "core/base/memory.h"
#include "core/math/vec3.h"

typedef struct {
    double force, torque; // N, N m
    double end;           // when it broke or was released, s; infinite while it holds
    double effort;        // of its motor, signed, N m or N; 0 without one
} JointState;

// A zeroed JointSoftState says that every joint holds with no load, and that every body has its
// rest shape.
typedef struct {
    ARRAY(JointState) joints; // indexed like the model's
    // Every soft body's nodes in turn, each in its body's local frame.
    ARRAY(Float3) nodes;
    // The same at intermediate times since the previous keyframe, if they changed quickly.
    ARRAY(double) intermediate_times;
    ARRAY(Float3) intermediate_nodes;
    double elastic_energy;   // in springs and soft bodies, J
    double vibration_energy; // the kinetic energy that soft bodies would not have if rigid, J
    // Done on the moving bodies since time 0 by motors, driven bodies, conveyors and a sling's
    // hand, J.
    double work;
} JointSoftState;

static inline JointState joint_soft_joint(const JointSoftState *joint_soft, size_t joint) {
    return joint < joint_soft->joints.count ? joint_soft->joints.items[joint]
                                            : (JointState){0, 0, INFINITY};
}

void joint_soft_clear(JointSoftState *joint_soft);
void joint_soft_copy(JointSoftState *to, const JointSoftState *from);

// Interpolates in place from a keyframe at time `from` toward the next one, at time `to`.
void joint_soft_interpolate(JointSoftState *joint_soft, double from, const JointSoftState *next,
                            double to, double time);

void joint_soft_free(JointSoftState *joint_soft);
