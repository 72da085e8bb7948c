// A reach is the part of space that a body may come to occupy: a box, rounded off by a radius. That
// fits a ball, a flying ball and a block alike.
#pragma once

#include "core/geom/bvh.h"

typedef struct {
    Aabb core;
    float radius;
} Reach;

// It meets nothing, and the square of its distance from anything is finite.
#define REACH_NOWHERE ((Reach){{{1e18f, 1e18f, 1e18f}, {-1e18f, -1e18f, -1e18f}}, 0})

// Rounds outward, by enough to cover the rounding in a test of whether two reaches meet.
static inline Reach reach_around(Aabb3d core, double radius) {
    return (Reach){aabb_from_aabb3d(core), (float)scalar_min(radius * (1 + 1e-6), 1e14)};
}

static inline bool reach_holds(const Reach *reach, Aabb3d core, double radius) {
    const float *min = reach->core.min, *max = reach->core.max;
    Vec3 beyond = vec3_max(vec3_max(vec3_sub((Vec3){min[0], min[1], min[2]}, core.min),
                                    vec3_sub(core.max, (Vec3){max[0], max[1], max[2]})),
                           vec3_all(0));
    double spare = reach->radius * (1 - 5e-7) - radius;
    return spare >= 0 && vec3_dot(beyond, beyond) <= spare * spare;
}

enum { FAN = 16 };

// Sixteen reaches, laid out to be tested at once.
typedef struct {
    float min[3][FAN], max[3][FAN], radius[FAN];
} ReachFan;

static inline Reach fan_reach(const ReachFan *fan, unsigned k) {
    return (Reach){{{fan->min[0][k], fan->min[1][k], fan->min[2][k]},
                    {fan->max[0][k], fan->max[1][k], fan->max[2][k]}},
                   fan->radius[k]};
}

static inline void fan_set(ReachFan *fan, unsigned k, const Reach *reach) {
    for (int axis = 0; axis < 3; axis++) {
        fan->min[axis][k] = reach->core.min[axis];
        fan->max[axis][k] = reach->core.max[axis];
    }
    fan->radius[k] = reach->radius;
}

// Bit k is set if the reach meets the fan's reach k. The fan must start on a cache line.
typedef unsigned MeetKernel(const ReachFan *fan, const Reach *reach);

#define FOR_EACH_BIT(k, bits)                                                                      \
    for (unsigned k##_left = (bits), k; k##_left && ((k) = (unsigned)__builtin_ctz(k##_left), 1);  \
         k##_left &= k##_left - 1)
