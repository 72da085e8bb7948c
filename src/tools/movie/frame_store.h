// Where a film's frames go, and the stamps that they must carry.
#pragma once

#include "animation/edit.h"
#include "tools/movie/film_sources.h"

typedef struct FrameStore {
    const char *folder; // for numbered frames, or else
    const char *still;  // the one file
    PngStamp stamp;     // the film's
    // Only for a film with shots, once they are planned.
    Edit edit;
    Hash *shot_hashes;
} FrameStore;

// The caller frees it.
char *frame_store_path(const FrameStore *store, long frame);

// Needed before any frame of a film with shots has a stamp. It leaves `shot_hashes` NULL if there
// are none, or if they wait for a run that is not there yet. Free the store even on failure.
bool frame_store_plan_shots(FrameStore *store, const FilmSources *sources, Error *error);
void frame_store_free(FrameStore *store);

PngStamp frame_store_stamp(const FrameStore *store, long frame);

// Of all the film's frames, as FrameSequence has it.
Hash frame_store_content(const FrameStore *store);
