// Finds the pivot that a spinning body circles, as a blade does its hinge, from two of its states.
#pragma once

#include "core/math/quat.h"

// A body's path over some span of time. Each twist is multiplied by the span, so it is in m and
// rad.
typedef struct {
    Vec3 displacement;
    Twist start, end;
} PathSpan;

// From the pivot to the body's centre, halfway through the span, and normal to the unit `axis`.
// It is zero unless a circle about a pivot of constant velocity fits the path. Free flight fits at
// a few angles, and `excludes_free_flight` refuses those.
Vec3 orbit_arm(const PathSpan *path, Vec3 axis, bool excludes_free_flight);
