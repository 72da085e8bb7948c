// Finds the files that a scene names: in its keyframes, or beside it.
#pragma once

#include "run/input.h"

// Start with the first two members set.
typedef struct {
    Input *input;
    // The scene was changed on the command line, so a name that is not found is looked for from the
    // current folder.
    bool was_changed;
    bool has_read_stored;
    Assets stored; // the keyframes' files that have not been asked for
} FileSearch;

// Adds the file to the input's assets, unless it is there. The pointer lasts until the next call.
bool named_file_fetch(FileSearch *search, const char *name, Asset **asset, Error *error);

// For messages.
static inline const char *asset_whereabouts(const Asset *asset) {
    return asset->path ? asset->path : asset->name;
}

void file_search_free(FileSearch *search);

// Lets go of the files' bytes, and keeps their hashes and any pixels.
void named_files_drop_contents(Assets *assets);
