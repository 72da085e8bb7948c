// What a script or a rule has changed in a frame between two ticks, for the solver to apply.
#pragma once

#include "core/base/memory.h"
#include "core/math/quat.h"

typedef struct {
    Indices changed; // bodies whose pose, motion, mass or radius was set, each once
    Indices painted; // those whose tint was, likewise
    bool collisions; // whether moving bodies are to collide from now on
} Edits;

static inline bool pose_equal(Pose a, Pose b) {
    Quat p = a.orientation, q = b.orientation;
    return vec3_is_zero(vec3_sub(a.position, b.position)) && p.w == q.w && p.x == q.x &&
           p.y == q.y && p.z == q.z;
}
