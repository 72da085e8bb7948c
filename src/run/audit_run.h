// Runs the physics audit (energy, momentum, penetration) over a run's keyframes, in parallel.
#pragma once

#include "physics/audit/audit.h"
#include "run/context.h"
#include "run/run.h"

// A callback for each keyframe in order, once the audit has added it.
typedef struct {
    bool (*visit)(void *context, size_t keyframe, const Frame *frame, const AuditSample *sample,
                  Error *error);
    void *context;
} AuditObserver;

// `observer` may be NULL. Free the audit even on failure.
bool audit_run(const Run *run, const AuditObserver *observer, const ExecContext *exec, Audit *audit,
               Error *error);
