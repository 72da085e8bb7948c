// A scene's Lua script, which reads and edits the state between ticks.
#pragma once

#include "core/base/progress.h"
#include "core/model/edits.h"
#include "core/model/frame.h"

enum { MAX_SCRIPT_BYTES = 16 << 20 };

typedef struct {
    uint64_t steps; // per tick: Lua instructions, or their equivalent in other work
    double seconds; // of CPU time per tick
    size_t bytes;
} ScriptLimits;

#define SCRIPT_LIMITS ((ScriptLimits){100000000, 10, 256 << 20})

typedef struct Script Script;

// All of it is borrowed for the script's life, except the content.
typedef struct {
    const char *path;     // for messages
    const Bytes *content; // the file as it is
    const Scene *scene;
    const Model *model;
    const Progress *progress; // gets what is printed
    ScriptLimits limits;
} ScriptSetup;

// Compiles it, and runs none of it. Returns NULL on failure.
Script *script_create(const ScriptSetup *setup, Error *error);

// Each call takes the next tick's frame, may change its states, and sets its records. The first,
// for frame 0, runs the file itself, and the rest call its `update`. After a failure the script can
// only be destroyed.
bool script_run(Script *script, Frame *frame, Error *error);

// What the last call changed.
const Edits *script_edits(const Script *script);

void script_destroy(Script *script);
