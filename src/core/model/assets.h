// The files that a scene names: textures, environment maps, meshes and its script.
#pragma once

#include "core/base/hash.h"
#include "core/math/vec3.h"

#include <string.h>

enum { MAX_TEXTURE_PIXELS = 1 << 27 }; // a map of 16384 by 8192

// Linear light, top row first. Every value is finite, and none is negative.
typedef struct {
    int width, height;
    Float3 *pixels;
} LinearImage;

typedef struct {
    char *name; // exactly as the scene gives it
    char *path; // where it was found; NULL if in keyframes
    LinearImage picture;
    Bytes content; // the file itself, while it is still to be decoded or stored in keyframes
    Hash hash;     // of the content, once it has been asked for or dropped
} Asset;

// A zeroed Assets is empty.
typedef struct {
    ARRAY(Asset) files;
} Assets;

// NULL if there is none of that name.
static inline const LinearImage *assets_find(const Assets *assets, const char *name) {
    for (size_t i = 0; i < assets->files.count; i++)
        if (strcmp(assets->files.items[i].name, name) == 0)
            return &assets->files.items[i].picture;
    return NULL;
}

// The only way to free the file's bytes, as fingerprints still need their hash.
void asset_drop_content(Asset *asset);

// Of the file's content. It is zero if there is none of that name.
Hash assets_hash_of(const Assets *assets, const char *name);

void assets_free(Assets *assets);
