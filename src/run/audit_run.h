// A run to its audit.
#pragma once

#include "physics/audit/audit.h"
#include "run/input.h"

// Is shown each keyframe in order, once the audit has taken it in.
typedef struct {
    bool (*see)(void *context, size_t keyframe, const Frame *frame, const AuditSample *sample,
                Error *error);
    void *context;
} Observer;

// Simulates a scene on the way. `observer` may be NULL. Free the audit even on failure.
bool examine_run(Input *input, const Observer *observer, const ExecContext *exec, Audit *audit,
                 Error *error);
