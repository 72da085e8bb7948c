// Memoisation for a Source that is opened again and again in other looks, as the viewer's is. Its
// scene is then not read from the file again, and its trajectory is not imported again.
#pragma once

#include "core/model/trajectory.h"
#include "run/source.h"

// What an import depended on, and what it suggested.
typedef struct {
    bool is_bare; // the input is the trajectory itself
    Axis given_up;
    Hash settings, physics; // of the scene before the files were read, and after
    TextList suggestions;
    Assets embedded;           // the models that the trajectory itself holds
    Switch bodies_change_type; // found when it first matters
} ImportMemo;

// It is for one call of source_open. A zeroed one recalls nothing.
typedef struct SourceMemo {
    // These are given, and may be NULL. `imported` has its run, and comes with the next.
    const Bytes *earlier_text;
    const Source *imported;
    ImportMemo *earlier_import;
    // These are found.
    Bytes text; // of the scene; empty for keyframes and a bare trajectory
    ImportMemo import;
    bool needs_import; // opening failed only because `imported` does not suit this scene
} SourceMemo;

void source_memo_free(SourceMemo *memo);

// The rest are steps of opening. Those that take a memo alone accept NULL.

bool source_memo_recall_text(const SourceMemo *memo, Bytes *text);
void source_memo_keep_text(SourceMemo *memo, const Bytes *text);

static inline bool source_memo_has_import(const SourceMemo *memo) { return memo && memo->imported; }
static inline bool source_memo_is_bare(const SourceMemo *memo) {
    return source_memo_has_import(memo) && memo->earlier_import->is_bare;
}

// `draft` is the scene that says how to read the files.
void source_memo_keep_draft(SourceMemo *memo, const Scene *draft, Axis up, bool is_bare);

// Once the final scene and its shapes are there.
void source_memo_keep_import(SourceMemo *memo, const Source *source, const TextList *suggestions);

// In place of reading the files: gives the earlier suggestions and embedded models, if the draft is
// like that one's.
bool source_memo_recall_import(SourceMemo *memo, Source *source, TextList *suggestions,
                               Error *error);

// In place of building the model: takes it, and the run, from the earlier keyframes.
bool source_memo_recall_run(SourceMemo *memo, Source *source, Error *error);
