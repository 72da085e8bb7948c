// Where each --set ended up in the scene, from which override_warnings.h finds those with no
// effect.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/fields.h"
#include "scene/override.h"

// One level of the way from the scene's root to a value.
typedef struct {
    const char *parent_key; // "" at the root
    const Field *field;     // NULL for an item of a list or a map
    // The item, or the struct with the field. It is stale if that is a part of the Scene itself.
    const void *object;
    bool was_turned_on; // an override added this optional object, just to hold its value
} KeyStep;

typedef struct {
    const char *assignment;
    OverrideOutcome outcome;
    int copies;         // of its value in the scene: a later override may replace or duplicate it
    LIST(KeyStep) path; // to one of them
} OverrideRecord;

typedef struct OverrideLog {
    LIST(OverrideRecord) records; // a record's tag is its index plus 1
    RenderSettings render;        // as it was read, before any flag
} OverrideLog;

// Fills in `copies` and `path`, from a tree with the records' tags and the scene read from it.
void override_log_locate(OverrideLog *log, const cJSON *tree, Scene *scene);
