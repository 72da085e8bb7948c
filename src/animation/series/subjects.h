// The bodies and groups that the user names for a figure or an overlay.
#pragma once

#include "run/run.h"
#include "run/target.h"

typedef LIST(const char *) Names;

typedef ARRAY(Target) Subjects;

// Appends the body or group of that name, or else each one in a list with commas. The error lists
// the bodies.
bool subjects_add(Subjects *subjects, const RunDesc *desc, const char *names, Error *error);

// The same for each of several. The caller frees `subjects->items`.
bool subjects_find(Subjects *subjects, const RunDesc *desc, Names names, Error *error);

// With no subjects, it has every body.
static inline bool subjects_have(const Subjects *subjects, uint32_t id) {
    for (size_t i = 0; i < subjects->count; i++)
        if (target_has(subjects->items[i], id))
            return true;
    return !subjects->count;
}

// Its name, or "body 3" if that is a number; "" for TARGET_ANY. The caller frees it.
char *subject_label(const RunDesc *desc, Target subject);
