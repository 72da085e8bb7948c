#include "run/override_audit.h"

#include "core/base/text.h"
#include "scene/override_warnings.h"

void override_audit_add(OverrideAudit *audit, const Scene *scene, const char *name) {
    ARRAY_EXTEND(audit->usages, audit->overrides.count);
    for (size_t i = 0; i < audit->overrides.count; i++) {
        OverrideUsage *usage = &audit->usages.items[i];
        const char *assignment = audit->overrides.items[i];
        const char *reason = scene_ignored_override(scene, assignment);
        usage->had_effect |= !reason;
        if (reason && !usage->warning)
            usage->warning = text_format("%s: --set %.*s has no effect: %s", name,
                                         (int)strcspn(assignment, "="), assignment, reason);
    }
}

void override_audit_finish(OverrideAudit *audit, const Progress *progress) {
    for (size_t i = 0; i < audit->usages.count; i++) {
        OverrideUsage *usage = &audit->usages.items[i];
        if (!usage->had_effect)
            progress_warn(progress, WARNING_ORDINARY, "%s", usage->warning);
        free(usage->warning);
    }
    free(audit->usages.items);
    *audit = (OverrideAudit){0};
}
