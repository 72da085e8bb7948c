// The body, or the generated group, that a key of the camera or of a ramp names.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// The ids from `first` up to, but not including, `end`.
typedef struct {
    uint32_t first, end;
} Subject;

// It includes the walls of the bounds.
#define SUBJECT_ANY ((Subject){0, BOUNDS_ID})

static inline bool subject_has(Subject subject, uint32_t id) {
    return subject.end == BOUNDS_ID || (id >= subject.first && id < subject.end);
}

// By a body's name, a group's name, or an index into the scene's `bodies`, in that order. A key
// that was left out gives SUBJECT_ANY.
bool subject_find(const Scene *scene, const Cast *cast, NumberOrName key, Subject *subject,
                  Error *error);

// Copies the time, the subject's states and the impacts that it takes part in.
void subject_extract(Subject subject, const Frame *frame, Frame *part);
