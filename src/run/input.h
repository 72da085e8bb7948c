// What a command works on: a scene that is yet to be simulated, or the keyframes of a run. Another
// program's trajectory counts as a scene, which is simulated by playing it back.
//
// A scene's run also goes through keyframes, if only in a scratch file, so results cannot depend
// on which of the two was given.
#pragma once

#include "core/model/assets.h"
#include "core/model/run_units.h"
#include "io/tpk/reader.h"
#include "run/context.h"
#include "run/override_audit.h"
#include "run/quality.h"
#include "scene/scene_read.h"

// Render settings from the command line. They beat the scene's, and are not stored in keyframes.
// Zero leaves a setting as it is.
typedef struct {
    int width, height, samples;
    Rate fps;
    bool has_mode, has_quality;
    RenderMode mode;
    Quality quality;
} RenderFlags;

typedef struct {
    const char *path;
    Overrides overrides;
    RenderFlags flags;
    bool will_save;   // its keyframes will be written to a file of the user's
    bool only_motion; // it will not be rendered, so pictures stored in keyframes stay undecoded
    Pool *pool;       // shares the reading, if it is not NULL
    const char *const *more_paths; // of a numbered series
    size_t more_path_count;
    OverrideAudit *audit; // is told of the scene, if it is not NULL
} InputRequest;

typedef struct {
    const char *name;
    bool is_scene;
    Scene scene;
    Model model;
    Assets assets;
    TpkReader keyframes; // for a scene, open once it is simulated
    // The whole run's, even if only its start has been simulated.
    long keyframe_count;
    double start_time, end_time;
    // Only for a scene, until it is simulated.
    Frame start;
    Bytes scene_text, script_text;
    const char *script_path; // the asset's
    // Only for a trajectory.
    struct Import *import; // NULL if it comes as keyframes
    Hash imported;         // of what its files say
    bool has_floor;        // the cast's last body is a ground that is only drawn
} Input;

// Makes every check that needs no simulation, and writes nothing. Close it even on failure.
bool input_open(Input *input, const InputRequest *request, const Progress *progress, Error *error);
void input_close(Input *input);

// Frees what only simulating needs.
void input_drop_sources(Input *input);

// False only for keyframes that were cut short.
static inline bool input_is_whole(const Input *input) {
    return input->is_scene || input->keyframes.complete;
}

static inline bool input_has_keyframes(const Input *input) {
    return input->keyframes.keyframes.count > 0;
}

// Reads all of a keyframe file. A scene has been fully checked by opening it.
bool input_verify(const Input *input, Error *error);
