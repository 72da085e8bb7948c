// Joints and the sling: as a scene describes them, and as instances between a run's bodies.
#pragma once

#include "core/math/quat.h"
#include "core/model/material.h"

#include <stdint.h>

typedef enum {
    JOINT_BALL,
    JOINT_HINGE,
    JOINT_FIXED,
    JOINT_SLIDER,
    JOINT_DISTANCE,
    JOINT_ROPE,
    JOINT_SPRING,
} JointKind;

// Indexed by JointKind, and NULL-terminated.
extern const char *const JOINT_NAMES[];

typedef enum { JOIN_PAIR, JOIN_CHAIN, JOIN_TOUCHING } JoinKind;

// The joints that a sling adds to a scene, which are drawn differently.
typedef enum {
    SLING_ROLE_NONE,
    SLING_ROLE_BAND, // from the fork to the pouch
    SLING_ROLE_TIE,  // from the pouch to its load, until the launch
    SLING_ROLE_HAND, // draws the pouch back
} SlingRole;

// Drives a hinge's or a slider's first body about or along the axis.
typedef struct {
    double speed;  // rad/s or m/s
    double effort; // the most that it gives, N m or N; may be infinite
} Motor;

// What a scene's own joints cannot ask for, and those that it generates can.
typedef struct {
    // A driven anchor: the base eases this far in this time, and pulls with at most `strength`, N.
    Vec3 travel;
    double travel_time, strength;
    // A latch: after `latch_time`, the joint lets go as its body passes this plane, or stalls.
    Vec3 latch_point, latch_normal;
    double latch_time;
    // A spring that has a load to throw is stepped only for stability, and gets this fraction of
    // critical damping once its body has no rigid joints left.
    double idle_damping;
} JointControl;

// One item of `joints`: a joint, or the template for many.
typedef struct {
    JointKind type;
    JoinKind join;
    const char *name;
    LIST(NumberOrName) bodies;
    Vec3 anchor, from, axis;
    double gap, length, min, max;
    double stiffness, damping, turn_stiffness, turn_damping;
    double break_force, break_torque, release;
    double radius;
    MaterialChoice choice;
    Switch collide;
    SlingRole role;
    const Motor *motor;
    const JointControl *control; // NULL for most
} JointDesc;

// Distance, rope and spring joints act between two anchors. In the others they start together.
static inline bool joint_is_distance_type(const JointDesc *desc) {
    return desc->type >= JOINT_DISTANCE;
}

typedef struct {
    NumberOrName body;
    Vec3 left, right;
    double pull, angle, stiffness, release, radius;
    MaterialChoice choice;
} Sling;

// The unit vector along which it shoots.
Vec3 sling_aim(const Sling *sling, Vec3 gravity);

// The id of the static world, as a joint's base.
#define WORLD_ID UINT32_MAX

// Indices of the two ends: the joint holds its body to its base.
enum { END_BODY, END_BASE, JOINT_ENDS };

// Keyframe files hold these as they are, so it has no padding.
typedef struct {
    uint32_t desc_index; // the item of the scene's `joints` that it came from
    uint32_t collides;   // 1 if its bodies collide while it holds
    uint32_t ids[JOINT_ENDS];
    Pose frames[JOINT_ENDS]; // in each body's local frame; x is the joint's axis
    double length;           // rest length of a distance, rope or spring joint, m
} Joint;

// Collision filter: whether it keeps these two from colliding, while it holds.
static inline bool joint_filters_pair(const Joint *joint, uint32_t a, uint32_t b) {
    const uint32_t *ids = joint->ids;
    return !joint->collides && ((ids[0] == a && ids[1] == b) || (ids[0] == b && ids[1] == a));
}
