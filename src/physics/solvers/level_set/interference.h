// Interference detection: each body's point samples, looked up in the other's signed distance
// function (level set).
#pragma once

#include "physics/dynamics/rigid_body.h"

// Every sample of two boxes, and four crossings for each two directions of their edges.
enum { MAX_SAMPLES_PER_PAIR = 2 * 26 + 9 * 4 };

typedef struct {
    Vec3 arm_a, arm_b; // from each body's centre
    Vec3 normal;       // the level set's gradient, turned to point from a toward b
    double gap;        // the level set's value, m; negative inside
    uint32_t feature;  // an id within the pair, which lasts from step to step
} SdfSample;

// Along the normal, m/s; negative if they approach.
static inline double sample_normal_speed(Twist a, Twist b, const SdfSample *sample) {
    return vec3_dot(
        vec3_sub(twist_velocity_at(b, sample->arm_b), twist_velocity_at(a, sample->arm_a)),
        sample->normal);
}

typedef struct {
    double margin;        // samples further out than this are left out, m
    double separation;    // of the two bodies, m: no sample is deeper
    double step;          // s: it chooses between normals by where the bodies are going
    double resting_speed; // a slower approach is no collision, m/s
} SdfQuery;

// Returns how many it found.
int interference_find(const RigidBody *a, const RigidBody *b, SdfQuery query,
                      SdfSample found[MAX_SAMPLES_PER_PAIR]);
