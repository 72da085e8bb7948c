// The scene's rules, which change moving bodies' colours and radii at the end of each tick.
#pragma once

#include "physics/dynamics/world.h"

typedef struct {
    Tint tint;            // without what `touch` shows
    uint32_t quiet_ticks; // since its last hit
} RuleState;

// `states` is by id. It sets the frame's tints and resizes the world's spheres.
void rules_apply(const Scene *scene, World *world, RuleState *states, Frame *frame);
