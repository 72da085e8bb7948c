// The keys of joints, the sling and soft bodies. Their defaults affect motion, so they never
// change.
#include "scene/schema/joint_checks.h"
#include "scene/schema/schema_macros.h"

// clang-format off
#define LINEAR_JOINTS .only = (1 << JOINT_DISTANCE | 1 << JOINT_ROPE | 1 << JOINT_SPRING)
#define ANGULAR_JOINTS .only = (1 << JOINT_BALL | 1 << JOINT_HINGE | 1 << JOINT_FIXED)
#define NONNEGATIVE RANGE(0, 1e30)
#define POSITIVE RANGE(1e-30, 1e30)

#define OWNER JointDesc
static const Field JOINT_FIELDS[] = {
    {KEY("type", CHOICE, type, PHYSICS | SELECTOR | REQUIRED,
         "ball, hinge, fixed, slider, distance, rope or spring"), .choices = JOINT_NAMES},
    {KEY("name", NAME, name, PHYSICS, "the joint's name")},
    {KEY("bodies", NUMBERS_OR_NAMES, bodies, PHYSICS | REQUIRED | INTEGRAL, "the bodies, by name or index"),
     RANGE(0, MAX_BODIES)},
    {KEY("join", CHOICE, join, PHYSICS, "which of them are joined"), NAMES("pair", "chain", "touching")},
    {KEY("gap", NUMBER, gap, PHYSICS, "the widest gap that counts as touching, m"), RANGE(0, MAX_SIZE)},
    {KEY("anchor", VECTOR, anchor, PHYSICS, "where it is at the start, m"), SIGNED_RANGE},
    {KEY("from", VECTOR, from, PHYSICS, "its end on the first body, m"), SIGNED_RANGE, LINEAR_JOINTS},
    {KEY("axis", VECTOR, axis, PHYSICS | NONZERO, "what it turns about"), SIGNED_RANGE,
     ONLY_EITHER(JOINT_BALL, JOINT_HINGE)},
    {KEY("axis", VECTOR, axis, PHYSICS | NONZERO | REQUIRED, "what it slides along"), SIGNED_RANGE, ONLY(JOINT_SLIDER)},
    {KEY("length", NUMBER, length, PHYSICS, "at rest, m"), RANGE(0, MAX_SIZE), LINEAR_JOINTS},

    {KEY("min", NUMBER, min, PHYSICS, "the minimum length, m"), RANGE(0, MAX_SIZE),
     ONLY_EITHER(JOINT_DISTANCE, JOINT_SPRING)},
    {KEY("max", NUMBER, max, PHYSICS, "the maximum length, m"), RANGE(0, MAX_SIZE), LINEAR_JOINTS},
    {KEY("min", NUMBER, min, PHYSICS, "the minimum angle, degrees"), RANGE(-1e9, 0), ONLY(JOINT_HINGE)},
    {KEY("max", NUMBER, max, PHYSICS, "the maximum angle, degrees"), RANGE(0, 1e9), ONLY(JOINT_HINGE)},
    {KEY("max", NUMBER, max, PHYSICS, "the widest swing, degrees"), RANGE(1, 179), ONLY(JOINT_BALL)},
    {KEY("min", NUMBER, min, PHYSICS, "the farthest back from the start, m"), RANGE(-MAX_SIZE, 0), ONLY(JOINT_SLIDER)},
    {KEY("max", NUMBER, max, PHYSICS, "the farthest forward from the start, m"), RANGE(0, MAX_SIZE), ONLY(JOINT_SLIDER)},
    {KEY("motor", OPTIONAL, motor, PHYSICS, "drives the first body"), .table = &MOTOR_TABLE,
     ONLY_EITHER(JOINT_HINGE, JOINT_SLIDER)},

    {KEY("stiffness", NUMBER, stiffness, PHYSICS, "against stretching, N/m"), POSITIVE},
    {KEY("damping", NUMBER, damping, PHYSICS, "of that stretching, N s/m"), NONNEGATIVE},
    {KEY("turn_stiffness", NUMBER, turn_stiffness, PHYSICS, "against turning, N m/rad"), POSITIVE, ANGULAR_JOINTS},
    {KEY("turn_damping", NUMBER, turn_damping, PHYSICS, "of that turning, N m s/rad"), NONNEGATIVE, ANGULAR_JOINTS},
    {KEY("break_force", NUMBER, break_force, PHYSICS, "the load that breaks it, N"), POSITIVE},
    {KEY("break_torque", NUMBER, break_torque, PHYSICS, "the torque that breaks it, N m"), POSITIVE,
     ANGULAR_JOINTS | 1 << JOINT_SLIDER},
    {KEY("release", NUMBER, release, PHYSICS, "when it lets go, s"), RANGE(0, 1e9)},
    {KEY("collide", SWITCH, collide, PHYSICS, "whether its bodies hit each other")},
    {KEY("radius", NUMBER, radius, LOOK, "of the drawn rod, rope or coil, m"), RANGE(0, MAX_SIZE)},
    {KEY("material", REFERENCE, choice, LOOK, "the drawn joint's material"), .table = &MATERIAL_TABLE},
};
const FieldTable JOINT_TABLE =
    TABLE(JOINT_FIELDS, check_joint, .anchor = UNSET_VECTOR, .from = UNSET_VECTOR, .axis = UNSET_VECTOR, .gap = NAN,
          .length = NAN, .min = NAN, .max = NAN, .stiffness = NAN, .turn_stiffness = NAN,
          .break_force = NAN, .break_torque = NAN, .release = NAN, .radius = NAN);
#undef OWNER

#define OWNER Sling
static const Field SLING_FIELDS[] = {
    {KEY("body", NUMBER_OR_NAME, body, PHYSICS | REQUIRED | INTEGRAL, "what it shoots, by name or index"),
     RANGE(0, MAX_BODIES)},
    {KEY("left", VECTOR, left, PHYSICS | REQUIRED, "the fork's left tip, seen from behind, m"), SIGNED_RANGE},
    {KEY("right", VECTOR, right, PHYSICS | REQUIRED, "its right tip, m"), SIGNED_RANGE},
    {KEY("stiffness", NUMBER, stiffness, PHYSICS | REQUIRED, "of each band, N/m"), POSITIVE},
    {KEY("pull", NUMBER, pull, PHYSICS, "how far it is drawn back, m"), RANGE(0, MAX_SIZE)},
    {KEY("angle", NUMBER, angle, PHYSICS, "its aim above the level, degrees"), RANGE(-90, 90)},
    {KEY("release", NUMBER, release, PHYSICS, "when it is let go, s"), RANGE(0.001, 1e9)},
    {KEY("radius", NUMBER, radius, LOOK, "of the bands, m"), RANGE(0, MAX_SIZE)},
    {KEY("material", REFERENCE, choice, LOOK, "of the bands and the pouch"), .table = &MATERIAL_TABLE},
};
const FieldTable SLING_TABLE = TABLE(SLING_FIELDS, check_sling, .pull = 1, .angle = 30, .release = 1, .radius = NAN);
#undef OWNER

#define OWNER SoftBodyParams
static const Field SOFT_FIELDS[] = {
    {KEY("young", NUMBER, young, PHYSICS, "Young's modulus, Pa"), RANGE(1e-6, 1e15)},
    {KEY("poisson", NUMBER, poisson, PHYSICS, "Poisson's ratio"), RANGE(0, 0.499)},
    {KEY("damping", NUMBER, damping, PHYSICS, "of its wobble, as a fraction of critical damping"), RANGE(0, 10)},
    {KEY("strain_limit", NUMBER, strain_limit, PHYSICS, "the most that it shortens, as a fraction"),
     RANGE(0.01, 0.7)},
    {KEY("resolution", INTEGER, resolution, PHYSICS, "cells along the side of a cube"), RANGE(2, 32)},
};
const FieldTable SOFT_TABLE = TABLE(SOFT_FIELDS, NULL, .young = 1e5, .poisson = 0.4, .damping = 0.15,
                               .strain_limit = 0.5, .resolution = 6);
// clang-format on
