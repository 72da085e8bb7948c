// Finds the --set flags that have no effect on any of the runs that a command opens.
#pragma once

#include "core/base/progress.h"
#include "scene/scene_read.h"

typedef struct {
    bool had_effect;
    char *warning; // from the first run that ignored it
} OverrideUsage;

// Set `overrides`, and leave the rest zeroed.
typedef struct {
    Overrides overrides;
    ARRAY(OverrideUsage) usages;
} OverrideAudit;

// The scene must have its flags applied. `name` is for messages.
void override_audit_add(OverrideAudit *audit, const Scene *scene, const char *name);

// Gives the warnings, and ends the audit.
void override_audit_finish(OverrideAudit *audit, const Progress *progress);
