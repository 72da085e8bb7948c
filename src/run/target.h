// The body, or the generated group, that a key of the camera or of a ramp names.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// The ids from `first` up to, but not including, `end`.
typedef struct {
    uint32_t first, end;
} Target;

// It includes the walls of the bounds.
#define TARGET_ANY ((Target){0, BOUNDS_ID})

static inline bool target_has(Target subject, uint32_t id) {
    return subject.end == BOUNDS_ID || (id >= subject.first && id < subject.end);
}

// By a body's name, a group's name, or an index into the scene's `bodies`, in that order. A key
// that was left out gives TARGET_ANY.
bool target_find(const Scene *scene, const Model *model, NumberOrName key, Target *subject,
                 Error *error);

// Copies the time, the subject's states and the impacts that it takes part in.
void target_extract(Target subject, const Frame *frame, Frame *part);
