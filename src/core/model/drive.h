// Kinematic bodies: a drive prescribes a body's pose as a closed form of time.
#pragma once

#include "core/base/memory.h"
#include "core/math/quat.h"
#include "core/model/optional.h"

typedef struct {
    Vec3 axis;
    double degrees;
} Rotation;

static inline Quat rotation_to_quat(Rotation rotation) {
    return quat_from_turns(vec3_normalize(rotation.axis), rotation.degrees / 360);
}

// Adds amplitude * sin(2 pi frequency t) to the position.
typedef struct {
    Vec3 amplitude;   // m
    double frequency; // Hz
} Shake;

typedef struct {
    double time;
    Vec3 position; // of the body's origin
    const Rotation *rotation;
} DriveKey;

// A key of one channel, with the constant rate that leads to the next; 0 after the last.
typedef struct {
    double time;
    Pose pose; // only the channel's half is set
    Vec3 rate; // m/s or rad/s
} DriveKnot;

typedef LIST(DriveKnot) DriveChannel;

typedef struct {
    Vec3 velocity, spin;
    const Shake *shake;
    LIST(DriveKey) keys; // by ascending time
    // Set by drive_complete.
    DriveChannel positions, rotations;
    Vec3 group_position; // NaN for a lone body
    double start;        // the time from which velocity, spin and shake count
} Drive;

// Splits the keys into channels. The keys of a generated group give the group's position, and its
// members keep their offsets from `group_position`.
void drive_complete(Drive *drive, Vec3 group_position, Arena *arena);

// Before that: for a drive that is written in a clock which reads `zero + rate * time`.
void drive_change_clock(Drive *drive, double zero, double rate, Arena *arena);

// Of the centre of mass.
typedef struct {
    Pose pose;
    Twist motion;
} DriveState;

// `start` is the pose of the centre of mass as the scene places it, and `centre` its offset from
// the body's origin in body axes: a drive turns a body about its origin. At a key, the velocity is
// that of the interval which starts there.
DriveState drive_state(const Drive *drive, Pose start, Vec3 centre, double time);

// The next later time at which the velocity may jump, or INFINITY.
double drive_next_key(const Drive *drive, double time);

// Upper bounds over all time, for the body's origin. They take time linear in the number of keys.
double drive_max_speed(const Drive *drive);
double drive_max_spin(const Drive *drive);

// Of the origin, between keys.
double drive_max_acceleration(const Drive *drive);
