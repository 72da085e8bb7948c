// Resolves a scene key, such as camera.follow, to the id range of a body or a generated group.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// The ids from `first` up to, but not including, `end`.
typedef struct {
    uint32_t first, end;
} Target;

// It includes the walls of the bounds.
#define TARGET_ANY ((Target){0, BOUNDS_ID})

static inline bool target_has(Target target, uint32_t id) {
    return target.end == BOUNDS_ID || (id >= target.first && id < target.end);
}

// By a body's name, a group's name, or an index into the scene's `bodies`, in that order. A key
// that was left out gives TARGET_ANY.
bool target_find(const Scene *scene, const Model *model, NumberOrName key, Target *target,
                 Error *error);

// Copies the time, the target's states and the impacts that it takes part in.
void target_extract(Target target, const Frame *frame, Frame *part);
