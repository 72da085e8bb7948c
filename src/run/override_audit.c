#include "run/override_audit.h"

#include "core/base/text.h"
#include "scene/override_warnings.h"

void override_audit_add(OverrideAudit *audit, const Scene *scene, const char *name) {
    ARRAY_EXTEND(audit->verdicts, audit->overrides.count);
    for (size_t i = 0; i < audit->overrides.count; i++) {
        OverrideVerdict *verdict = &audit->verdicts.items[i];
        const char *assignment = audit->overrides.items[i];
        const char *reason = scene_ignored_override(scene, assignment);
        verdict->had_effect |= !reason;
        if (reason && !verdict->warning)
            verdict->warning = text_format("%s: --set %.*s has no effect: %s", name,
                                           (int)strcspn(assignment, "="), assignment, reason);
    }
}

void override_audit_finish(OverrideAudit *audit, const Progress *progress) {
    for (size_t i = 0; i < audit->verdicts.count; i++) {
        OverrideVerdict *verdict = &audit->verdicts.items[i];
        if (!verdict->had_effect)
            progress_warn(progress, WARNING_ORDINARY, "%s", verdict->warning);
        free(verdict->warning);
    }
    free(audit->verdicts.items);
    *audit = (OverrideAudit){0};
}
