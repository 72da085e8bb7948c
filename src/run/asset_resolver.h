// Asset resolution: finds the files that a scene names, beside it or embedded in its keyframes.
#pragma once

#include "run/source.h"

// Start with the first two members set.
typedef struct {
    Source *source;
    // The scene was changed on the command line, so the current folder is a fallback.
    bool has_overrides;
    bool has_read_embedded;
    Assets embedded; // the keyframes' files that have not been asked for
} AssetResolver;

// Adds the file to the source's assets, unless it is there. The pointer lasts until the next call.
bool asset_resolver_fetch(AssetResolver *resolver, const char *name, Asset **asset, Error *error);

// The same, but it looks only among the assets and in keyframes, and gives NULL if neither has it.
bool asset_resolver_find(AssetResolver *resolver, const char *name, Asset **asset, Error *error);

// Adds a file from the current folder, whatever the keyframes hold.
bool asset_resolver_read(AssetResolver *resolver, const char *name, Asset **asset, Error *error);

// Takes over a new asset.
Asset *asset_resolver_add(AssetResolver *resolver, Asset asset);

void asset_resolver_free(AssetResolver *resolver);

// For messages.
static inline const char *asset_display_name(const Asset *asset) {
    return asset->path ? asset->path : asset->name;
}
