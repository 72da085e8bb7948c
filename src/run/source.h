// What the user named: a scene, another program's trajectory, or a keyframe file. It is opened by
// source_open.h, and gives a Run through source_run.h.
//
// Every source's run goes through a keyframe file, if only a scratch one, so results cannot depend
// on which kind was given.
#pragma once

#include "run/context.h"
#include "run/override_audit.h"
#include "run/quality.h"
#include "run/run.h"

// Render settings from the command line. They override the scene's, and are not stored in
// keyframes. Zero leaves a setting as it is.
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
    bool will_save;    // its keyframes will be written to a file of the user's
    bool only_stored;  // its keyframes will be saved but not drawn, so models' maps stay undecoded
    bool only_motion;  // it will not be rendered, so textures stored in keyframes stay undecoded
    bool keeps_assets; // their files' bytes last until it is closed
    Pool *pool;        // for parsing in parallel, or NULL
    const char *const *more_paths; // of a numbered series
    size_t more_path_count;
    OverrideAudit *audit;    // gets the scene, if it is not NULL
    struct SourceMemo *memo; // or NULL
} SourceRequest;

typedef enum { SOURCE_SCENE, SOURCE_TRAJECTORY, SOURCE_KEYFRAMES } SourceKind;

// It must not move while a Run borrows from it.
typedef struct {
    SourceKind kind;
    RunDesc desc;
    // The file that was named, or else the memoised result of simulating or importing.
    TpkReader tpk;
    bool keeps_assets; // as requested
    // For simulating or importing, which frees them.
    Frame start;
    Bytes scene_text, script_text;
    const char *script_path; // borrowed from its asset
    struct LiveRun *live;    // gets each keyframe as it is simulated, if it is not NULL
    // If it is above 0, a simulation of only the run's start may fail after this time, s, and then
    // just ends there.
    double needed_until;
    struct Modifiers *modifiers; // once it has been asked for as it is shown
    // Only for SOURCE_TRAJECTORY.
    struct Import *import;
    Hash import_hash; // of its files' content, as interpreted
} Source;

// Harmless on a zeroed Source.
void source_close(Source *source);

// Whether its Run is there without simulating or importing.
static inline bool source_has_run(const Source *source) { return source->tpk.keyframes.count > 0; }

// Only if source_has_run.
static inline Run source_peek_run(const Source *source) {
    return (Run){source->desc, &source->tpk};
}

// Takes over an open file that holds this source's motion.
void source_adopt_keyframes(Source *source, TpkReader tpk);

// Frees what only simulating or importing needs.
void source_free_initial_data(Source *source);

// Frees the assets' bytes, unless it keeps them, and keeps their hashes and any pixels.
void source_drop_asset_contents(Source *source);

// Reads all of a keyframe file. Any other source was fully checked when it was opened.
bool source_verify(const Source *source, Error *error);
