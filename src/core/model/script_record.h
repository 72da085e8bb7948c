// The named numbers that a script stores in a keyframe with record(), to be plotted.
#pragma once

#include "core/model/frame.h"

enum { MAX_RECORDS = 256, MAX_RECORD_NAME_BYTES = 63 };

typedef struct ScriptRecord {
    char name[MAX_RECORD_NAME_BYTES + 1];
    double value; // finite
} ScriptRecord;

// NULL if nothing of that name was recorded in the frame's tick.
static inline ScriptRecord *frame_find_record(const Frame *frame, const char *name) {
    for (size_t i = 0; i < frame->records.count; i++)
        if (strcmp(frame->records.items[i].name, name) == 0)
            return &frame->records.items[i];
    return NULL;
}

// The same, as a value or NaN.
static inline double frame_record(const Frame *frame, const char *name) {
    const ScriptRecord *record = frame_find_record(frame, name);
    return record ? record->value : NAN;
}

// It is 1 to MAX_RECORD_NAME_BYTES bytes of UTF-8 with no control characters.
bool script_record_name_is_valid(const char *name, size_t length);
