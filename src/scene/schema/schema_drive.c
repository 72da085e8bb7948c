// The keys of a body's drive, and of a joint's motor. Their defaults affect motion, so they never
// change.
#include "scene/schema/drive_checks.h"
#include "scene/schema/schema_macros.h"

// clang-format off
#define SPEED_RANGE RANGE(-MAX_DRIVE_SPEED, MAX_DRIVE_SPEED)
#define SPIN_RANGE RANGE(-MAX_DRIVE_SPIN, MAX_DRIVE_SPIN)

#define OWNER Shake
static const Field SHAKE_FIELDS[] = {
    {KEY("amplitude", VECTOR, amplitude, PHYSICS | REQUIRED, "how far it goes each way, m"), SIGNED_RANGE},
    {KEY("frequency", NUMBER, frequency, PHYSICS | REQUIRED, "cycles a second, Hz"), RANGE(1e-9, MAX_SHAKE_FREQUENCY)},
};
static const FieldTable SHAKE_TABLE = TABLE(SHAKE_FIELDS, NULL, .frequency = 0);
#undef OWNER

#define OWNER DriveKey
static const Field KEY_FIELDS[] = {
    {KEY("time", NUMBER, time, PHYSICS | REQUIRED, "in the run, s"), RANGE(0, 1e9)},
    {KEY("position", VECTOR, position, PHYSICS, "where the body is then, m"), SIGNED_RANGE},
    {KEY("rotation", OPTIONAL, rotation, PHYSICS, "how it is turned then"), .table = &ROTATION_TABLE},
};
static const FieldTable KEY_TABLE = TABLE(KEY_FIELDS, NULL, .position = UNSET_VECTOR);
#undef OWNER

#define OWNER Drive
static const Field DRIVE_FIELDS[] = {
    {KEY("velocity", VECTOR, velocity, PHYSICS, "constant, m/s"), SPEED_RANGE},
    {KEY("spin", VECTOR, spin, PHYSICS, "constant angular velocity in world axes, rad/s"), SPIN_RANGE},
    {KEY("shake", OPTIONAL, shake, PHYSICS, "adds a sine wave to the position"), .table = &SHAKE_TABLE},
    {KEY("keys", LIST, keys, PHYSICS, "poses to pass through, in order of time"), .table = &KEY_TABLE},
};
const FieldTable DRIVE_TABLE = TABLE(DRIVE_FIELDS, check_drive, .group_position = UNSET_VECTOR);
#undef OWNER

#define OWNER Motor
static const Field MOTOR_FIELDS[] = {
    {KEY("speed", NUMBER, speed, PHYSICS | REQUIRED, "about a hinge's axis, rad/s, or along a slider's, m/s"), SPEED_RANGE},
    {KEY("torque", NUMBER, effort, PHYSICS, "the most that a hinge's motor gives, N m"), RANGE(0, 1e30)},
    {KEY("force", NUMBER, effort, PHYSICS, "the most that a slider's motor gives, N"), RANGE(0, 1e30)},
};
const FieldTable MOTOR_TABLE = TABLE(MOTOR_FIELDS, NULL, .effort = INFINITY);
// clang-format on
